"""Where the assistant's sentences come from: the skills on this disk, and the message bus."""
