"""Loads a bundle, once for the whole process."""

import threading
from weakref import WeakValueDictionary

from ..runtime import RUNS_INT8, Delegate, running_on
from ..whisper.engine import Engine
from ..whisper.graphs import Graphs, ResizableGraphs
from ..whisper.network import Network
from ..whisper.tables import Tables
from .bundle import Bundle
from .catalogue import padding_slots

_lock = threading.Lock()
_engines: WeakValueDictionary[object, Engine] = WeakValueDictionary()


def load(bundle: Bundle, threads: int, cores: frozenset[int], delegate: Delegate | None) -> Engine:
    """The engine lives for as long as any caller keeps it."""
    key = (bundle.folder.resolve(), bundle.revision, threads, delegate)
    with _lock, running_on(cores):
        engine = _engines.get(key)
        if engine is None:
            graphs: Graphs
            if delegate:
                from .delegated import DelegatedGraphs  # brings the compiler

                graphs = DelegatedGraphs(
                    bundle, threads, delegate, lambda: _on_cpu(bundle, threads)
                )
            else:
                graphs = _on_cpu(bundle, threads)
            network = Network(bundle.spec, Tables.load(bundle.folder), graphs)
            engine = _engines[key] = Engine(network, padding_slots(bundle.name), cores)
        return engine


def _on_cpu(bundle: Bundle, threads: int) -> Graphs:
    if RUNS_INT8:
        return ResizableGraphs(bundle.folder, bundle.spec, threads)
    from ..compiler.writing import rewritten

    with rewritten(bundle.folder, bundle.spec) as folder:
        return ResizableGraphs(folder, bundle.spec, threads)
