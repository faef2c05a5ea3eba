"""Finds the config files that OVOS cannot read, and so goes on without."""

import json
from pathlib import Path

import yaml
from ovos_config import Configuration
from ovos_utils.json_helper import uncomment_json


def unreadable_files() -> list[str]:
    """A line for each."""
    layers = Configuration.distribution, Configuration.system, *Configuration.xdg_configs
    paths = dict.fromkeys(Path(layer.path) for layer in layers if layer.path)
    return [
        f"{path}: {fault}; OVOS ignores the whole file until that is corrected"
        for path in paths
        if (fault := _fault(path))
    ]


def _fault(path: Path) -> str | None:
    try:
        text = path.read_text("utf-8")
    except FileNotFoundError:
        return None
    except OSError as error:
        return f"it cannot be read ({error.strerror})"
    except UnicodeDecodeError:
        return "it is not saved as UTF-8"
    return _yaml_fault(text) if path.suffix in (".yml", ".yaml") else _json_fault(text.splitlines())


def _yaml_fault(text: str) -> str | None:
    try:
        yaml.safe_load(text)
    except yaml.YAMLError:
        return "invalid YAML"
    return None


def _json_fault(lines: list[str]) -> str | None:
    # OVOS drops the comments and parses the rest as one line, so its own error is always on line 1.
    text = "\n".join(map(uncomment_json, lines))
    try:
        content = json.loads(text.replace("\n", " ")) if text.strip() else {}
    except json.JSONDecodeError as error:
        line = text.count("\n", 0, error.pos) + 1
        is_comment = text.startswith(("//", "#", "/*"), error.pos)
        reason = "a comment must be a whole line that starts with //" if is_comment else error.msg
        return f"invalid JSON at line {line} ({reason})"
    return None if isinstance(content, dict) else "its settings must be within { and }"
