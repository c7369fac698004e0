"""The driver of the lattice pack: it turns a model's reading of a passage into claims, for the rules to weigh."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from engine.errors import InputError
from engine.packs import load_pack
from engine.packs.requests import forget, serve
from engine.terms.values import Atom, Value

if TYPE_CHECKING:
    from engine import Change
    from engine.graph import Graph

_SOURCE = "lattice"
_MAX_CLAIMS = 50
"""From one reply, since each costs a call of the judge."""
_MAX_LINE = 200
_LINE = re.compile(
    r"(?:[-*\u2022] |[0-9]+[.)] )?(?:the passage \w+ that )?(?P<name>[^,;:.]+?) (?:is|are) "
    r"(?:(?P<alias>another name for|also called|also known as)|(?:an? )?(?:kind|type|sort)s? of|an?) "
    r"(?P<other>[^,;:.]+)\.?",
    re.IGNORECASE,
)


def _term(text: str) -> str:
    words = unicodedata.normalize("NFKC", text).casefold().strip(" \"'`*\u201c\u201d").split()
    if not words:
        raise InputError("a name in the lattice cannot be empty")
    return " ".join(words[len(words) > 1 and words[0] in ("a", "an", "the") :])


@dataclass(frozen=True, order=True)
class Claim:
    """`name` is a kind of `other`, or with `alias` another name for it. Case and a leading article do not count."""

    name: str
    other: str
    alias: bool = False

    def __post_init__(self) -> None:
        terms = [_term(self.name), _term(self.other)]
        for field, term in zip(("name", "other"), sorted(terms) if self.alias else terms, strict=True):
            object.__setattr__(self, field, term)

    def __str__(self) -> str:
        return f"{self.name} is {'another name for' if self.alias else 'a kind of'} {self.other}"


@dataclass(frozen=True)
class Edge:
    claim: Claim
    status: Literal["unverified", "provisional", "confirmed", "withdrawn"]
    contexts: tuple[str, ...]
    """Those of its verified supports."""
    suspect: bool
    """Whether it shares the blame for a denied claim or a cycle."""


def _atom(claim: Claim) -> Atom:
    return Atom("alias" if claim.alias else "is_a", claim.name, claim.other)


def read_claims(text: str) -> list[Claim]:
    """A claim for each line such as `X is a kind of Y` or `X is another name for Y`. Other talk is left."""
    lines = (" ".join(line.split()) for line in text.splitlines() if len(line) <= _MAX_LINE)
    return _distinct((each["name"], each["other"], bool(each["alias"])) for each in map(_LINE.fullmatch, lines) if each)


def _distinct(found: Iterable[tuple[str, str, bool]]) -> list[Claim]:
    claims = (Claim(*each) for each in found if all(re.search(r"\w", x) and len(x) <= _MAX_LINE for x in each[:2]))
    return [claim for claim in dict.fromkeys(claims) if claim.name != claim.other][:_MAX_CLAIMS]


class Lattice:
    """`oracle(passage, claim)` verifies each extraction. Without one, the model of the role `judge` does."""

    def __init__(self, graph: Graph, oracle: Callable[[str, Claim], bool] | None = None) -> None:
        self.graph = graph
        self._oracle = oracle
        load_pack(graph, "lattice")

    def read(self, context: str, passage: str) -> list[Claim]:
        """Have the model extract a passage's claims, and verify them. Returns all that it extracted."""
        number = self._number(context, passage)
        facts = [Atom("lattice_passage", number, context, passage), Atom("lattice_to_read", number)]
        self.graph.tell(facts, source=_SOURCE, message=f"read a passage of {context}")
        self._serve("lattice_read", number)
        listed = (each for row in self.graph.query(f"lattice_listing({number}, Claims)") for each in row["Claims"])
        text = "\n".join(row["Text"] for row in self.graph.query(f"lattice_reading({number}, Text)"))
        claims = read_claims(text) or _distinct((each.args[0], each.args[1], each.name == "alias") for each in listed)
        self.add(context, passage, claims)
        return claims

    def add(self, context: str, passage: str, claims: Iterable[Claim]) -> None:
        """Verify claims that were extracted elsewhere. If a judge's call fails this raises, and may be repeated."""
        number = self._number(context, passage)
        facts = [Atom("lattice_passage", number, context, passage)]
        for claim in claims:
            facts.append(Atom("lattice_extracted", number, _atom(claim)))
            if self._oracle:
                facts.append(Atom("lattice_checked", number, _atom(claim), self._oracle(passage, claim)))
        self.graph.tell(facts, source=_SOURCE, message=f"extract from {context}")
        if not self._oracle:
            self._serve("lattice_judge", number)

    def deny(self, claim: Claim) -> Change:
        """Say that an edge, or something that follows from several, is false."""
        return self._rule_on(claim, "lattice_denied", "lattice_affirmed")

    def affirm(self, claim: Claim) -> Change:
        """Clear an edge of blame. It still needs its two supports to be confirmed."""
        return self._rule_on(claim, "lattice_affirmed", "lattice_denied")

    def is_a(self, name: str, other: str) -> bool:
        """Whether it follows from the confirmed edges."""
        return self.graph.holds(Atom("lattice_is_a", _term(name), _term(other)))

    def same(self, name: str, other: str) -> bool:
        return _term(name) == _term(other) or self.graph.holds(Atom("lattice_same", _term(name), _term(other)))

    def edges(self) -> list[Edge]:
        query, contexts = self.graph.query, defaultdict(set)
        for row in query("lattice_support(E, P), lattice_passage(P, Context, _)"):
            contexts[row["E"]].add(row["Context"])
        suspects = {row["E"] for row in query("lattice_suspect(E, _)")}
        statuses = {row["E"]: row["Status"] for row in query("lattice_status(E, Status)")}
        return [
            Edge(Claim(e.args[0], e.args[1], e.name == "alias"), status, tuple(sorted(contexts[e])), e in suspects)
            for e, status in statuses.items()
        ]

    def _rule_on(self, claim: Claim, relation: str, opposite: str) -> Change:
        former = Atom(opposite, _atom(claim))
        with self.graph.transaction(f"{relation.removeprefix('lattice_')}: {claim}") as change:
            self.graph.retract([former] if self.graph.holds(former) else [])
            self.graph.tell(Atom(relation, _atom(claim)), source=_SOURCE)
        return change

    def _number(self, context: str, passage: str) -> int:
        if not all(isinstance(text, str) and text.strip() for text in (context, passage)):
            raise InputError("a passage and its context are text, and neither can be empty")
        rows = self.graph.query("lattice_passage(P, Context, Text)")
        numbers = {(row["Context"], row["Text"]): row["P"] for row in rows if isinstance(row["P"], int)}
        return numbers.get((context, passage), 1 + max(numbers.values(), default=0))

    def _serve(self, request: str, passage: int) -> None:
        """Send a passage's requests, with those that failed before."""

        def chosen(id: Value) -> bool:
            return isinstance(id, Atom) and id.name == request and id.args[0] == passage

        if failed := [row["Id"] for row in self.graph.query("model_failure(Id, _)") if chosen(row["Id"])]:
            forget(self.graph, failed)
        for error in serve(self.graph, chosen).failures.values():
            raise error
