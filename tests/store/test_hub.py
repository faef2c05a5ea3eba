"""The hub's conventions, and replies that cannot be trusted."""

import pytest

from ovos_stt_whisper_tflite import ModelError, ModelNotReadyError
from ovos_stt_whisper_tflite.store.catalogue import resolve
from ovos_stt_whisper_tflite.store.hub import Repository

from ..support.checkpoints import save, toy_files
from ..support.models import install

pytestmark = pytest.mark.usefixtures("toy_on_the_hub")


@pytest.mark.parametrize("faults", [["truncate", "wrong-range"], ["too-long"]])
def test_a_reply_with_the_wrong_bytes_is_refused_even_with_no_hash(hub, tmp_path, faults):
    right = install(tmp_path / "right").files
    hub.faults, hub.states_hashes, hub.requests = list(faults), False, []
    assert install(tmp_path / "other").files == right
    assert hub.weight_requests()[len(faults) :] == [0]


@pytest.mark.parametrize("name", ["config.json", "vocab.json"])
@pytest.mark.parametrize("place", ["hub", "hub that states no sizes", "folder"])
def test_a_huge_json_file_is_refused_before_it_is_parsed(hub, tmp_path, name, place):
    files = hub.repositories["acme/toy"]
    files[name] += b" " * 11_000_000
    hub.states_sizes = place == "hub"
    source = resolve(str(save(tmp_path / "mine", files)) if place == "folder" else "acme/toy")
    with pytest.raises(ModelError, match=f"{name} is over 10 MB"):
        install(tmp_path / "models", source)
    assert (("GET", name, 0) in hub.requests) == (place == "hub that states no sizes")


@pytest.mark.parametrize("value", ["1", "true", "ON"])
def test_offline_mode_makes_no_request(hub, tmp_path, monkeypatch, value):
    monkeypatch.setenv("HF_HUB_OFFLINE", value)
    for source in resolve("acme/toy"), resolve("tiny"):
        with pytest.raises(ModelError, match="HF_HUB_OFFLINE forbids"):
            install(tmp_path, source)
    assert install(tmp_path, resolve(str(save(tmp_path / "mine", toy_files())))).is_intact()
    assert not hub.requests


@pytest.mark.parametrize(
    ("variable", "value", "file"),
    [
        ("HOME", "", ".cache/huggingface/token"),
        ("XDG_CACHE_HOME", "", "huggingface/token"),
        ("HF_HOME", "", "token"),
        ("HF_TOKEN_PATH", "key", "key"),
    ],
)
def test_a_saved_login_is_used(hub, tmp_path, monkeypatch, variable, value, file):
    for name in "HF_TOKEN", "HF_HOME", "HF_TOKEN_PATH", "XDG_CACHE_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path / value))
    hub.token = "hf_made_up"
    with pytest.raises(ModelError, match="hf auth login"):
        install(tmp_path / "models")
    save((tmp_path / file).parent, {(tmp_path / file).name: b"hf_made_up\n"})
    assert install(tmp_path / "models").is_intact()


def test_an_expired_login_does_not_bar_a_public_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    assert install(tmp_path).is_intact()


def test_the_hubs_rate_limit_sets_the_pause(hub, tmp_path):
    hub.faults, repository = ["rate-limit"], Repository("acme/toy", None)
    with pytest.raises(ModelNotReadyError) as caught:
        repository.fetch(repository.describe("model.safetensors"), tmp_path, lambda: None)
    assert caught.value.retry_after == 55
