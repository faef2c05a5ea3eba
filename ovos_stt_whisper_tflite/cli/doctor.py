"""`whisper-tflite doctor`. It looks and measures: nothing is downloaded, and no setting changed."""

import json
import platform
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from importlib.metadata import version

from .. import __version__
from ..audio.microphone import describe_microphones
from ..bias.lessons import Lesson
from ..bias.sentence_files import read_lessons
from ..bias.term_files import read_terms
from ..errors import GpuError, LanguageError, ModelError, SettingsError, WhisperTFLiteError
from ..gpu.encoder import require_fit
from ..gpu.process import Gpu
from ..model_data import is_english_only
from ..ovos.config import Listener, assistant_languages, configured_vad, read_listener, section
from ..ovos.skills.disk import installed_lessons
from ..pipeline import Pipeline
from ..runtime import RUNTIME
from ..settings import AUTO_MODEL, PLUGIN_NAME, VAD_NAME, Settings
from ..store import plan
from ..store.catalogue import Source
from ..store.models import Models
from ..store.progress import megabytes
from .choices import counted, describe_choices, describe_speed, parakeet_advice
from .config_changes import (
    QUICK_SILENCE_END,
    config_changes,
    cuts_at_any_pause,
    is_only_the_fallback,
)
from .config_faults import config_faults, uses_public_servers
from .config_files import unreadable_files
from .main import given_settings
from .startup import sift_settings
from .terminal import native_chatter_hidden, printable


def describe_machine(pipeline: Pipeline) -> dict[str, str | list[str]]:
    models, device = pipeline.models, pipeline.models.device
    cores = counted(device.cores, "big core" if device.pinned else "core")
    return {
        "Device": f"{device.board}, {device.architecture}, {cores}, {device.memory_mb} MB",
        "Runtime": f"{PLUGIN_NAME} {__version__}, {RUNTIME} {version(RUNTIME)}, "
        f"Python {platform.python_version()}, {counted(models.threads, 'thread')}",
        "Speed": describe_speed(models.measurement),
    }


def print_table(rows: Mapping[str, str | list[str]]) -> None:
    for label, text in rows.items():
        first, *others = map(printable, [text] if isinstance(text, str) else text)
        print(f"{label + ':':<12}{first}", *others, sep="\n" + " " * 12)


def run(pipeline: Pipeline, arguments: Namespace) -> int:
    flags = given_settings(arguments)
    _, bad_settings = sift_settings(flags)
    rows, failed_checks = _examine(pipeline)
    print_table(rows)

    unreadable = unreadable_files()
    faults = [*unreadable, *config_faults(), *bad_settings.values(), *failed_checks]
    faults += _unserved_languages(pipeline)
    _print_list("To correct:", faults)
    if unreadable:  # what that file holds is unknown, so any more advice could be wrong
        return 1
    _print_list("Privacy:", _public_servers())

    usable_flags = {key: value for key, value in flags.items() if key not in bad_settings}
    if changes := _changes(pipeline.settings, usable_flags):
        print("\nMerge this into ~/.config/mycroft/mycroft.conf, then restart the listener:\n")
        print(changes)
    elif not faults:
        print("\nThe config is right; there is nothing to change.")
    return 1 if faults else 0


def _examine(pipeline: Pipeline) -> tuple[dict[str, str | list[str]], list[str]]:
    """The table's rows, and the faults that kept any from being filled in."""
    settings, rows = pipeline.settings, describe_machine(pipeline)
    faults = []
    checks: dict[str, Callable[[], str | list[str]]] = {
        "Profile": lambda: describe_choices(pipeline),
        "Model": lambda: _models(pipeline),
        "GPU": lambda: _gpu(pipeline),
        "Language": lambda: ", ".join(dict.fromkeys([settings.lang, *settings.secondary_langs])),
        "Vocabulary": lambda: counted(
            len(read_terms(settings.vocabulary, settings.vocabulary_files)), "term"
        ),
        "Sentences": lambda: _sentences(settings),
        "Microphone": _microphones,
        "OVOS": _ovos,
        "Turns": _turns,
    }
    for label, check in checks.items():
        try:
            rows[label] = check()
        except WhisperTFLiteError as error:
            rows[label] = "see below"
            faults.append(str(error))
    return rows, faults


def _print_list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        print(f"\n{heading}", *map(printable, dict.fromkeys(lines)), sep="\n- ")


def _changes(settings: Settings, flags: Mapping[str, object]) -> str:
    listener = Listener()
    with suppress(SettingsError):  # which is among the faults
        listener = read_listener()
    changes = config_changes(settings, flags, listener.silence_end)
    return json.dumps(changes, indent=2, ensure_ascii=False) if changes else ""


def _unserved_languages(pipeline: Pipeline) -> list[str]:
    faults = []
    settings = pipeline.settings
    needs = [*plan.configured_languages(settings)]
    with suppress(WhisperTFLiteError):  # which is among the faults
        # The home speaks these, whatever our own block says.
        needs += [settings.candidates(tag) for tag in assistant_languages()]
    for languages in dict.fromkeys(needs):
        try:
            source = pipeline.models.source(languages)
            if bundle := pipeline.models.shelf.find(source):
                plan.known_languages(bundle, languages)
            elif is_english_only(source.name):
                plan.require_english(source.name, languages)
        except (LanguageError, ModelError) as error:
            faults.append(str(error))
    return faults


def _public_servers() -> list[str]:
    stt = section("stt")
    what_is_sent = {
        "module": "sends all that you say to the assistant",
        "fallback_module": "sends your audio, whenever the first plugin fails,",
    }
    return [
        f"stt.{key} is {stt[key]}, which {sends} to public servers"
        for key, sends in what_is_sent.items()
        if uses_public_servers(stt.get(key))
    ]


def _models(pipeline: Pipeline) -> list[str]:
    settings, models, seconds = pipeline.settings, pipeline.models, pipeline.seconds
    lines = [_state(models, source, "on first need") for source in models.configured_sources()]
    for name in seconds.names(settings.expected):
        is_automatic = name == AUTO_MODEL
        if source := seconds.source(name):
            when = (
                f"by the plugin, or by `models pull {source.name}`"
                if is_automatic
                else "on first need"
            )
            lines += [_state(models, source, when), source.credit]
        meanwhile = seconds.installed_automatic() if is_automatic else None
        if meanwhile and meanwhile != source:
            lines.append(f"until then, {meanwhile.name} is the second model")
    return list(filter(None, [*lines, parakeet_advice(pipeline)]))


def _state(models: Models, source: Source, when: str) -> str:
    if bundle := models.shelf.find(source):
        return f"{source.name} is installed in {bundle.folder}"
    state = "damaged" if models.shelf.is_damaged(source) else "not installed"
    size = f" ({megabytes(source.download_size)})" if source.files else ""
    return f"{source.name} is {state}, and will be fetched {when}{size}"


def _gpu(pipeline: Pipeline) -> str:
    models = pipeline.models
    if pipeline.settings.accelerator != "gpu":
        return "not used; `doctor --accelerator gpu` looks for one"
    try:
        for source in models.configured_sources():
            if bundle := models.shelf.find(source):
                require_fit(bundle)
        return Gpu().adapter
    except GpuError as error:
        raise GpuError(f"accelerator is gpu, but the CPU takes over: {error}") from error


def _sentences(settings: Settings) -> list[str]:
    lessons = read_lessons(settings.sentences, settings.sentence_files)
    if settings.skills:
        lessons += installed_lessons([language.code for language in settings.household])
    by_source = defaultdict(list)
    for lesson in lessons:
        by_source[lesson.source].append(lesson)
    bus = "the plugin also learns from the message bus" if settings.skills else "skills is off"
    sources = (f"{source}: {_counts(group)}" for source, group in by_source.items())
    return [f"{_counts(lessons)}; {bus}", *sources]


def _counts(lessons: Sequence[Lesson]) -> str:
    sentences = sum(lesson.sentence_count for lesson in lessons)
    keywords = sum(len(lesson.keywords) for lesson in lessons)
    return counted(sentences, "sentence") + (
        f", {counted(keywords, 'keyword')}" if keywords else ""
    )


def _microphones() -> str:
    try:
        with native_chatter_hidden():
            return "; ".join(describe_microphones()) or "none found"
    except WhisperTFLiteError as error:  # no fault: only dictation needs PortAudio
        return str(error)


def _turns() -> str:
    vad, silence_end = configured_vad(), read_listener().silence_end
    state = f"listener.VAD.module is {vad}, and silence_end {silence_end:g}"
    if cuts_at_any_pause(silence_end):
        raise WhisperTFLiteError(f"{state}: any pause ends a command; set the VAD to {VAD_NAME}")
    if is_only_the_fallback():
        return state
    if vad != VAD_NAME or silence_end > QUICK_SILENCE_END:
        return f"{state}; with the change below, the assistant answers sooner"
    return f"{state}: a turn ends when its sentence does"


def _ovos() -> str:
    with redirect_stdout(sys.stderr):
        from ovos_plugin_manager.stt import load_stt_plugin

        found = load_stt_plugin(PLUGIN_NAME)
    manager = f"ovos-plugin-manager {version('ovos-plugin-manager')}"
    if not found:
        raise WhisperTFLiteError(f"{manager} cannot see the plugin; install it again with pip")
    return f"{manager} sees the plugin; stt.module is {section('stt').get('module')}"
