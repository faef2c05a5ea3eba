"""What a checkpoint says about itself, and the constants that all Whispers share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import SAMPLE_RATE, Integers

MEL_FRAME_SAMPLES = 160  # one log-mel frame, 10 ms
POSITION_FRAMES = 2
POSITION_SAMPLES = POSITION_FRAMES * MEL_FRAME_SAMPLES  # one encoder position, 20 ms
POSITION_SECONDS = POSITION_SAMPLES / SAMPLE_RATE
WINDOW_SAMPLES = 30 * SAMPLE_RATE
WINDOW_POSITIONS = WINDOW_SAMPLES // POSITION_SAMPLES  # 1,500


@dataclass(frozen=True)
class SpecialTokens:
    end: int  # every id below this one is text
    start: int
    no_speech: int
    no_timestamps: int
    tasks: dict[str, int]
    languages: dict[str, int]  # empty for an English-only model
    suppressed: list[int]
    suppressed_at_start: list[int]

    @cached_property
    def suppressed_array(self) -> Integers:
        return np.array(self.suppressed, np.intp)

    def prompt(self, language: str, task: str) -> list[int]:
        if not self.languages:
            return [self.start, self.no_timestamps]
        return [self.start, self.languages[language], self.tasks[task], self.no_timestamps]


@dataclass(frozen=True)
class ModelSpec:
    mel_bins: int
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    max_tokens: int
    alignment_heads: list[list[int]]  # pairs of decoder layer and head
    tokens: SpecialTokens

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> ModelSpec:
        return cls(**{**fields, "tokens": SpecialTokens(**fields["tokens"])})

    @cached_property
    def alignment_heads_by_layer(self) -> dict[int, list[int]]:
        by_layer: dict[int, list[int]] = {}
        for layer, head in self.alignment_heads:
            by_layer.setdefault(layer, []).append(head)
        return by_layer

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def languages(self) -> list[str]:
        return list(self.tokens.languages) or ["en"]
