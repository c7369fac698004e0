"""Whether a text states a number, a date or a name, in any of the ways that people write one."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from engine.terms.english import DAY_NUMBERS, MONTH_NAME, MONTHS, SCALES, WORDS, read_words
from engine.terms.numbers import Number
from engine.terms.numerals import read_amount
from engine.terms.quotations import plain
from engine.terms.values import Id

_CENT = Fraction(1, 100)
_NAMED_SCALES: dict[str, Number] = {
    **SCALES,
    **dict.fromkeys(("%", "percent", "per cent"), _CENT),
    **{"'000": 10**3, "lakh": 10**5, "crore": 10**7},
}
_SUFFIXES: dict[str, Number] = {
    **_NAMED_SCALES,
    **dict.fromkeys(("p", "pence", "c", "cent"), _CENT),
    **dict.fromkeys(("m", "mn", "mio"), 10**6),
    **dict.fromkeys(("b", "bn", "mrd"), 10**9),
    **{"k": 10**3, "dozen": 12},
}
_DIGITS = r"(?:\d{1,30}(?:[.,]\d{1,30}|[' ]\d{3}(?!\d)){0,12}|(?<![\w.])\.\d{1,30})"
_PART = r"[\u00bc-\u00be\u2150-\u215e]|\d\d?/[1-9]\d?(?![\d/])"
_NUMBER = re.compile(
    rf"(?P<words>{WORDS})|(?P<lone>{_PART})|(?P<point>(?<![a-z])[£$] ?)?(?P<digits>{_DIGITS})(?: ?(?P<part>{_PART}))?"
)
# The scale of "3 to 5 million" holds for the 3 too, and that of "five (5) percent" for both.
_SUFFIX = re.compile(
    rf"(?: ?(?:-|to|and|or|\() ?\W?(?:{_DIGITS}|[a-z-]{{3,13}}(?= )))??\)?[ -]?(?:of )?(?:a )?"
    rf"(?P<scale>{'|'.join(_SUFFIXES)})(?:s|en|e|age)?(?![a-z])"
)
_SCALE = re.compile(rf"{'|'.join(_NAMED_SCALES)}|(?<=[$€£])(?:k|m|bn)\b")
_IMPLIED: dict[str, Number] = {"a": 1, "an": 1, "once": 1, "single": 1, "pair": 2, "quarter": Fraction(1, 4)}
_IMPLIED |= dict.fromkeys(("no", "none", "nil", "nothing", "free"), 0)

_TH = r"(?:st|nd|rd|th)"
_GAP = rf"(?:[\W\u5e74\u6708]{{0,3}}|{_TH}\W{{1,3}}|{_TH}? (?:day )?of )"
_LINK = r"(?:[ ,/&-]|\b(?:to|and|or|until|till|through|thru|the|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6})\b){1,8}"
_MONTH_NAME = re.compile(rf"(?<![a-z]){MONTH_NAME}")
_DAY_NAME = "|".join(reversed(DAY_NUMBERS)).replace(" ", "[ -]")
_DAY_IN_WORDS = re.compile(rf"\b({MONTH_NAME} (?:the )?)?({_DAY_NAME})\b(?(1)|(?= (?:(?:day )?of )?{MONTH_NAME}))")
_NUMERIC_DATE = re.compile(r"\d[-/.\u5e74]\d\d?[-/.\u6708]\d")

_RUN = re.compile(r"[^\W\d_]+|\d+")
_CODE = re.compile(r"\b[A-Za-z]{1,20}-?\d+")
_ISO_DATE = re.compile(r"\b\d{4}-(?:0[1-9]|1[0-2])-\d\d\b")
_NOT_ASCII = re.compile(r"[^a-z]+")
_LONGEST_WORD = 20
_STAND_IN = re.compile(
    r"\A(?:n/a|none|null)\Z|\bun(?:known|named|specified)\b"
    r"|\bno(?:t|ne) (?:given|mentioned|named|provided|specified|stated)",
    re.IGNORECASE,
)
_FIRST_WORD = re.compile(
    r"(?:\A|(?<=[.!?:] ))[^\W\d_]+(?:'\w+)?(?=,? (?!(?:and|plc|ltd|inc|llc|gmbh|van|von|de|da|bin|et)\b)[a-z])"
)
_ENDINGS = [("", "s"), ("", "es"), ("y", "ies"), ("ian", "ia"), ("ian", "y"), ("an", "any"), ("ican", "ica")]
_ENDINGS += [(new, old) for old, new in _ENDINGS]


def _fraction(text: str) -> Fraction:
    return Fraction(unicodedata.normalize("NFKC", text).replace("\u2044", "/"))


def _readings(found: re.Match[str]) -> Iterator[Number]:
    if words := found["words"]:
        yield read_words(found)
        # "Twenty five-litre drums" has two numbers.
        if found.string.startswith("-", found.end()):
            yield from (read_words(each) for word in words.split() for each in re.finditer(WORDS, word))
        return
    if part := found["lone"] or found["part"]:
        yield from map(int, re.findall(r"[0-9]+", part))
        yield _fraction(part)
    if not (digits := found["digits"]):
        return
    readings = amount.readings if (amount := read_amount(digits)) else {}
    for mark, written in readings.items():
        if mark == "." or not found["point"] or len(readings) == 1:
            yield from {Fraction(written), Fraction(written) + (_fraction(part) if part else 0)}
    # "5 100 kg bags", a list such as "12,14,16", and the fields of "acme,40,200" are several numbers.
    before = found.string[max(found.start() - 1, 0) : found.start()]
    if not readings or " " in digits or before == ",":
        yield from map(Fraction, re.findall(r"\d+(?:\.\d+)?(?![.\d])|\d+", digits))


def _numbers(text: str) -> Iterator[Number]:
    """A scale that follows no number is a heading's, and may hold for any."""
    found = [(each, _SUFFIX.match(text, each.end())) for each in _NUMBER.finditer(text)]
    used = {suffix.start("scale") for _, suffix in found if suffix}
    used |= {at for each, _ in found for at in range(*each.span())}
    scales = {1, *(_SUFFIXES[each[0]] for each in _SCALE.finditer(text) if each.start() not in used)}
    for each, suffix in found:
        own = {_SUFFIXES[suffix["scale"]]} if suffix else set()
        yield from (number * scale for number in _readings(each) for scale in scales | own)


def states_number(number: Number, quotation: str, text: str) -> bool:
    """At the scale that follows it or that a heading names. "A" for 1, or "no" for 0, must be in the quotation."""
    implied = (_IMPLIED.get(word) for word in re.findall(r"[a-z]+", quotation.lower()))
    text = plain(text)
    # "One thousand and two thousand" is also two numbers.
    written = (each for reading in {text, text.replace("d and ", "d; ")} for each in _numbers(reading))
    return not {number, -number}.isdisjoint((*implied, *written))


def states_date(date: str, text: str) -> bool:
    """Its parts must stand together, though the year may be given apart. A model makes up one that is left out."""
    year, month, day = map(int, date.split("-"))
    name = MONTHS[month - 1]
    text = _DAY_IN_WORDS.sub(lambda found: f"{found[1] or ''}{DAY_NUMBERS[found[2].replace('-', ' ')]}th", plain(text))
    d, m, y = rf"(?<!\d)0?{day}(?!\d)", rf"(?<!\d)0?{month}(?!\d)", rf"(?<!\d){year}(?!\d)"
    word = rf"(?<![a-z]){name[:3]}(?:{name[3:]}|t)?(?![a-z])"
    either = f"(?:{m}|{word})"
    both = f"(?:{d}{_GAP}{either}|{either}{_GAP}{d})"
    # A month in another language is not checked.
    foreign = rf"(?:de )?(?!{_MONTH_NAME.pattern})[^\W\d]{{3,10}}\.?(?: de)?"
    whole = (
        date.replace("-", ""),
        f"{y}{_GAP}{either}{_GAP}{d}",
        f"{both}{_GAP}{y}",
        rf"(?<!{year}[-/.]){both}{_GAP}(?<!\d){year % 100:02}(?!\d)",
        rf"{d}\.? {foreign} {y}",
    )
    if re.search("|".join(whole), text):
        return True
    if not re.search(y, text):
        return False
    if not _MONTH_NAME.search(text) and not _NUMERIC_DATE.search(text):
        return bool(re.search(d, text))
    more_days = rf"(?:{_TH}?{_LINK}\d\d?(?!\d)){{0,8}}"
    in_another_year = rf"{more_days}{_TH}?[ ,./-]{{1,2}}(?!{year})(?:19|20)\d\d"
    apart = (
        f"{d}{more_days}{_GAP}{word}",
        rf"{word}{_GAP}(?:the )?(?:\d\d?{more_days}{_TH}?{_LINK})?{d}",
        rf"(?<![\d./-])(?:{d}[./]{m}|{m}/{d})(?![./]\d)",
    )
    # An ordinal, or a cell of a table, may have its month in a heading.
    alone = re.search(rf"{d}{_TH}\b(?! (?:of )?{_MONTH_NAME.pattern})|\| ?{d} ?\|", text) and re.search(word, text)
    return bool(alone or re.search(f"(?:{'|'.join(apart)})(?!{in_another_year})", text))


def _names_in(value: str) -> list[str]:
    """The words that cannot be a model's own wording. A sentence starts with a capital in any case."""
    if isinstance(value, Id):
        return [word for word in _RUN.findall(value.lower()) if word not in ("and", "of", "the")]
    rest = _FIRST_WORD.sub("", value)
    named = [run for run in _RUN.findall(rest) if run.lower() != run]
    return _RUN.findall(plain(" ".join([*named, *_CODE.findall(rest), *_STAND_IN.findall(value)])))


def _respelt(word: str) -> str:
    """A pattern for the word in the letters a to z, as in "Mueller"."""
    return rf"\b{_NOT_ASCII.sub(lambda found: f'[a-z ]{{1,{2 * len(found[0])}}}', word)}\b"


def _forms(word: str) -> set[str]:
    """With its plural or its singular, and the country of "German" or "Nigerian"."""
    changed = (word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old))
    return {word, *changed} if word.isalpha() and len(word) > 2 else {word}


def _states_numerals(value: str, text: str) -> bool:
    written = {each.lstrip("0") for each in re.findall(r"\d+", text)}
    dates = (states_date(date, text) for date in _ISO_DATE.findall(value))
    return all(dates) and all(
        written.issuperset(run.lstrip("0") for run in re.findall(r"\d+", found[0]))
        or any(states_number(number, text, text) for number in _readings(found))
        for found in _NUMBER.finditer(_ISO_DATE.sub("", value))
        if found["digits"]
    )


def states_names(value: str, text: str) -> bool:
    """Whether the text has each word of an id, or the names and the numerals in a text value."""
    words, wanted = _RUN.findall(plain(text)), " ".join(_names_in(value))
    known = {*map("".join, itertools.pairwise(words))}.union(*map(_forms, words))
    for word in sorted({word for word in words if not word.isascii() and len(word) <= _LONGEST_WORD}):
        wanted = re.sub(_respelt(word), word, wanted)
    return bool(value) and known.issuperset(wanted.split()) and _states_numerals(value, text)
