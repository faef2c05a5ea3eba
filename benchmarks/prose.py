"""Dictation: sentences that a pause breaks, sentence ends that are kept, and spoken commands."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import product
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from ovos_stt_whisper_tflite import Recognizer, Segment
from ovos_stt_whisper_tflite.letters import folded_words
from ovos_stt_whisper_tflite.model_data import is_english_only
from ovos_stt_whisper_tflite.prose import joints
from ovos_stt_whisper_tflite.prose.commands import commands_by_language
from ovos_stt_whisper_tflite.prose.edges import COMMA_MARKS, STOPS
from ovos_stt_whisper_tflite.results import join_phrases
from ovos_stt_whisper_tflite.streaming.endpointing import dictation_policy
from ovos_stt_whisper_tflite.streaming.transcription import Transcription
from tests.support.dictation import dictate, typed
from tests.support.speech import RATE

from . import corpus, paused_speech, report, streaming
from .calibrate import fit

FITTED_MODELS = {"tiny": 1, "tiny.en": 1, "base": 1, "base.en": 1, "small": 5}  # every nth case
TIMED_CASES = 24
MOST_LAG = 0.3  # seconds, from the end of a part to that of the speech that is found in it


class Prose:
    def __init__(self, options):
        self.options = options

    @cached_property
    def cases(self):
        return paused_speech.cases(self.options.corpus, self.options.split)

    def pipeline(self):
        options = self.options
        settings = dict(model=options.model, second_model=options.second_model)
        return Recognizer(**settings, threads=options.threads)._pipeline

    def pauses(self):
        """Against the same phrases, written one after another as they were read."""
        pipeline, counts = self.pipeline(), defaultdict(Counter)
        for case in _understood(self.cases, self.options.model):
            plain = _phrases(pipeline, case)
            events = dictate(pipeline, case.audio(), case.lang)
            results = {
                "as read": (plain, join_phrases(segment.text for segment in plain)),
                "as prose": ([e for e in events if isinstance(e, Segment)], typed(events)),
            }
            for name, (segments, text) in results.items():
                first = "".join(each.text for each in segments if each.start < _pause_at(case))
                verdict = _judge(case, text, sum(map(str.isalnum, first)))
                counts[case.kind, name].update(verdict)
            has_failed = verdict.get("broken") or verdict.get("ends kept") is False
            if self.options.verbose and has_failed:
                print(repr(text), "for", repr(case.text))
        for (kind, name), count in counts.items():
            for what, total in SHARES.items():
                report.row(f"{kind}, {name}: {what}", report.share(count[what], count[total]))

    def commands(self):
        """Against what the same voice gives with no commands obeyed or leant toward."""
        plain, leaning = self.pipeline(), self.pipeline()
        leaning.knowledge.lean_toward(commands_by_language()["en"].forms)
        counts = defaultdict(Counter)
        for order in paused_speech.orders(self.options.split):
            text = typed(dictate(leaning, order.audio, "en", commands=True))
            is_obeyed = order.is_obeyed(text)
            counts[order.manner].update(obeyed=is_obeyed, all=1)
            if self.options.verbose and not is_obeyed:
                print(order.command, repr(text))
        for manner, count in counts.items():
            report.row(f"Commands obeyed, {manner}", report.share(count["obeyed"], count["all"]))

        clips = corpus.load(self.options.corpus, corpus.ENGLISH, self.options.split)
        for name, pipeline in {"without": plain, "with": leaning}.items():
            texts = [typed(dictate(pipeline, c.read(), "en", pipeline is leaning)) for c in clips]
            errors = report.share(*corpus.pooled_errors(clips, texts))
            report.row(f"Word errors on other speech, {name} --commands", errors)

    def delay(self):
        """Through the command line, in real time, taking turns with any baseline."""
        cases = [case for case in self.cases if case.lang.startswith("en")]
        clips = [SimpleNamespace(read=case.audio) for case in cases[:: len(cases) // TIMED_CASES]]
        checkouts = {"": None, ", baseline": self.options.baseline}
        delays = {name: [] for name, folder in checkouts.items() if folder or not name}
        for half, name in product((clips[::2], clips[1::2]), delays):
            delays[name] += streaming.dictate(self.options, half, checkouts[name])[1]
        for name, seconds in delays.items():
            figures = map(report.milliseconds, np.percentile(seconds, [50, 90]))
            report.row(f"End of speech to its words{name}: median, p90", ", ".join(figures))

    def weights(self):
        """For all first models at once, whatever `--model` is."""
        rows, truths, features = [], [], joints.features

        def noted(sequel, before, after):
            starts = [said.reading.phrase.speech_seconds[0] for said in (before, after)]
            if starts[0] < _pause_at(case) < starts[1]:
                rows.append(features(sequel, before, after))
                truths.append(case.ends_sentence)
            return features(sequel, before, after)

        for model, step in FITTED_MODELS.items():
            pipeline = Recognizer(model=model, threads=self.options.threads)._pipeline
            with patch.object(joints, "features", noted):
                for case in _understood(self.cases[::step], model):
                    dictate(pipeline, case.audio(), case.lang)
        print(fit(rows, truths, [1] * len(rows)))


SHARES = {
    "broken": "inside",
    "given a comma": "inside",
    "ends kept": "between",
    "word errors, pause inside": "words inside",
    "word errors, pause between": "words between",
}


def _understood(cases, model):
    return [case for case in cases if case.lang.startswith("en") or not is_english_only(model)]


def _phrases(pipeline, case):
    relay = pipeline.relay(pipeline.settings.candidates(case.lang), live=True)
    transcription = Transcription(relay, dictation_policy())
    transcription.feed(corpus.quieter(case.audio(), 0))
    transcription.finish()
    return list(transcription.segments())


def _pause_at(case):
    return paused_speech.LEAD_IN + len(case.parts[0]) / RATE + MOST_LAG


def _judge(case, text, letters):
    """`letters` of the text come before the pause."""
    errors, words = corpus.count_errors(SimpleNamespace(text=case.text, lang=case.lang), text)
    places = [n for n, character in enumerate(text) if character.isalnum()]
    gap = following = ""
    if 0 < letters < len(places):
        gap = text[places[letters - 1] + 1 : places[letters]]
        following = re.match(r"\w+", text[places[letters] :])[0]
    has_stop = any(stop in gap for stop in (*STOPS, "…"))
    where = "between" if case.ends_sentence else "inside"
    count = {where: 1, f"word errors, pause {where}": errors, f"words {where}": words}
    if case.ends_sentence:
        is_kept = has_stop and ".." not in gap and not following[:1].islower()
        return count | {"ends kept": is_kept}
    # A misheard word's capital counts as stray, unless the language gives nouns one.
    is_name = following in re.findall(r"\w+", case.text)[1:] or following == "I"
    is_unknown = not set(folded_words(following)) <= set(folded_words(case.text))
    may_be_noun = is_unknown and case.lang.startswith("de")
    is_stray = following[:1].isupper() and not is_name and not may_be_noun
    has_comma = any(comma in gap for comma in COMMA_MARKS)
    return count | {"broken": has_stop or is_stray, "given a comma": has_comma}


if __name__ == "__main__":
    parser = report.parser(__doc__)
    parser.add_argument("--second-model", default="none")
    parser.add_argument("--baseline", metavar="CHECKOUT", help="to compare the delay with")
    parser.add_argument("--verbose", action="store_true", help="show the cases that fail")
    report.run_checks(parser, Prose, ["pauses", "commands", "delay", "weights"])
