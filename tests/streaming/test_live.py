import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_stt_whisper_tflite.audio.pcm import PcmFormat, pcm_blocks
from ovos_stt_whisper_tflite.results import Partial, Segment
from ovos_stt_whisper_tflite.streaming.endpointing import DICTATION
from ovos_stt_whisper_tflite.streaming.live import Inbox, follow
from ovos_stt_whisper_tflite.whisper.search import AbandonedError

from ..support.speech import SAYS, clip, hiss, joined, pcm, words


class Unhurried(Inbox):
    """Hands over a chunk only when the decoder has nothing else to do."""

    ready = False

    def __init__(self, chunks, pcm_format):
        super().__init__(pcm_format, 1)
        self._pending = iter(chunks)

    def take(self):
        return next(self._pending, None)


def opened(base, lang="en", **options):
    return base.open(base.settings.candidates(lang), **options)


def count_reads(core):
    read, reads = core._reader, []
    core._reader = lambda *arguments: reads.append(1) or read(*arguments)
    return reads


@settings(max_examples=12)
@given(
    st.lists(st.integers(1, 30_000), min_size=3), st.sampled_from([16_000, 17_000]), st.booleans()
)
def test_the_same_audio_gives_the_same_words_however_it_is_cut(base, sizes, rate, partials):
    data, form = pcm(joined("lights", 0.4, "thanks", 2.5, "yes")), PcmFormat(rate)
    chunks, rest = [], data
    for size in sizes:
        chunks, rest = [*chunks, rest[:size]], rest[size:]
    events = follow(Unhurried([*chunks, rest], form), opened(base), partials)
    whole = list(opened(base).run(pcm_blocks(data, form)))
    assert [event for event in events if isinstance(event, Segment)] == whole
    assert len(whole) == 2


@pytest.mark.parametrize("noise", [0, 0.02])
def test_the_text_is_ready_before_it_is_asked_for(base, noise):
    core, audio = opened(base), joined("timer", 0.5)
    reads = count_reads(core)
    core.feed(audio + hiss(len(audio) / 16_000, noise))
    assert core.wants_look(partials=False)
    core.look_ahead(lambda: False)
    core.feed(hiss(0.3, noise, seed=1))
    core.finish()
    assert [words(segment.text) for segment in core.segments()] == [SAYS["timer"]]
    assert len(reads) == 1


def test_an_early_pass_is_abandoned_at_the_next_token_when_speech_resumes(base):
    core, polls = opened(base), []
    core.feed(joined("lights", 0.4))

    def speech_resumes():
        polls.append(core.feed(clip("thanks")))
        return False

    assert core.look_ahead(speech_resumes) is None
    assert len(polls) == 1
    assert [words(s.text) for s in core.run([])] == [f"{SAYS['lights']} {SAYS['thanks']}"]


def test_a_decoder_that_is_behind_makes_no_partials_and_no_early_passes(base):
    core, inbox = opened(base), Inbox(PcmFormat(), 60)
    reads, data = count_reads(core), pcm(joined("lights", 0.5, "door", 0.5))
    for start in range(0, len(data), 1024):
        inbox.put(data[start : start + 1024])
    inbox.close()
    assert [type(event) for event in follow(inbox, core, partials=True)] == [Segment]
    assert len(reads) == 1


def test_partials_firm_up_in_whole_words_and_whole_characters(base):
    data = pcm(joined("russian", 1))
    inbox = Unhurried([data[n : n + 1024] for n in range(0, len(data), 1024)], PcmFormat())
    *partials, final = follow(inbox, opened(base, "ru", policy=DICTATION), partials=True)
    assert words(final.text) == SAYS["russian"]
    assert all(
        isinstance(partial, Partial) and "\ufffd" not in partial.text for partial in partials
    )
    assert any(words(partial.firm) == "больше сообщений" for partial in partials)


def test_a_cancelled_stream_stops_between_tokens(base):
    core = opened(base)
    core.feed(joined("lights", 3))
    with pytest.raises(AbandonedError):
        list(core.segments(abandoned=lambda: True))


def test_a_full_inbox_says_so():
    inbox = Inbox(PcmFormat(), capacity_seconds=1)
    assert [inbox.put(bytes(16_000)) for _ in range(3)] == [True, True, False]
