"""Makes recordings, and finds out what was read from them."""

import io
import subprocess

import numpy as np

from ovos_stt_whisper_tflite import AudioError
from ovos_stt_whisper_tflite.audio.files import file_blocks

from ..support.speech import RATE, clip, pcm

PICTURES = "-f lavfi -i color=s=32x32:r=5:d=20 -map 1:v -map 0:a"


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def ffmpeg(audio, options, name, folder):
    command = ["ffmpeg", "-v", "error", "-y", "-f", "s16le", "-ar", "16000", "-i", "-"]
    return subprocess.check_output([*command, *options.split(), name], input=pcm(audio), cwd=folder)


def read(data, kind=io.BytesIO):
    return np.concatenate(list(file_blocks(kind(data))))


def read_with_fault(data):
    blocks = []
    try:
        blocks.extend(file_blocks(io.BytesIO(data)))
    except AudioError as error:
        return np.concatenate(blocks), error
    raise AssertionError("no fault was reported")


def overwritten(data, share=0.5, junk=bytes(4096)):
    at = int(len(data) * share)
    return data[:at] + junk + data[at + len(junk) :]


def start_of(name, audio):
    """The second at which a clip starts in `audio`, where it must be."""
    wanted, size = clip(name), 1 << len(audio).bit_length() + 1
    match = np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(wanted, size).conj())
    at = np.abs(match[: len(audio)]).argmax()
    found = audio[at : at + len(wanted)]
    assert len(found) > 0.9 * len(wanted)
    assert abs(np.corrcoef(found, wanted[: len(found)])[0, 1]) > 0.8
    return at / RATE
