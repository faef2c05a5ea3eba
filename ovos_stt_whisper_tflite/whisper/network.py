"""A loaded Whisper: what it is, what it looks up, and what it runs."""

from dataclasses import dataclass

from .graphs import Graphs
from .spec import ModelSpec
from .tables import Tables


@dataclass(frozen=True)
class Network:
    spec: ModelSpec
    tables: Tables
    graphs: Graphs
