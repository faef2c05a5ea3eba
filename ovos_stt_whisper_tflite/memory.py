"""Gives memory back to the system. Only Linux with glibc does all of it; elsewhere it is kept."""

import ctypes
import mmap
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

_LIBC = ctypes.CDLL(None)


def release_pages(array: NDArray[Any]) -> None:
    """The array keeps its place. A mapped file's contents come back; any others are lost."""
    _release(array.ctypes.data, array.ctypes.data + array.nbytes)


def release_mapped_file(path: Path, held: Collection[int]) -> None:
    """Its pages stay in the system's cache while there is room, and are mapped again if read.

    Only in a mapping with an address that the caller has `held`. Any other could be unmapped
    meanwhile, and its place given to memory that this would wipe.
    """
    if sys.platform != "linux":
        return
    name = os.fsencode(path.resolve())
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, permissions, *_, mapped = line.split(maxsplit=5)
        if mapped == name and b"w" not in permissions:
            start, stop = (int(address, 16) for address in addresses.split(b"-"))
            if any(start <= address < stop for address in held):
                _release(start, stop)


def trim_heap() -> None:
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)


def _release(start: int, stop: int) -> None:
    """Whole pages only, since the first and last may hold something else."""
    start += -start % mmap.PAGESIZE
    stop -= stop % mmap.PAGESIZE
    if start < stop:
        _LIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(stop - start), mmap.MADV_DONTNEED)
