"""Punctuation that several parts must agree on."""

SENTENCE_ENDS = tuple(".?!。？！")
STOPS = (*SENTENCE_ENDS, "।", "۔", "؟")  # with those of Hindi, Urdu and Arabic
QUESTION_MARKS = ("?", "？", "؟")
DIGITS = r"\d+(?:[.,:/]\d+)*"  # with the marks inside a number: 2.5, 6:45, 1/2
