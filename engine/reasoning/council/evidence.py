"""The ledger's own beliefs as evidence."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from engine import Atom, Graph, Id, InputError
from engine.graph.texts import matching
from engine.reasoning.council.words import stems

_OFFERED = 8
_NOT_OFFERED = ("council_", "sitting_", "model_", "unmet/")


def _signature(belief: Atom | Id) -> str:
    return f"{belief.name}/{len(belief.args)}" if isinstance(belief, Atom) else f"{belief}/0"


def _pattern(signature: str) -> str:
    name, _, arity = signature.rpartition("/")
    return f"{name}({', '.join(f'A{n}' for n in range(int(arity)))})".removesuffix("()")


def _beliefs(graph: Graph, signature: str, mode: Literal["believed", "cautious"] = "believed") -> list[Atom]:
    return [Atom(signature.rpartition("/")[0], *row.values()) for row in graph.query(_pattern(signature), mode=mode)]


def _certain(graph: Graph, beliefs: Sequence[Atom]) -> list[Atom]:
    """Those that hold in every answer set. One that was merely chosen is no evidence."""
    signatures = set(map(_signature, beliefs))
    certain = {atom for signature in signatures for atom in _beliefs(graph, signature, "cautious")}
    return [belief for belief in beliefs if belief in certain]


def _source(signature: str) -> str:
    return f"council/evidence/{signature}"


def watch(graph: Graph, signatures: Iterable[str]) -> None:
    """Add the rule by which a citation follows its belief, for each predicate that has none yet."""
    sources = set(graph.sources)
    if new := sorted({signature for signature in signatures if _source(signature) not in sources}):
        with graph.transaction(f"admit {', '.join(new)} as evidence"):
            for signature in new:
                atom = _pattern(signature)
                graph.load_text(f"council_holds({atom}) :- council_cited({atom}), {atom}.\n", _source(signature))


def _watch_what_can_be(graph: Graph, beliefs: Sequence[Atom | Id]) -> set[str]:
    """A predicate that holds a model's free text cannot be joined on, and so is no evidence."""
    signatures = set(map(_signature, beliefs))
    try:
        watch(graph, signatures)
    except InputError:
        for signature in signatures:
            with contextlib.suppress(InputError):
                watch(graph, [signature])
    return {signature for signature in signatures if _source(signature) in graph.sources}


def watch_cited(graph: Graph) -> None:
    cited = [row["Belief"] for row in graph.query("council_cited(Belief)")]
    _watch_what_can_be(graph, [belief for belief in cited if isinstance(belief, Atom | Id)])


def named_beliefs(graph: Graph, patterns: Sequence[str], most: int) -> list[Atom]:
    found: list[Atom] = []
    for pattern in patterns:
        if not (atoms := matching(graph, pattern)):
            hint = "`tenet tell` it first, or give it in words with --fact"
            raise InputError(f"the ledger does not believe {pattern}", hint=hint)
        if any(atom.name.startswith("council_") for atom in atoms):
            raise InputError(f"{pattern} is the council's own", hint="recall offers its verdicts as precedent")
        found += atoms
    if len(found := list(dict.fromkeys(found))) > most:
        raise InputError(f"{len(found)} beliefs are named as evidence, and {most} is the most", hint="name fewer")
    if chosen := set(found).difference(_certain(graph, found)):
        raise InputError(f"{min(chosen)} holds only in some answer sets", hint="cite the facts behind the choice")
    watch(graph, map(_signature, found))
    return found


def offered_beliefs(graph: Graph, question: str) -> list[Atom]:
    """All of a few beliefs; of more, those that share the rarest terms with the question."""
    signatures = [each for each in graph.predicates if not each.startswith(_NOT_OFFERED) and "__" not in each]
    beliefs = [belief for signature in signatures for belief in _beliefs(graph, signature)]
    if len(beliefs) > _OFFERED:
        asked, *terms = map(set, stems([question, *map(str, beliefs)]))
        counts = Counter(term for each in terms for term in each & asked)
        scores = [math.fsum(1 / counts[term] for term in each & asked) for each in terms]
        best = sorted(range(len(beliefs)), key=lambda place: -scores[place])[:_OFFERED]
        beliefs = [beliefs[place] for place in best if scores[place]]
    beliefs = _certain(graph, beliefs)
    watched = _watch_what_can_be(graph, beliefs)
    return [belief for belief in beliefs if _signature(belief) in watched]
