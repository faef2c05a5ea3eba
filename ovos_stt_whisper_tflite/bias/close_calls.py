"""Whether a known sentence should replace the free reading, and what that does to confidence.

Some changes are never allowed. A logistic model weighs the rest, and
`python -m benchmarks.close_calls` fits it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from ..logistic import log_odds, logistic, probability_from
from .differences import HeardWord, Stretch, Token, align, letters_in
from .grammar import Grammar, Parse
from .opposites import are_opposed, turns_round
from .spelling import NUMBER_START, sounds

WEIGHTS = {
    "intercept": 0.84,
    "gap": -1.24,
    "gap_to_known_words": -0.73,
    "worst_regret": -0.55,
    "doubt": 0.28,
    "mean_doubt": 0.4,
    "likeness": 1.33,
    "length": 0.67,
    "drops": -2.63,
    "lost_letters": -0.09,
    "at_start": 1.26,
}
LEAST_CHANCE = 0.4
CLEAR_WORD_GAP = 2.0  # nats
SOUNDS_ALIKE = 0.75
CAUTION = 1.0  # nats that the fit takes off a sentence's odds, by the weight it gives to spoiling
KNOWN_SENTENCE_ODDS = 2.0  # nats; how much likelier a reading is right, for being a known sentence

LEAST_LIKENESS = 0.5  # of the whole readings' sounds
LEAST_DOUBT = 0.05  # nats; keeps the log finite
ARTICLE = f"{NUMBER_START}1"  # in most languages, "one" is also "a"


@dataclass(frozen=True)
class CloseCall:
    free: Sequence[Token]
    known: Sequence[Token]
    grammar: Grammar
    head_start: float = 0.0  # nats that the vocabulary gave the free reading

    @cached_property
    def stretches(self) -> list[Stretch]:
        """With the free reading's words in open slots, where a sentence knows no better."""
        stretches = align(self.free, self.known, self.grammar.spelling)
        if not any(stretch.differs for stretch in stretches):
            return stretches
        parse = self.grammar.parse(_text(stretches))
        for n, stretch in enumerate(stretches):
            if parse.open_letters and stretch.differs:
                freed = [*stretches[:n], Stretch(stretch.free, stretch.free), *stretches[n + 1 :]]
                if self.grammar.parse(_text(freed)).known_letters >= parse.known_letters:
                    stretches[n] = freed[n]
        return stretches

    @property
    def tokens(self) -> list[Token]:
        """Those of the known sentence, if it wins."""
        return _tokens(self.stretches)

    @cached_property
    def changes(self) -> list[Stretch]:
        return [stretch for stretch in self.stretches if stretch.differs]

    @property
    def chance(self) -> float:
        """That the known sentence was said, and the free reading was not."""
        return logistic(self.features(), WEIGHTS) if self.is_allowed else 0.0

    @property
    def is_allowed(self) -> bool:
        if all(map(_is_a_contraction, self.changes)) or any(map(_changes_a_number, self.changes)):
            return False
        free, known = _sides(self.changes)
        if turns_round(_spelled(free), _spelled(known), self.grammar.spelling.code):
            return False
        if any(map(self._is_a_guess, known)):
            return False
        shares_a_word = len(self.changes) < len(self.stretches)
        least = LEAST_LIKENESS if shares_a_word else SOUNDS_ALIKE
        return not self._swaps_a_clear_word and _likeness(*_sides(self.stretches)) >= least

    def _is_a_guess(self, word: HeardWord) -> bool:
        """A garbled word is better than "on" where "off" was as likely, or "8" where "1" was."""
        spelling = self.grammar.spelling
        rivals = [spelling.key(piece.decode(errors="ignore")) for piece in word.tokens[0].rivals]
        if word.number:
            return len({spelling.number(rival) for rival in rivals} - {None}) > 1
        return are_opposed(rivals, [word.letters], spelling.code)

    @property
    def _swaps_a_clear_word(self) -> bool:
        """As for another room or colour. A first word is another matter: it is often clipped."""
        free, known = _sides(self.changes)
        is_swap = len(free) == len(known) == len(self.changes) == 1
        if not is_swap or self.stretches[0].differs:
            return False
        return self._gap > CLEAR_WORD_GAP and _likeness(free, known) < SOUNDS_ALIKE

    @property
    def _gap(self) -> float:
        return max(0.0, _log_prob(self.free) + self.head_start - _log_prob(self.known))

    def features(self) -> dict[str, float]:
        free, known = _sides(self.changes)
        all_free, all_known = _sides(self.stretches)
        # Words that other sentences have are seldom mishearings.
        are_known_words = all(word.number or self.grammar.has_word(word.letters) for word in free)
        return {
            "intercept": 1.0,
            "gap": math.log1p(self._gap),
            "gap_to_known_words": math.log1p(self._gap) * are_known_words,
            "worst_regret": max(token.regret for token in self.known),
            "doubt": math.log(LEAST_DOUBT + _doubt(free)),
            "mean_doubt": math.log(LEAST_DOUBT + _doubt(all_free) / len(all_free)),
            "likeness": _likeness(free, known),
            "length": math.log1p(len(letters_in(all_known))),
            "drops": any(not change.known for change in self.changes),
            "lost_letters": max(0, len(letters_in(free)) - len(letters_in(known))),
            "at_start": self.stretches[0].differs,
        }


def confidence_in(parse: Parse, free_confidence: float, correction: float | None) -> float:
    """That of a known sentence. What open slots took is as doubtful as it was."""
    free = log_odds(free_confidence)
    known = free + KNOWN_SENTENCE_ODDS if correction is None else log_odds(correction) + CAUTION
    share = parse.known_letters / (parse.known_letters + parse.open_letters)
    return probability_from(share * known + (1 - share) * free)


def _sides(stretches: Sequence[Stretch]) -> tuple[list[HeardWord], list[HeardWord]]:
    free = [word for stretch in stretches for word in stretch.free]
    known = [word for stretch in stretches for word in stretch.known]
    return free, known


def _tokens(stretches: Sequence[Stretch]) -> list[Token]:
    return [token for stretch in stretches for word in stretch.known for token in word.tokens]


def _text(stretches: Sequence[Stretch]) -> str:
    return b"".join(token.piece for token in _tokens(stretches)).decode(errors="ignore")


def _spelled(words: Sequence[HeardWord]) -> list[str]:
    return [word.letters for word in words]


def _is_a_contraction(change: Stretch) -> bool:
    """Whisper writes "what's" and "what is" for either, and OVOS takes one for the other."""
    free, known = (letters_in(words).removesuffix("is").removesuffix("s") for words in change)
    return free == known and len(change.free) != len(change.known)


def _changes_a_number(change: Stretch) -> bool:
    """A number may be heard where there was a garbled word, but never go or become another."""
    known = [word.number for word in change.known if word.number]
    heard = [word for word in change.free if word.number]
    if not known:
        return any(word.number != ARTICLE or word.letters == ARTICLE for word in heard)
    return bool(heard) and [word.number for word in heard] != known


def _log_prob(tokens: Sequence[Token]) -> float:
    return sum(token.log_prob for token in tokens)


def _doubt(words: Sequence[HeardWord]) -> float:
    return sum(word.doubt for word in words)


def _likeness(some: Sequence[HeardWord], others: Sequence[HeardWord]) -> float:
    both = sounds(letters_in(some)), sounds(letters_in(others))
    return SequenceMatcher(None, *both, autojunk=False).ratio()
