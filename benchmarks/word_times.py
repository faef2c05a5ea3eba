"""Our word starts against those of OpenAI's own implementation, for the same clips and words."""

import numpy as np
import torch
import whisper
from whisper.timing import find_alignment

from ovos_stt_whisper_tflite import Recognizer
from ovos_stt_whisper_tflite.compiler.checkpoint import read_description, read_weights

from . import corpus, report
from .engines import checkpoint
from .ggml import openai_name


def reference_model(folder):
    (spec, _), weights = read_description(folder), read_weights(folder)
    vocabulary, _ = weights.shape("decoder.embed_tokens.weight")
    audio = spec.mel_bins, 1500, spec.width, spec.heads, spec.encoder_layers
    text = vocabulary, spec.max_tokens, spec.width, spec.heads, spec.decoder_layers
    model = whisper.Whisper(whisper.ModelDimensions(*audio, *text))
    model.load_state_dict({openai_name(n): torch.tensor(weights.read(n)) for n in weights._tensors})
    heads = torch.zeros(spec.decoder_layers, spec.heads, dtype=torch.bool)
    heads[tuple(zip(*spec.alignment_heads, strict=True))] = True
    model.alignment_heads = heads.to_sparse()
    return model


def reference_starts(model, audio, words):
    """For each word, the start of its first piece; OpenAI times punctuation apart."""
    tokenizer = whisper.tokenizer.get_tokenizer(model.is_multilingual, language="en")
    mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(audio), model.dims.n_mels)
    tokens = tokenizer.encode("".join(f" {word.text.strip()}" for word in words))
    timings = find_alignment(model, tokenizer, tokens, mel, len(audio) // 160)
    return [timing.start for timing in timings if timing.word.startswith(" ")]


def main():
    options = report.parser(__doc__).parse_args()
    model = reference_model(checkpoint(options.model))
    recognizer = Recognizer(model=options.model, threads=options.threads, lang="en")
    first, later = [], []
    for clip in corpus.load(options.corpus, ["en-commonvoice", "en-libri-*"], options.split):
        if ours := [w for s in recognizer.segments(clip.read(), words=True) for w in s.words]:
            theirs = reference_starts(model, clip.read(), ours)
            gaps = [abs(word.start - start) for word, start in zip(ours, theirs, strict=True)]
            first.append(gaps[0])
            later += gaps[1:]
    report.header("Words", "Median difference", "Within 150 ms")
    for label, gaps in ("all", first + later), ("first of a clip", first), ("the rest", later):
        near = report.share(sum(gap <= 0.1501 for gap in gaps), len(gaps))
        report.row(label, report.milliseconds(np.median(gaps)), near)


if __name__ == "__main__":
    main()
