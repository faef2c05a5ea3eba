"""The data in `models/`: the catalogue of checkpoints, and the profiles of devices."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("models")
CLIPS = Path(__file__).with_name("clips")  # synthetic speech, for `bench` and for calibration
PARAKEET = "parakeet"
PARAKEET_NAMES = ("nvidia/parakeet-tdt-0.6b-v3", "parakeet-tdt-0.6b-v3")


@cache
def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))


def catalogue_name(model: str) -> str | None:
    """`base` for "Base" or "openai/whisper-base"; None for a model from elsewhere."""
    if model.lower() in PARAKEET_NAMES:
        return PARAKEET
    name = model.lower().removeprefix("openai/whisper-").removeprefix("whisper-")
    return name if name in read_data("catalogue") else None


def is_english_only(model: str) -> bool:
    """By its name alone, so it is known without a download."""
    return model.lower().endswith(".en")


def profile_names() -> list[str]:
    return ["auto", *read_data("profiles")["profiles"]]
