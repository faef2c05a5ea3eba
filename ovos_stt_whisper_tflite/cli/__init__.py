"""The `whisper-tflite` command."""
