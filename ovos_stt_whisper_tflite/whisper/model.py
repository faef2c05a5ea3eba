"""Whisper as a `Model`: one pass gives the language, the tokens, and what both are worth."""

from dataclasses import dataclass

import numpy as np

from ..arrays import SAMPLE_RATE, samples_in
from ..model import Decoding, Effort, Ending, LanguageGuess, Request, Steps
from .graphs import Shape
from .judgement import gather_evidence
from .language import guess_language, stretch_openings
from .loops import is_one_word_again_and_again, loop_start, says_something_twice
from .network import Network, Pass
from .search import BeamSearch, Budget, Hypothesis
from .shortlist import Shortlister
from .spec import POSITION_SECONDS, WINDOW_POSITIONS
from .timestamps import token_starts
from .window import compact_size

WIDE_PADDING = 256  # slots; tells a real repeat from a loop as well as the full window does
WARM_UP_SAMPLES = samples_in(3.75)  # the most that fits a delegate's smaller graph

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

        stretches = stretch_openings(run, request)
        # The first token's state names the language, so assume one and redo only the prompt.
        assumed = (request.previous_language or request.languages[0]).code
        assumed_prompt = special.prompt(
            assumed if assumed in special.languages else "en", request.task
        )
        opening, last_row = run.read_prompt(assumed_prompt)
        guess, code = guess_language(self.network, request, opening, stretches)
        prompt = special.prompt(code, request.task)
        if prompt != assumed_prompt:
            run.read_prompt(prompt)

        room = self.network.spec.max_tokens - len(prompt)
        best = yield from self._search(run, request, len(prompt), last_row, room)
        ending, length = self._ending(best.tokens, room)
        evidence = gather_evidence(self.network, best, length, opening, request.voice)
        return Decoding(
            pieces=[self.network.tables.piece(token) for token in best.tokens[:length]],
            times=_token_times(best, request) if request.timed else (),
            heard_at=[offer.position * POSITION_SECONDS for offer in best.shortlists[:length]],
            guess=guess,
            speech_probability=evidence.speech_probability,
            confidence=evidence.confidence,
            ending=ending,
        )

    def identify(self, request: Request) -> Steps[LanguageGuess]:
        run = self._encode(request)
        yield
        stretches = stretch_openings(run, request)
        guess, _ = guess_language(self.network, request, run.opening_state(), stretches)
        return guess

    def warm_up(self, beam_size: int) -> Steps[None]:
        silence = np.zeros(WARM_UP_SAMPLES, np.float32)
        run = self._encode(Request(silence, (), (), beam_size=beam_size))
        yield
        run.opening_state()

    def _encode(self, request: Request) -> Pass:
        audio = request.audio
        padding = {
            Effort.USUAL: self.padding_slots,
            Effort.MORE: max(self.padding_slots, WIDE_PADDING),
            Effort.MOST: WINDOW_POSITIONS,
        }[request.effort]
        slots = FIRST_SLOTS + SLOT_STEP * (len(audio) // SLOT_STEP_SAMPLES)
        shape = Shape(compact_size(len(audio), padding), request.beam_size, slots)
        return Pass(self.network, audio, shape)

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
        shortlister = Shortlister(run, request.voice, with_attention=request.timed)
        search.advance(shortlister.after_step(range(last_row, last_row + 1), first=True))
        paths = [tuple(range(prompt_length))]
        while search.live:
            yield
            paths = run.branch([paths[hypothesis.parent] for hypothesis in search.live])
            run.step([hypothesis.tokens[-1] for hypothesis in search.live], paths)
            search.advance(shortlister.after_step(range(len(paths))))
        return search.best

    def _ending(self, tokens: tuple[int, ...], room: int) -> tuple[Ending, int]:
        """How the tokens ended, and how many of them are text."""
        if tokens[-1] == self.network.spec.tokens.end:
            text = b"".join(map(self.network.tables.piece, tokens))
            repeats = says_something_twice(tokens) or is_one_word_again_and_again(text)
            return Ending.REPEATED if repeats else Ending.FINISHED, len(tokens) - 1
        if start := loop_start(tokens):
            return Ending.LOOPED, start
        return Ending.OUT_OF_ROOM if len(tokens) == room else Ending.LOOPED, len(tokens)


def _token_times(best: Hypothesis, request: Request) -> list[float]:
    attention = [offer.attention for offer in best.shortlists if offer.attention is not None]
    return [*token_starts(attention), len(request.audio) / SAMPLE_RATE]
