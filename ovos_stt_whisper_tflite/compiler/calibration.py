"""Rounds a folder's float graphs to 16x8, with ranges that real passes over speech give."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_quantizer import calibrator, quantizer, recipe, recipe_manager
from ai_edge_quantizer.utils import qsv_utils

from ..arrays import Floats
from ..audio.vad import FRAME_SAMPLES
from ..languages import COMMON_CODES, parse_language
from ..model import Request
from ..runtime import LoadedGraph
from ..whisper.graphs import DECODER_FILE, ResizableGraphs, kv_names
from ..whisper.model import Whisper
from ..whisper.network import Network
from ..whisper.spec import Habits, ModelSpec
from ..whisper.tables import Tables
from .flatbuffer import SIGNATURE

HEADROOM = 2.0  # one bit of the sixteen, for speech unlike the clips
INTEGER_MASK = -60.0  # stands for minus infinity, and leaves the scores their precision


class _Watched(LoadedGraph):
    """Shows the quantiser the inputs of each run."""

    def __init__(self, path: Path, threads: int) -> None:
        super().__init__(path, threads)
        self.path = path
        self._recipe = recipe_manager.RecipeManager()
        self._recipe.load_quantization_recipe(recipe.static_wi8_ai16())
        # The default, a moving average, would clip the outliers that Whisper depends on.
        self._calibrator = calibrator.Calibrator(
            str(path), threads, qsv_update_func=qsv_utils.min_max_update
        )

    def run(self) -> None:
        inputs = {name: np.maximum(self[name], INTEGER_MASK) for name in self.input_names}
        if "mask" in inputs:  # the decoder, whose audio is masked too where phrases share a pass
            inputs["log_weights"][:, -1] = INTEGER_MASK
        self._calibrator.calibrate({SIGNATURE: [inputs]}, self._recipe)
        super().run()

    def ranges(self) -> dict[str, Any]:
        return {
            tensor: {end: HEADROOM * value for end, value in ends.items()}
            for tensor, ends in self._calibrator.get_model_qsvs().items()
        }


def round_to_integers(
    folder: Path, spec: ModelSpec, habits: Habits, clips: Iterable[Floats], threads: int
) -> None:
    """In place. `clips` are levelled speech."""
    watched: list[_Watched] = []

    def watch(path: Path, threads: int) -> LoadedGraph:
        watched.append(_Watched(path, threads))
        return watched[-1]

    graphs = ResizableGraphs(folder, spec, threads, watch)
    whisper = Whisper(Network(spec, Tables.load(folder), graphs), habits)
    languages = tuple(parse_language(code) for code in COMMON_CODES if code in spec.languages)
    for audio in clips:
        voice = [1.0] * (len(audio) // FRAME_SAMPLES + 1)
        for _ in whisper.decode([Request(audio, voice, languages)]):
            pass

    for graph in watched:
        ranges = graph.ranges()
        if graph.path.name == DECODER_FILE:  # so that a program can copy integers into the cache
            ranges |= {name: ranges[f"new_{name}"] for name in kv_names(spec)}
        rounder = quantizer.Quantizer(str(graph.path), recipe.static_wi8_ai16())
        rounded = rounder.quantize(ranges, enable_progress_report=False)
        graph.path.unlink()  # it is still mapped, so it must not be written over
        graph.path.write_bytes(rounded.quantized_model)
