"""Fits the weights in whisper/judgement.py and search/confidence.py, on the tune half of a corpus.

    python -m benchmarks.calibrate CORPUS [--sounds FOLDER...] [--words FOLDER]

The shipped weights were fitted with the sounds of Debian's `scratch`, less those with
voices: the Vocals folder and PartyNoise. The words were 0 to 20 from Debian's
`asterisk-core-sounds-{en,es,fr,it,ru}-g722`, and 17 one-word commands in three Piper voices.
The corpus is also heard raised, clipped, whispered and far off, which needs ffmpeg.
"""

import argparse
import random
from operator import methodcaller
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import jiwer
import numpy as np
import soxr

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.audio.files import file_blocks
from ovos_stt_whisper_tflite.bias.respelling import Respeller
from ovos_stt_whisper_tflite.decode_thread import Priority
from ovos_stt_whisper_tflite.model import Ending, Request
from ovos_stt_whisper_tflite.model_data import is_english_only
from ovos_stt_whisper_tflite.search.confidence import confidence_features
from ovos_stt_whisper_tflite.streaming.endpointing import UTTERANCE
from ovos_stt_whisper_tflite.streaming.segmenter import Segmenter
from ovos_stt_whisper_tflite.text import write
from ovos_stt_whisper_tflite.whisper import judgement

from . import corpus, voices
from .engines import reader_of

MODELS = ("tiny", "base", "base.en", "small")
# Speech read as a neighbouring language stands in for languages that Whisper knows poorly.
NEIGHBOURS = dict(de="lb", es="oc", fr="br", nl="af", pt="gl", ru="be", zh="ja")
# Against one phrase of text from noise, of which the examples have a fifth as many.
MISSED_SPEECH_COST = 0.5
RIGHT_ENOUGH = 0.25  # character error rate
GATHER_EVIDENCE = "ovos_stt_whisper_tflite.whisper.decoding.gather_evidence"
HARD_VOICES = (voices.raised, voices.clipped, voices.whispered, voices.far_off)


def is_short(clip):
    return clip.lang.startswith("en") and len(clip.text.split()) <= 6


def right_enough(clip, text):
    said, heard = ("".join(corpus.units(t, clip.lang)) for t in (clip.text, text))
    return jiwer.cer(said, heard) <= RIGHT_ENOUGH


def readings(recognizer, audio, lang):
    """Each phrase's text and evidence, from one pass and whatever the judge makes of it."""
    reader, segmenter, found = reader_of(recognizer, lang), Segmenter(UTTERANCE), []
    for phrase in segmenter.feed(audio) + segmenter.finish():
        request = Request(phrase.levelled(), phrase.voice, reader.languages, beam_size=4)
        with patch(GATHER_EVIDENCE, wraps=judgement.gather_evidence) as gather:
            work = methodcaller("decode", [request])
            [decoding] = reader.model.submit(work, Priority.LONG).result()
        text = write(decoding.pieces, reader.languages[0], Respeller([])).string
        if text and decoding.ending is not Ending.LOOPED:
            evidence = judgement.gather_evidence(*gather.call_args.args)
            found.append(SimpleNamespace(text=text, evidence=evidence))
    return found


def fit(features, labels, weights):
    """Logistic regression by Newton's method, with a light penalty."""
    x, y, weights = (
        np.array([list(row.values()) for row in features]),
        np.array(labels),
        np.array(weights),
    )
    beta = np.zeros(x.shape[1])
    for _ in range(50):
        p = 1 / (1 + np.exp(-x @ beta))
        hessian = (x.T * weights * p * (1 - p)) @ x + 0.3 * np.eye(len(beta))
        beta += np.linalg.solve(hessian, x.T @ (weights * (y - p)) - 0.3 * beta)
    return dict(zip(features[0], beta.round(2).tolist(), strict=True))


def noises(root, folders):
    """Sounds without speech, each also slower, faster and quieter."""
    held_out = {clip.path.stem for clip in corpus.load(root, ["nospeech-*"], "test")} | {
        "PartyNoise"
    }
    paths = [path for folder in folders for path in sorted(Path(folder).iterdir())]
    sounds = [np.concatenate(list(file_blocks(p))) for p in paths if p.stem not in held_out]
    sounds += [clip.read() for clip in corpus.load(root, ["nospeech-*"], "tune")]
    for sound in sounds:
        sound = sound[: 8 * corpus.RATE]
        slower, faster = (soxr.resample(sound, corpus.RATE, rate) for rate in (19_000, 13_500))
        yield from (sound, slower, faster, corpus.quieter(np.pad(sound, corpus.RATE), 25))


def utterances(root, english_only):
    """Each clip, and one harder form of it: (clip, audio, language)."""
    sets = corpus.ENGLISH if english_only else corpus.ENGLISH + corpus.OTHER_LANGUAGES
    backgrounds = [clip.read() for clip in corpus.load(root, ["noise-for-mixing"], "all")]
    for n, clip in enumerate(corpus.load(root, sets, "tune")):
        if clip.seconds < 8:
            audio, code = clip.read(), clip.lang[:2]
            noisy = corpus.with_noise(audio, backgrounds[n % len(backgrounds)], 5 + n % 2 * 5, n)
            yield clip, audio, clip.lang
            yield [
                (clip, noisy, clip.lang),
                (clip, corpus.quieter(audio, 30), NEIGHBOURS.get(code, code)),
            ][n % 3 == 0]


def in_hard_voices(root):
    """(audio, language). The judge errs on short speech, so that comes in every voice."""
    for n, clip in enumerate(corpus.load(root, corpus.ENGLISH + corpus.OTHER_LANGUAGES, "tune")):
        if clip.seconds < 8:
            changes = HARD_VOICES if is_short(clip) else [HARD_VOICES[n % len(HARD_VOICES)]]
            yield from ((change(clip.read()), clip.lang) for change in changes)


def single_words(root, folder):
    """Cut tight: (audio, language). Files in `folder` are named like `es-1.wav`."""
    clips = corpus.load(root, ["en-numbers*", "en-keywords"], "tune")
    found = [(clip.read(), "en") for clip in clips if " " not in clip.text]
    for path in sorted(Path(folder).iterdir()) if folder else []:
        found.append((np.concatenate(list(file_blocks(path))), path.name[:2]))
    for audio, lang in found:
        loud = np.flatnonzero(np.abs(audio) > 0.05 * np.abs(audio).max())
        yield audio[loud[0] : loud[-1]], lang


def collect(root, sound_folders, word_folder):
    speech, correctness, chance = [], [], random.Random(0)
    sounds, hard = list(noises(root, sound_folders)), list(in_hard_voices(root))
    for name in MODELS:
        english_only = is_english_only(name)
        recognizer = Recognizer(model=name, threads=2)
        for clip, audio, lang in utterances(root, english_only):
            # Where there are several phrases, the corpus does not say which are speech.
            if len(found := readings(recognizer, audio, lang)) == 1:
                speech.append((found[0].evidence, True))
                if lang == clip.lang:
                    correctness.append((found[0].evidence, clip, found[0].text))
        for audio, lang in [*single_words(root, word_folder), *hard]:
            if lang.startswith("en") or not english_only:
                found = readings(recognizer, audio, lang)
                speech += [(r.evidence, True) for r in found if len(found) == 1]
        for sound in sounds:
            lang = "en" if english_only else chance.choice(["en", "en", "en", *NEIGHBOURS])
            speech += [(r.evidence, False) for r in readings(recognizer, sound, lang)]
    return speech, correctness


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--sounds", nargs="*", default=[], help="folders of sounds without speech")
    parser.add_argument("--words", help="a folder of single words")
    arguments = parser.parse_args()
    speech, correctness = collect(arguments.corpus, arguments.sounds, arguments.words)

    labels = [label for _, label in speech]
    costs = [MISSED_SPEECH_COST if label else 1.0 for label in labels]
    print("SPEECH_WEIGHTS =", fit([e.speech_features() for e, _ in speech], labels, costs))
    labels = [right_enough(clip, text) for _, clip, text in correctness]
    features = [confidence_features(evidence.token_probs) for evidence, *_ in correctness]
    print("CONFIDENCE_WEIGHTS =", fit(features, labels, np.ones(len(labels))))


if __name__ == "__main__":
    main()
