"""Which model a device needs, and getting it there."""
