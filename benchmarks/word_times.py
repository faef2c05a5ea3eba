"""Our word starts against those of `transformers`, on the same clips."""

from difflib import SequenceMatcher

import numpy as np
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.compiler.checkpoint import read_description

from . import corpus, report
from .engines import checkpoint


def reference_words(model, pieces, audio):
    extract = WhisperFeatureExtractor(model.config.num_mel_bins)
    inputs = extract(
        audio, sampling_rate=corpus.RATE, return_tensors="pt", return_attention_mask=True
    )
    output = model.generate(**inputs, language="en", return_token_timestamps=True)
    # Its times are where tokens end, so a word starts at the time of the token before.
    ends = output["token_timestamps"][0].tolist()
    words = []
    for token, start in zip(output["sequences"][0].tolist(), [0.0, *ends], strict=False):
        if token < len(pieces):
            if pieces[token].startswith(b" ") or not words:
                words.append(["", start])
            words[-1][0] += pieces[token].decode(errors="ignore")
    return words


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def main():
    options = report.parser(__doc__).parse_args()
    folder = checkpoint(options.model)
    model = WhisperForConditionalGeneration.from_pretrained(folder, attn_implementation="eager")
    _, pieces = read_description(folder)
    recognizer = Recognizer(model=options.model, threads=options.threads)
    first, later = [], []
    for clip in corpus.load(options.corpus, ["en-commonvoice", "en-libri-*"], options.split):
        theirs = reference_words(model, pieces, clip.read())
        ours = [w for s in recognizer.segments(clip.read(), words=True) for w in s.words]
        matcher = SequenceMatcher(
            None, [letters(w.text) for w in ours], [letters(t) for t, _ in theirs]
        )
        for i, j, size in matcher.get_matching_blocks():
            for n in range(size):
                (later if j + n else first).append(abs(ours[i + n].start - theirs[j + n][1]))
    report.header("Words", "Median difference", "Within 150 ms")
    for label, gaps in ("all", first + later), ("first of a clip", first), ("the rest", later):
        near = report.share(sum(gap <= 0.1501 for gap in gaps), len(gaps))
        report.row(label, report.milliseconds(np.median(gaps)), near)


if __name__ == "__main__":
    main()
