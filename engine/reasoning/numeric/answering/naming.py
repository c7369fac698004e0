"""What a question names, and where the document has those words: the facts of `rules/stock/relevance.lp`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable, Iterator

from engine.reasoning.numeric.answering.days import foreign_dates, heads_months, with_dates
from engine.reasoning.numeric.answering.labelled import Cells, words_of
from engine.reasoning.numeric.answering.periods import DAYS, MARK, SOME_MONTHS, dates_as_years, days_in, take_periods
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.ranking.wording import Wording, tokens, words, years
from engine.terms.values import Atom, Id

_GENERAL = """about according accounted aggregate all also among annual any approximate approximately associated
attributable average balance based both calculate calculated came changed changes combined come comes compare
comparison compose composed comprise comprised comprises consist consisted consists contribute contributed
cumulative data decline declined decrease decreased deemed derived dollar dollars drop dropped due each earn end
ended ending equal equaled fall fell figure figures fiscal five following four fraction generated given greater
greatest grew grow happen happened higher highest if included increase increased incurred larger largest level
listed located lower lowest made make mathematical maximum mean minimum more number occur occurred one out
outperform over overall part period periods point points proportion range recognized recorded reduction relate
related relates relation relative reported represent represents respect review rise roi rose shown since six smaller
sum take then three through time times total totaled two under underperform up usd used using value variation versus
vs when where while who whole within year yearly years"""
_NAMELESS = frozenset(_GENERAL.split())
"""Words that say what to compute, or that fit any number."""
_COMPUTING = re.compile(
    r"\bnet (?=change|increase|decrease|difference|reduction)|\b(?:growth|inflation) rate"
    r"|\brate of (?=\w+ (?:in|of|for)\b)|\b(?:what|as a|^what \w+ the) share of|\b(?:the|this) table|\baccounts? for"
    r"|\b(?:less|greater) than\b(?! \d)|\b(?:an|the|initial) investment (?=in|of)|\breturn on investment"
    r"|\b(?:total|cumulative|percent(?:age)?|year|rate of) (?:share\w+ |stock )?return\b(?: on investment)?"
    r"|\breturn (?=on|of|for)"
)
"""Phrases that do so too, though their words name something elsewhere: "net change" and "net sales"."""
_DASHES = frozenset("-\u2013\u2014")
_NON = re.compile(r"\bnon[- ]+")
_SETS_ASIDE = re.compile(
    r"\b((?:before|after|excluding|except|without|net of)\b|cost(?=s? of)|transfer(?=s? (?:from|to))"
    r"|cash (?:in|out)\b(?= *\|))[^|,;:()]*"
)
_INTRODUCES = re.compile(r"\b(?:table|follow(?:s|ing)|below|shown|summar)|:\W*$|[^.\s](?: \.)?\s*$")
"""FinQA puts a space and a full stop after a heading, and after a sentence's own."""
_OPERATIONS = {
    "max": re.compile(r"\b(?:max|highest|largest|greatest|biggest|most|peak|best|top|longest)"),
    "min": re.compile(r"\b(?:min\b|minimum|lowest|smallest|least|fewest|worst|shortest)"),
    "ratio": re.compile(r"\bratio of\b"),
    "part": re.compile(r"\bwhat (?:percent\w*|share|portion|proportion|fraction) of\b"),
}
_FROM_TO = re.compile(r"\bfrom (.+?) (?:to|through|until) (.+)")


def _split(text: str) -> tuple[str, set[str]]:
    """Without its periods; and one name for each that is a part of a year, however it is spelt."""
    rest, periods = take_periods(_NON.sub("non", text.lower()))
    return rest.replace(MARK, " "), {period.name for period in periods if not period.is_year}


class _Named:
    def __init__(self, wording: Wording, whole: str) -> None:
        """A full date that the document has, or one in December, stands for its year."""
        text = self._text = wording.text
        self.dates = foreign_dates(text, whole)
        if days_in(text) <= {"dec", *days_in(whole)}:
            text = dates_as_years(text)
        text, self.parts = _split(text)
        found = (token for token in tokens(_COMPUTING.sub(" ", text)) if token.isalpha() and token not in _NAMELESS)
        self.words = {stem: token for token in found for stem in words(token) if len(token) > 1}
        self._typos = self.words.keys() - words(whole)

    def held_by(self, text: str) -> Iterator[str]:
        """The label "Income before tax" does not hold "tax", unless the question says "before" too."""
        text, parts = _split(_SETS_ASIDE.sub(lambda found: found[0] * (found[1] in self._text), text.lower()))
        yield from self.parts & parts
        yield from (word for stem, word in self.words.items() if _holds(text, stem, word, self._typos))


def _holds(text: str, stem: str, word: str, typos: Collection[str]) -> bool:
    """Also where a heading has run words together, as in "averageprice". "Unsecured" is no spelling of "secured"."""
    if stem in words(text) or (len(stem) > 3 and re.search(rf"(?<!\bnon)(?<!\bdis)(?<!\b[iu]n){stem}", text)):
        return True
    alike = {token for token in tokens(text) if token[:2] == word[:2]}
    return stem in typos and bool(difflib.get_close_matches(word, alike, 1, 0.85))


def _labels(quantity: Quantity, document: Document) -> str:
    if quantity.sentence is not None:
        return document.sentences[quantity.sentence]
    return " | ".join((quantity.section, quantity.row, quantity.column))


def _topics(quantity: Quantity, document: Document) -> Iterator[str]:
    """A sentence that merely stands above a table says nothing of it."""
    yield from (title for title in quantity.titles if _INTRODUCES.search(title.lower()))
    yield from (first for first in document.sentences[:1] if not first.rstrip().endswith("."))


def word_facts(
    question: Id, wording: Wording, document: Document, cells: Cells, operands: Iterable[Quantity]
) -> Iterator[Atom]:
    texts = (text for table in document.tables for row in table.rows for text in row)
    named = _Named(wording, " | ".join([*document.sentences, *texts]).lower())
    yield from (Atom("names_word", question, word) for word in (*named.words.values(), *named.parts, *named.dates))
    if named.parts or re.search("quarter|month", wording.text):
        yield Atom("names_part_of_year", question)
    parts = {cell.quantity.id: cell.period[1:] for cell in cells.all if cell.period and not cell.period.is_year}
    days = {period[1:] for period in take_periods(with_dates(wording.text, cells.dates))[1]}
    headings = (heading for cell in cells.all for heading in cell.quantity.titles[:1])
    if set(parts.values()) in ({(12, month)} for month in range(1, 13)) and not any(map(heads_months, set(headings))):
        parts = {}  # One month throughout is the end of a year.
    for each in operands:
        given = Id(each.id)
        yield from (Atom("label_word", question, given, word) for word in named.held_by(_labels(each, document)))
        yield from (
            Atom("title_word", question, given, word) for word in named.held_by(" | ".join(_topics(each, document)))
        )
        if (part := parts.get(each.id)) and part[0] == DAYS:
            yield Atom("of_one_day", question, given, Id("true" if part in days else "false"))
        elif part or SOME_MONTHS.search(each.column.lower()):
            yield Atom("part_of_year", question, given)


def layout_facts(question: Id, document: Document, cells: Cells, operands: Iterable[Quantity]) -> Iterator[Atom]:
    """How each cell lies to the sections, the totals and the gaps of its table."""
    sections = {words_of(cell.quantity.section): cell.quantity.section for cell in cells.all if cell.quantity.section}
    for each in operands:
        if not each.cell:
            continue
        given, row = Id(each.id), words_of(each.row)
        if each.section:
            yield Atom("in_section", question, given, each.section)
        if "total" in row and (section := sections.get(row - {"total"})):
            yield Atom("total_of", question, given, section)
        if each.column.lower().startswith("total"):
            yield Atom("in_total_column", question, given)
        if _DASHES.intersection(map(str.strip, document.tables[each.cell[0]].rows[each.cell[1]])):
            yield Atom("beside_dash", question, given)


def span_facts(question: Id, wording: Wording) -> Iterator[Atom]:
    if (found := _FROM_TO.search(wording.text)) and (start := years(found[1])) and (end := years(found[2])):
        yield Atom("names_span", question, start[0], end[0])
    if wording.signals["fall"]:
        yield Atom("asks_fall", question)


def operation_facts(question: Id, wording: Wording) -> Iterator[Atom]:
    yield from (Atom("asks_for", question, Id(what)) for what, cue in _OPERATIONS.items() if cue.search(wording.text))
