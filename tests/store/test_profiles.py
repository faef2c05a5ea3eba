import os

import pytest

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.runtime import running_on
from ovos_stt_whisper_tflite.store.device import read_device
from ovos_stt_whisper_tflite.store.profile import choose

from ..support.checkpoints import save
from ..support.models import models_of

A53, A55, A72, A76 = (
    f"Features\t: fp asimd{extra}\nCPU part\t: {part}"
    for part, extra in [("0xd03", ""), ("0xd05", " asimddp"), ("0xd08", ""), ("0xd0b", " asimddp")]
)
XEON = "model name\t: Xeon\nflags\t\t: sse2 avx2"


def device(root, cores, megabytes, board="", architecture="aarch64", files=None, allowed=None):
    cpuinfo = "\n\n".join(f"processor\t: {n}\n{core}" for n, core in enumerate(cores))
    tree = {"proc/cpuinfo": cpuinfo, "proc/device-tree/model": f"{board}\0", **(files or {})}
    for n, core in enumerate(cores):
        tree[f"sys/devices/system/cpu/cpu{n}/cpu_capacity"] = "414" if core == A55 else "1024"
    for name, text in tree.items():
        save((root / name).parent, {os.path.basename(name): text.encode()})
    return read_device(root, architecture, frozenset(allowed or range(len(cores))), megabytes << 20)


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        (([A53] * 4, 430, "Raspberry Pi Zero 2 W Rev 1.0"), ("pi-zero2", "tiny", 4)),
        (([A53] * 4, 920, "Raspberry Pi 3 Model B Plus"), ("pi3", "tiny", 4)),
        (([A72] * 4, 7800, "Raspberry Pi 4 Model B"), ("pi4", "tiny", 4)),
        (([A72] * 4, 1800, "Raspberry Pi Compute Module 4"), ("pi4", "tiny", 4)),
        (([A76] * 4, 3900, "Raspberry Pi 5 Model B"), ("pi5", "base", 4)),
        (([A76] * 4, 3900, "Raspberry Pi 5 Model B", "armv7l"), ("arm32", "tiny", 4)),
        (([A55] * 4 + [A76] * 4, 7800, "Rock 5B rockchip,rk3588"), ("rk3588", "base", 4)),
        (([XEON] * 16, 32_000, "", "x86_64"), ("desktop", "small", 4)),
        (([XEON] * 2, 1000, "", "x86_64"), ("desktop", "base", 2)),
        (([""], 200, "", "riscv64"), ("generic", "tiny", 1)),
    ],
)
def test_each_device_gets_the_most_accurate_model_that_fits(tmp_path, machine, expected):
    choice = choose(device(tmp_path, *machine))
    assert (choice.profile, choice.size, choice.threads) == expected


def test_only_the_big_cores_that_are_allowed_are_used(tmp_path):
    found = device(tmp_path, [A55] * 4 + [A76] * 4, 7800, allowed=[0, 1, 6, 7])
    assert (found.pinned, found.cores, found.core) == ({6, 7}, 2, "0xd0b")


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/ovos/listener",
            "sys/fs/cgroup/ovos/listener/memory.max": "max",
            "sys/fs/cgroup/ovos/memory.max": str(512 << 20),
            "sys/fs/cgroup/ovos/listener/cpu.max": "150000 100000",
        },
        {
            "proc/self/cgroup": "4:memory:/box\n3:cpu,cpuacct:/box",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": str(512 << 20),
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "150000",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
        },
    ],
)
def test_cgroup_limits_count(tmp_path, files):
    found = device(tmp_path, [XEON] * 16, 32_000, "", "x86_64", files)
    assert (found.cores, found.memory_mb, choose(found).size) == (1, 512, "tiny")


def test_keeping_to_some_cores_leaves_the_callers_thread_as_it_was():
    before = os.sched_getaffinity(0)
    with running_on(frozenset({min(before)})):
        assert os.sched_getaffinity(0) == {min(before)}
    assert os.sched_getaffinity(0) == before


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({"lang": "en-GB", "secondary_langs": ["en-US"]}, "tiny.en"),
        ({"lang": "en", "secondary_langs": ["de"]}, "tiny"),
        ({"lang": "auto"}, "tiny"),
        ({"lang": "de"}, "tiny"),
        ({"lang": "en", "model": "Base"}, "base"),
    ],
)
def test_the_english_checkpoint_is_for_english_only_households(tmp_path, settings, model):
    models = models_of(Recognizer(profile="pi4", model_dir=tmp_path, **settings))
    assert [source.name for source in models.configured_sources()] == [model]
