"""What a user's message offers the rules: its form, the things it mentions, and a word that points outside it."""

from __future__ import annotations

import itertools
import re

from engine.reasoning.consensus import english as en
from engine.reasoning.consensus.english import lowered, sentences_of, words_of

_MOST_THINGS = 3
_LONGEST_THING = 6
_LONGEST_FRAGMENT = 8
_READ = 4000
_CLAUSE = re.compile(rf"[.,;:!?]+(?:\s|\Z)|\n|\b(?:{'|'.join(sorted(en.CONJUNCTIONS))})\b", re.IGNORECASE)
_ENCLOSED = re.compile(r":\s+\S|\n\s*\S|`|\"[^\"]+\"|\u201c")
_QUANTITY = re.compile(r"\bhow (?:many|much|old|far|tall|high)\b|\b(?:calculate|compute)\b|\d\s*[-+*/\u00d7^]\s*\d")
_IMPERSONAL = re.compile(
    r"\bit (?:\w+ ){0,4}(?:to \w+ (?!it\b)\w|that \w+ \w)|\b(?:time|day|date|year) is it\b"
    r"|\bit (?:\w+ ){0,3}(?:rain|snow|sunny|cloudy|windy|going\Z)|\b(?:got|get|love|appreciate) it\Z"
    r"|\bit (?:is )?(?:cold|hot|warm|dark) (?:in|on|at|outside)\b|\bit (?:is )?like to\b"
)
_NOUN = rf"(?:[A-Z]\S*(?: [A-Z]\S*)*|(?:{'|'.join(sorted(en.DETERMINERS))}) \S+)"
_PLAIN_THING = re.compile(rf"{_NOUN}(?: of {_NOUN})?")
_ANTICIPATING = re.compile(r"\bit (?:is )?(?:mean|matter|ok|okay|normal|alright|fine|bad|rude) (?:if|when|whether)\b")


def form_of(text: str) -> str:
    """The type of the answer that the last question wants: yes_no, number, name or open."""
    sentences = list(sentences_of(text))
    last = next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1] if sentences else "")
    if _QUANTITY.search(last.casefold()) and not set(lowered(last)[:1]) & en.BE:
        return "number"
    for clause in last.split(","):
        words = lowered(clause)
        if not words or (words[1:2] == ["you"] and words[0] in ("can", "could", "would", "will")):
            continue
        if words[0] in en.AUXILIARIES:
            return "name" if "or" in words and words[-1] != "not" else "yes_no"
        if words[0] in ("who", "which", "where", "when") or (words[0] == "what" and "the" in words[1:3]):
            return "name"
        if words[0] == "what" and words[1:2] and (words[1] not in en.AUXILIARIES or "its" in words):
            return "name"
    return "open"


def _phrases(clause: str) -> list[tuple[int, str]]:
    """Runs of content words, each with a rank: 0 for a name or after a determiner or a preposition, else 1."""
    words, found = words_of(clause), list[tuple[int, str]]()
    runs = itertools.groupby(enumerate(words), lambda each: each[1].casefold() in en.FUNCTION_WORDS)
    end = -1
    for run in (list(group) for is_function, group in runs if not is_function):
        start, phrase = run[0][0], [word for _, word in run]
        before = words[start - 1].casefold() if start else ""
        if before in en.PRONOUNS - {"this", "these"}:
            continue
        named = [word for place, word in run if word[0].isupper()]
        if named and before not in en.DETERMINERS:
            phrase = named
        elif before in en.DO:
            phrase = phrase[:1]  # "Why do cats purr?"
        elif words[0].casefold() in en.AUXILIARIES and run[-1][0] == len(words) - 1 and not found:
            phrase = phrase[:-1] or phrase  # "Is the bridge safe?"
        text = " ".join([*([before] if before in en.DETERMINERS else []), *phrase[:_LONGEST_THING]])
        between = [word.casefold() for word in words[end:start] if word.casefold() not in en.DETERMINERS]
        if found and between in (["of"], ["in"], ["about"]):
            found[-1] = (0, f"{found[-1][1]} {between[0]} {text}")
        else:
            marked = bool(named) or before in en.DETERMINERS or before in en.PREPOSITIONS - {"to"}
            found.append((0 if marked else 1, text))
        end = run[-1][0] + 1
    return found


def things_in(text: str, *, names_only: bool = False) -> list[str]:
    """What a later "it" could mean: the best marked noun phrases, in order."""
    found = [each for clause in _CLAUSE.split(text[:_READ]) for each in _phrases(clause)]
    if names_only:
        found = [(rank, thing) for rank, thing in found if not thing.islower() and not text.startswith(thing)]
    best = min((rank for rank, _ in found), default=0)
    return list({thing.casefold(): thing for rank, thing in found if rank == best}.values())[:_MOST_THINGS]


def is_plain_topic(text: str) -> bool:
    """Whether a message is only about names, or nouns such as "the bridge", and asks for no other thing."""
    things = things_in(text)
    plain = (_PLAIN_THING.fullmatch(thing) and not text.startswith(thing) for thing in things)
    return bool(things) and all(plain) and en.ASKING.isdisjoint(lowered(text[:_READ]))


def _points(word: str, before: str, after: str) -> bool:
    if word in ("this", "these"):
        return after not in en.TIMES
    if word in ("that", "those"):
        return not after or before in en.AUXILIARIES or (not before and after in en.AUXILIARIES)
    return word in en.PRONOUNS


def open_reference(text: str) -> str | None:
    """The first pronoun, unless it is impersonal, follows what it could mean, or the message encloses its object."""
    if _ENCLOSED.search(text) or len(text) > _READ or _ANTICIPATING.search(" ".join(lowered(text))):
        return None
    clauses = _CLAUSE.split(text)
    for place, clause in enumerate(clauses):
        words = lowered(clause)
        for at, (before, word, after) in enumerate(zip(["", *words], words, [*words[1:], ""], strict=False)):
            if word == "it" and _IMPERSONAL.search(" ".join(words)):
                continue
            if _points(word, before, after):
                inside = word in ("its", "their") and things_in(" ".join(words[:at]))
                follows = word in ("this", "these") and things_in(". ".join(clauses[place + 1 :]), names_only=True)
                return None if inside or follows else word
        if _phrases(clause):
            return None
    return None


def clarification_in(text: str) -> str | None:
    """The thing that a message names, if it does no more than that, as "I meant the red one" does."""
    thing = re.sub(r"\A(?:(?:oh|sorry|no|i mean|i meant|it is|it's)\b[ ,]*)+", "", text.strip(), flags=re.IGNORECASE)
    words = lowered(thing)
    if not words or "?" in thing or len(words) > _LONGEST_FRAGMENT or not things_in(thing):
        return None
    is_sentence = words[0] in en.IMPERATIVES | en.ASKING | en.NEGATIONS or set(words) & (en.AUXILIARIES | {"i"})
    return None if is_sentence else thing.rstrip(".! ")
