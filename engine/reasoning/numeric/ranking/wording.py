"""What the wording of an English question says: its content words, its years, and which words name part and whole."""

from __future__ import annotations

import functools
import itertools
import re

from engine.terms.english import MONTHS

_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|[%$]")
_DEBRIS = re.compile(r"\b201[cd]|\\+n")
"""What is left of curly quotes and line ends in text taken from a PDF."""
_YEAR = re.compile(r"(?<![\d.,])(?:[0-3]?\d|\d\d?\.\d\d?\.)??((?:19[5-9]|20[0-4])\d)(?!\d|[.,]\d)")
"""Also in "december 312013", where the day has run into the year, and in "31.12.2013"."""
_SHORT_YEAR = re.compile(r"(?:\b\d\d?/\d\d?/|\b[a-z]{3}-|\bfy ?)(\d\d)\b")
_SHARE = r"(?:percent\w*|portion|proportion|share|fraction|part|%)"
_LINK = (
    r"(?:is|are|was|were|that|which|due to|comes?|came|do|does|did|will|would|ha[sd]|have|relate[sd]?|represent\w*"
    r"|attribut\w+|consist\w*|compris\w+|made|belong\w*|expir\w+|occur\w*|matur\w+|where)"
)
_DIVISIONS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<part>.*)\b(?:as an?|as|what) {_SHARE} of (?P<whole>(?:(?!\b{_LINK}\b).)*)$",
        r"\b(?:ratio|percent\w*) of (?P<part>.*?) (?<!due )(?<!related )(?<!able )(?:to|over|versus) (?P<whole>.*)",
        rf"\b{_SHARE} (?:of|in) (?P<whole>.*?) {_LINK} (?P<part>.*)",
        r"(?P<part>.*) (?:per|than|compared? (?:to|with)|relative to|in relation to|versus|vs) (?P<whole>.*)",
        rf"\b{_SHARE} of (?P<part>.*) (?:in|among|of|within) (?:the )?(?P<whole>total.*)",
        r"\b(?:between|from) (?P<whole>.*?) (?:and|to) (?P<part>.*)",
    )
]
_SIGNALS = {
    name: re.compile(rf"\b(?:{pattern})")
    for name, pattern in {
        "percent": "percent",
        "ratio": "ratio",
        "share": rf"{_SHARE} of",
        "change": "change|growth|grow|variation",
        "rise": "increase|rise|higher|more|greater",
        "fall": "decreas|declin|reduc|drop|lower|less|fall",
        "difference": "differen",
        "average": "average|mean",
        "total": "total",
        "sum": "sum |combined|aggregate|cumulative",
        "return": "return|roi",
        "thousands": "thousand",
        "millions": "million",
        "billions": "billion",
        "from_to": "from .* to ",
        "between": "between",
        "considering": "considering|observed",
        "supposing": "if |assum|would|without|exclud",
        "yes_no": r"^(?:is|was|were|are|did|does|do)\b|, (?:is|was|were|are|did|does)\b",
        "next": "next|following|current|within|first",
        "after": "after|beyond",
        "start": "beginning|start",
        "during": "during",
        "net": "net change",
        "per": "per ",
        "and": "and ",
        "loose": "what was the (?:percent|ratio) of the",
    }.items()
}
_PLAIN = """a an the of in on at to for from by with and or as is are was were be been being what which how much many
did do does that this these those it its their our we s there during between than into percent percentage percentual
portion ratio change growth million millions billion billions thousand thousands would will has have had considering
observed amount compared difference represented company % $ n"""
_SAME = {"1st": "first", "sales": "revenue", "ending": "end", "ended": "end", "sept": "september"}
_SAME |= {month[:3]: month for month in MONTHS}


@functools.lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    """Part of the file format: a library's weights are keyed by these stems, so no other stemmer can stand in."""
    word = _SAME.get(word, word)
    return re.sub(r"(?<=...)(?:ies|ing|ed|es|(?<!s)s|e|y)$", "", word)[:6] if word.isalpha() else word


_UNTELLING = frozenset(_PLAIN.split())


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_YEAR.sub(r" \1 ", text.lower()))


@functools.lru_cache(maxsize=1 << 12)
def words(text: str) -> tuple[str, ...]:
    """The stems of the content words, in order, without years."""
    return tuple(_stem(token) for token in tokens(text) if token not in _UNTELLING and not _YEAR.fullmatch(token))


@functools.lru_cache(maxsize=1 << 12)
def years(text: str) -> tuple[int, ...]:
    short = (int(digits) + (2000 if digits < "50" else 1900) for digits in _SHORT_YEAR.findall(text))
    return tuple(dict.fromkeys([*map(int, _YEAR.findall(text)), *short]))


@functools.lru_cache(maxsize=1 << 8)
def year_places(text: str) -> list[tuple[int, int]]:
    return [(found.start(), int(found[1])) for found in _YEAR.finditer(text)]


@functools.lru_cache(maxsize=1 << 8)
def year_runs(text: str) -> list[tuple[int, list[int]]]:
    """Each list of years, such as "2012, 2011 and 2010", with its place."""
    runs: list[tuple[int, list[int]]] = []
    end = -100
    for place, year in year_places(text):
        if place - end > 28 or "$" in text[end:place] or "%" in text[end:place]:
            runs.append((place, []))
        runs[-1][1].append(year)
        end = place + 4
    return runs


class Wording:
    def __init__(self, question: str) -> None:
        self.text = text = " ".join(_DEBRIS.sub(" ", question.lower()).split())
        self.words = tuple(dict.fromkeys(words(text)))
        self.pairs = set(itertools.pairwise(words(text)))
        self.years = years(text)
        self.signals = {name: bool(pattern.search(text)) for name, pattern in _SIGNALS.items()}
        found = ((kind, match) for kind, pattern in enumerate(_DIVISIONS) if (match := pattern.search(text)))
        self.division, match = next(found, (-1, None))
        self.part, self.whole = (match["part"], match["whole"]) if match else ("", "")

    @property
    def asks_percentage(self) -> bool:
        return bool(re.search(rf"\b(?:percent|growth\b|roi\b)|%|\b{_SHARE} of", self.text))

    def cues(self) -> list[str]:
        """Single words and pairs of words, from which the templates are proposed."""
        plain = [
            "YEAR" if _YEAR.fullmatch(token) else "NUMBER" if token[0].isdigit() else _stem(token)
            for token in tokens(self.text)
        ]
        span = min(max(self.years) - min(self.years), 6) if self.years else -1
        dates = f"YEARS {min(len(self.years), 4)} OVER {span}"
        signals = [name.upper() for name, present in self.signals.items() if present]
        pairs = [*itertools.pairwise(["START", *plain, "END"]), *itertools.combinations([*signals, dates], 2)]
        return sorted({"", dates, f"DIVISION {self.division}", *signals, *plain, *map(" ".join, pairs)})
