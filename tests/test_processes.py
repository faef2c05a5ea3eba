"""What hosts and machines do to our process: forks, priorities, and memory that runs out."""

import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.store import pool

from .support.checkpoints import toy_files
from .support.processes import ROOT, run
from .support.speech import SAYS, clip, words

pytestmark = pytest.mark.usefixtures("model_dir")

OPENING = """
import os, resource, shutil, signal, subprocess, sys, threading, time
from ovos_stt_whisper_tflite import ModelError, Recognizer, WhisperTFLiteSTT
from tests.support.speech import clip, joined, pcm, words

def say(ask):
    try:
        print(">", words(ask()), flush=True)
    except ModelError as error:
        print(">", error, flush=True)
"""


def answers(program, *before):
    """What it gave to `say`."""
    output = run(*before, sys.executable, "-c", OPENING + program, timeout=120, cwd=ROOT)
    return [line[2:] for line in output.splitlines() if line.startswith("> ")]


FORK = """
def live():
    stt.stream_start()
    stt.stream_data(pcm(clip("door")))
    return stt.execute()

if not (child := os.fork()):
    signal.alarm(30)
    say(lambda: stt.execute(pcm(clip("door"))))
    say(live)
    stt.shutdown()
    sys.exit()  # in the usual way, which frees what it inherited
assert os.waitpid(child, 0)[1] == 0
say(live)
"""
PLUGIN = 'stt = WhisperTFLiteSTT({"model": "base", "threads": 2})\n'
DECODING = """
stt.execute(pcm(clip("yes")))
long = pcm(joined(*["austen-1"] * 40))
threading.Thread(target=stt.execute, args=[long], daemon=True).start()
time.sleep(0.3)
"""


@pytest.mark.parametrize("moment", ["", "time.sleep(0.02)", DECODING], ids=["new", "load", "busy"])
def test_a_forked_child_works_or_refuses_at_once(moment):
    *child, parent = answers(PLUGIN + moment + FORK)
    assert parent == SAYS["door"]
    assert [answer == SAYS["door"] or "was forked" in answer for answer in child] == [True, True]


def test_a_child_that_is_forked_while_we_are_idle_works():
    idle = "[thread.join() for thread in stt._service._preparing.values()]"
    assert answers(PLUGIN + idle + FORK) == [SAYS["door"]] * 3


def test_a_child_refuses_to_go_on_with_its_parents_recording():
    program = """
segments = Recognizer(model="base").segments(joined("door", 9, "lights"))
next(segments)
if not os.fork():
    signal.alarm(30)
    say(lambda: next(segments).text)
    os._exit(0)
os.wait()
"""
    assert "forked in the middle of a recording" in answers(program)[0]


def test_memory_that_runs_out_while_loading_is_named():
    program = """
recognizer = Recognizer(model="base")
ask = lambda: recognizer.transcribe(clip("door")).text
say(ask)
[loaded] = recognizer._pipeline.models._kept.values()
loaded.thread.slot.discard()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, [used + 5 * 2**20, -1])
say(ask)
resource.setrlimit(resource.RLIMIT_AS, [-1, -1])
say(ask)
"""
    before, failure, after = answers(program)
    assert "ran out of memory" in failure
    assert before == after == SAYS["door"]


def test_a_child_that_is_forked_during_a_download_refuses_and_says_why(hub, tmp_path):
    hub.repositories["acme/toy"], hub.faults = toy_files(), ["stall"]
    program = f"""
stt = WhisperTFLiteSTT({{"model": "acme/toy", "model_dir": {str(tmp_path)!r}}})
time.sleep(0.5)
if not os.fork():
    say(lambda: stt.execute(pcm(clip("door"))))
    os._exit(0)
os.wait()
"""
    assert "fork before the plugin is made" in answers(program)[0]


@pytest.mark.parametrize(("spare_mb", "is_loaded"), [(0, False), (0, True), (8, True), (30, True)])
def test_a_failed_allocation_is_named_and_the_next_command_works(spare_mb, is_loaded):
    program = f"""
small, large = Recognizer(model="base"), Recognizer(model="base", window="full")
say(lambda: small.transcribe(clip("door")).text)
if {is_loaded}:
    large.transcribe(joined(0.1))
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, [used + {spare_mb} * 2**20, -1])
say(lambda: large.transcribe(clip("door")).text)
resource.setrlimit(resource.RLIMIT_DATA, [-1, -1])
say(lambda: small.transcribe(clip("door")).text)
say(lambda: large.transcribe(clip("door")).text)
"""
    before, failure, *after = answers(program)
    assert "ran out of memory" in failure
    assert [before, *after] == [SAYS["door"]] * 3


def test_copying_over_a_bundle_in_use_does_not_crash(model_dir, tmp_path):
    bundle = shutil.copytree(model_dir / "tiny", tmp_path / "tiny")
    program = f"""
recognizer = Recognizer(model={str(bundle)!r})
ask = lambda: recognizer.transcribe(clip("weather")).text
say(ask)
os.truncate("{bundle}/decoder.tflite", 0)  # as `cp` begins
say(ask)
subprocess.run("cp {model_dir}/tiny/* {bundle}", shell=True, check=True)
say(ask)
subprocess.run("cp {model_dir}/base/* {bundle}", shell=True, check=True)
say(ask)
shutil.rmtree("{bundle}")
say(ask)
"""
    before, during, *after = answers(program)
    assert "is being changed" in during
    assert [before, *after] == [SAYS["weather"]] * 4


def test_our_threads_and_the_build_drop_the_listeners_real_time_priority(hub, tmp_path, needs):
    needs("chrt")
    if os.system("chrt --fifo 1 true 2>/dev/null"):
        pytest.skip("needs the right to use real-time priorities")
    hub.repositories["acme/toy"] = toy_files()
    program = f"""
from ovos_stt_whisper_tflite.store import attempt
from ovos_stt_whisper_tflite.runtime import LoadedGraph

policy = lambda task=0: "ordinary" if os.sched_getscheduler(task) == os.SCHED_OTHER else "real time"
build, tasks = attempt.build, lambda: set(map(int, os.listdir("/proc/self/task")))
attempt.build = lambda *arguments: say(policy) or build(*arguments)
import ovos_config  # whose own threads are the host's
ovos_config.Configuration()
hosts = tasks()
WhisperTFLiteSTT({{"model": "acme/toy", "model_dir": {str(tmp_path)!r}}}).execute(b"")
stt = WhisperTFLiteSTT({{"model": "base", "threads": 2}})
stt.execute(pcm(clip("door")))
time.sleep(1)
for task in tasks() - hosts:
    say(lambda: policy(task))
say(policy)
"""
    *ours, listener = answers(program, "chrt", "--fifo", "1")
    assert len(ours) >= 4  # the build, the decode thread, and a worker for each graph
    assert (set(ours), listener) == ({"ordinary"}, "real time")


def test_a_command_is_answered_while_another_model_loads(base, monkeypatch):
    open_model, loading, release = pool.open_model, threading.Event(), threading.Event()

    def slow(*arguments):
        loading.set()
        release.wait(60)
        return open_model(*arguments)

    recognizer = Recognizer(model={"default": "base", "es": "tiny"}, threads=5)
    recognizer.transcribe(clip("yes"))
    monkeypatch.setattr(pool, "open_model", slow)
    with ThreadPoolExecutor(2) as callers:
        spanish = callers.submit(recognizer.transcribe, clip("spanish"), lang="es")
        assert loading.wait(30)
        try:
            english = callers.submit(recognizer.transcribe, clip("door")).result(30)
        finally:
            release.set()
        assert words(english.text) == SAYS["door"]
        assert "conferencia" in spanish.result().text
