"""What a checkpoint says about itself, and the constants that all Whispers share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import SAMPLE_RATE, Integers
from ..audio.mel import MEL_FRAME_SAMPLES

POSITION_FRAMES = 2
POSITION_SAMPLES = POSITION_FRAMES * MEL_FRAME_SAMPLES  # one encoder position, 20 ms
POSITION_SECONDS = POSITION_SAMPLES / SAMPLE_RATE
WINDOW_SAMPLES = 30 * SAMPLE_RATE
WINDOW_POSITIONS = WINDOW_SAMPLES // POSITION_SAMPLES  # 1,500
STORED_SLOTS = 40  # stand for the padding, in an encoder that pools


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
class Pooling:
    """How an encoder saves arithmetic. It attends to stored padding, and pools its rows."""

    after_layer: int  # from 1; between that layer's attention and its feed-forward
    # In deep encoders the sinks gather facts about the audio, so they are computed from there on.
    wakes_padding: bool = False


@dataclass(frozen=True)
class Habits:
    """What was measured of a checkpoint; `models/catalogue.toml` describes each."""

    padding_slots: int = 128
    stored_share: float = 1.0
    loops_on_a_word: bool = False
    doubtful_start: float = 0.0
    stops_readily: bool = False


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
    pooling: Pooling | None = None  # without it, the encoder computes every row in every layer

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> ModelSpec:
        pooling = Pooling(**fields["pooling"]) if fields.get("pooling") else None
        return cls(**{**fields, "tokens": SpecialTokens(**fields["tokens"]), "pooling": pooling})

    @property
    def wakes_padding(self) -> bool:
        return bool(self.pooling and self.pooling.wakes_padding)

    @property
    def stored_layers(self) -> int:
        """How many attend to stored padding: the encoder's first, and then the decoder's."""
        if not self.pooling:
            return 0
        if self.pooling.wakes_padding:
            return self.pooling.after_layer
        return self.encoder_layers + self.decoder_layers

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def languages(self) -> list[str]:
        return list(self.tokens.languages) or ["en"]
