"""Whisper itself: arrays in, text out."""
