"""Words by language are data, kept in a TOML file beside the module that uses them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def word_lists(module_file: str) -> dict[str, Any]:
    """Give it `__file__`. What it returns is shared, and must not be changed."""
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text("utf-8"))
