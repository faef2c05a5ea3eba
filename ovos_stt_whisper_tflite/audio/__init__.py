"""Audio on its way in: PCM, files, the microphone and voice activity."""
