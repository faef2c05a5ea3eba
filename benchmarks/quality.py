"""The right words: noise, quiet speech, vocabulary, languages, confidence and household noise."""

import random
import time
from itertools import pairwise

from ovos_stt_whisper_tflite import Recognizer

from . import corpus, report
from .calibrate import right_enough
from .engines import FASTER_WHISPER, OURS, Engine, whisper_of

SPEECH = corpus.ENGLISH + corpus.OTHER_LANGUAGES
FOUR_LANGUAGES = ("en", "de", "es", "fr")
OPPOSITES = {"on": "off", "off": "on", "open": "close", "close": "open", "lock": "unlock"}


class Quality:
    def __init__(self, options):
        self.options = options
        self.plain = self.recognizer()

    def recognizer(self, **settings):
        settings = {"lang": "en", **settings}
        return Recognizer(model=self.options.model, threads=self.options.threads, **settings)

    def clips(self, sets):
        return corpus.load(self.options.corpus, sets, self.options.split)

    def silence(self):
        noises = self.clips(["nospeech-*"])
        heard = [self.plain.transcribe(clip.read()).text for clip in noises]
        report.row(
            "Text from clips without speech", report.share(sum(map(bool, heard)), len(heard))
        )

    def speech(self):
        clips = self.clips(SPEECH)
        quiet = [self.plain.transcribe(corpus.quieter(c.read(), 30), lang=c.lang) for c in clips]
        heard = [self.plain.transcribe(clip.read(), lang=clip.lang) for clip in clips]
        for label, results in ("Speech dropped", heard), ("Speech dropped, 30 dB quieter", quiet):
            report.row(label, report.share(sum(not r.text for r in results), len(results)))

        pairs = list(zip(clips, heard, strict=True))
        exact = [t.confidence for c, t in pairs if not corpus.count_errors(c, t.text)[0]]
        sure = sum(confidence >= 0.6 for confidence in exact)
        report.row("Exact transcripts that score 0.6 or more", report.share(sure, len(exact)))
        for low, high in pairwise([0, 0.2, 0.4, 0.6, 0.8, 0.9, 1]):
            if right := [right_enough(c, t.text) for c, t in pairs if low < t.confidence <= high]:
                report.row(
                    f"Right enough, confidence {low}-{high}", report.share(sum(right), len(right))
                )

    def languages(self):
        clips = self.clips([f"{code}-commonvoice" for code in FOUR_LANGUAGES] + ["en-commands*"])
        household = self.recognizer(lang="auto", secondary_langs=FOUR_LANGUAGES)
        right = sum(household.transcribe(clip.read()).language == clip.lang[:2] for clip in clips)
        report.row("Language right, among four", report.share(right, len(clips)))

    def vocabulary(self):
        orders, unrelated = self.clips(["en-coffee*"]), self.clips(corpus.ENGLISH)
        every_order = corpus.load(self.options.corpus, ["en-coffee*"], "all")
        terms = sorted({term.strip() for clip in every_order for term in clip.slots})
        recognizers = {
            "no vocabulary": self.plain,
            f"{len(terms)} terms": self.recognizer(vocabulary=terms),
            "2,000 terms": self.recognizer(
                vocabulary=terms + self.made_up_names(2000 - len(terms))
            ),
        }
        texts, times = {label: [] for label in recognizers}, dict.fromkeys(recognizers, 0.0)
        for clip in unrelated[:1] + unrelated:
            audio = clip.read()
            for label, recognizer in recognizers.items():
                started = time.perf_counter()
                texts[label].append(recognizer.transcribe(audio).text)
                times[label] += (time.perf_counter() - started) * (len(texts[label]) > 1)
        for label, recognizer in recognizers.items():
            missed = [
                "".join(corpus.units(term, "en")) not in "".join(corpus.units(text, "en"))
                for clip in orders
                for text in [recognizer.transcribe(clip.read()).text]
                for term in clip.slots
            ]
            report.row(f"Terms missed, {label}", report.share(sum(missed), len(missed)))
            errors = report.share(*corpus.pooled_errors(unrelated, texts[label][1:]))
            slowdown = times[label] / times["no vocabulary"]
            report.row(f"Unrelated speech, {label}", f"{errors}, {slowdown:.2f}x the time")

    def near_misses(self):
        """Clips that are heard right, given a term that differs from them in one word."""
        changed = []
        for clip in self.clips(["en-commands*", "en-commonvoice"]):
            audio, said = clip.read(), corpus.units(clip.text, "en")
            if corpus.units(self.plain.transcribe(audio).text, "en") == said:
                for n, word in enumerate(said[:6]):
                    other = OPPOSITES.get(word) or (word[:-1] if word[-1] == "s" else word + "s")
                    term = " ".join([*said[max(0, n - 2) : n], other, *said[n + 1 : n + 3]])
                    text = self.recognizer(vocabulary=[term]).transcribe(audio).text
                    changed.append(corpus.units(text, "en") != said)
        report.row("Changed by a listed near miss", report.share(sum(changed), len(changed)))

    def made_up_names(self, count):
        """Titles of one to three words, from the words that Whisper knows."""
        tables = whisper_of(self.plain).network.tables
        pieces = (tables.piece(token).decode(errors="ignore") for token in range(2000, 50_000))
        words = [
            p.strip().title() for p in pieces if p[:1] == " " and p.isascii() and p[1:].isalpha()
        ]
        chance = random.Random(0)
        return [" ".join(chance.sample(words, chance.randint(1, 3))) for _ in range(count)]

    def noise(self):
        model, threads = self.options.model, self.options.threads
        clips = self.clips(["en-commands*", "en-commonvoice", "en-libri-other-short"])
        sounds = [c.read() for c in corpus.load(self.options.corpus, ["noise-for-mixing"], "all")]
        with Engine(OURS, model, threads) as ours, Engine(FASTER_WHISPER, model, threads) as peer:
            for snr in (20, 10, 5):
                mixed = [
                    corpus.to_pcm(corpus.with_noise(clip.read(), sounds[n % len(sounds)], snr, n))
                    for n, clip in enumerate(clips)
                ]
                us, them = (
                    report.share(*corpus.pooled_errors(clips, [engine(m, "en")[0] for m in mixed]))
                    for engine in (ours, peer)
                )
                report.row(f"Word errors at {snr} dB", f"{us}; faster-whisper {them}")


def main():
    checks = ["silence", "speech", "languages", "vocabulary", "near_misses", "noise"]
    report.run_checks(report.parser(__doc__), Quality, checks)


if __name__ == "__main__":
    main()
