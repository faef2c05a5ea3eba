"""What this machine is, and how much of it this process may use."""

import math
import os
import platform
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BIG_CORE_SHARE = 0.8  # of the fastest usable core's capacity


@dataclass(frozen=True)
class Device:
    board: str
    architecture: str
    core: str  # the big cores' Arm part number
    features: frozenset[str]
    cores: int  # big ones, within the affinity and the cgroup's quota
    pinned: frozenset[int]  # the big cores, where there are little ones to avoid
    memory_mb: int  # installed, not free, so that it is the same at every boot


def this_device() -> Device:
    allowed = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
    architecture = platform.machine()
    if architecture == "aarch64" and sys.maxsize < 2**32:  # 32-bit Pi OS has a 64-bit kernel
        architecture = "armv7l"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return read_device(Path("/"), architecture, frozenset(allowed), memory)


def read_device(root: Path, architecture: str, allowed: frozenset[int], memory: int) -> Device:
    big = _big_cores(root, allowed)
    processors = _read(root / "proc/cpuinfo").split("\n\n")
    own = next((p for p in processors if _field(p, "processor") == str(min(big))), processors[0])
    quotas = [
        *_limits(root, "", "cpu.max"),
        *_limits(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    caps = [*_limits(root, "", "memory.max"), *_limits(root, "memory", "memory.limit_in_bytes")]
    tree = [_read(root / "proc/device-tree" / name) for name in ("model", "compatible")]
    return Device(
        board=" ".join(tree).strip() or _field("\n".join(processors), "Model|model name"),
        architecture=architecture,
        core=_field(own, "CPU part"),
        features=frozenset(_field(own, "Features|flags").split()),
        cores=max(1, math.floor(min([len(big), *quotas]))),
        pinned=big if big != allowed else frozenset(),
        memory_mb=int(min([memory, *caps])) >> 20,
    )


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").replace("\0", " ").strip()
    except OSError:
        return ""


def _field(cpuinfo: str, names: str) -> str:
    found = re.search(rf"^(?:{names})\s*: *(.*)$", cpuinfo, re.MULTILINE)
    return found[1] if found else ""


def _big_cores(root: Path, allowed: frozenset[int]) -> frozenset[int]:
    for measure in ("cpu_capacity", "cpufreq/cpuinfo_max_freq"):
        values = {n: _read(root / f"sys/devices/system/cpu/cpu{n}" / measure) for n in allowed}
        if all(map(str.isdigit, values.values())):
            enough = BIG_CORE_SHARE * max(map(int, values.values()))
            return frozenset(n for n, value in values.items() if int(value) >= enough)
    return allowed


def _limits(root: Path, controller: str, *files: str) -> Iterator[float]:
    """The limits on this process's cgroup and those above it; version 2 names no controller.

    A limit is one number, or a quota and its period.
    """
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            for level in (own, *own.parents):
                folder = root / "sys/fs/cgroup" / controller / level
                numbers = " ".join(_read(folder / name) for name in files).split()
                if numbers and all(map(str.isdigit, numbers)):  # not "max", nor -1
                    limit, *period = map(int, numbers)
                    yield limit / period[0] if period else limit
