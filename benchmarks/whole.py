"""Whether all that was said comes out: pairs of sentences, hard voices, bangs and repeats."""

import random
from collections import Counter
from functools import cache

import numpy as np

from ovos_stt_whisper_tflite import Recognizer

from . import corpus, report, voices
from .voices import at_peak, silence, tight

LANGUAGES = ("en", "en", "de", "es", "fr", "nl", "pt", "ru")


def share_of(said, text, lang):
    """Of the letter triples in `said`, those that are in `text`."""

    def triples(words):
        letters = "".join(corpus.units(words, lang))
        return Counter(letters[n : n + 3] for n in range(max(1, len(letters) - 2)))

    return (triples(said) & triples(text)).total() / triples(said).total()


class Whole:
    def __init__(self, options):
        self.options = options
        self.recognizer = self.make()
        self.alone = cache(lambda clip: self.heard(tight(clip.read()), clip.lang))

    def make(self, **settings):
        return Recognizer(model=self.options.model, threads=self.options.threads, **settings)

    def clips(self, *sets):
        return corpus.load(self.options.corpus, sets, self.options.split)

    def heard(self, audio, lang="en"):
        return self.recognizer.transcribe(audio, lang=lang).text

    def is_lost(self, clip, text):
        """Whether the text has less than half as much of the clip as its reading alone has."""
        alone = share_of(clip.text, self.alone(clip), clip.lang)
        return alone > 0.5 and share_of(clip.text, text, clip.lang) < alone / 2

    def has_lost_one(self, pair, text):
        """Left out, and not just misheard: the text is shorter by half of that sentence too."""
        lengths = [len(self.alone(clip)) for clip in pair]
        return any(
            self.is_lost(clip, text) and len(text) < sum(lengths) - length / 2
            for clip, length in zip(pair, lengths, strict=True)
        )

    def pair_cases(self):
        chance = random.Random(0)
        for number in range(self.options.pairs):
            lang = LANGUAGES[number % len(LANGUAGES)]
            pair = chance.sample(self.clips(f"{lang}-commonvoice"), 2)
            first, second = (tight(clip.read()) for clip in pair)
            gap = silence(chance.choice([0.3, 0.7, 0.7, 1.2]))
            yield pair, np.concatenate([first, gap, second])

    def pairs(self):
        lost = [
            self.has_lost_one(pair, self.heard(audio, pair[0].lang))
            for pair, audio in self.pair_cases()
        ]
        report.row("A sentence lost from a pair", report.share(sum(lost), len(lost)))

    def leak_cases(self):
        words, commands = self.clips("en-keywords"), self.clips("en-commands*")
        for number, command in enumerate(commands):
            word = at_peak(tight(words[number % len(words)].read(), 0.1), 0.8)
            quieter = at_peak(tight(command.read()), [0.4, 0.2, 0.1][number % 3])
            yield command, np.concatenate([word, silence(0.3), quieter])

    def leaks(self):
        lost = [self.is_lost(command, self.heard(audio)) for command, audio in self.leak_cases()]
        report.row("A command lost after a louder word", report.share(sum(lost), len(lost)))

    def changes(self):
        household, right = self.make(lang="auto", secondary_langs=["en", "de"]), []
        english, german = self.clips("en-commonvoice"), self.clips("de-commonvoice")
        for number in range(24):
            pair = [english[number % len(english)], german[number % len(german)]]
            first, second = pair[:: 1 if number % 2 else -1]
            audio = np.concatenate([tight(first.read()), silence(0.7), tight(second.read())])
            text = household.transcribe(audio).text
            right.append(not any(self.is_lost(clip, text) for clip in pair))
        report.row("Both of an English and a German sentence", report.share(sum(right), len(right)))

    def repeats(self):
        clips, right = self.clips("*-commonvoice")[::5], []
        for clip in clips:
            twice = np.concatenate([tight(clip.read()), silence(0.7), tight(clip.read())])
            once, both = (
                len(corpus.units(text, clip.lang))
                for text in (self.alone(clip), self.heard(twice, clip.lang))
            )
            right.append(1.5 * once <= both <= 2.5 * once)
        report.row("A sentence said twice comes twice", report.share(sum(right), len(right)))

    def hard_voices(self):
        commands = [clip.read() for clip in self.clips("en-commands*")]
        for change in voices.raised, voices.clipped, voices.whispered, voices.far_off:
            empty = sum(not self.heard(change(audio)) for audio in commands)
            label = change.__name__.replace("_", " ")
            report.row(f"Empty results, {label}", report.share(empty, len(commands)))

    def levels(self):
        clips = self.clips("en-commands*", "en-commonvoice")
        conditions = {
            "at a peak of 0.02": lambda audio: at_peak(audio, 0.02),
            "the same after a bang": voices.after_a_bang,
            "the same with a DC offset of 0.25": lambda audio: at_peak(audio, 0.02) + 0.25,
        }
        for label, change in conditions.items():
            texts = [self.heard(change(clip.read())) for clip in clips]
            report.row(f"Word errors {label}", report.share(*corpus.pooled_errors(clips, texts)))

    def foreign(self):
        """With no language given, so the user's own is English."""
        for label, sets in ("English", corpus.ENGLISH), ("other", corpus.OTHER_LANGUAGES):
            clips = self.clips(*sets)
            found = [self.recognizer.transcribe(clip.read()).language for clip in clips]
            pairs = [(tag, c.lang) for tag, c in zip(found, clips, strict=True) if tag]
            english = sum(tag == "en" for tag, _ in pairs)
            right = sum(tag[:2] == lang[:2] for tag, lang in pairs)
            cell = f"{report.share(right, len(pairs))}; {english} as English"
            report.row(f"Language right with none given, {label}", cell)


def main():
    checks = ["pairs", "leaks", "changes", "repeats", "hard_voices", "levels", "foreign"]
    parser = report.parser(__doc__)
    parser.add_argument("--pairs", type=int, default=400)
    report.run_checks(parser, Whole, checks)


if __name__ == "__main__":
    main()
