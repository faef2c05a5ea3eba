import pytest

from ovos_stt_whisper_tflite.store import hub as client
from ovos_stt_whisper_tflite.store import installer

from ..support.checkpoints import toy_files


@pytest.fixture
def toy_on_the_hub(model_dir, hub, monkeypatch):
    hub.repositories["acme/toy"] = toy_files()
    monkeypatch.setattr(installer, "FIRST_PAUSE", 0.05)
    monkeypatch.setattr(client, "STALL_SECONDS", 0.5)
    monkeypatch.setattr(client, "BAD_WEIGHTS_PAUSE", 0)
