"""The order of `sorted_atoms`, for atoms that are only to be printed, and so need never become objects.

Each distinct argument is ranked once. The ranks of an atom's arguments are then the digits of one integer, its key.
"""

from __future__ import annotations

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from engine.terms.numbers import Number, read_number
from engine.terms.values import IDENTIFIER, STRING, read_value, split_atom, term_order

_BATCH = 5000
"""Atoms that are split by one call. More would only take memory."""
_LEAF = re.compile(rf'{STRING}|[^,"(]+|\(')


def is_atom(text: str) -> bool:
    return bool(IDENTIFIER.match(text, text.startswith("-")))


def sorted_texts(texts: Iterable[str]) -> list[str]:
    """Canonical texts by name, arity and arguments, with numbers by value. Terms that are no atoms come first."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        by_name[text.partition("(")[0]].append(text)
    ordered = sorted((text for name in by_name if not is_atom(name) for text in by_name[name]), key=_order)
    for name in sorted(filter(is_atom, by_name)):
        group = by_name[name]
        ordered += _of_one_name(name, group) if len(group) > 1 else group
    return ordered


def _of_one_name(name: str, texts: list[str]) -> list[str]:
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    by_arity: dict[int, tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))
    for start in range(0, len(texts), _BATCH):
        for atoms, arguments in _split(name, texts[start : start + _BATCH]):
            members, cells = by_arity[len(arguments) // len(atoms)]
            members += atoms
            cells += map(numbers.__getitem__, arguments)
    base = len(numbers)
    ordered: list[str] = []
    ranks = [0] * base
    for rank, term in enumerate(_sorted_terms(numbers)):
        ranks[numbers[term]] = rank
    for arity, (members, cells) in sorted(by_arity.items()):
        keys = [0] * len(members)
        for place in range(arity):
            keys = [key * base + ranks[cell] for key, cell in zip(keys, cells[place::arity], strict=True)]
        ordered += map(members.__getitem__, sorted(range(len(keys)), key=keys.__getitem__))
    return ordered


def _split(name: str, texts: list[str]) -> Iterator[tuple[Sequence[str], list[str]]]:
    """Atoms of one arity with all their arguments in a row: in one piece, unless they nest or differ in arity."""
    if name not in texts:
        # No canonical text has a line feed, so one can stand between the atoms as if it were an argument.
        inner = "\n".join(texts)[len(name) + 1 : -1].replace(f")\n{name}(", ",\n,") + ",\n"
        quoted = '"' in inner
        cells = _LEAF.findall(inner) if quoted else inner.split(",")
        width = cells.index("\n") + 1
        if "(" not in (cells if quoted else inner) and cells[width - 1 :: width] == ["\n"] * len(texts):
            del cells[width - 1 :: width]
            yield texts, cells
            return
    for text in texts:
        yield (text,), split_atom(text)[1]


def _sorted_terms(terms: Collection[str]) -> list[str]:
    """As by `_order`. The common kinds are sorted apart, by keys that are quick to make and to compare."""
    numbers, names, strings, others = [], [], [], []
    for term in terms:
        if term[0] == '"':
            strings.append(term)
        elif term[term[0] == "-"].isdigit():
            numbers.append(term)
        elif term[-1] == ")" or term[0] in "-#":
            others.append(term)
        else:
            names.append(term)
    numbers.sort(key=int if "".join(numbers).replace("-", "").isdigit() else _size)
    names.sort()
    strings.sort(key=lambda text: str(read_value(text)) if "\\" in text else text[1:-1])
    common = numbers + names + strings
    return sorted(common + others, key=_order) if others else common


def _size(text: str) -> tuple[float, Number]:
    """Fractions are slow to compare, so the nearest float decides wherever it can."""
    number = read_number(text)
    try:
        return float(number), number
    except OverflowError:
        return math.inf if number > 0 else -math.inf, number


def _order(text: str) -> tuple[Any, ...]:
    return term_order(read_value(text))
