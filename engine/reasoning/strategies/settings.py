"""A run's settings and inputs, checked against what its pack offers, as facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from engine import Atom, Graph, Id, InputError
from engine.errors import did_you_mean
from engine.terms.numbers import Number, write_number
from engine.terms.replies import read_numeral

MAX_TEXT = 100_000
_USER = Id("user")


def checked_text(text: object, what: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{what} is {'empty' if isinstance(text, str) else 'not text'}", hint="say it in words")
    if len(text) > MAX_TEXT:
        raise InputError(f"{what} has more than {MAX_TEXT:,} characters", hint="shorten it")
    return str(text).strip()


def setting_facts(graph: Graph, strategy: Id, settings: Mapping[str, object]) -> list[Atom]:
    """Without the run, which is to be their first argument."""
    owners = {"kernel", strategy, *(row["S"] for row in graph.query(f"reason_delegates({strategy}, S)"))}
    offers = [row for row in graph.query("reason_offers(S, Name, Default, Least, Most)") if row["S"] in owners]
    inputs = [row for row in graph.query("reason_takes(S, Name, Kind, Most)") if row["S"] in owners]
    facts: list[Atom] = []
    for name, value in sorted(settings.items()):
        if takes := [row for row in inputs if row["Name"] == name]:
            facts += _input_facts(takes[0], value)
        elif offered := [row for row in offers if row["Name"] == name]:
            numbers = [_number(row, value) for row in offered]
            facts.append(Atom("reason_setting", Id(name), numbers[0]))
        else:
            known = sorted({row["Name"] for row in (*offers, *inputs)})
            hint = did_you_mean(str(name), set(known)) or f"it has {', '.join(known)}"
            raise InputError(f"{strategy.replace('_', '-')} has no setting or input called {name!r}", hint=hint)
    return facts


def _number(offer: Mapping[str, Any], value: object) -> Number:
    """A setting whose default is whole must be whole."""
    whole = isinstance(offer["Default"], int)
    if isinstance(value, bool):
        value = int(value)
    number = read_numeral(str(value)) if isinstance(value, int | float | Fraction | Decimal | str) else None
    if number is None or (whole and not isinstance(number, int)) or not offer["Least"] <= number <= offer["Most"]:
        least, most = write_number(offer["Least"]), write_number(offer["Most"])
        hint = f"give a {'whole ' * whole}number from {least} to {most}"
        raise InputError(f"the setting {offer['Name']} cannot be {value!r}", hint=hint)
    return number


def _input_facts(takes: Mapping[str, Any], value: object) -> Iterator[Atom]:
    name, texts = takes["Name"], [value] if isinstance(value, str) else value
    if not isinstance(texts, Sequence) or not texts:
        raise InputError(f"the input {name} has no text", hint="give a text or a list of texts, or leave it out")
    if len(texts) > takes["Most"]:
        raise InputError(f"the input {name} has {len(texts)} texts", hint=f"give at most {takes['Most']}")
    yield Atom("reason_given", name, len(texts))
    for position, text in enumerate(texts, 1):
        yield Atom("thought", Atom(takes["Kind"], position), _USER, checked_text(text, f"text {position} of {name}"))
