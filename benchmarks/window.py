"""Word errors with each of several ways of pooling, against none, and against the full window."""

import shutil
import tempfile
from pathlib import Path

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.compiler.build import rebuild
from ovos_stt_whisper_tflite.model_data import is_english_only
from ovos_stt_whisper_tflite.store.bundle import MANIFEST, seal
from ovos_stt_whisper_tflite.whisper.spec import Pooling

from . import corpus, report
from .engines import reader_of, whisper_of
from .pictures import draw_window


def repooled(bundle, pooling, folder, threads):
    """A copy of the bundle with another encoder."""
    shutil.copytree(bundle.folder, folder, ignore=shutil.ignore_patterns(MANIFEST))
    spec = rebuild(bundle.folder, folder, bundle.spec, pooling, threads)
    seal(folder, bundle.name, bundle.revision, spec)
    return folder


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--depths", nargs="*", type=int, default=[], help="layers to pool after")
    parser.add_argument("--wakes-padding", action="store_true", help="at those depths")
    parser.add_argument("--full", action="store_true", help="also try the full window; it is slow")
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip")
    parser.add_argument("--picture", help="where to draw the window")
    options = parser.parse_args()
    sets = [corpus.ENGLISH]
    if not is_english_only(options.model):
        sets.append(corpus.OTHER_LANGUAGES)
    groups = [corpus.load(options.corpus, each, options.split)[:: options.every] for each in sets]

    def measure(label, model, **settings):
        with Recognizer(model=model, threads=options.threads, **settings) as recognizer:
            cells = []
            for clips in groups:
                texts = [recognizer.transcribe(clip.read(), lang=clip.lang).text for clip in clips]
                cells.append(report.share(*corpus.pooled_errors(clips, texts)))
        report.row(label, *cells)

    with Recognizer(model=options.model, threads=options.threads) as recognizer:
        bundle = reader_of(recognizer).model.slot.bundle
        if options.picture:
            draw_window(whisper_of(recognizer), options.picture)
    report.header(options.model, *["English", "Other languages"][: len(groups)])
    measure("as installed", options.model)
    for depth in (*options.depths, 0):
        pooling = Pooling(depth, options.wakes_padding) if depth else None
        with tempfile.TemporaryDirectory() as folder:
            copy = repooled(bundle, pooling, Path(folder, "bundle"), options.threads)
            measure(f"pooled after layer {depth}" if depth else "every row computed", copy)
    if options.full:
        measure("full window", options.model, window="full")


if __name__ == "__main__":
    main()
