"""From the inputs of a model atom to the question for the model, and from its answer to the atom's rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from engine.errors import ExternalError
from engine.externals.model import Question
from engine.externals.registry import External
from engine.terms.records import List, Record, is_constant, read_options, read_record, rows_from
from engine.terms.schema import Type
from engine.terms.values import Atom, Id, Value

_EXTRACTING = """{prompt}
Give a row for each one that the text states. Use nothing but the text. If it states none, the list of rows is empty.

Text:
{text}"""


def _answer(name: str, values: Sequence[Value], output: Type) -> Type | Record:
    match name:
        case "llm.enum":
            return read_options(values[1])
        case "llm.record":
            return read_record(values[1])
        case "llm.records":
            return Record("rows", (("rows", List(read_record(values[1]))),))
        case "llm.extract":
            return rows_from(read_record(values[2]), str(values[1]), str(values[0]))
    return output


def read_question(external: External, values: Sequence[Value], seconds: float) -> tuple[str, Question]:
    """The role and the question in the inputs of a model atom."""
    answer = _answer(external.name, values, external.outputs[0])
    given = values[external.required :]
    role = given[0] if given else Id("default")
    sample = given[1] if len(given) > 1 else 0
    if isinstance(role, tuple) and len(role) == 2:
        role = role[0]  # The scope beside it only keeps this request apart from others with the same prompt.
    if not is_constant(role):
        raise ExternalError("its role is not a constant", hint="write a role without quotes, such as judge")
    # Back ends take a 32-bit seed.
    if not isinstance(sample, int) or not 0 <= sample < 2**31:
        raise ExternalError(f"its sample index is not from 0 to {2**31 - 1}")
    prompt = _EXTRACTING.format(prompt=values[0], text=values[1]) if external.name == "llm.extract" else str(values[0])
    return str(role), Question(prompt=prompt, answer=answer, sample=sample, seconds=seconds)


def rows_of(name: str, answer: Any) -> list[tuple[Value, ...]]:
    if name == "llm.records":
        return list(enumerate(answer.args[0], 1))
    if name == "llm.extract":
        return list(dict.fromkeys((Atom(row.name, *row.args[1:]), row.args[0]) for row in answer.args[-1]))
    return [(answer,)]


def output_types(external: External, values: Sequence[Value]) -> tuple[Type | Record, ...]:
    """Those of a model atom depend on its inputs. They check an answer that a user or a test gives in its place."""
    match external.name:
        case "llm.records":
            return Type("int"), read_record(values[1])
        case "llm.extract":
            return read_record(values[2]), Type("text")
    return (_answer(external.name, values, external.outputs[0]),)
