"""Turns a stream of samples into phrases of text, for the plugin, dictation and files."""
