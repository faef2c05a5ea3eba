"""The microphone, through PortAudio. Only dictation needs it."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import Any

from ..arrays import SAMPLE_RATE
from ..errors import MicrophoneError
from .pcm import PcmFormat

BLOCK_SECONDS = 0.032
SILENT_FOR = 4.0  # seconds without a block, after which the microphone counts as gone
LIST_THEM = "see `whisper-tflite listen --list-devices`"


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise MicrophoneError(
            "PortAudio is missing; install it with `sudo apt install libportaudio2`"
        ) from error
    except Exception as error:  # its own error class cannot be imported once this has failed
        raise MicrophoneError(
            f"PortAudio cannot start ({error}); check the sound server"
        ) from error
    return sounddevice


def describe_microphones() -> list[str]:
    audio = _sounddevice()
    return [
        f"{device['index']}: {device['name']} ({device['default_samplerate']:.0f} Hz)"
        + (", the default" if device["index"] == audio.default.device[0] else "")
        for device in audio.query_devices()
        if device["max_input_channels"]
    ]


class Microphone:
    def __init__(self, name: str | None) -> None:
        """`name` is a device's number, or part of its name."""
        audio = _sounddevice()
        device = int(name) if name and name.isdecimal() else name
        try:
            about = audio.query_devices(device, "input")
        except (ValueError, audio.PortAudioError) as error:
            cause = f"no single microphone matches {name!r}" if name else "no microphone was found"
            raise MicrophoneError(f"{cause}; {LIST_THEM}") from error

        rates = dict.fromkeys([SAMPLE_RATE, int(about["default_samplerate"]), 48_000, 44_100])
        for rate, channels in product(rates, dict.fromkeys([1, 2, about["max_input_channels"]])):
            with suppress(audio.PortAudioError):
                self._stream = audio.RawInputStream(
                    rate,
                    round(rate * BLOCK_SECONDS),
                    device,
                    channels,
                    "int16",
                    callback=self._hear,
                )
                self.format = PcmFormat(rate, 2, channels)
                break
        else:
            raise MicrophoneError(f"cannot open {about['name']}, which may be in use; {LIST_THEM}")
        self.name: str = about["name"]
        self.overflows = 0

    def start(self, on_block: Callable[[bytes], object]) -> None:
        self._on_block, self._heard_at = on_block, time.monotonic()
        try:
            self._stream.start()
        except _sounddevice().PortAudioError as error:
            raise MicrophoneError(f"cannot start the microphone ({error}); {LIST_THEM}") from error

    def _hear(self, data: Any, frames: int, timing: Any, status: Any) -> None:
        self._heard_at = time.monotonic()
        self.overflows += status.input_overflow
        self._on_block(bytes(data))

    def check(self) -> None:
        if not self._stream.active or time.monotonic() - self._heard_at > SILENT_FOR:
            raise MicrophoneError("the microphone has stopped; check that it is plugged in")

    def close(self) -> None:
        self._stream.close()
