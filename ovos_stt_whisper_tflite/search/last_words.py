"""The other words that a phrase may have ended in.

Whisper expects whole sentences, so it makes one of "set a timer for": "set a timer 4", or "for it".
"""

from ..letters import letters_of
from .beam import Hypothesis
from .shortlist import Piece

MOST_REGRET = 3.0  # nats


def other_last_words(piece: Piece, reading: Hypothesis) -> list[str]:
    """The rivals of a short last word; and the word before it, if Whisper nearly stopped there."""
    pieces = list(map(piece, reading.tokens))
    spoken = [n for n, each in enumerate(pieces) if letters_of(each)]
    starts = [n for n in spoken if pieces[n].startswith(b" ")]
    if len(starts) < 2 or starts[-1] != spoken[-1]:
        return []
    before, last = starts[-2:]
    offer, words = reading.shortlists[last], []
    for token, log_prob in zip(offer.tokens, offer.log_probs, strict=True):
        if log_prob < offer.log_probs[0] - MOST_REGRET:
            break
        rival = piece(token)
        if not letters_of(rival):
            words.append(b"".join(pieces[before:last]))
        elif rival.startswith(b" ") and len(letters_of(rival)) > 1:  # " a" may start "a.m."
            words.append(rival)
    return [letters_of(word).decode(errors="ignore") for word in words]
