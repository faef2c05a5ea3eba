"""Whisper as a `Model`: one pass gives the language, the tokens, and what both are worth."""

from dataclasses import dataclass

import numpy as np

from ..arrays import SAMPLE_RATE, Floats, samples_in
from ..languages import Language
from ..model import Decoding, Effort, Ending, Request, Steps
from .graphs import Shape
from .judgement import gather_evidence
from .loops import loop_start, says_something_twice
from .network import Network, Pass
from .search import BeamSearch, Budget, Hypothesis
from .shortlist import shortlist
from .spec import WINDOW_POSITIONS
from .tables import softmax
from .timestamps import token_starts
from .window import compact_size

TARGET_PEAK = 0.5  # Whisper's features depend on level, and it errs more on quiet audio
MAX_GAIN = 100.0  # beyond it, 16-bit audio has too few levels left to be worth raising
WIDE_PADDING = 256  # slots; tells a real repeat from a loop as well as the full window does
WARM_UP_SAMPLES = samples_in(3.75)  # the most that fits a delegate's smaller graph
SAME_LANGUAGE_BONUS = 0.5  # nats, for the language of the phrase before

# English runs to 4 tokens a second, and Burmese or Tamil to ten times that.
USUAL_TOKENS, USUAL_TOKENS_PER_SECOND = 16, 8
MOST_TOKENS, MOST_TOKENS_PER_SECOND = 24, 40
# The KV cache starts at the size that usual speech needs, in a few steps so that shapes recur.
FIRST_SLOTS, SLOT_STEP, SLOT_STEP_SAMPLES = 32, 16, samples_in(3)


@dataclass
class Whisper:
    network: Network
    padding_slots: int

    def decode(self, request: Request) -> Steps[Decoding]:
        special = self.network.spec.tokens
        run = self._encode(request)
        yield

        # The first token's state names the language, so guess one and redo only the prompt.
        guess = request.previous_language or request.languages[0]
        guessed_code = guess.code if guess.code in special.languages else "en"
        guessed_prompt = special.prompt(guessed_code, request.task)
        opening, last_row = run.read_prompt(guessed_prompt)
        language, code, language_probability = self._choose_language(opening, request)
        prompt = special.prompt(code, request.task)
        if prompt != guessed_prompt:
            run.read_prompt(prompt)

        room = self.network.spec.max_tokens - len(prompt)
        best = yield from self._search(run, request, len(prompt), last_row, room)
        ending, length = self._ending(best.tokens, room)
        evidence = gather_evidence(self.network, best, length, opening, request.voice)
        return Decoding(
            pieces=[self.network.tables.piece(token) for token in best.tokens[:length]],
            times=_token_times(best, request) if request.timed else (),
            language=language,
            language_probability=language_probability,
            is_speech=evidence.is_speech,
            confidence=evidence.confidence,
            ending=ending,
        )

    def identify(self, request: Request) -> Steps[tuple[Language, float]]:
        run = self._encode(request)
        yield
        opening, _ = run.read_prompt([self.network.spec.tokens.start])
        language, _, probability = self._choose_language(opening, request)
        return language, probability

    def warm_up(self, beam_size: int) -> Steps[None]:
        silence = np.zeros(WARM_UP_SAMPLES, np.float32)
        run = self._encode(Request(silence, (), (), beam_size=beam_size))
        yield
        run.read_prompt([self.network.spec.tokens.start])

    def _encode(self, request: Request) -> Pass:
        audio = request.audio
        peak = max(float(np.abs(audio).max()), TARGET_PEAK / MAX_GAIN)
        padding = {
            Effort.USUAL: self.padding_slots,
            Effort.MORE: max(self.padding_slots, WIDE_PADDING),
            Effort.MOST: WINDOW_POSITIONS,
        }[request.effort]
        slots = FIRST_SLOTS + SLOT_STEP * (len(audio) // SLOT_STEP_SAMPLES)
        shape = Shape(compact_size(len(audio), padding), request.beam_size, slots)
        return Pass(self.network, audio * (TARGET_PEAK / peak), shape)

    def _choose_language(self, opening: Floats, request: Request) -> tuple[Language, str, float]:
        """The likeliest candidate, the code to prompt with, and its probability."""
        candidates = request.languages
        codes = [self._prompt_code(language, candidates, opening) for language in candidates]
        if len(candidates) == 1:
            return candidates[0], codes[0], 1.0
        was_previous = np.array([language == request.previous_language for language in candidates])
        shares = softmax(self._language_logits(opening, codes) + SAME_LANGUAGE_BONUS * was_previous)
        best = int(shares.argmax())
        return candidates[best], codes[best], float(shares[best])

    def _prompt_code(
        self, language: Language, candidates: tuple[Language, ...], opening: Floats
    ) -> str:
        """A fine-tune for a language that has no token has learnt to call it by another's."""
        known = self.network.spec.tokens.languages
        if not known or language.code in known:
            return language.code
        taken = {candidate.code for candidate in candidates}
        spare = [code for code in known if code not in taken] or list(known)
        return spare[int(self._language_logits(opening, spare).argmax())]

    def _language_logits(self, opening: Floats, codes: list[str]) -> Floats:
        tokens = [self.network.spec.tokens.languages[code] for code in codes]
        return self.network.tables.logits(opening, np.array(tokens))

    def _search(
        self, run: Pass, request: Request, prompt_length: int, last_row: int, room: int
    ) -> Steps[Hypothesis]:
        seconds = len(request.audio) / SAMPLE_RATE
        budget = Budget(
            usual=int(USUAL_TOKENS + USUAL_TOKENS_PER_SECOND * seconds),
            most=min(int(MOST_TOKENS + MOST_TOKENS_PER_SECOND * seconds), room),
        )
        search = BeamSearch(
            self.network.tables.piece,
            self.network.spec.tokens.end,
            request.beam_size,
            budget,
            request.bias,
            # A rival that opened in the spoken language would win: copying is surer.
            greedy_start=request.task == "translate",
        )
        search.advance([shortlist(run, last_row, first=True, with_attention=request.timed)])
        paths = [tuple(range(prompt_length))]
        while search.live:
            yield
            paths = run.branch([paths[hypothesis.parent] for hypothesis in search.live])
            run.step([hypothesis.tokens[-1] for hypothesis in search.live], paths)
            rows = range(len(paths))
            search.advance(
                [shortlist(run, row, first=False, with_attention=request.timed) for row in rows]
            )
        return search.best

    def _ending(self, tokens: tuple[int, ...], room: int) -> tuple[Ending, int]:
        """How the tokens ended, and how many of them are text."""
        if tokens[-1] == self.network.spec.tokens.end:
            ending = Ending.REPEATED if says_something_twice(tokens) else Ending.FINISHED
            return ending, len(tokens) - 1
        if start := loop_start(tokens):
            return Ending.LOOPED, start
        return Ending.OUT_OF_ROOM if len(tokens) == room else Ending.LOOPED, len(tokens)


def _token_times(best: Hypothesis, request: Request) -> list[float]:
    attention = [offer.attention for offer in best.shortlists if offer.attention is not None]
    return [*token_starts(attention), len(request.audio) / SAMPLE_RATE]
