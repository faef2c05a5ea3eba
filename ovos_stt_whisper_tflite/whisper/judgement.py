"""Whether a reading is speech at all, and how likely it is to be right.

Both are logistic models; `python -m benchmarks.calibrate` fits their weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .network import Network
from .search import Hypothesis
from .tables import softmax
from .vocabulary import letters_of

SPEECH_WEIGHTS = (-4.27, 0.87, -0.62, -1.17, 0.09, -1.24, -0.51, 5.52, -1.89)
CONFIDENCE_WEIGHTS = (-1.49, -3.75, -1.09, -0.4)
NEGLIGIBLE = 0.002
VOICED = 0.15


@dataclass(frozen=True)
class Evidence:
    voice: Sequence[float]  # the voice detector's rating of each frame
    no_speech: float  # Whisper's own probability
    annotation: float  # that it would rather have opened with "[Music]" or the like
    words: Sequence[float]  # that of each token with letters, whatever its case
    exclaimed: bool  # as Whisper writes sneezes, laughs and barks

    def speech_features(self) -> list[float]:
        clearest = sorted(self.voice)[-5:]  # 160 ms: the vowel of the shortest word
        voiced = [rating for rating in self.voice if rating > VOICED] or [0.0]
        return [
            1.0,
            _log_odds(sum(clearest) / len(clearest)),
            _log_odds(self.no_speech),
            _log_odds(self.annotation),
            float(np.mean(np.log(self.words))),
            math.log(0.1 + sum(self.voice) / len(self.words)),
            math.log(len(self.words)),
            sum(voiced) / len(voiced),  # words hold the detector steadily; a cough flickers
            self.exclaimed,
        ]

    def confidence_features(self) -> list[float]:
        doubts = [1 - probability for probability in self.words]
        return [1.0, math.log(sum(doubts) / len(doubts) + 0.01), max(doubts), math.log(len(doubts))]

    @property
    def is_speech(self) -> bool:
        return bool(np.dot(SPEECH_WEIGHTS, self.speech_features()) > 0)

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-np.dot(CONFIDENCE_WEIGHTS, self.confidence_features())))


def gather_evidence(
    network: Network, best: Hypothesis, length: int, opening: Floats, voice: Sequence[float]
) -> Evidence:
    """`opening` is the decoder's state after its start token; `length` tokens of `best` count."""
    special, tables = network.spec.tokens, network.tables
    # After the start token, nothing but control tokens has any probability to speak of.
    controls = softmax(tables.logits(opening, np.arange(special.end, special.no_timestamps + 2)))
    first = best.steps[0]
    openers = softmax(
        tables.logits(first.state, np.array([*first.tokens, *special.suppressed, special.end]))
    )

    def letters(token: int) -> bytes:
        return letters_of(tables.piece(token))

    words = []
    for token, step in zip(best.tokens[:length], best.steps, strict=False):
        if chosen := letters(token):
            offered = zip(step.tokens, map(math.exp, step.log_probs), strict=True)
            words.append(sum(p for t, p in offered if p > NEGLIGIBLE and letters(t) == chosen))
    return Evidence(
        voice=voice,
        no_speech=float(controls[special.no_speech - special.end]),
        annotation=float(openers[len(first.tokens) :].sum()),
        words=[max(p, NEGLIGIBLE) for p in words or [0.0]],
        exclaimed=tables.piece(best.tokens[length - 1]).endswith((b"!", "！".encode())),
    )


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded))
