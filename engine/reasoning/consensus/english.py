"""The closed word classes of English that the readers of messages and answers go by."""

from __future__ import annotations

import re
from collections.abc import Iterator

from engine.terms.sentences import sentence_spans


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = _set("a an the")
DETERMINERS = ARTICLES | _set("my your our his her some any each every another")
BE = _set("is are am was were")
DO = _set("do does did")
AUXILIARIES = BE | DO | _set("has have had can could should would will shall may might must")
ASKING = _set("what which who whom whose where when why how")
NEGATIONS = _set("not never no")
UN = re.compile(r"\Aun(?!der|i[^mn]|til|less)(?=\w{4})")
EMPHASIS = _set(
    "very quite really completely entirely totally perfectly absolutely definitely certainly clearly indeed actually "
    "generally usually probably currently still also considered"
)
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
PRONOUNS = _set("it its this that these those they them their")
CONJUNCTIONS = _set("and or but because if when while so although since unless whether")
PREPOSITIONS = _set("about of to in on at for with from by into over under between than as like versus vs after before")
TIMES = _set("today yesterday tomorrow tonight now morning afternoon evening week weekend month year time days century")
IMPERATIVES = _set(
    "tell explain describe compare give show write list name make find help suggest recommend summarise summarize "
    "fix translate define imagine let consider check calculate say talk discuss think know want need use try"
)
FUNCTION_WORDS = (
    DETERMINERS | AUXILIARIES | ASKING | NEGATIONS | PRONOUNS | CONJUNCTIONS | PREPOSITIONS | TIMES | IMPERATIVES
) | _set(
    "i me we us you he she him there here be been being please thanks thank hello hi hey ok okay yes no sure great "
    "good nice well cool sorry also just really very more most much many again too then actually mean meant"
)

_WORD = re.compile(r"(?:(?<![\w)])-)?\d+(?:[.,]\d+)*(?!\w)|\w+(?:[-+#]+\w+|[+#]+)*(?:'\w+)?")
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), whole)
    for pattern, whole in (
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"\b(it|that|what|there|here|who|where|how|he|she|let)'s\b", r"\1 is"),
        (r"'re\b", " are"),
        (r"'m\b", " am"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
    )
]
_BULLET = re.compile(r"\A\s*(?:[-*\u2022#>]+|\d{1,3}[.)])\s+")


def words_of(text: str) -> list[str]:
    """In their own case, with contractions written out."""
    text = text.replace("\u2019", "'")
    for pattern, whole in _CONTRACTIONS:
        text = pattern.sub(whole, text)
    return _WORD.findall(text)


def lowered(text: str) -> list[str]:
    return [word.casefold() for word in words_of(text)]


def sentences_of(text: str) -> Iterator[str]:
    for line in text.splitlines():
        line = _BULLET.sub("", line).replace("**", "")
        yield from (line[start:end] for start, end in sentence_spans(line))
