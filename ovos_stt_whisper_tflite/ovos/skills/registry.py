"""What the skills have registered on the bus, laid over what is on the disk."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ...bias.lessons import Lesson
from .bus import Message
from .files import read_media
from .resources import Key, Kind, Lines, Resources, as_lessons, code_of, meaningful, plain

MAX_NAMES = 10_000  # of skills, and again of what they have withdrawn
NO_SKILL = "the message bus"  # the source of what no known skill owns

Data = Mapping[str, Any]


class Registry:
    def __init__(self, codes: Collection[str]) -> None:
        self._codes = codes
        self._disk: dict[Key, Lines] = {}
        self._bus = Resources()
        self._skills: set[str] = set()
        # Whole skills, and single resources with no code. The disk and the manifests keep them.
        self._withdrawn: set[str | Key] = set()
        self.handlers: dict[str, Callable[[Message], None]] = {
            "padatious:register_intent": self._on_intent,
            "padatious:register_entity": self._on_entity,
            "register_vocab": self._on_word,
            "register_intent": self._on_sign_of_life,
            "mycroft.skills.loaded": self._on_sign_of_life,
            "detach_intent": self._on_intent_gone,
            "detach_skill": self._on_skill_gone,
            "ovos.common_play.register_keyword": self._on_media,
            "ovos.common_play.deregister_keyword": self._on_media_gone,
            "intent.service.adapt.manifest": self._on_adapt_manifest,
            "intent.service.adapt.vocab.manifest": self._on_word_manifest,
            "intent.service.padatious.entities.manifest": self._on_entity_manifest,
            # Alpha's names. It sends most messages under the older ones too.
            "ovos.intent.register.template": self._on_intent,
            "ovos.intent.register.keyword": self._on_keyword_intent,
            "ovos.entity.register": self._on_entity,
            "ovos.intent.deregister": self._on_intent_gone,
            "ovos.entity.deregister": self._on_entity_gone,
            "ovos.skill.deregister": self._on_skill_gone,
            "ovos.intent.describe.response": self._on_description,
        }

    def set_disk(self, resources: Mapping[Key, Lines]) -> None:
        """Keeps the old copy of equal lines, since the lessons handed out hold on to it."""
        old = self._disk
        self._disk = {
            key: old[key] if old.get(key) == lines else lines for key, lines in resources.items()
        }
        self._skills.update(key.skill for key in resources)

    def reconnected(self) -> None:
        """Whatever had gone may have come back unseen."""
        self._withdrawn.clear()

    def lessons(self) -> list[Lesson]:
        self._find_owners()
        self._drop_what_the_disk_has()
        heard = ((key, tuple(sorted(lines))) for key, lines in self._bus.lines.items())
        return as_lessons(
            (key, lines)
            for key, lines in chain(self._disk.items(), heard)
            if self._withdrawn.isdisjoint(_names_of(key))
        )

    def _on_intent(self, message: Message) -> None:
        self._revive(self._put(Kind.INTENT, message.skill, message.data))

    def _on_entity(self, message: Message) -> None:
        self._revive(self._put(Kind.ENTITY, message.skill, message.data))

    def _on_word(self, message: Message) -> None:
        self._on_sign_of_life(message)
        self._add_word(message.data)

    def _on_keyword_intent(self, message: Message) -> None:
        self._on_sign_of_life(message)
        self._add_keywords(message.skill, message.data)

    def _on_sign_of_life(self, message: Message) -> None:
        skill = str(message.data.get("id") or message.skill)
        self._note(skill)
        self._withdrawn.discard(skill)

    def _on_media(self, message: Message) -> None:
        key = _key(Kind.MEDIA, message.skill, message.data["label"])
        table = Path(message.data.get("csv") or "")
        if table.suffix == Kind.MEDIA:
            self._bus.remove(key)  # a table has all of a label's names; samples add to them
            self._bus.add(key, read_media(table))
        self._bus.add(key, meaningful(map(plain, _strings(message.data.get("samples")))))
        self._revive(key)

    def _on_intent_gone(self, message: Message) -> None:
        self._withdraw(_key(Kind.INTENT, message.skill, message.data["intent_name"]))

    def _on_entity_gone(self, message: Message) -> None:
        self._withdraw(_key(Kind.ENTITY, message.skill, message.data["entity_name"]))

    def _on_media_gone(self, message: Message) -> None:
        self._withdraw(_key(Kind.MEDIA, message.skill, message.data["label"]))

    def _on_skill_gone(self, message: Message) -> None:
        skill = message.skill.removesuffix(":")  # as Mycroft's skills send it
        self._find_owners()
        self._withdraw(skill)

    def _on_adapt_manifest(self, message: Message) -> None:
        for intent in message.data["intents"]:
            self._note(intent["name"].partition(":")[0])

    def _on_word_manifest(self, message: Message) -> None:
        for data in message.data["vocab"]:
            if data.get("lang"):  # alpha repeats here, with no language, what it tells elsewhere
                self._add_word(data)

    def _on_entity_manifest(self, message: Message) -> None:
        for data in message.data["entities"]:
            self._put(Kind.ENTITY, data.get("skill_id") or "", data)

    def _on_description(self, message: Message) -> None:
        for row in message.data.get("definitions") or ():
            if row["method"] == "keyword":
                self._add_keywords(row["skill_id"], row["definition"])
            else:
                self._put(Kind.INTENT, row["skill_id"], row["definition"])

    def _put(self, kind: Kind, skill: str, data: Data) -> Key:
        name = data.get("name") or data.get("intent_name") or data["entity_name"]
        key = _key(kind, skill, name)
        self._note(key.skill)
        for code in self._codes_for(data):
            regional = key._replace(code=code, region=str(data.get("lang")).lower())
            self._bus.remove(regional)
            self._bus.add(regional, _strings(data.get("samples")))
        return key

    def _add_word(self, data: Data) -> None:
        """Adapt names a word's skill only by a prefix, so `_find_owners` sorts that out later."""
        name = str(data.get("entity_type") or "").lower()
        for code in self._codes_for(data):
            key = Key(NO_SKILL, code, Kind.VOCABULARY, name)
            self._bus.add(key, _strings([data.get("entity_value")]))

    def _add_keywords(self, skill: str, data: Data) -> None:
        self._note(skill)
        groups = (data.get("required"), data.get("optional"), *(data.get("one_of") or ()))
        for vocabulary in chain.from_iterable(filter(None, groups)):
            key = _key(Kind.VOCABULARY, skill, vocabulary["name"])
            for code in self._codes_for(data):
                self._bus.add(key._replace(code=code), _strings(vocabulary["samples"]))

    def _codes_for(self, data: Data) -> list[str]:
        tag = data.get("lang")
        return [code for code in self._codes if not tag or code == code_of(tag)]

    def _note(self, skill: str) -> None:
        if skill and len(self._skills) < MAX_NAMES:
            self._skills.add(skill)

    def _revive(self, key: Key) -> None:
        self._withdrawn -= {key.skill, key}

    def _withdraw(self, gone: str | Key) -> None:
        for key in [key for key in self._bus.lines if gone in _names_of(key)]:
            self._bus.remove(key)
        if len(self._withdrawn) < MAX_NAMES:
            self._withdrawn.add(gone)

    def _find_owners(self) -> None:
        owners = {re.sub(r"\W", "_", skill).lower(): skill for skill in self._skills}
        for key in [key for key in self._bus.lines if key.skill == NO_SKILL]:
            prefix = max(filter(key.name.startswith, owners), key=len, default="")
            if prefix and key.kind is Kind.VOCABULARY:
                lines = self._bus.lines[key]
                self._bus.remove(key)
                owned = key._replace(skill=owners[prefix], name=key.name.removeprefix(prefix))
                self._bus.add(owned, lines)

    def _drop_what_the_disk_has(self) -> None:
        for key, heard in list(self._bus.lines.items()):
            if on_disk := self._disk.get(key._replace(region="")):
                self._bus.remove(key)
                self._bus.add(key, _beyond(on_disk, heard, key.kind))


def _beyond(on_disk: Lines, heard: Collection[str], kind: Kind) -> Iterator[str]:
    """The bus has a file's intents rewritten, and its vocabulary expanded; a skill may add more."""
    if kind is Kind.VOCABULARY:
        known = _words(" ".join(on_disk))
        yield from (line for line in heard if not _words(line) <= known)
    elif kind is not Kind.INTENT:
        yield from set(heard).difference(on_disk)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _key(kind: Kind, skill: str, name: str) -> Key:
    """From a name such as "skill:room_<hash>" or "skill:lights.intent"."""
    *prefixes, name = name.split(":")
    name = re.sub(r"_[0-9a-f]{32}$", "", name.lower()).removesuffix(kind).rpartition("/")[2]
    return Key(prefixes[0] if prefixes else skill or NO_SKILL, None, kind, name)


def _names_of(key: Key) -> tuple[str, Key]:
    """Those by which it can be withdrawn: its skill's, and its own in any language."""
    return key.skill, Key(key.skill, None, key.kind, key.name)


def _strings(samples: object) -> Lines:
    listed = samples if isinstance(samples, list) else ()
    return meaningful(sample for sample in listed if isinstance(sample, str))
