"""One cell as a term of its column's type, and the spelling of a term that reads back as that term."""

from __future__ import annotations

import datetime
import re
from contextlib import suppress
from typing import Literal, NamedTuple

from engine.errors import InputError
from engine.tables.grid import Cell, Missing, Nested, Numeral, Unreadable, quote
from engine.tables.naming import closest, fold
from engine.terms.dates import read_day, split_clock
from engine.terms.numerals import read_amount
from engine.terms.schema import NULL, Type, write_datetime
from engine.terms.values import IDENTIFIER, STRING, Value, read_value, write_string, write_value

ANY = Type("any")

TOTAL = re.compile(r"(?:(?:sub-?|.{1,40} )?totals?|total .{1,40}|sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
"""The label of a totals row."""

NOTE = re.compile(
    r"(?:data )?(?:source|note|footnote|quelle)s?(?: [0-9]+)? ?:.*|\*+ ?\w+ .*", re.IGNORECASE | re.DOTALL
)
"""A remark below a table."""

PLACEHOLDERS = frozenset(("", "-", "\u2013", "\u2014", "?", "n/a", "N/A", "NA", "NaN", "NULL", "None", "Infinity"))
"""What people and programs write where a number is missing."""

NO_VALUE = "\\N"
"""How database dumps write a missing value. It is one in any optional column."""

NOT_AVAILABLE = frozenset(("n/a", "na", "#n/a", "nan", "nat", "<na>", "null", "none"))
"""In lower case, what is missing in an optional column whose type has no such value. A dash may mean zero."""

WHOLE_FLOAT = re.compile(r"(?:0|-?[1-9][0-9]{0,14})\.0")
"""How pandas writes the integers of a column that has gaps."""

_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,99}|-?(?:0|[1-9][0-9]{0,99})\.[0-9]{0,99}[1-9]")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,3999}")
_STRING = re.compile(STRING)
_COMPOUND = re.compile(rf'-?[\w\']*+\((?:[^"\s]|{STRING})*+(?<=\))|-[\w\']++|#inf|#sup')
_ESCAPE = re.compile(r"\\.")
_ROUNDED_ID = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9][0-9]")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")
# Codes, addresses and versions that would otherwise pass for a number or a date.
_CODE = re.compile(
    r"[-+]?0[0-9]+|[0-9]+[eE][0-9]+|(?:[12]?[0-9]{1,2}\.){3}[12]?[0-9]{1,2}|[0-9][-.][0-9]{1,2}[-.][0-9]{2}"
    r"|[0-9]{2}[-.][0-9][-.][0-9]{2}|[0-9]+r0+"
)
_TRUTH = dict.fromkeys(("true", "yes", "y", "t", "1"), "true") | dict.fromkeys(("false", "no", "n", "f", "0"), "false")


class Choice(NamedTuple):
    """A cell whose reading depends on a convention, or that shows which one the file follows."""

    option: Literal["decimal", "dates"]
    readings: dict[str, str]
    currency: str | None = None
    short_year: bool = False


def _number(cell: str | Numeral) -> str | Choice | None:
    if isinstance(cell, Numeral) and _PLAIN_NUMBER.fullmatch(cell.text):
        return cell.text
    if not (amount := read_amount(cell if isinstance(cell, str) else cell.text)):
        return None
    readings = amount.readings
    if isinstance(cell, Numeral) or (readings.get(".") == readings.get(",") and not amount.currency):
        return readings["."]
    return Choice("decimal", readings, amount.currency)


def _date(text: str, *, declared: bool) -> str | Choice | None:
    if declared and len(text) == 8 and text.isdigit():
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if _ISO_DAY.fullmatch(text):
        with suppress(ValueError):
            return f'"{datetime.date.fromisoformat(text)}"'
    if not (day := read_day(text)) or (not declared and (day.timed or day.zoned)):
        return None
    if day.timed:
        raise InputError(f"{quote(text)} has a time of day", hint="remove the time, or declare the column as datetime")
    readings = {order: f'"{date}"' for order, date in day.readings.items()}
    if readings.get("dmy") == readings.get("mdy") and not day.short_year:
        return readings["dmy"]
    return Choice("dates", readings, short_year=day.short_year)


def _datetime(text: str) -> str | Choice | None:
    if not (parts := split_clock(text)):
        return None
    text, clock = parts

    def at(day: str) -> str:
        return write_string(write_datetime(datetime.datetime.fromisoformat(f"{day[1:-1]}T{clock}")))

    try:
        if isinstance(day := _date(text, declared=True), Choice):
            return day._replace(readings={order: at(each) for order, each in day.readings.items()})
        return day and at(day)
    except (ValueError, OverflowError):
        return None


def _write_term(value: Value) -> str:
    # A file's line endings are normalised, so a carriage return is escaped. The last comma tells (1,200,) from -1200.
    text = write_value(value).replace("\r", "\\r")
    return text[:-1] + ",)" if isinstance(value, tuple) and len(value) > 1 else text


def _read_term(text: str) -> Value | None:
    """The term that `_write_term` spells as exactly this text, if there is one."""
    try:
        value = read_value(_ESCAPE.sub(lambda found: "\r" if found[0] == "\\r" else found[0], text))
        return value if _write_term(value) == text else None
    except (InputError, ValueError, IndexError):
        return None


def _needs_quotes(text: str, kind: Type) -> bool:
    if text != text.strip() or "\r" in text or TOTAL.fullmatch(text) or text.startswith(("# ", "sep=")):
        return True
    if _STRING.fullmatch(text) or (kind.name == "any" and text in PLACEHOLDERS):
        return True
    if kind.name == "id" and WHOLE_FLOAT.fullmatch(text):
        return True
    try:
        return read_cell(text, kind) != write_string(text)
    except InputError:
        return True


def _string(text: str, kind: Type) -> str:
    """Quotes are dropped only where the text needs them, so the cells `Acme` and `"Acme"` stay different."""
    inner = _read_term(text) if text[0] == '"' and _STRING.fullmatch(text) else None
    return write_string(inner if isinstance(inner, str) and (not inner or _needs_quotes(inner, kind)) else text)


def _name(text: str, kind: Type) -> str:
    if IDENTIFIER.fullmatch(text) or _INTEGER.fullmatch(text):
        return text
    if _COMPOUND.fullmatch(text) and (term := _read_term(text)) is not None:
        return write_value(term)
    return _string(text, kind)


def _id(cell: str | Numeral, text: str, kind: Type) -> str:
    if _ROUNDED_ID.fullmatch(text):
        raise InputError(
            f"{quote(text)} looks like a long id that a spreadsheet has rounded",
            hint="format the column as text, and enter the ids again",
        )
    if isinstance(cell, Numeral) and _INTEGER.fullmatch(whole := text.removesuffix(".0")):
        return whole
    return _name(text, kind)


def _option(text: str, kind: Type) -> str:
    if text in kind.options:
        return text
    # Only spacing is dropped: `A+` and `A-` are not the option `a`.
    matches = [option for option in kind.options if fold(option) == fold(text)]
    if len(matches) == 1 and re.fullmatch(r"\w+(?:[-\s]\w+)*", text):
        return matches[0]
    near = closest(text, kind.options)
    raise InputError(f"{quote(text)} is not one of {', '.join(kind.options)}", hint=near and f"did you mean `{near}`?")


def _anything(cell: str | Numeral, text: str) -> str | Choice:
    if isinstance(cell, Numeral):
        return _number(cell) or write_string(text)
    if (lowered := text.lower()) in ("true", "false"):
        return lowered
    if IDENTIFIER.fullmatch(text):
        return text
    return (not _CODE.fullmatch(text) and (_number(text) or _date(text, declared=False))) or _name(text, ANY)


def is_missing(cell: Cell, kind: Type, *, verbatim: bool = False) -> bool:
    """Whether the cell holds no value, if its column is optional."""
    if not isinstance(cell, str):
        return isinstance(cell, Missing)
    if verbatim and kind.name == "text":
        return False
    if (text := cell.strip()) in ("", NO_VALUE):
        return True
    if kind.name in ("text", "id", "any"):
        return text == "#N/A"
    return text.lower() in NOT_AVAILABLE and fold(text) not in map(fold, kind.options)


def read_cell(cell: Cell, kind: Type, *, verbatim: bool = False) -> str | Choice:
    """The cell's canonical text, unless that is the column's to settle. An error carries no location yet."""
    if kind.optional and is_missing(cell, kind, verbatim=verbatim):
        return str(NULL)
    if isinstance(cell, Unreadable):
        raise InputError(cell.problem, hint=cell.hint)
    if isinstance(cell, Nested):
        if kind.name not in ("text", "any"):
            raise InputError("a list or an object cannot be a value", hint="declare the column as text, or flatten it")
        return write_string(cell.text)
    if verbatim and kind.name == "text" and isinstance(cell, str):
        return write_string(cell)
    if isinstance(cell, Missing) or not (text := cell.strip() if isinstance(cell, str) else cell.text):
        if kind.name in ("text", "any") and cell is not Missing.ABSENT:
            return '""'
        problem = "the value is missing" if cell is Missing.ABSENT else "the cell is empty"
        hint = f"fill it in, or declare the column as `{kind}?` if it may be missing"
        raise InputError(f"{problem}, but its type is {kind}", hint=hint)
    if text[0] == "#" and _SPREADSHEET_ERROR.fullmatch(text):
        raise InputError(f"the cell holds the spreadsheet error {text}", hint="mend its formula")
    match kind.name:
        case "text":
            return _string(text, kind)
        case "id":
            return _id(cell, text, kind)
        case "enum":
            return _option(text, kind)
        case "any":
            return _anything(cell, text)
        case "bool":
            term: str | Choice | None = _TRUTH.get(text.lower())
            expected, hint = "true or false", "write true, false, yes, no, 1 or 0"
        case "date":
            term = _date(text, declared=True)
            expected, hint = "a date", "write it as 2024-01-31; in a spreadsheet, format the cell as a date"
        case "datetime":
            term = _datetime(text)
            expected, hint = "a date and time", "write it as 2024-01-31 14:30"
        case "int" | "number" | "row":
            term = _number(text if isinstance(cell, str) else cell)
            expected, hint = "a number", "write it as 1200.5, or declare the column as text"
    if term is None:
        if kind.optional:
            hint += "; if it stands for no value, name it with --missing"
        elif text.lower() in NOT_AVAILABLE:
            hint = f"fill it in, or declare the column as `{kind}?` if it may be missing"
        raise InputError(f"{quote(text)} is not {expected}", hint=hint)
    return term


def spell(value: Value, kind: Type) -> str:
    """The plainest cell that a column of this type reads back as `value`."""
    if type(value) is str and not _needs_quotes(value, kind):
        return value
    return _write_term(value)
