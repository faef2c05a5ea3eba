"""Entry points. The rest of the package's metadata is in pyproject.toml."""

from setuptools import setup

NAME = "ovos-stt-plugin-whisper-tflite"
PACKAGE = "ovos_stt_whisper_tflite"

STT = [f"{NAME} = {PACKAGE}.ovos.stt:WhisperTFLiteSTT"]
STT_CONFIG = [f"{NAME}.config = {PACKAGE}.ovos.stt:LANGUAGE_CONFIGS"]
DETECTOR_NAME = "ovos-lang-detector-whisper-tflite"
DETECTOR = [f"{DETECTOR_NAME} = {PACKAGE}.ovos.detector:WhisperTFLiteLanguageDetector"]

setup(
    entry_points={
        "console_scripts": [f"whisper-tflite = {PACKAGE}.cli.main:main"],
        # ovos-plugin-manager 2 and later
        "opm.stt": STT,
        "opm.stt.config": STT_CONFIG,
        "opm.transformer.audio": DETECTOR,
        # The stable and testing channels
        "mycroft.plugin.stt": STT,
        "mycroft.plugin.stt.config": STT_CONFIG,
        "neon.plugin.audio": DETECTOR,
    }
)
