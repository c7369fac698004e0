"""What answers say in so many words: a calculation, a leading yes or no, and the claims to use if the judge fails."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from engine import Atom
from engine.reasoning.consensus import english as en
from engine.reasoning.consensus.english import lowered, sentences_of, words_of
from engine.reasoning.consensus.gists import gists_of
from engine.reasoning.consensus.voices import CUT_OFF
from engine.reasoning.consensus.worked import MAIN, worked_facts
from engine.reasoning.numeric.gates.voting import GatedVote
from engine.reasoning.numeric.steps import read_solution
from engine.terms.numbers import Number, is_too_large, whole_if_possible
from engine.terms.replies import read_numeral
from engine.terms.values import Id, Value

_POINTS, _LATER, _STATEMENTS = 3, 5, 40
"""The judge examines another answer on so many first sentences and so many later ones, of so many that are read."""
_ALIKE = 1 / 3
"""The share of the shorter one's content words that two sentences on one point have in common."""
_VERDICT = re.compile(r"\A\W*(?:answer\W+)?(yes|no)\b\s*(?:[-,.:;!*\u2013\u2014]+|\Z)", re.IGNORECASE)
_ROLE, _VERB, _NAME = (
    r"(?P<role>[Tt]he (?:\w+ ){1,3}of .{1,80})",
    "(?P<verb>is|are|was|were)",
    r"(?P<name>[A-Z]\w*(?: [A-Z]\w*)*)",
)
_NAMINGS = re.compile(f"{_ROLE} {_VERB} {_NAME}"), re.compile(f"{_NAME} {_VERB} {_ROLE}")
_YES, _NO = Id("yes"), Id("no")


class Statement(NamedTuple):
    key: tuple[str, ...]
    """Equal for sentences that differ only in polarity or in their one value."""
    subject: Value
    attribute: str
    value: Value
    sentence: str


def _key(words: list[str]) -> tuple[str, ...]:
    """A question and its statement have one key, and so have "contains" and "does contain"."""
    helpers = {"are": "is", "am": "is", "were": "was"}
    verbs = sorted(helpers.get(word, word) for word in words if word in en.AUXILIARIES - en.DO)
    return (*verbs, *(word.removesuffix("s") for word in words if word not in en.AUXILIARIES))


def _naming(text: str) -> re.Match[str] | None:
    """As in "The capital of Peru is Lima", either way round."""
    found = (pattern.fullmatch(" ".join(words_of(text))) for pattern in _NAMINGS)
    return next((each for each in found if each and each["name"].casefold() not in en.FUNCTION_WORDS), None)


def read_statement(sentence: str) -> Statement | None:
    text = _VERDICT.sub("", sentence).strip()
    said = lowered(text)
    flips = sum(word in en.NEGATIONS or bool(en.UN.match(word)) for word in said)
    words = [en.UN.sub("", word) for word in said if word not in en.NEGATIONS and word not in en.ARTICLES]
    if not words:
        return None
    value: Value = _NO if flips % 2 else _YES
    numbers = {place: number for place, word in enumerate(words) if (number := read_numeral(word)) is not None}
    if not flips and len(numbers) == 1 and len(words) > 1:
        ((place, value),) = numbers.items()
        words[place] = "_"
    elif not flips and (named := _naming(text)):
        value = named["name"].casefold()
        words = [*(word for word in lowered(named["role"]) if word not in en.ARTICLES), named["verb"], "_"]
    verb = next((place for place, word in enumerate(words) if word in en.AUXILIARIES), 0)
    subject = " ".join(words[:verb]) or Id("unknown")
    return Statement(_key(words), subject, " ".join(words[verb:]), value, sentence)


def _statements(text: str) -> list[Statement]:
    sentences = list(sentences_of(text))[:_STATEMENTS]
    # Half a sentence claims nothing, and nor does a question or a lead-in.
    whole = (each for each in sentences if not each.endswith((CUT_OFF, "?", ":")))
    return list(filter(None, map(read_statement, whole)))


def _echoes(ask: Statement, statements: list[Statement]) -> set[bool]:
    """Whether each sentence that takes up the question's words affirms it. "It is safe" takes up "Is tea safe?"."""
    if exact := {each.value == ask.value for each in statements if each.key == ask.key}:
        return exact
    gists = list(gists_of(each.sentence for each in statements))
    for gist in gists[:1]:
        said = _key(f"{gist.subject} {gist.quality} {gist.scope}".split())
        if said == (ask.key[1:] if gist.subject else ask.key[-len(said) :]):
            return {each.affirmed == (ask.value == _YES) for each in gists if each.quality == gist.quality}
    return set()


def _gist_facts(case: Value, model: str, read: Mapping[str, list[Statement]]) -> Iterator[Atom]:
    """But for the sentences that every answer speaks to in the same words."""
    shared = set.intersection(*({each.key for each in statements} for statements in read.values()))
    own = {each.sentence for each in read[model] if each.key not in shared}
    for gist in gists_of(each.sentence for each in read[model]):
        if gist.sentence in own:
            polarity = _YES if gist.affirmed else _NO
            yield Atom("consensus_gist", case, model, gist.subject or "it", gist.quality, gist.scope, polarity)


def _quantities(text: str) -> set[Number]:
    """As in "34" and "3.4 million"."""
    words, found = lowered(text), set[Number]()
    for place, word in enumerate(words):
        if (number := read_numeral(word)) is not None:
            scales = itertools.takewhile(en.SCALES.__contains__, words[place + 1 : place + 3])
            found.add(whole_if_possible(Fraction(number) * math.prod(en.SCALES[each] for each in scales)))
    return {number for number in found if not is_too_large(number)}


def _main_claim(question: str, form: str, text: str, statements: list[Statement]) -> Value | None:
    asked = [each for each in map(read_statement, sentences_of(question)) if each and each.sentence.endswith("?")]
    if form == "yes_no":
        echoes = _echoes(asked[-1], statements) if asked else set()
        return (_YES if echoes.pop() else _NO) if len(echoes) == 1 else None
    # The one numeral of "eight legs, not 6" is the one that is denied.
    if form == "number" and not text.endswith(CUT_OFF) and en.NEGATIONS.isdisjoint(lowered(text)):
        new = _quantities(text) - _quantities(question)
        return new.pop() if len(new) == 1 else None
    if form == "name":
        names = {each.value for each in statements[:1] if type(each.value) is str}
        return names.pop() if names else None
    return None


def _like(later: list[Statement], theirs: list[Statement]) -> list[str]:
    """The sentences that are most like one of theirs, and first those in which the value or the polarity differs."""

    def topic(statement: Statement) -> set[str]:
        return {word for word in statement.key if word.isalpha() and word not in en.FUNCTION_WORDS}

    said, others = {each.sentence for each in theirs}, [(topic(each), each.value) for each in theirs]
    ranks = {}
    for each in (each for each in later if each.sentence not in said):
        own = topic(each)
        shares = ((len(own & words) / (min(len(own), len(words)) or 1), value) for words, value in others)
        if alike := [(value != each.value, share) for share, value in shares if share >= _ALIKE]:
            ranks[each.sentence] = max(alike)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:_LATER]


def _is_worked(question: str, form: str, texts: Mapping[str, str]) -> bool:
    has_numbers = any(read_numeral(word) is not None for word in words_of(question))
    return form != "yes_no" and has_numbers and any(read_solution(text).steps for text in texts.values())


def answer_facts(
    case: Value, question: str, form: str, texts: Mapping[str, str], gates: Callable[[], GatedVote]
) -> Iterator[Atom]:
    """The facts of the packs `consensus` and `consensus-claims` that the texts of the answers give."""
    worked = _is_worked(question, form, texts)
    ballots = dict(zip(texts, gates().decide(question, texts.values()).ballots, strict=True)) if worked else {}
    read = {model: [] if worked else _statements(text) for model, text in texts.items()}
    spelling: dict[tuple[str, ...], Statement] = {}
    for each in (each for statements in read.values() for each in statements):
        if each.key not in spelling or isinstance(spelling[each.key].subject, Id):
            spelling[each.key] = each
    for model, text in texts.items():
        yield Atom("consensus_text", case, model, text)
        yield Atom("consensus_answered", case, model, len(text.split()))
        if cut_off := text.endswith(CUT_OFF):
            yield Atom("consensus_cut_off", case, model)
        if worked and not cut_off:
            for fact in worked_facts(case, model, ballots[model]):
                yield Atom("consensus_read", case, model, fact.args[-1]) if fact.args[2:4] == MAIN else fact
        elif form == "yes_no" and (verdict := _VERDICT.match(text)):
            yield Atom("consensus_read", case, model, Id(verdict[1].lower()))
        elif (guess := _main_claim(question, form, text, read[model])) is not None:
            yield Atom("consensus_guessed", case, model, guess)
        yield from _gist_facts(case, model, read)
        for other in (name for name in read if name != model):
            later = _like(read[model][_POINTS:], read[other])
            yield from (Atom("consensus_later", case, model, sentence, other) for sentence in later)
        for place, each in enumerate(read[model]):
            claim = (case, model, spelling[each.key].subject, spelling[each.key].attribute, each.value)
            elsewhere = any(other.key == each.key for name in read if name != model for other in read[name])
            if place < _POINTS or elsewhere:
                yield Atom("consensus_states", *claim)
            if place < _POINTS:
                yield Atom("consensus_point", *claim, each.sentence)
                yield Atom("consensus_sentence", case, model, each.sentence)
