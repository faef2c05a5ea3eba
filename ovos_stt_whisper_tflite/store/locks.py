"""Locks between processes. The system frees one if its holder is killed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def lock_on(descriptor: int, *, wait: bool) -> Iterator[OSError | None]:
    """Yields why the lock was not got, if it was not: BlockingIOError if another has it."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as refusal:
        yield refusal
        return
    try:
        yield None
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child would keep it after the close


@contextmanager
def folder_lock(folder: Path) -> Iterator[bool]:
    """Waits for it. Yields whether it was got: some network file systems cannot lock a folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with lock_on(descriptor, wait=True) as refusal:
            yield refusal is None
    finally:
        os.close(descriptor)
