"""Known sentences: what they gain, and what they spoil.

The corpus needs `sentences/<language>.txt` beside its commands.
"""

from ovos_stt_whisper_tflite import Recognizer

from . import corpus, known, report

SNRS = (None, 10)
UNRELATED = ("en-commonvoice", "en-keywords", "en-libri-other-short", "en-numbers*")
UNRELATED += tuple(f"{code}-commonvoice" for code in ("de", "es", "nl"))


class Sentences:
    def __init__(self, options):
        self.options, self.root = options, options.corpus
        self.commands = known.commands(self.root, options.split)
        self.plain = self.recognizer()
        self.knowing = {
            code: self.recognizer(sentences=known.listed(self.root, code), lang=code)
            for code in known.TUNED + known.HELD_OUT
        }

    def recognizer(self, lang="en", **settings):
        model, threads = self.options.model, self.options.threads
        return Recognizer(model=model, threads=threads, lang=lang, **settings)

    def spoken(self, snr):
        for seed, clip in enumerate(self.commands):
            yield clip, clip.lang[:2], known.in_noise(self.root, clip.read(), snr, seed)

    def gain(self):
        rows, judged = [], []
        for snr in SNRS:
            for clip, code, audio in self.spoken(snr):
                before = self.plain.transcribe(audio, lang=code)
                after = self.knowing[code].transcribe(audio)
                right = [known.is_right(clip.text, each.text, code) for each in (before, after)]
                rows.append(({"all", code, "clean" if snr is None else f"{snr} dB"}, *right))
                judged += [(after.confidence, right[1])] if after.match.is_sentence else []
        for group in ("all", "clean", "10 dB", *self.knowing):
            wrong = [(not before, not after) for groups, before, after in rows if group in groups]
            if wrong:
                before, after = map(sum, zip(*wrong, strict=True))
                change = f"{before} to {after} of {len(wrong)}, {after / before:.2f}x"
                report.row(f"Not exactly right, {group}", change)
        for low, high in (0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1):
            if right := [is_right for confidence, is_right in judged if low < confidence <= high]:
                label = f"Matches exactly right, confidence {low}-{high}"
                report.row(label, report.share(sum(right), len(right)))

    def safety(self):
        """Commands that are heard right, with their own sentence taken off the list."""
        recognizer, right, spoilt = self.recognizer(), 0, []
        for snr in SNRS:
            for clip, code, audio in self.spoken(snr):
                if known.is_right(clip.text, self.plain.transcribe(audio, lang=code).text, code):
                    right += 1
                    lines = known.without(known.listed(self.root, code), clip.text)
                    known.teach(recognizer, lines, code)
                    text = recognizer.transcribe(audio, lang=code).text
                    if not known.is_right(clip.text, text, code):
                        spoilt.append(f"{clip.text} > {text}")
        report.row("Spoilt, off the list", "; ".join([report.share(len(spoilt), right), *spoilt]))

    def unrelated(self):
        clips = corpus.load(self.root, UNRELATED, self.options.split)
        before = [self.plain.transcribe(clip.read(), lang=clip.lang).text for clip in clips]
        after = [self.knowing[clip.lang[:2]].transcribe(clip.read()).text for clip in clips]
        errors = (report.share(*corpus.pooled_errors(clips, texts)) for texts in (before, after))
        report.row("Word errors on unrelated speech", " to ".join(errors))
        noises = [clip.read() for clip in corpus.load(self.root, ["nospeech-*"], "all")]
        texts = [
            sum(bool(recognizer.transcribe(noise).text) for noise in noises)
            for recognizer in (self.plain, self.knowing["en"])
        ]
        report.row("Text from noise", f"{texts[0]} to {texts[1]} of {len(noises)}")


def main():
    checks = ["gain", "safety", "unrelated"]
    report.run_checks(report.parser(__doc__), Sentences, checks)


if __name__ == "__main__":
    main()
