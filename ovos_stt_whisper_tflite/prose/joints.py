"""Whether a sentence goes on after a pause. `python -m benchmarks.prose` fits the weights.

Whisper hears the end of one phrase and the start of the next with the pause cut out, is given the
first one's words, and goes on from there.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from math import log

import numpy as np

from ..audio.vad import FRAME_SAMPLES, frames_in
from ..coverage import speech_frames, voiced_frames
from ..languages import UNSPACED_CODES
from ..logistic import logistic
from ..marks import QUESTION_MARKS, STOPS
from ..model import Sequel
from ..reader import Reader
from ..reading import Reading
from ..streaming.segmenter import Phrase
from ..streaming.waits import trails_off
from ..text import write
from .edges import COMMA_MARKS, without_marks

WEIGHTS = {
    "intercept": 1.96,
    "stop": 1.03,
    "stops_readily": -1.39,
    "comma": -0.25,
    "capital": 0.27,
    "confidence": -1.19,
    "trails_off": -1.03,
    "opens_small": -0.28,
    "unspaced": 2.55,
}

TAIL = frames_in(3)  # of the phrase before
OPENING = frames_in(2.4)  # of the phrase after, with its pre-roll
ONSET = 2  # frames that are kept before its voice; more of the pause would end more sentences
COMMA_ODDS = 5.0  # against the next word, for a comma that the phrase did not have by itself
FAINT = 1e-4  # a probability that keeps the logs finite

Pieces = Mapping[bytes, float]


@dataclass(frozen=True, eq=False)
class Said:
    text: str  # where phrases overlap, less than the reading's
    code: str  # Whisper's, for the language of the text
    reading: Reading

    @property
    def trails_off(self) -> bool:
        is_cut = self.reading.phrase.span.runs_on
        return is_cut or (trails_off(self.reading) and not self.text.endswith(("?", "!")))

    @property
    def is_known_sentence(self) -> bool:
        return self.reading.match.is_sentence


@dataclass(frozen=True)
class Joint:
    ends_sentence: bool
    comma: bool = False
    capital: bool | None = None  # if the sentence goes on; None leaves the next word as it was read
    opening: str = ""  # of the second phrase, as heard after the first

    @property
    def ends_in_question(self) -> bool:
        return self.opening.endswith(QUESTION_MARKS)


NEW_SENTENCE = Joint(ends_sentence=True)


class Joiner:
    """It can start on a joint while the second phrase is still being spoken."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._started: tuple[object, Future[Sequel]] | None = None

    def prepare(self, before: Said, after: Phrase) -> Future[Sequel]:
        opening = after.part(0, min(OPENING, len(after.voice)))
        key = before, opening.span.start, opening.span.stop
        if not self._started or self._started[0] != key:
            self.cancel()
            self._started = key, self._listen(before, opening)
        return self._started[1]

    def joint(self, before: Said, after: Said) -> Joint:
        if after.reading.phrase.span.follows_on:  # there was no pause, and both heard the seam
            return Joint(before.text.endswith(STOPS), before.text.endswith(COMMA_MARKS))
        if before.code != after.code:
            return NEW_SENTENCE
        sequel = self.prepare(before, after.reading.phrase).result()
        pieces = sequel.next_pieces
        language = self._reader.settings.written_language(after.reading.language)
        comma_odds = 1 if before.text.endswith(COMMA_MARKS) else COMMA_ODDS
        return Joint(
            ends_sentence=logistic(features(sequel, before, after), WEIGHTS) > 0.5,
            comma=_share(pieces, _is_comma) > comma_odds * _share(pieces, _is_word),
            capital=None if _capital_odds(pieces) > 0 else False,
            opening=write(sequel.pieces, language, self._reader.knowledge.respeller).string,
        )

    def cancel(self) -> None:
        if self._started:
            self._started[1].cancel()
        self._started = None

    def _listen(self, before: Said, opening: Phrase) -> Future[Sequel]:
        first = before.reading.phrase
        stop = speech_frames(first.voice).stop
        start = max(0, stop - TAIL)
        onset = max(0, speech_frames(opening.voice).start - ONSET)
        tail = first.levelled()[start * FRAME_SAMPLES : stop * FRAME_SAMPLES]
        audio = np.concatenate([tail, opening.levelled()[onset * FRAME_SAMPLES :]])
        voice = first.voice[start:stop] + opening.voice[onset:]
        text = _words_from(before, start)
        return self._reader.go_on(audio, voice, before.reading.language, text)


def features(sequel: Sequel, before: Said, after: Said) -> dict[str, float]:
    pieces = sequel.next_pieces
    return {
        "intercept": 1.0,
        "stop": log(_share(pieces, _is_stop) / _share(pieces, _is_word)),
        "stops_readily": sequel.stops_readily,
        "comma": log(_share(pieces, _is_comma) / _share(pieces, _is_word)),
        "capital": _capital_odds(pieces),
        # Whisper seldom believes that garbled words are a whole sentence.
        "confidence": min(before.reading.confidence, after.reading.confidence),
        "trails_off": before.trails_off,
        "opens_small": after.text[:1].islower(),
        "unspaced": after.code in UNSPACED_CODES,  # Whisper often leaves out their stops
    }


def _words_from(said: Said, frame: int) -> str:
    """Roughly those spoken from that frame on, without their closing mark."""
    words, _ = without_marks(said.text, said.code)
    voice = said.reading.phrase.voice
    skipped = len(words) * voiced_frames(voice[:frame]) // max(1, voiced_frames(voice))
    if said.code in UNSPACED_CODES:
        return words[skipped:]
    return " " + words[words.rfind(" ", 0, skipped + 1) + 1 :]


def _share(pieces: Pieces, is_counted: Callable[[str], bool]) -> float:
    counted = (p for piece, p in pieces.items() if is_counted(piece.decode(errors="replace")))
    return FAINT + sum(counted)


def _capital_odds(pieces: Pieces) -> float:
    capitals = _share(pieces, lambda piece: piece.lstrip()[:1].isupper())
    return log(capitals / _share(pieces, lambda piece: piece.lstrip()[:1].islower()))


def _is_stop(piece: str) -> bool:
    """Or the end of the text, where Whisper often stops after one sentence."""
    return not piece or (piece.lstrip().startswith(STOPS) and ".." not in piece)


def _is_comma(piece: str) -> bool:
    return piece.startswith(COMMA_MARKS)


def _is_word(piece: str) -> bool:
    """Or part of a character."""
    return any(letter.isalnum() or letter == "\ufffd" for letter in piece)
