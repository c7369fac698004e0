"""Ground terms as Python values, and their one canonical text.

Inside the engine an atom is its canonical text: clingo's own spelling, plus exact numbers.
"""

from __future__ import annotations

import datetime
import enum
import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from engine.errors import InputError
from engine.limits import MAX_BUILT_DEPTH, MAX_DEPTH, MAX_DIGITS
from engine.terms.numbers import read_number, write_decimal, write_number

RESERVED = "__tenet_"
"""The prefix of the engine's own predicates."""

SENTINEL = f"{RESERVED}nothing"
"""A constant that no user's atom holds."""

IDENTIFIER = re.compile(r"(?!not\Z)[_']*[a-z][A-Za-z0-9_']*")
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
"""The pattern of a string in canonical text."""

_TOKEN = re.compile(rf'{STRING}|[^(),"]*\(|[^(),"]+|[),]')
_ESCAPE = re.compile(r"\\(.)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Id(str):
    """A symbolic constant such as `oslo`. A plain `str` stands for a quoted string."""

    __slots__ = ()


class Extreme(enum.Enum):
    """The terms below and above all others; the maximum and the minimum of nothing."""

    INF = "#inf"
    SUP = "#sup"


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Atom:
    """An atom or a compound term: `Atom("level", 7, 3)`. Classical negation is part of the name: `"-flies"`."""

    name: str
    args: tuple[Any, ...]

    def __init__(self, name: str, /, *args: Any) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "args", args)

    def __str__(self) -> str:
        return write_value(self)

    def __repr__(self) -> str:
        return f"<Atom {self}>"

    def __eq__(self, other: object) -> bool:
        # By text, since `Id("a") == "a"` although the constant and the string are different terms.
        return isinstance(other, Atom) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __lt__(self, other: Atom) -> bool:
        return atom_order(self) < atom_order(other)


Value: TypeAlias = "int | Fraction | str | Atom | Extreme | tuple[Value, ...]"


def write_string(text: str) -> str:
    if found := _UNSTORABLE.search(text):
        raise InputError(f"text cannot hold the character U+{ord(found[0]):04X}", hint="remove it from the text")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _write_name(name: str) -> str:
    # A lone minus names a negated tuple, which clingo allows.
    if not isinstance(name, str) or not (name == "-" or IDENTIFIER.fullmatch(name.removeprefix("-"))):
        raise InputError(f"{name!r} is not a name", hint="a name starts with a to z, then has letters, digits or _")
    return str(name)


def plain_value(value: object) -> object:
    """What a library's scalar stands for among Python's own values. One that marks a gap, such as NaN, is None."""
    library = type(value).__module__.partition(".")[0]
    scalar: Any = value
    if library == "numpy" and getattr(value, "shape", None) == ():
        if scalar.dtype.kind == "f":
            # Its own shortest digits: as a float, the 32 bits of 0.1 are 0.10000000149.
            value = Decimal(str(value))
        elif scalar.dtype.kind == "M":
            value = scalar.astype("datetime64[us]").item() if type(scalar.item()) is int else scalar.item()
        elif scalar.dtype.kind != "m":
            value = scalar.item()
    elif library == "pandas" and type(value).__name__ in ("NaTType", "NAType"):
        return None
    elif library == "pyarrow" and hasattr(value, "as_py"):
        value = scalar.as_py()
    elif (uuid := sys.modules.get("uuid")) and isinstance(value, uuid.UUID):
        return str(value)
    elif isinstance(value, enum.Enum) and not isinstance(value, Extreme):
        return plain_value(value.value)
    is_nan = value.is_nan() if isinstance(value, Decimal) else isinstance(value, float) and math.isnan(value)
    return None if is_nan else value


def write_value(value: object, depth: int = 0) -> str:
    """The canonical text of a value. A float counts as the decimal it prints as; a date is its ISO string."""
    if depth > MAX_DEPTH and isinstance(value, Atom | tuple):
        return _write_deep(value, depth)
    match value:
        case bool():
            return "true" if value else "false"
        case int() | Fraction():
            return write_number(value)
        case Id():
            return _write_name(value)
        case str():
            return write_string(value)
        case Atom(name, args):
            inner = ",".join([write_value(arg, depth + 1) for arg in args])
            return f"{_write_name(name)}({inner})" if args or name == "-" else _write_name(name)
        case tuple():
            return f"({','.join([write_value(item, depth + 1) for item in value])}{',' * (len(value) == 1)})"
        case float() if math.isfinite(value):
            return write_number(Fraction(str(value)))
        case Decimal() if value.is_finite() and abs(value.adjusted()) <= MAX_DIGITS:
            return write_number(Fraction(value))
        case datetime.date() | datetime.time() if value == value:  # NaT is a datetime.
            return write_string(value.isoformat())
        case Extreme():
            return value.value
    if (plain := plain_value(value)) is None:
        hint = "only an optional column, such as `age: int?` in a #relation, may have a missing value"
    elif plain is value or (isinstance(plain, Decimal) and not plain.is_finite()):
        hint = "use a finite number, str, Id, bool, date, tuple or Atom"
    else:
        return write_value(plain, depth)
    raise InputError(f"{value!r} cannot be a term", hint=hint)


def _write_deep(value: object, depth: int) -> str:
    """As `write_value`, without recursion: rules may build terms that nest deeper than Python's stack allows."""
    pieces: list[str] = []
    waiting: list[tuple[Any, int | None]] = [(value, depth)]
    while waiting:
        item, level = waiting.pop()
        name, args = (item.name, item.args) if isinstance(item, Atom) else ("", item)
        if level is None:
            pieces.append(item)
        elif not (isinstance(args, tuple) and args):
            pieces.append(write_value(item))
        elif level > MAX_BUILT_DEPTH + 2 * MAX_DEPTH:
            raise InputError(f"a term may nest at most {MAX_DEPTH} deep")
        else:
            pieces.append(f"{name and _write_name(name)}(")
            waiting.append((",)" if len(args) == 1 and not name else ")", None))
            waiting += [entry for arg in reversed(args) for entry in ((arg, level + 1), (",", None))][:-1]
    return "".join(pieces)


def _read_leaf(token: str) -> Value:
    if token[0] == '"':
        inner = token[1:-1]
        return _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], inner) if "\\" in inner else inner
    if token.isdigit():
        return int(token)
    if token[0] == "#":
        return Extreme(token)
    return read_number(token) if token[token[0] == "-"].isdigit() else Id(token)


def read_value(text: str) -> Value:
    """The value of a canonical text. What a user typed goes through `engine.language` instead."""
    if text[-1] != ")":
        return _read_leaf(text)
    items: list[Value] = []
    enclosing: list[tuple[str, list[Value]]] = []
    for token in _TOKEN.findall(text):
        if token == ")":
            name, outer = enclosing.pop()
            outer.append(Atom(name, *items) if name else tuple(items))
            items = outer
        elif token[-1] == "(":
            enclosing.append((token[:-1], items))
            items = []
        elif token != ",":
            items.append(_read_leaf(token))
    return items[0]


def read_atom(text: str) -> Atom:
    value = read_value(text)
    return value if isinstance(value, Atom) else Atom(text)


def split_atom(text: str) -> tuple[str, list[str]]:
    """An atom's name and the texts of its arguments."""
    name, _, inner = text.partition("(")
    if "(" not in inner and '"' not in inner:
        return name, inner[:-1].split(",") if inner else []
    args: list[str] = []
    depth = start = 0
    if '"' not in inner:
        for piece in inner[:-1].split(","):
            if depth:
                args[-1] += f",{piece}"
            else:
                args.append(piece)
            depth += piece.count("(") - piece.count(")")
        return name, args
    for token in _TOKEN.finditer(inner):
        if depth == 0 and token[0] in (",", ")"):
            args.append(inner[start : token.start()])
            start = token.end()
        depth += (token[0][-1] == "(") - (token[0] == ")")
    return name, args


def signature_of(text: str) -> str:
    name, _, inner = text.partition("(")
    if "(" in inner or '"' in inner:
        return f"{name}/{len(split_atom(text)[1])}"
    return f"{name}/{inner.count(',') + 1 if inner else 0}"


def depth_of(text: str) -> int:
    depth = deepest = 0
    for token in _TOKEN.findall(text):
        depth += (token[-1] == "(") - (token == ")")
        deepest = max(deepest, depth)
    return deepest


def term_order(value: Value) -> tuple[Any, ...]:
    """A sort key for clingo's total order of terms, with exact numbers among the integers."""
    match value:
        case int() | Fraction():
            return (1, value)
        case Id():
            return (2, value[0] == "-", value)
        case str():
            return (3, value)
        case Atom(name, ()):
            return term_order(Id(name))
        case Atom() | tuple():
            return _compound_order(value) if value != () else (2, False, "")
    return (0,) if value is Extreme.INF else (5,)


def _compound_order(value: Value) -> tuple[Any, ...]:
    """The keys of its parts in a row. It is flat, so neither making nor comparing it recurses."""
    key: list[Any] = []
    waiting = [value]
    while waiting:
        item = waiting.pop()
        name, args = (item.name, item.args) if isinstance(item, Atom) else ("", item)
        if isinstance(args, tuple) and args:
            key += (4, name[:1] == "-", len(args), name)
            waiting += reversed(args)
        else:
            key += term_order(item)
    return tuple(key)


def atom_order(atom: Atom) -> tuple[Any, ...]:
    """A sort key for people: by name, then by arguments."""
    return (atom.name, len(atom.args), *[term_order(read_value(write_value(arg))) for arg in atom.args])


def sorted_atoms(texts: Iterable[str]) -> list[Atom]:
    return sorted(map(read_atom, texts), key=lambda atom: (atom.name, len(atom.args), *map(term_order, atom.args)))


def write_prose(value: Value) -> str:
    """A value inside a sentence: text without quotes, and numbers as decimals."""
    if isinstance(value, int | Fraction):
        return write_decimal(value)
    return str(value) if isinstance(value, str) else write_value(value)
