"""Answer external atoms from a test's script. Scripted answers are not recorded, so a later line can change one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from engine.errors import ExternalError, InputError, Location
from engine.externals import builtins
from engine.externals.caller import Caller
from engine.externals.calls import Call, CallRecord, Request
from engine.externals.jobs import Job
from engine.externals.questions import output_types, read_question
from engine.externals.registry import External, Registry
from engine.language import syntax as s
from engine.language.constants import Constants
from engine.limits import Limits
from engine.terms.records import Record
from engine.terms.schema import Type
from engine.terms.values import read_value
from engine.testing.cases import Answer, Reply


class StandIns(Registry):
    """Also knows the externals that a script answers and that nobody registered. Their types are `any`."""

    def __init__(self, scripted: Iterable[s.External]) -> None:
        super().__init__()
        self.scripted = list(scripted)
        self.stood_in = frozenset(atom.name for atom in self.scripted if builtins.find(atom.name))

    def declare_missing(self) -> None:
        for atom in self.scripted:
            if not self.get(atom.name):
                inputs, outputs = ((Type("any"),) * len(terms) for terms in (atom.inputs, atom.outputs))
                self._registered[atom.name] = External(
                    name=atom.name, inputs=inputs, required=len(inputs), outputs=outputs
                )


class ScriptedCaller(Caller):
    """It has no model. Past the script, only recorded calls, built-ins and registered functions answer."""

    def __init__(self, registry: Registry, record: CallRecord, limits: Limits) -> None:
        super().__init__(registry, record, {}, limits, replay=False)
        self.script: list[Answer | Reply] = []
        self.constants = Constants((), {})

    def _plan(self, external: External, request: Request, fresh: bool) -> Call | Job:
        for line in reversed(self.script):
            if (rows := self.rows(line, request)) is not None:
                model = "scripted" if _is_model(external) else ""
                return Call(name=request.name, inputs=request.inputs, rows=rows, kind=external.kind, model=model)
        if external.function:
            return super()._plan(external, request, fresh)
        if recorded := self.record.find_calls(request):
            return recorded[0]
        form = f"{request}(OUTPUTS)"
        if _is_model(external):
            forms = {"llm.records": "&llm.records[_](1, ROW)", "llm.extract": '&llm.extract[_, _](ROW, "quotation")'}
            form = forms.get(external.name, '"words of the prompt" with VALUE')
        raise ExternalError("the test has no answer for it", hint=f"add `answer {form}.` before the change")

    def rows(self, line: Answer | Reply, request: Request) -> tuple[tuple[str, ...], ...] | None:
        """What a line of the script answers, or None if it is about other requests."""
        external = self._external(request, None)
        types: Sequence[Type | Record] = external.outputs
        question = None
        if _is_model(external):
            inputs = list(map(read_value, request.inputs))
            question, types = read_question(external, inputs, 0)[1], output_types(external, inputs)
        if isinstance(line, Answer):
            atoms = [atom for atom in line.externals if self._matches(atom, request)]
            rows = (self._row(atom.outputs, types, atom.at) for atom in atoms if not atom.sign)
            return tuple(dict.fromkeys(rows)) if atoms else None
        if question is None or line.words not in question.prompt:
            return None
        values = line.values if len(line.values) == 1 else line.values[question.sample : question.sample + 1]
        return (self._row(values, types, line.at),) if values else None

    def _text(self, term: s.Node) -> str:
        value = self.constants.apply(term)
        if not all(isinstance(part, s.Num | s.Str | s.Fun) for part in s.find(s.Node, value)):
            raise InputError("this is not one plain value", term.at, "write the value itself")
        return str(value)

    def _matches(self, atom: s.External, request: Request) -> bool:
        """Inputs that the script leaves off the end match anything, as `_` does."""
        given = zip(atom.inputs, request.inputs, strict=False)
        return (
            atom.name == request.name
            and len(atom.inputs) <= len(request.inputs)
            and all(isinstance(term, s.Var) or self._text(term) == text for term, text in given)
        )

    def _row(self, terms: Sequence[s.Node], types: Sequence[Type | Record], at: Location) -> tuple[str, ...]:
        if not terms and list(types) == [Type("bool")]:
            return ("true",)
        if len(terms) != len(types):
            raise InputError("this answer has the wrong number of outputs", at, f"it needs {len(types)}")
        for term, type_ in zip(terms, types, strict=True):
            if not type_.admits(read_value(self._text(term))):
                raise InputError(f"the answer {term} is not of type {type_}", term.at)
        return tuple(map(self._text, terms))


def _is_model(external: External) -> bool:
    return external.name.startswith("llm.") and not external.function
