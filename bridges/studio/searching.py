"""What is typed in a search field, or above a column."""

import operator
import re
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from engine.terms.numbers import read_number
from engine.terms.numerals import read_amount
from engine.terms.schema import NULL
from engine.terms.values import read_value, write_prose

Search = Annotated[str, Field(max_length=100_000, description='Words and "quoted phrases" to find, in any case.')]
Test = Callable[[str], bool]

_PARTS = re.compile(r'(?<!\S)["“]([^"“”]+)["”](?!\S)|(\S+)')
_COMPARISON = re.compile(r"\s*([<>!]=|[<>=])\s*(.*?)\s*", re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]")
_ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def _number_in(text: str) -> str | None:
    return amount.readings.get(".") if len(text) < 100 and (amount := read_amount(text)) else None


def _word(typed: str) -> Test:
    """An atom's text escapes quotes and line breaks, and spells each number in one way."""
    escaped = typed.replace("\\", "\\\\").replace('"', '\\"')
    spellings = [r"(?:\s|\\[nt])+".join(map(re.escape, each.split())) for each in {typed, escaped}]
    if (number := _number_in(typed)) and number != typed:
        spellings.append(rf"(?<![\w.]){re.escape(number)}(?![\w.])")
    search = re.compile("|".join(spellings)).search
    return lambda text: search(text) is not None


def containing(search: str) -> Test:
    """Whether a text has all the words and phrases."""
    words = [_word(each) for each in dict.fromkeys(a or b for a, b in _PARTS.findall(search.casefold()))]

    def test(text: str) -> bool:
        folded = text.casefold()
        return all(word(folded) for word in words)

    return test


def cell_filter(typed: str) -> Test:
    """`> 100` compares a term with a number, and `= Ayr` or `< 2024-03` with a text. Anything else is searched for."""
    if not (found := _COMPARISON.fullmatch(typed.strip())):
        return containing(typed)
    sign, wanted = found[1], found[2].casefold()
    holds, number = _ORDERS[sign], _number_in(wanted)

    def test(term: str) -> bool:
        if not wanted:
            return True
        if number and _NUMBER.match(term):
            return bool(holds(read_number(term), read_number(number)))
        ordered = not number and term != NULL and not _NUMBER.match(term)
        return (ordered or sign in ("=", "!=")) and holds(write_prose(read_value(term)).casefold(), wanted)

    return test
