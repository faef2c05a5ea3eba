"""Words that turn a command round, which no known sentence may change however close the call."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

# In folded letters; * is any ending. A comma parts the pairs, and a slash the sides of one.
OPPOSITES = {
    "ca": "enc* activ*/apag*, obr*/tanc*, puj*/baix* abaix*, mes/menys, si/no",
    "da": "taend* tænd*/sluk*, op/ned, abn* aben/luk*, til/fra, start*/stop*, ja/nej",
    "de": "an* ein* auf*/aus* ab*, auf* offne* offen/zu* schlie* geschlossen, hoch* rauf*/runter*,"
    "lauter/leiser, heller/dunkler, warmer/kalter, mehr/weniger, start*/stop*,"
    "verrieg*/entrieg*, ja/nein",
    "en": "on/off of out, up*/down*, open*/close* shut, start* resume play/stop* pause cancel,"
    "increase raise louder higher more/decrease lower quieter less, next/previous last,"
    "warmer/colder cooler, add/remove delete, am/pm, left/right, enable*/disable*,"
    "with/without, yes yeah/no",
    "es": "enciend* encend* prend*/apag*, abr* abiert*/cierr* cerr*, sub*/baj*, mas/menos,"
    "inici* continu*/det* paus* cancel*, si/no",
    "fr": "allum*/etein*, ouvr* ouvert*/ferm*, mont* augment*/baiss* descend* diminu*,"
    "plus/moins, demarr* lanc*/arret*, oui/non",
    "gl": "acend* prend*/apag*, abr*/pech*, sub*/baix*, mais/menos, si/non",
    "it": "accend* acces*/spegn* spent*, apr* apert*/chiu*, alz* aument*/abbass* diminu*,"
    "piu/meno, su/giu, avvi*/ferm*, si/no",
    "nl": "aan* in*/uit*, open*/dicht* sluit* gesloten, omhoog hoger/omlaag lager, harder/zachter,"
    "meer/minder, vergrend*/ontgrend*, start* hervat*/stop* pauz* annul*, ja/nee",
    "pl": "włacz* zapal*/wyłacz* zgas*, otw*/zamk*, głosniej/ciszej, tak/nie",
    "pt": "acend* lig*/apag*, abr* abert*/fech*, aument* sub*/diminu* baix*, mais/menos, sim/nao",
    "ru": "включ*/выключ* отключ*, откр*/закр*, громче/тише, больше/меньше, да/нет",
    "sv": "tand* pa/slack* av, upp/ner, oppn*/stang*, start*/stopp*, ja/nej",
    "uk": "увімк* ввімк*/вимк*, відкр* відчин*/закр* зачин*, гучніше/тихіше, так/ні",
    "zh": "开 開/关 關, 大 高/小 低, 上/下",
}
NEGATIONS = {
    "ca": "no mai",
    "da": "ikke aldrig ingen",
    "de": "nicht nie kein*",
    "en": "no not never dont doesnt didnt isnt arent cant cannot wont shouldnt wouldnt",
    "es": "no nunca",
    "fr": "ne pas non jamais",
    "gl": "non nunca",
    "it": "non mai",
    "nl": "niet nooit geen",
    "pl": "nie nigdy",
    "pt": "nao nunca",
    "ru": "не нет никогда",
    "sv": "inte aldrig ingen",
    "uk": "не ні ніколи",
    "zh": "不 别 別 没 沒",
}
# They undo a verb: unlock, disarm, deactivate, entsperren, ontgrendel, desligar, sblocca.
UNDOING = ("un", "dis", "des", "de", "ent", "ont", "s", "раз", "od", "roz")
SURELY_UNDOING = {"en": "un* dis*", "de": "ent*", "nl": "ont*", "es": "des*", "pt": "des*"}
SHORTEST_VERB = 3  # letters


def turns_round(heard: Collection[str], known: Collection[str], code: str) -> bool:
    """Whether it would, to write the `known` words for the `heard` ones. Both are keys."""
    negations, undoing = NEGATIONS.get(code, ""), SURELY_UNDOING.get(code, "")
    if _has(heard, negations) != _has(known, negations):
        return True
    if _has(heard, undoing) and not _has(known, undoing):
        return True
    return are_opposed(heard, known, code)


def are_opposed(heard: Collection[str], known: Collection[str], code: str) -> bool:
    if any(_undoes(one, other) or _undoes(other, one) for one in heard for other in known):
        return True
    for pair in OPPOSITES.get(code, "").split(","):
        one, _, other = pair.partition("/")
        for said, opposite in (one, other), (other, one):
            if _has(known, opposite) and _has(heard, said) and not _has(known, said):
                return True
    return False


def has_opposite(word: str, code: str) -> bool:
    return _has([word], re.sub("[,/]", " ", OPPOSITES.get(code, "")))


def undone(verb: str, code: str) -> list[str]:
    """Such as "unlock", whether or not they are words."""
    return [prefix.replace("*", verb) for prefix in SURELY_UNDOING.get(code, "").split()]


def _has(words: Collection[str], patterns: str) -> bool:
    return any(fnmatchcase(word, pattern) for pattern in patterns.split() for word in words)


def _undoes(word: str, verb: str) -> bool:
    return len(verb) >= SHORTEST_VERB and word.endswith(verb) and word[: -len(verb)] in UNDOING
