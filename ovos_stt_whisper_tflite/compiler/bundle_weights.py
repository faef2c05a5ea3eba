"""Reads a bundle's weights back by name, so that new graphs need no download."""

import mmap
from pathlib import Path
from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

from ..arrays import Floats
from ..memory import release_pages
from ..whisper.graphs import DECODER_FILE, ENCODER_FILE
from ..whisper.tables import Tables
from .layers import AUDIO_POSITIONS, TEXT_POSITIONS, TOKEN_EMBEDDING


class BundleWeights:
    def __init__(self, folder: Path) -> None:
        tables = Tables.load(folder)
        self._weights: dict[str, tuple[NDArray[Any], Floats | None]] = {
            TOKEN_EMBEDDING: (tables.token_values, tables.token_scales),
            TEXT_POSITIONS: (tables.text_positions, None),
            AUDIO_POSITIONS: (tables.audio_positions, None),
        }
        for name in (ENCODER_FILE, DECODER_FILE):
            with (folder / name).open("rb") as file:
                self._index(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    def _index(self, data: mmap.mmap) -> None:
        model = tflite.Model.GetRootAs(data)
        graph = model.Subgraphs(0)
        for tensor in map(graph.Tensors, range(graph.TensorsLength())):
            name = tensor.Name().decode()
            if name.endswith((".weight", ".bias")):
                quantised = tensor.Quantization()
                shape, offset = tensor.ShapeAsNumpy(), model.Buffers(tensor.Buffer()).Offset()
                values = np.ndarray(shape, np.int8 if quantised else np.float32, data, offset)
                if values.ndim == 4:  # a convolution's (out, taps, 1, in) was (out, in, taps)
                    values = values[:, :, 0].transpose(0, 2, 1)
                self._weights[name] = values, quantised.ScaleAsNumpy() if quantised else None

    def shape(self, name: str) -> tuple[int, ...]:
        return self._weights[name][0].shape

    def read(self, name: str, rows: slice = slice(None)) -> Floats:
        values, scales = self._weights[name]
        floats = values[rows].astype(np.float32)
        release_pages(values[rows])  # or all of the mapped files would be in memory by the end
        return floats if scales is None else (floats.T * scales[rows]).T
