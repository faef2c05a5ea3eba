"""Word errors with the compact window, at several sizes of its padding, against the full one."""

from ovos_stt_whisper_tflite import Recognizer

from . import corpus, report
from .engines import whisper_of
from .pictures import draw_window

SETS = ("en-commands*", "en-commonvoice", "en-libri-other-short", "de-*", "fr-*")


def main():
    parser = report.parser(__doc__)
    parser.add_argument("--slots", nargs="+", type=int, default=[32, 48, 128])
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip")
    parser.add_argument("--picture", help="where to draw the window")
    options = parser.parse_args()
    sets = SETS[:3] if options.model.endswith(".en") else SETS
    clips = corpus.load(options.corpus, sets, options.split)[:: options.every]
    recognizer = Recognizer(model=options.model, threads=options.threads)
    whisper = whisper_of(recognizer)
    if options.picture:
        draw_window(whisper, options.picture)

    cells = []
    for whisper.padding_slots in (*options.slots, 1500):
        texts = [recognizer.transcribe(clip.read(), lang=clip.lang).text for clip in clips]
        cells.append(report.share(*corpus.pooled_errors(clips, texts)))
    report.header("Model", *(f"{slots} slots" for slots in options.slots), "Full window")
    report.row(options.model, *cells)


if __name__ == "__main__":
    main()
