"""Writes an output file whole or not at all, and keeps what its owner has set on it."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

ENDING_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT


def check_target(target: Path, recording: str, overwrite: bool) -> None:
    if not os.path.lexists(target):
        return
    is_recording = os.path.realpath(target) == os.path.realpath(recording)
    if is_recording or (os.path.lexists(os.path.realpath(target)) and not target.is_file()):
        raise FileExistsError(f"{target} cannot take the text; choose another output")
    if not overwrite:
        raise _exists(target)


def write_whole(pieces: Iterable[str], target: Path, overwrite: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    real = Path(os.path.realpath(target))  # so that a link stays a link
    # A file with no name leaves nothing behind, however the process ends.
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=real.parent) as text:
        text.writelines(pieces)
        text.seek(0)
        with _signals_put_off():
            _publish(text, real, overwrite)


def _publish(text: IO[str], target: Path, overwrite: bool) -> None:
    with ExitStack() as undo:
        descriptor, draft = tempfile.mkstemp(".part", ".whisper-tflite-", target.parent)
        undo.callback(os.unlink, draft)
        with open(descriptor, "w", encoding="utf-8") as file:
            shutil.copyfileobj(text, file)
        try:
            target.touch(exist_ok=False)  # claims the name, with the mode of any new file
            undo.callback(target.unlink)
        except FileExistsError:
            if not overwrite:
                raise _exists(target) from None
        _copy_access(target, draft)
        os.replace(draft, target)
        undo.pop_all()


def _copy_access(source: Path, draft: str) -> None:
    """As far as this user may, and the file system can."""
    status = source.stat()
    with suppress(PermissionError):
        os.chown(draft, -1, status.st_gid)
        os.chown(draft, status.st_uid, -1)
    with suppress(PermissionError):
        shutil.copymode(source, draft)


def _exists(target: Path) -> FileExistsError:
    return FileExistsError(f"{target} exists; pass --overwrite to replace it")


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """A signal mask would not do, since any other thread would take the signal."""
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in ENDING_SIGNALS
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for put_off in received:
            signal.raise_signal(put_off)
