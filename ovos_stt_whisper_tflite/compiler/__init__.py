"""Turns a Whisper checkpoint into TFLite graphs. Imported only to build."""
