"""Terms and comparisons as functions of a row. A value is its canonical text, and arithmetic is the engine's own."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from engine.errors import Location
from engine.language import syntax as s
from engine.language.dependencies import complement
from engine.terms.arithmetic import TOTAL, Refused, Undefined, calculate, operation_name
from engine.terms.numbers import SMALL, Number, exact_sum, is_too_large, read_number, write_number
from engine.terms.values import read_value, split_atom, term_order, write_prose, write_string
from engine.view.table import Row

T = TypeVar("T")
Slots = Mapping[str, int]
"""Where in a row each variable has its value."""

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS = ORDERS | {"=": operator.eq, "!=": operator.ne}
_TOTAL: dict[str, Callable[..., Number]] = {name: getattr(operator, name) for name in TOTAL}
_REMEMBERED = 50_000


class NoValue(Exception):
    """A term has no value for a row, so the row is dropped. `cause` is set if no check of the rule would find it."""

    def __init__(self, cause: Undefined | Refused | None = None, at: Location | None = None) -> None:
        self.cause, self.at = cause, at


class _Memo(dict[str, T]):
    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, text: str) -> T:
        if len(self) > _REMEMBERED:
            self.clear()
        value = self[text] = self._function(text)
        return value


def _number(text: str) -> Number | None:
    if text.isdigit():
        return int(text)
    return read_number(text) if text[text[0] == "-" :][:1].isdigit() else None


number = _Memo(_number).__getitem__
"""The number that a text stands for, or None."""
order = _Memo(
    lambda text: (1, found) if (found := number(text)) is not None else term_order(read_value(text))
).__getitem__
"""A text's place in the order of terms."""


def parts(text: str) -> tuple[str, list[str]]:
    """As `split_atom`, for any term: strings, `()` and `(x,)` too."""
    if text[0] == '"':
        return text, []
    name, args = split_atom(text)
    return name, args[:-1] if args and not args[-1] else args


def compound(name: str, args: Sequence[str]) -> str:
    if name in ("", "-"):
        return f"{name}({','.join(args)}{',' * (len(args) == 1)})"
    return f"{name}({','.join(args)})" if args else name


def negated(text: str) -> str | None:
    """A minus before a number or a function. Before any other term it is undefined."""
    if (found := number(text)) is not None:
        return write_number(-found)
    return None if text[0] in '"#' else complement(text)


def fill_template(pieces: Sequence[str]) -> str:
    return write_string("".join([write_prose(read_value(piece)) for piece in pieces]))


def is_negation(term: s.Node) -> bool:
    return isinstance(term, s.Operation) and term.op == "-" and len(term.args) == 1


def _is_numeric(term: s.Node) -> bool:
    if is_negation(term):
        return _is_numeric(term.children()[0])
    return isinstance(term, s.Num | s.Operation)


def _not_a_number(text: str, user: s.Operation) -> NoValue:
    if operation_name(user.op, len(user.args), user.exact) not in TOTAL:
        return NoValue()
    return NoValue(Undefined(f"{text[:80]} is not a number"), user.at)


def as_number(term: s.Node, slots: Slots, user: s.Operation) -> Callable[[Row], Number]:
    """`user` is the operation that takes the number."""
    if isinstance(term, s.Num):
        value = term.value
        return lambda _: value
    if isinstance(term, s.Operation):
        return _operation(term, slots)
    text_of = as_text(term, slots)

    def read(row: Row) -> Number:
        if (found := number(text_of(row))) is None:
            raise _not_a_number(text_of(row), user)
        return found

    return read


def _operation(term: s.Operation, slots: Slots) -> Callable[[Row], Number]:
    name = operation_name(term.op, len(term.args), term.exact)
    operands = [as_number(arg, slots, term) for arg in term.args]
    if function := _TOTAL.get(name):
        first, last = operands[0], operands[-1]
        return (lambda row: function(first(row), last(row))) if len(operands) == 2 else lambda row: function(first(row))

    def partial(row: Row) -> Number:
        try:
            return calculate(name, *[operand(row) for operand in operands])
        except (Undefined, Refused):
            raise NoValue from None

    return partial


def as_text(term: s.Node, slots: Slots) -> Callable[[Row], str]:
    """For a term with one value at most."""
    if isinstance(term, s.Var):
        return operator.itemgetter(slots[term.name])
    if isinstance(term, s.Operation):
        return _result(term, slots) if _is_numeric(term) else _negation(term, slots)
    if isinstance(term, s.Fun | s.Builtin) and term.args:
        name, args = term.name, [as_text(arg, slots) for arg in term.args]
        if isinstance(term, s.Builtin):
            return lambda row: fill_template([arg(row) for arg in args])
        return lambda row: compound(name, [arg(row) for arg in args])
    text = str(term)
    return lambda _: text


def _result(term: s.Operation, slots: Slots) -> Callable[[Row], str]:
    value_of = _operation(term, slots)

    def write(row: Row) -> str:
        if type(value := value_of(row)) is int and -SMALL < value < SMALL:
            return str(value)
        if is_too_large(value):
            try:
                calculate("add", value, 0)
            except Refused as error:
                raise NoValue(error, term.at) from None
        return write_number(value)

    return write


def _negation(term: s.Operation, slots: Slots) -> Callable[[Row], str]:
    text_of = as_text(term.args[0], slots)

    def negate(row: Row) -> str:
        if (found := negated(text_of(row))) is None:
            raise _not_a_number(text_of(row), term)
        return found

    return negate


def _as_order(term: s.Node, slots: Slots) -> Callable[[Row], Any]:
    if isinstance(term, s.Var):
        slot = slots[term.name]
        return lambda row: order(row[slot])
    if isinstance(term, s.Operation) and _is_numeric(term):
        value_of = _operation(term, slots)
        return lambda row: (1, value_of(row))
    if not s.variables(term) and not any(s.find(s.Operation, term)):
        key = order(as_text(term, slots)(()))
        return lambda _: key
    text_of = as_text(term, slots)
    return lambda row: order(text_of(row))


def as_test(test: s.Comparison, slots: Slots) -> Callable[[Row], bool]:
    ordered = not ORDERS.keys().isdisjoint(test.ops)
    sides = [(_as_order if ordered else as_text)(term, slots) for term in test.terms]
    functions, wanted = [_TESTS[op] for op in test.ops], test.sign != 1
    if len(sides) == 2 and wanted:
        [function], (left, right) = functions, sides
        return lambda row: function(left(row), right(row))

    def chain(row: Row) -> bool:
        values = [side(row) for side in sides]
        return all(map(operator.call, functions, values, values[1:])) == wanted

    return chain


def fold(function: str, tuples: Collection[Sequence[str]]) -> str:
    """The value of an aggregate with these distinct tuples."""
    if function in ("", "#count"):
        return str(len(tuples))
    return fold_weights(function, [terms[0] for terms in tuples if terms])


def fold_weights(function: str, weights: Iterable[str]) -> str:
    if function in ("#min", "#max"):
        return (
            min(weights, key=order, default="#sup") if function == "#min" else max(weights, key=order, default="#inf")
        )
    numbers = filter(None, map(number, weights))
    return write_number(exact_sum(numbers if function == "#sum" else (weight for weight in numbers if weight > 0)))
