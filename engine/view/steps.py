"""The steps of a join. Each takes rows and gives longer or fewer ones, lazily, so a search can stop at the first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from engine.language.binding import Linear
from engine.terms.arithmetic import Refused
from engine.terms.numbers import is_too_large, write_number
from engine.view.evaluation import NoValue, number, parts
from engine.view.runs import Places
from engine.view.table import Readable, Row, getter

Tables = Mapping[str, Readable]

STEPS_A_CHECK = 1000


class Meter:
    """Counts the rows that joins look at, and now and then calls `check`, which may raise.

    `foresee` is told of many rows before they are read, and may raise too.
    """

    def __init__(self, check: Callable[[int], object], foresee: Callable[[int], object] = int) -> None:
        self.foresee = foresee
        self.left = STEPS_A_CHECK
        self._check = check
        self.outranked = False
        """Set when a row is dropped for its rank."""
        self.faults: list[NoValue] | None = None
        """If it is a list, it gets the operations that had no value."""

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            spent, self.left = STEPS_A_CHECK - self.left, STEPS_A_CHECK
            self._check(spent)

    def note(self, fault: NoValue) -> None:
        if self.faults is not None and fault.cause and (len(self.faults) < 100 or isinstance(fault.cause, Refused)):
            self.faults.append(fault)


Step = Callable[[Iterable[Row], Tables, Meter], Iterator[Row]]


def writer(name: str, slots: Sequence[int]) -> Callable[[Row], str]:
    """Writes the atom whose arguments are in these slots."""
    if not slots:
        return lambda _: name
    template, key = f"{name}({','.join(['%s'] * len(slots))})", getter(slots)
    return lambda row: template % key(row)


def scan(signature: str, places: Places, slots: Sequence[int]) -> Step:
    """Adds the arguments and the rank of each atom that has the slots' values at the places."""
    key = getter(slots)

    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        table = tables[signature]
        index = table.index(places)
        for row in rows:
            if not places:
                meter.foresee(len(table))
            bucket = index[key(row)]
            if len(bucket) > STEPS_A_CHECK:
                yield from map(row.__add__, _metered(bucket.values(), meter))
                continue
            meter.left -= len(bucket) + 1
            if meter.left < 0:
                meter.spend(0)
            for found in bucket.values():
                yield row + found

    return step


def _metered(rows: Iterable[Row], meter: Meter) -> Iterator[Row]:
    rest = iter(rows)
    while some := list(itertools.islice(rest, STEPS_A_CHECK)):
        meter.spend(len(some))
        yield from some


def probe(signature: str, atom: Callable[[Row], str]) -> Step:
    """Adds the rank of an atom, if it holds."""

    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        get = tables[signature].get
        for row in rows:
            meter.left -= 2
            if (rank := get(atom(row))) is not None:
                yield (*row, rank)

    return step


def absent(signature: str, atom: Callable[[Row], str]) -> Step:
    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        get = tables[signature].get
        return (row for row in rows if get(atom(row)) is None)

    return step


def none_with(signature: str, places: Places, slots: Sequence[int]) -> Step:
    key = getter(slots)

    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        if not places:
            return iter(() if len(tables[signature]) else rows)
        index = tables[signature].index(places)
        return (row for row in rows if not index[key(row)])

    return step


def below(rank: int, limit: int) -> Step:
    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        for row in rows:
            if row[rank] < row[limit]:
                yield row
            else:
                meter.outranked = True

    return step


def keep(test: Callable[[Row], object]) -> Step:
    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        for row in rows:
            try:
                if not test(row):
                    continue
            except NoValue as fault:
                meter.note(fault)
                continue
            yield row

    return step


def add(value: Callable[[Row], str | None]) -> Step:
    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        for row in rows:
            try:
                found = value(row)
            except NoValue as fault:
                meter.note(fault)
                continue
            if found is not None:
                yield (*row, found)

    return step


def add_each(values: Callable[[Row], Iterable[str]]) -> Step:
    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        for row in rows:
            try:
                found = values(row)
            except NoValue as fault:
                meter.note(fault)
                continue
            for value in found:
                meter.spend(2)
                yield (*row, value)

    return step


def unpack(slot: int, name: str, arity: int) -> Step:
    """Adds the arguments of a compound term."""

    def step(rows: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        for row in rows:
            found, args = parts(row[slot])
            if found == name and len(args) == arity:
                yield (*row, *args)

    return step


def root_of(form: Linear, text: str, whole: bool) -> str | None:
    """The X for which `factor * X + offset` has a value. With `whole`, `2*X` does not match 3, as in clingo."""
    if (total := number(text)) is None:
        return None
    root = total - form.offset if form.factor == 1 else Fraction(total - form.offset) / form.factor
    if whole and root.denominator != 1 == total.denominator == form.factor.denominator == form.offset.denominator:
        return None
    return None if is_too_large(root) else write_number(root)
