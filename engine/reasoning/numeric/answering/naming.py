"""What a question names, and where the document has those words: the facts of `rules/stock/relevance.lp`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable, Iterator

from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.ranking.wording import Wording, tokens, words, years
from engine.terms.values import Atom, Id

_GENERAL = """about above according account accounted actual after aggregate all also among annual any approximate
approximately associated attributable average balance based before beginning below beyond both calculate calculated
came changed combined come comes comparison compose composed comprise comprised consist consisted contribute
contributed cumulative currency data decline decrease deemed dollar dollars drop due each earn end ended equal fall
fell figure fiscal five following four fraction given greater grew grow happen higher highest if included increase
incurred initial investment larger largest less level listed lower lowest made make mathematical maximum mean minimum
more net next not number occur occurred off one out outperform over overall part per period place point points
proportion range rate recognized recorded reduction related relation relative reported represent respect return review
rise roi rose share shown since six smaller sum table take then three through time times total two under underperform
up usd using value variation versus vs when where while who whole within year yearly years"""
_NAMELESS = frozenset(words(_GENERAL))
"""Words that say what to compute, or that fit any number."""
_OPERATIONS = {
    "max": re.compile(r"\b(?:max|highest|largest|greatest|biggest|most|peak|best|top|longest)"),
    "min": re.compile(r"\b(?:min\b|minimum|lowest|smallest|least|fewest|worst|shortest)"),
    "ratio": re.compile(r"\bratio of\b"),
}
_FROM_TO = re.compile(r"\bfrom (.+?) (?:to|through|until) (.+)")


def _named(wording: Wording) -> dict[str, str]:
    """Each word as it is written, by its stem."""
    found = ((stem, token) for token in tokens(wording.text) for stem in words(token))
    return {stem: token for stem, token in found if token.isalpha() and len(token) > 1 and stem not in _NAMELESS}


def _held(named: dict[str, str], text: str, *, typos: Collection[str]) -> Iterator[str]:
    """Also where a heading has run words together, as in "averageprice"."""
    text, stems = text.lower(), set(words(text))
    for stem, word in named.items():
        glued = len(stem) > 3 and stem in text
        if stem in stems or glued or (stem in typos and difflib.get_close_matches(word, set(tokens(text)), 1, 0.85)):
            yield word


def word_facts(question: Id, wording: Wording, document: Document, operands: Iterable[Quantity]) -> Iterator[Atom]:
    named = _named(wording)
    headings = [
        text for table in document.tables for text in (table.caption, *(row[0] for row in table.rows[:1] if row))
    ]
    prose = " | ".join([*document.sentences, *headings])
    cells = " | ".join(text for table in document.tables for row in table.rows for text in row)
    typos = named.keys() - {*words(prose), *words(cells)}
    yield from (Atom("names_word", question, word) for word in named.values())
    yield from (Atom("topic_word", question, word) for word in _held(named, prose, typos=typos))
    for each in operands:
        for word in _held(named, f"{each.row} | {each.column} | {_section(each, document)}", typos=typos):
            yield Atom("label_word", question, Id(each.id), word)


def _section(quantity: Quantity, document: Document) -> str:
    """The nearest row above a cell that has a label alone."""
    if not quantity.cell:
        return ""
    above = reversed(document.tables[quantity.cell[0]].rows[: quantity.cell[1]])
    return next((row[0] for row in above if row and not any(map(str.strip, row[1:]))), "")


def span_facts(question: Id, wording: Wording) -> Iterator[Atom]:
    if (found := _FROM_TO.search(wording.text)) and (start := years(found[1])) and (end := years(found[2])):
        yield Atom("names_span", question, start[0], end[0])
    if wording.signals["fall"]:
        yield Atom("asks_fall", question)
    yield from (Atom("asks_for", question, Id(what)) for what, cue in _OPERATIONS.items() if cue.search(wording.text))
