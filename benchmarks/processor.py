"""Names the processor behind a figure, and can hide its dot-product instructions."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from .engines import CACHE

# Those that decide which matrix kernels run, as Linux names them.
FEATURES = ("avx2", "avx512f", "avx512_vnni", "avx_vnni", "amx_int8", "asimd", "asimddp", "i8mm")
LIBRARY = CACHE / "avx2_only.so"


def is_avx2_only():
    return str(LIBRARY) in os.environ.get("LD_PRELOAD", "")


def restart_with_avx2_only():
    """Libraries choose their kernels as they load, so the benchmark starts again."""
    if not is_avx2_only():
        source = Path(__file__).with_name("avx2_only.c")
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", LIBRARY, source], check=True)
        os.execve(sys.executable, sys.orig_argv, os.environ | {"LD_PRELOAD": str(LIBRARY)})


def describe():
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"^(?:model name|Model)\s*: (.*)", info, re.MULTILINE)
    features = [feature for feature in FEATURES if feature in info.split()]
    summary = f"{name[1] if name else platform.machine()}, with {', '.join(features)}"
    return f"{summary}; all but avx2 hidden" if is_avx2_only() else summary
