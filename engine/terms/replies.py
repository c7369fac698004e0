"""Reading a model's words as a value. The whole reply must spell one value: nothing is picked out of a sentence."""

from __future__ import annotations

import datetime
import json
import re
import unicodedata
from fractions import Fraction
from typing import Any

from engine.limits import MAX_DIGITS
from engine.terms.english import MONTHS
from engine.terms.numbers import Number, is_too_large, whole_if_possible
from engine.terms.schema import Type
from engine.terms.values import IDENTIFIER, Id, Value

FORMS: dict[str, tuple[str, dict[str, Any]]] = {
    "text": ("text", {"type": "string"}),
    "int": ("a whole number", {"type": "integer"}),
    "number": ("a number", {"type": "number"}),
    "bool": ("true or false", {"type": "boolean"}),
    "date": ("a date written as YYYY-MM-DD", {"type": "string", "format": "date"}),
    # Capitals and spaces are normalised afterwards; forbidding them would steer the model off its answer.
    "id": ("a short name", {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_ -]{0,63}$"}),
}
"""How a model is told of each plain type: in words, and as a JSON schema."""

# A tag between spaces or quotes is one that the reply talks about.
_END_OF_THOUGHT = re.compile(r"""(?<![ `"'])</think>|</think>(?![ `"'.,])""")
_FENCE = re.compile(r"```(?:\w*\n)?(.*)```", re.DOTALL)
_LEAD_IN = re.compile(r"\A(?:the\s+)?(?:final\s+)?answer\s*(?:is\b:?|:)", re.IGNORECASE)
_DECORATION = " \t\r\n*`\"'\u201c\u201d\u2018\u2019"
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CURRENCY = "[$\u20ac\u00a3\u00a5]"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+]?)(?:{_CURRENCY}\ ?(?P<late_sign>-?))?"
    r"(?P<digits> (?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?(?:[eE][-+]?\d{1,4})? | \.\d+ | \d+/0*[1-9]\d* )"
    rf"(?:\ ?{_CURRENCY})?",
    re.ASCII | re.VERBOSE,
)
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4})"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_YEAR}([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]
_TRUTH = {"true": Id("true"), "yes": Id("true"), "false": Id("false"), "no": Id("false")}


def read_numeral(text: str) -> Number | None:
    """Read `-12`, `$1,200.50`, `1e6` or `3/4`. A decimal comma, a percentage and a unit are all ambiguous."""
    text = text.strip().replace("\u2212", "-")
    found = _NUMERAL.fullmatch(text) if len(text) <= MAX_DIGITS else None
    if not found or (found["sign"] and found["late_sign"]):
        return None
    number = whole_if_possible(Fraction(found["digits"].replace(",", "")))
    if is_too_large(number):
        return None
    return -number if "-" in (found["sign"], found["late_sign"]) else number


def read_date(text: str) -> datetime.date | None:
    """Read a date whose order of day and month is beyond doubt."""
    text = " ".join(text.lower().split())
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not found:
        return None
    named = (number for number, name in enumerate(MONTHS, 1) if name.startswith(found["month"]))
    month = int(found["month"]) if found["month"].isdigit() else next(named, 0)
    try:
        return datetime.date(int(found["year"]), month, int(found["day"]))
    except ValueError:
        return None


def read_constant(text: str) -> Id | None:
    """Lower the case, drop accents and join the words with `_`."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    name = "_".join(letters.replace("-", " ").split())
    return Id(name) if IDENTIFIER.fullmatch(name) else None


def _read_option(text: str, options: tuple[str, ...]) -> Id | None:
    if text in options:
        return Id(text)
    name = read_constant(text)
    matches = [option for option in options if option.lower() == name]
    return Id(matches[0]) if len(matches) == 1 else None


def _json_answer(text: str) -> str | None:
    """The scalar in `{"answer": ...}`. Numbers stay text, so that no float rounds them."""
    try:
        pairs = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    match [value for key, value in pairs if key == "answer"]:
        case [bool(truth)]:
            return "true" if truth else "false"
        case [str(answer)]:
            return answer
    return None


def split_thought(reply: str) -> tuple[str, str]:
    """The reasoning that a reply starts with, and the rest. A chat template may have written the opening tag."""
    if (start := reply.lstrip()).startswith("<think>"):
        thought, _, rest = start.removeprefix("<think>").partition("</think>")
        return thought, rest.lstrip()
    end = _END_OF_THOUGHT.search(reply)
    if not end or "<think>" in reply[: end.start()]:
        return "", reply
    return reply[: end.start()], reply[end.end() :].lstrip()


def unwrapped(reply: str) -> str:
    """Without the reasoning before it, or a code fence around it."""
    text = split_thought(reply)[1].strip()
    return fenced[1].strip() if (fenced := _FENCE.fullmatch(text)) else text


def read_scalar(text: str, answer: Type) -> Value | None:
    text = text.lstrip(_DECORATION).rstrip(_DECORATION + ".!")
    match answer.name:
        case "int" | "number":
            number = read_numeral(text)
            return number if number is not None and answer.admits(number) else None
        case "bool":
            return _TRUTH.get(text.lower())
        case "date":
            date = read_date(text)
            return date.isoformat() if date else None
        case "enum":
            return _read_option(text, answer.options)
    return read_constant(text)


def read_reply(reply: str, answer: Type) -> Value | None:
    """The value of a type that a reply spells, or None."""
    if answer.name == "text":
        text = split_thought(reply)[1].strip()
        return text if text and not UNSTORABLE.search(text) else None
    if (text := unwrapped(reply)).startswith("{"):
        return read_scalar(_json_answer(text) or "", answer)
    text = _LEAD_IN.sub("", text.lstrip(_DECORATION)).strip(_DECORATION)
    # Outside the requested JSON, "New York" is a name and "I do not know" is not.
    is_sentence = answer.name == "id" and len(text.split()) > 1 and not text.istitle()
    return None if is_sentence else read_scalar(text, answer)
