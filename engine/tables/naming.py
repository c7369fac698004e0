"""Matching the names that people give to files, sheets and columns with those in the rules."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from engine.errors import InputError
from engine.tables.grid import Target, quote
from engine.terms.schema import Relation
from engine.terms.values import IDENTIFIER, RESERVED

_SIGNATURE = re.compile(r"(.*)/([0-9]{1,4})")


def _unaccented(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))


def fold(name: str) -> str:
    """A name without its letter case, accents, spacing and punctuation."""
    return "".join(filter(str.isalnum, _unaccented(name)))


def listing(names: Iterable[str]) -> str:
    shown = list(names)
    return ", ".join(map(quote, shown[:12])) + ", ..." * (len(shown) > 12)


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` most likely stands for, if any is near."""
    wanted = fold(name)
    folded = {key: candidate for candidate in candidates if (key := fold(candidate[:100]))}
    near = difflib.get_close_matches(wanted, folded, n=1) or [key for key in folded if wanted in key or key in wanted]
    return folded[near[0]] if near else None


def declared_as(label: str, relations: Mapping[str, Relation]) -> tuple[Relation, ...]:
    """The relations that a file, sheet or key of this name fills. An exact name hides those that only fold alike."""
    if _SIGNATURE.fullmatch(label):
        return (relations[label],) if label in relations else ()
    exact = tuple(relation for relation in relations.values() if relation.name == label)
    wanted = (label.startswith("-"), fold(label))
    return exact or tuple(r for r in relations.values() if (r.name.startswith("-"), fold(r.name)) == wanted)


def find_target(label: str, relations: Mapping[str, Relation], *, chosen: bool = False) -> Target:
    """`chosen` says that the user named the relation, so it is not taken for a slip."""
    if declared := declared_as(label, relations):
        return Target(declared[0].name, declared)
    name = found[1] if (found := _SIGNATURE.fullmatch(label)) else label
    if not IDENTIFIER.fullmatch(name.removeprefix("-")):
        name = "_".join(re.findall(r"[^\W_]+", _unaccented(name)))
    if not IDENTIFIER.fullmatch(name.removeprefix("-")) or name.removeprefix("-").startswith(RESERVED):
        raise InputError(
            f"{quote(label)} cannot name a relation",
            hint="give a name that starts with a to z, then has letters, digits or _, with --relation",
        )
    return Target(name, (), () if chosen else tuple(r for r in relations.values() if closest(name, [r.name])))


class Mismatch(Exception):
    """Headings do not fit a relation. The caller knows where they stand."""

    def __init__(self, problem: str, hint: str, position: int = 0) -> None:
        self.problem, self.hint, self.position = problem, hint, position


def count_matches(headings: Iterable[str], relation: Relation) -> int:
    folded = set(map(fold, headings))
    return sum(fold(column.name) in folded for column in relation.columns)


def best_relation(headings: Sequence[str], relations: Sequence[Relation]) -> Relation:
    """Of the relations of one name, the widest whose columns are all there, else the nearest."""

    def fit(relation: Relation) -> tuple[bool, int]:
        count = count_matches(headings, relation)
        return count == len(relation.columns), count

    return max(relations, key=fit)


def match_columns(headings: Sequence[str], relation: Relation) -> list[int]:
    """The position among the headings of each of the relation's columns."""
    folded = [fold(heading) for heading in headings]
    wanted = [fold(column.name) for column in relation.columns]
    positions = []
    for column, key in zip(relation.columns, wanted, strict=True):
        found = [position for position, heading in enumerate(folded) if heading == key]
        if wanted.count(key) > 1:
            found = [position for position in found if headings[position] == column.name]
        if len(found) > 1:
            names = listing(headings[position] for position in found)
            raise Mismatch(f"more than one column is `{column.name}`: {names}", "rename all but one", found[1])
        if not found:
            problem = f"there is no column `{column.name}`, which {relation.signature} needs"
            if near := closest(column.name, [h for h, f in zip(headings, folded, strict=True) if f not in wanted]):
                raise Mismatch(
                    problem, f"did you mean {quote(near)}? Rename it here or in the #relation", headings.index(near)
                )
            raise Mismatch(problem, f"the columns here are {listing(filter(None, headings))}")
        positions.append(found[0])
    return positions


def check_undeclared(headings: Sequence[str], target: Target) -> None:
    """Stop `orders (1).csv` from filling a relation that no rule reads."""
    for relation in target.alike:
        if relation.columns and count_matches(headings, relation) == len(relation.columns):
            raise Mismatch(
                f"these are the columns of {relation.signature}, but the table's name gives `{target.name}`",
                f"say which is meant: --relation {relation.name} or --relation {target.name}",
            )
