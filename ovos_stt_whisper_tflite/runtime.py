"""One TFLite graph, with its tensors read and written in place."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np

from .arrays import Floats
from .forks import never_free_in_a_child
from .memory import release_mapped_file, release_pages

# tflite-runtime is LiteRT under its former name, and the only build for 32-bit Arm.
RUNTIME = "ai_edge_litert" if find_spec("ai_edge_litert") else "tflite_runtime"
# It ignores per-channel scales on 8-bit weights, giving zeros, and would run them on one
# thread outside XNNPACK. So it gets graphs of its own, with float weights.
RUNS_INT8 = RUNTIME == "ai_edge_litert"


@dataclass(frozen=True)
class Delegate:
    library: str
    options: tuple[tuple[str, str], ...] = ()

    def load(self) -> Any:
        ctypes.CDLL(self.library)  # LiteRT prints a stray traceback if it is the one to fail
        interpreter = import_module(f"{RUNTIME}.interpreter")
        return interpreter.load_delegate(self.library, dict(self.options))


@contextmanager
def running_on(cores: frozenset[int]) -> Iterator[None]:
    """Keeps this thread on `cores` for a while, and for good any that it starts meanwhile."""
    if not cores or sys.platform != "linux":
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, (cores & before) or before)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def _with_memory(call: Callable[[], object]) -> None:
    """LiteRT does not say why a call failed, and a sound graph fails only for lack of memory."""
    try:
        call()
    except RuntimeError as error:
        raise MemoryError(str(error)) from error


class LoadedGraph:
    """`graph[name]` is a view of a tensor; let go of every view before `resize` or `run`."""

    def __init__(self, path: Path, threads: int = 1, delegates: Sequence[Any] = ()) -> None:
        # Interpreter releases the GIL while it runs; CompiledModel would starve the microphone.
        interpreter = import_module(f"{RUNTIME}.interpreter").Interpreter
        try:
            self._interpreter = interpreter(
                str(path), num_threads=threads, experimental_delegates=list(delegates)
            )
        except ValueError as error:
            if str(error).startswith("Mmap"):
                raise MemoryError(str(error)) from error
            raise
        never_free_in_a_child(self._interpreter)
        if delegates:  # which can fail for reasons of their own
            self._interpreter.allocate_tensors()
        else:
            _with_memory(self._interpreter.allocate_tensors)
        release_mapped_file(path, self._addresses())  # XNNPACK has packed a copy of the weights
        inputs = self._interpreter.get_input_details()
        self._indices = {tensor["name"]: tensor["index"] for tensor in inputs}
        self._shapes = {tensor["name"]: tuple(tensor["shape"]) for tensor in inputs}
        self._views: dict[str, Callable[[], Floats]] = {
            tensor["name"]: self._interpreter.tensor(tensor["index"]) for tensor in self._ends()
        }

    def _ends(self) -> list[dict[str, Any]]:
        return [*self._interpreter.get_input_details(), *self._interpreter.get_output_details()]

    @property
    def input_names(self) -> list[str]:
        return list(self._indices)

    def _addresses(self) -> list[int]:
        """Of its tensors, the constants among which lie in its mapping of the file."""
        addresses = []
        for tensor in self._interpreter.get_tensor_details():
            if len(tensor["shape"]):  # a scalar is handed over as a copy
                with suppress(ValueError):  # it is inside the delegate
                    addresses.append(self._interpreter.tensor(tensor["index"])().ctypes.data)
        return addresses

    def __getitem__(self, name: str) -> Floats:
        return self._views[name]()

    def __contains__(self, name: str) -> bool:
        return name in self._views

    def resize(self, shapes: Mapping[str, tuple[int, ...]]) -> Self:
        """A change of shape may lose the contents of any tensor."""
        changed = {name: shape for name, shape in shapes.items() if shape != self._shapes[name]}
        for name, shape in changed.items():
            self._interpreter.resize_tensor_input(self._indices[name], shape)
        if changed:
            _with_memory(self._interpreter.allocate_tensors)
            self._shapes.update(changed)
        return self

    def run(self) -> None:
        _with_memory(self._interpreter.invoke)

    def call(self, outputs: Sequence[str], **inputs: Floats) -> list[Floats]:
        """Runs it on copies of `inputs`, whatever their shapes. Returns copies too."""
        self.resize({name: values.shape for name, values in inputs.items()})
        for name, values in inputs.items():
            self[name][:] = values
        self.run()
        return [self[name].copy() for name in outputs]

    def release(self, *names: str) -> None:
        """Gives back the memory of these tensors, or of all, and loses their contents."""
        for name in names or self._views:
            release_pages(self[name])

    def unload(self) -> None:
        """Frees the weights. The tensors can still be read."""
        self._views = {name: view().copy().view for name, view in self._views.items()}
        del self._interpreter


class IntegerGraph(LoadedGraph):
    """One with 16-bit inputs and outputs, which callers fill and read as floats all the same."""

    def __init__(self, path: Path, threads: int = 1, delegates: Sequence[Any] = ()) -> None:
        super().__init__(path, threads, delegates)
        self._scales = {tensor["name"]: tensor["quantization"][0] for tensor in self._ends()}
        self._floats: dict[str, Floats] = {}

    def __getitem__(self, name: str) -> Floats:
        shape = self._views[name]().shape
        if name not in self._floats or self._floats[name].shape != shape:
            self._floats[name] = np.zeros(shape, np.float32)
        return self._floats[name]

    def run(self) -> None:
        limits = np.iinfo(np.int16)
        for name in self.input_names:
            steps = np.rint(self[name] / self._scales[name])
            self._views[name]()[:] = steps.clip(limits.min, limits.max)
        super().run()
        for name in self._views.keys() - self.input_names:
            np.multiply(self._views[name](), self._scales[name], out=self[name])
