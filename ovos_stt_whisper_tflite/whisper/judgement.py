"""Whether a reading is speech at all, and how likely it is to be right.

Both are logistic models; `python -m benchmarks.calibrate` fits their weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SPEECH_WEIGHTS = (1.0, 0.0, 0.0, 0.0, 0.0)
CONFIDENCE_WEIGHTS = (1.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Evidence:
    voice: Sequence[float]  # the voice detector's rating of each frame
    no_speech: float  # Whisper's own probability
    log_probs: Sequence[float]  # of each token
    word_log_probs: Sequence[float]  # of those with letters or digits

    def speech_features(self) -> list[float]:
        clearest = sorted(self.voice)[-5:]  # 160 ms: the vowel of the shortest word
        return [
            1.0,
            _log_odds(sum(clearest) / len(clearest)),
            math.log1p(sum(self.voice)),
            _log_odds(self.no_speech),
            sum(self.log_probs) / len(self.log_probs),
        ]

    def confidence_features(self) -> list[float]:
        doubts = [1 - math.exp(log_prob) for log_prob in self.word_log_probs] or [1.0]
        return [1.0, math.log(sum(doubts) / len(doubts) + 0.01), max(doubts), math.log(len(doubts))]

    @property
    def is_speech(self) -> bool:
        return bool(np.dot(SPEECH_WEIGHTS, self.speech_features()) > 0)

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-np.dot(CONFIDENCE_WEIGHTS, self.confidence_features())))


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded))
