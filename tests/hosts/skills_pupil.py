"""Runs a watcher in a stack's own Python, and keeps its latest lessons in lessons.json."""

import json
import signal
from dataclasses import asdict
from pathlib import Path

from ovos_stt_whisper_tflite.ovos.skills.watcher import SkillWatcher


def teach(lessons):
    Path("lessons.new").write_text(json.dumps({each.source: asdict(each) for each in lessons}))
    Path("lessons.new").rename("lessons.json")


SkillWatcher(["en"], teach, lambda answers: None).start()
signal.pause()
