"""Leans a search toward what the user is likely to say, and spells it as the user does."""
