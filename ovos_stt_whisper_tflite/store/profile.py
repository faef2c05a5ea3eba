"""Chooses a model size and a thread count for a device, from `models/profiles.toml`."""

from dataclasses import dataclass

from ..model_data import read_data
from .device import Device


@dataclass(frozen=True)
class Choice:
    profile: str
    title: str
    size: str
    threads: int
    reason: str


def choose(device: Device, name: str = "auto") -> Choice:
    data = read_data("profiles")
    threads = min(device.cores, data["max_threads"])
    if name == "auto":
        name = next(
            name
            for name, profile in data["profiles"].items()
            if any(_matches(device, conditions) for conditions in profile["match"])
        )
        cores = threads
    else:
        cores = data["profiles"][name]["cores"]
    profile = data["profiles"][name]

    tiny_seconds = profile["command_seconds"] / cores ** data["core_scaling"]
    memory_mb = round(device.memory_mb * data["memory_share"])
    size, *larger_sizes = data["sizes"]
    limit = "larger models are only used when named"
    for larger in larger_sizes:
        if (seconds := tiny_seconds * larger["work"]) > data["budget_seconds"]:
            limit = f"{larger['name']} would take {seconds:.1f} s, over {data['budget_seconds']} s"
            break
        if larger["memory_mb"] > memory_mb:
            limit = f"{larger['name']} needs {larger['memory_mb']} MB, over {memory_mb} MB"
            break
        size = larger
    estimate = f"{size['name']} takes an estimated {tiny_seconds * size['work']:.2f} s a command"
    return Choice(name, profile["title"], size["name"], threads, f"{estimate}; {limit}")


def _matches(device: Device, conditions: dict[str, str]) -> bool:
    return (
        conditions.get("board", "") in device.board
        and conditions.get("architecture", device.architecture) == device.architecture
        and conditions.get("core", device.core) == device.core
        and ("feature" not in conditions or conditions["feature"] in device.features)
    )
