"""Remakes the clips in speech/. README.md credits their sources.

    python tests/data/make_speech.py en_US-ljspeech-medium.onnx

Needs piper-tts, and Debian's ffmpeg, espeak-ng, pocketsphinx-testdata and
asterisk-core-sounds-{es,ru}-g722.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from piper import PiperVoice

SPEECH = Path(__file__).with_name("speech")
CLIPS = Path(__file__).parents[2] / "ovos_stt_whisper_tflite/clips"
SPHINX, ASTERISK = Path("/usr/share/pocketsphinx/test/data"), Path("/usr/share/asterisk/sounds")
SPOKEN = {
    "lights": "Turn on the kitchen lights.",
    "timer": "Set a timer for ten minutes.",
    "weather": "What is the weather like tomorrow?",
    "door": "Is the front door locked?",
    "yes": "Yes.",
    "stop": "Stop.",
    "thanks": "Thank you.",
    "no-no-no": "No, no, no.",
    "phone": "Call five five five, two two one one.",
    "alarm-morning": "Set an alarm for six forty-five A.M.",
    "alarm-evening": "Set an alarm for ten oh five P.M.",
    "six-forty-five": "Wake me up at six forty-five a.m.",
    "cancel": "No, cancel that.",
    "date": "What's the date?",
    "volume": "Set the volume to fifty-one percent.",
    "station": "Play Radio Kavinsky in the living room.",
    "new-paragraph": "New paragraph.",
    "scratch-that": "Scratch that.",
    "meeting-1": "We should move the meeting to.",
    "meeting-2": "Thursday afternoon because the.",
    "meeting-3": "Budget numbers are not ready yet.",
}


def save(path, *source, data=None):
    output = ["-ar", "16000", "-sample_fmt", "s16", "-map_metadata", "-1", "-bitexact", path]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *source, *output], input=data, check=True)


def main():
    voice = PiperVoice.load(sys.argv[1])
    for name, text in SPOKEN.items():
        pcm = b"".join(chunk.audio_int16_bytes for chunk in voice.synthesize(text))
        save(SPEECH / f"{name}.flac", "-f", "s16le", "-ar", "22050", "-i", "-", data=pcm)
    save(CLIPS / "command.flac", "-i", SPEECH / "timer.flac", "-af", "adelay=300,apad=pad_dur=0.5")
    save(SPEECH / "forward.flac", "-f", "s16le", "-ar", "16000", "-i", SPHINX / "goforward.raw")
    for number, path in enumerate(sorted(SPHINX.glob("librivox/*.wav")), start=1):
        save(SPEECH / f"austen-{number}.flac", "-i", path)
    save(SPEECH / "spanish.flac", "-i", ASTERISK / "es/conf-onlyperson.g722")
    save(SPEECH / "russian.flac", "-i", ASTERISK / "ru/vm-nomore.g722")
    mandarin = ["espeak-ng", "-v", "cmn-latn-pinyin", "-s", "150", "--stdout"]
    wav = subprocess.check_output([*mandarin, "mei2 you3 wen4 ti2"])
    save(SPEECH / "mandarin.flac", "-i", "-", data=wav)
    shutil.copy(SPEECH / "mandarin.flac", CLIPS)
    shutil.copy(SPEECH / "meeting-2.flac", CLIPS / "sentence.flac")


if __name__ == "__main__":
    main()
