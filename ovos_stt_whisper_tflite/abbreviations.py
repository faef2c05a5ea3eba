"""Tells the full stop of an abbreviation from that of a sentence."""

from .languages import DOTTED_ORDINAL_CODES, primary_subtag
from .marks import SENTENCE_ENDS

OPENING_MARKS = " \"'([«„“‘¿¡"

# Those that lead into the next word, and so do not end a sentence.
EVERYWHERE = "Mr Mrs Ms Dr Prof St"
BY_LANGUAGE = {
    "en": "Mx Messrs Rev Fr Hon Gen Col Maj Capt Lt Sgt Sen Rep Gov Pres Mt Ft vs e.g i.e cf",
    "de": "Hr Hrn Fr Frl Dipl Ing Nr Abs bzw ca vgl ggf evtl inkl sog z z.B d.h u.a Mio Mrd",
    "fr": "MM Mme Mmes Mlle Mgr Pr Ste av bd cf env",
    "es": "Sr Sra Srta Sres Dra Dña Ud Uds Lic Ing Sto Sta Av Avda núm pág ej EE",
    "ca": "Sr Sra Srta Dra Av núm",
    "pt": "Sr Sra Srta Dra Profa Eng Exmo Exma Sto Sta Av pág",
    "it": "Sig Sigg Sig.ra Dott Dott.ssa Prof.ssa Avv Ing Arch On Mons",
    "nl": "dhr mevr mw mr dr drs prof ir ing bijv nr ca o.a d.w.z",
    "pl": "dr prof mgr inż ks św ul al np tzw tj m.in",
    "cs": "Ing Mgr Bc MUDr JUDr doc prof sv např tzv",
    "sv": "dr prof t.ex bl.a s.k ca kl",
    "da": "hr fr dr prof f.eks bl.a ca kl",
    "no": "hr dr prof f.eks bl.a ca kl",
    "ru": "ул им проф акад тов св т.е т.к напр",
    "uk": "вул ім проф акад св напр",
    "tr": "Sn Doç Av Yrd",
}


def leads_on(text: str, language: str) -> bool:
    """Whether it ends in a title, an initial or the like, which belongs with the next word."""
    if not text.endswith("."):
        return False
    stem = text.split()[-1].lstrip(OPENING_MARKS).removesuffix(".")
    code = primary_subtag(language)
    code = "no" if code in ("nb", "nn") else code
    if stem.isdigit():
        return code in DOTTED_ORDINAL_CODES and len(stem) <= 2
    if all(len(letter) == 1 and letter.isupper() for letter in stem.split(".")):
        return (stem, code) != ("I", "en")
    known = f"{EVERYWHERE} {BY_LANGUAGE.get(code, '')}".split()
    return stem in known or stem[:1].lower() + stem[1:] in known  # it may open a sentence


def ends_sentence(word: str, following: str) -> bool:
    """Before a small letter, a full stop is that of "etc." or "p.m."."""
    runs_on = word.endswith(".") and following.lstrip(OPENING_MARKS)[:1].islower()
    return word.endswith(SENTENCE_ENDS) and not runs_on
