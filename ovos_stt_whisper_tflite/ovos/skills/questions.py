"""Whether a skill awaits an answer from this device's user, and which. No thread or clock."""

from collections.abc import Collection
from dataclasses import dataclass

from ...bias.lessons import Lesson
from .answers import asked_options, listed_options, numbered_option, yes_and_no
from .bus import CONNECTED, UTTERANCES, Message
from .resources import Lines, code_of

# A skill waits 20 s by default, after speaking for up to 15, and then listens again or gives up.
EXPIRY_SECONDS = 60.0
MAX_OPTIONS = 200
MAX_SPEECH_LENGTH = 5000

ENABLE = "skill.converse.get_response.enable"
DISABLE = "skill.converse.get_response.disable"
SPEECH = ("speak", "ovos.utterance.speak")
LISTENING = ("mycroft.mic.listen", "ovos.mic.listen")
DEPARTURES = ("detach_skill", "ovos.skill.deregister")
KINDS = (ENABLE, DISABLE, *SPEECH, *LISTENING, *DEPARTURES, *UTTERANCES)


@dataclass
class Turn:
    """A skill's turn to speak. It may name its options before it says that it wants an answer."""

    skill: str
    expires: float
    code: str | None = None
    options: Lines = ()
    numbered: tuple[Lines, ...] = ()
    has_asked: bool = False
    says_when_done: bool = False


class Questions:
    def __init__(self, codes: Collection[str]) -> None:
        self._codes = codes
        self._turn: Turn | None = None

    @property
    def expires(self) -> float | None:
        return self._turn.expires if self._turn else None

    def hear(self, message: Message, now: float) -> None:
        self.expire(now)
        if not message.is_local:
            return
        if message.kind == ENABLE:
            turn = self._turn = self._turn_of(message.skill, now)
            turn.has_asked = turn.says_when_done = True
        elif message.kind in SPEECH:
            self._hear_speech(message, now)
        elif self._turn and message.kind in LISTENING:
            self._turn.expires = now + EXPIRY_SECONDS
        elif self._turn and _ends(self._turn, message):
            self._turn = None

    def expire(self, now: float) -> None:
        if self._turn and now >= self._turn.expires:
            self._turn = None

    def lessons(self) -> list[Lesson]:
        turn = self._turn
        if not turn or not turn.has_asked:
            return []
        # One such line alone is mere prose: "Okay, I will".
        numbered = sum(turn.numbered, ()) if len(turn.numbered) > 1 else ()
        lessons = []
        for code in self._codes:
            options = numbered + turn.options if turn.code in (code, None) else ()
            if answers := tuple(dict.fromkeys(yes_and_no(code) + options)):
                final = yes_and_no(code) + _unextended(options)
                lessons.append(Lesson(turn.skill, code, answers, final=final))
        return lessons

    def _turn_of(self, skill: str, now: float) -> Turn:
        turn = self._turn if self._turn and self._turn.skill == skill else Turn(skill, now)
        turn.expires = now + EXPIRY_SECONDS
        return turn

    def _hear_speech(self, message: Message, now: float) -> None:
        asks = bool(message.data.get("expect_response"))
        if self._turn and self._turn.has_asked and self._turn.skill != message.skill and not asks:
            return  # such as a timer that goes off meanwhile
        turn = self._turn = self._turn_of(message.skill, now)
        text = message.data["utterance"][:MAX_SPEECH_LENGTH].strip()
        turn.code = code_of(message.data.get("lang") or "")
        code = turn.code or next(iter(self._codes), "")
        if asks:
            turn.has_asked = True
            options = asked_options(text, code)
        else:
            options = listed_options(text, code)
            if numbered := numbered_option(text):
                turn.numbered = tuple(dict.fromkeys((*turn.numbered, numbered)))[-MAX_OPTIONS:]
        turn.options = tuple(dict.fromkeys(turn.options + options))[-MAX_OPTIONS:]


def _unextended(options: Lines) -> Lines:
    """Not "jazz", if "jazz fusion" is on offer too."""
    spoken = [option.casefold() + " " for option in options]
    return tuple(
        option
        for option, start in zip(options, spoken, strict=True)
        if not any(other != start and other.startswith(start) for other in spoken)
    )


def _ends(turn: Turn, message: Message) -> bool:
    if message.kind in UTTERANCES:
        return not turn.says_when_done  # or else it may refuse the answer, and ask again
    if message.kind in (DISABLE, *DEPARTURES):
        return message.skill == turn.skill
    return message.kind == CONNECTED
