"""An explanation in the author's sentences. A step that has none gives way to the steps below it."""

from __future__ import annotations

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from engine.explain.explanation import Explanation
from engine.explain.joins import Joins
from engine.explain.terms import Env, is_ground, match
from engine.externals import builtins
from engine.language import syntax as s
from engine.language.concepts import UNMET
from engine.language.sentences import Sentence, fill, names_in
from engine.terms.values import STRING, read_value, signature_of, write_prose
from engine.view.evaluation import number, parts

_VARIABLE = re.compile(rf"{STRING}|(?<![\w'])([_']*[A-Z]|_(?![\w']))")
_OPERATOR = re.compile(rf"{STRING}| ([<>!]?=|[<>]) ")
_FAILURES = {"=": "is not", "<": "is not before", "<=": "is after", ">": "is not after", ">=": "is before"}
_OF_NUMBERS = _FAILURES | {"<": "is not under", "<=": "is over", ">": "is not over", ">=": "is under"}


def in_words(root: Explanation, joins: Joins) -> Explanation:
    speaker = _Speaker(joins)
    said = {step: speaker.say(step) for step in root.walk()}
    top = said[root] = said[root] or _restated(root, root.text, root.note)
    given = set[Explanation]()
    for step, new in said.items():
        if new:
            # One row often serves many rules. It is given once, and again only where it is the cause of a failure.
            new.children = [each for each in _next_said(step, said) if step.kind != "derived" or each not in given]
            given.update(each for each in new.children if each.kind == "told")
    return top


def _next_said(step: Explanation, said: Mapping[Explanation, Explanation | None]) -> Iterator[Explanation]:
    """The nearest steps below that have words. Two rules that stop at one premise give it once."""
    seen, told, stack = set[Explanation](), set[object](), step.children[::-1]
    while stack:
        if (below := stack.pop()) in seen:
            continue
        seen.add(below)
        if not (new := said[below]):
            stack += reversed(below.children)
        elif (words := (new.text, new.note, new.atom)) not in told:
            told.add(words)
            yield new


def _restated(step: Explanation, text: str, note: str = "") -> Explanation:
    return dataclasses.replace(step, text=text, note=note, location=None, bindings={}, children=[])


def _origin(step: Explanation) -> str:
    """Who told a fact, or the file that did."""
    origins = (
        f"{each['author']}, {each['time'][:10]}" if each["source"] == "told" and "author" in each else each["source"]
        for each in step.details["sources"]
    )
    return f"({'; '.join(origins)})"


def _comparison(step: Explanation) -> str | None:
    """A test of two values that fails, without the rule's variables."""
    values, operators = step.details.get("values", ()), list(filter(None, _OPERATOR.findall(step.text)))
    if len(values) != 2 or len(operators) != 1 or operators[0] not in _FAILURES or step.text.startswith("not "):
        return None
    verbs = _FAILURES if None in map(number, values) else _OF_NUMBERS
    left, right = (write_prose(read_value(text)) for text in values)
    return f"{left} {verbs[operators[0]]} {right}" if left != right or values[0] == values[1] else None


class _Speaker:
    def __init__(self, joins: Joins) -> None:
        self._joins, self._program = joins, (program := joins.world.program)
        self._sentences: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in (each for module in program.modules.values() for each in module.statements):
            if isinstance(sentence, Sentence):
                atom = program.constants.apply(program.columns.positional(sentence.atom))
                self._sentences[atom.signature].append(sentence.but(atom=atom))

    def say(self, step: Explanation) -> Explanation | None:
        """None for a step that only leads to others, or that only the rules' author would want to see."""
        plain = _restated(step, step.text, step.note)
        if "reason" in step.details:
            return _restated(step, step.details["reason"])
        match step.kind:
            case "told":
                return _restated(step, self._affirm(step.text) or step.text, _origin(step))
            case "excluded":
                return _restated(step, f"Left out: {self._affirm(step.text) or step.text}")
            case "derived" | "chosen":
                if text := self._affirm(step.text):
                    return _restated(step, text, step.note)
                return plain if step.kind == "chosen" or not step.children else None
            case "absent":
                return _restated(step, text) if (text := self._deny(step.text.removeprefix("not "))) else None
            case "missing":
                if text := self._deny(step.text):
                    return _restated(step, text, step.note.rpartition("; ")[2] * ("possible" in step.details))
                if "differs" in step.details:
                    return _restated(step, step.details["differs"])
                return None if any(child.kind in ("rule", "failed") for child in step.children) else plain
            case "rule":
                return None if step.children else _restated(step, f"A rule {step.note}")
            case "failed":
                if text := _comparison(step):
                    return _restated(step, text)
                return None if step.text.startswith("not ") and step.children and not step.details else plain
            case "call":
                return None if builtins.find(step.details["name"]) else plain
            case "test" | "aggregate":
                return None
        return plain

    def _fit(self, sentence: Sentence, known: Mapping[int, str]) -> Env | None:
        """As in a rule, a variable matches no missing value."""
        args = sentence.atom.args
        if any(known.get(place) == "null" for place in self._program.columns.present(sentence.atom)):
            return None
        return match([args[place] for place in known], list(known.values()), {})

    def _affirm(self, atom: str) -> str | None:
        signature, known = signature_of(atom), dict(enumerate(parts(atom)[1]))
        for sentence in self._sentences[signature]:
            if (env := self._fit(sentence, known)) is not None:
                return _filled(sentence.text, env)
        return write_prose(read_value(known[1])) if signature == f"{UNMET}/2" else None

    def _deny(self, pattern: str) -> str | None:
        """`else "{H} has no award"` is not said of `award(h,5)` while `award(h,7)` holds, for it would be false."""
        known = {place: text for place, text in enumerate(parts(pattern)[1]) if not any(_VARIABLE.findall(text))}
        for sentence in self._sentences[signature_of(pattern)]:
            atom, denial = sentence.atom, sentence.denial
            if not denial or any(is_ground(term, {}) and place not in known for place, term in enumerate(atom.args)):
                continue
            if (env := self._fit(sentence, known)) is None or not env.keys() >= names_in(denial):
                continue
            rows = self._joins.matching(atom, {name: env[name] for name in names_in(denial)})
            if all(self._fit(sentence, dict(enumerate(parts(row)[1]))) is None for row in rows):
                return _filled(denial, env)
        return None


def _filled(text: s.Str, env: Env) -> str:
    return fill(text, {name: read_value(env[name]) for name in names_in(text)})
