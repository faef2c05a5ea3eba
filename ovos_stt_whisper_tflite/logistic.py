"""The arithmetic of our few logistic models."""

import math
from collections.abc import Mapping

NEGLIGIBLE = 0.002  # probabilities are kept this far from 0 and 1, so that no log outweighs all


def logistic(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return probability_from(sum(weights[name] * value for name, value in features.items()))


def probability_from(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def log_odds(probability: float) -> float:
    bounded = min(max(probability, NEGLIGIBLE), 1 - NEGLIGIBLE)
    return math.log(bounded / (1 - bounded))
