"""What a sentence says a thing is or is not, without its reasons and emphasis."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.reasoning.consensus import english as en

_BREAK = re.compile(
    r"[,;:(\u2013\u2014]| - |\b(?:because|since|but|although|though|so|and(?= (?:it|they|the|you|there)\b))\b",
    re.IGNORECASE,
)
_OPINION = re.compile(r"\Ai (?:do |would )?(not )?(?:think|believe|say) (?:that )?")
_UNASSERTED = frozenset({"if", "when", "unless", "whether", "only"})
_NOT_A_QUALITY = en.PREPOSITIONS | en.DETERMINERS | en.PRONOUNS


class Gist(NamedTuple):
    """As in "(The drug) (is) not (safe) (for children)"."""

    subject: str
    """Empty for a pronoun that follows no subject, and for a bare "Not safe"."""
    verb: str
    quality: str
    scope: str
    affirmed: bool
    sentence: str


def _read(clause: str, sentence: str) -> Gist | None:
    said = _OPINION.sub(r"\1", " ".join(en.lowered(clause))).removesuffix(" at all").replace("no longer", "not")
    words = [word for word in said.split() if word not in en.ARTICLES and word not in en.EMPHASIS]
    plain = [(place, word) for place, word in enumerate(words) if word not in en.NEGATIONS]
    if len(plain) == 1 and clause == sentence:
        plain.insert(0, (0, "is"))
    verb = next((at for at, (_, word) in enumerate(plain[:-1]) if word in en.BE), None)
    if verb is None:
        return None
    place, quality = plain[verb + 1]
    subject = " ".join(word for _, word in plain[:verb])
    if quality in _NOT_A_QUALITY or subject == "there":
        return None
    flips = sum(word in en.NEGATIONS for word in words[:place]) + bool(en.UN.match(quality))
    subject, scope = "" if subject in en.PRONOUNS else subject, " ".join(words[place + 1 :])
    return Gist(subject, plain[verb][1], en.UN.sub("", quality), scope, flips % 2 == 0, sentence)


def gists_of(sentences: Iterable[str]) -> Iterator[Gist]:
    """A pronoun stands for the latest subject that had the same verb."""
    latest: dict[str, str] = {}
    for sentence in sentences:
        if _UNASSERTED.isdisjoint(en.lowered(sentence)):
            for gist in filter(None, (_read(clause, sentence) for clause in _BREAK.split(sentence))):
                latest[gist.verb] = gist.subject or latest.get(gist.verb, "")
                yield gist._replace(subject=latest[gist.verb])
