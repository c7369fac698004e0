"""The external atoms that a graph knows, by name."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, get_args

from engine.errors import ExternalError, InputError
from engine.externals import tools
from engine.externals.calls import shorten
from engine.terms.schema import Type, TypeName
from engine.terms.values import IDENTIFIER, Value, read_value

if TYPE_CHECKING:
    from engine.externals.functions import TypedFunction

Kind = Literal["pure", "volatile", "effectful"]

_MODEL_ANSWERS: dict[str, tuple[str, tuple[TypeName, ...], tuple[TypeName, ...]]] = {
    "text": ("free text", (), ("text",)),
    "int": ("a whole number", (), ("int",)),
    "number": ("a number", (), ("number",)),
    "bool": ("true or false", (), ("bool",)),
    "date": ("a date", (), ("date",)),
    "id": ("a constant", (), ("id",)),
    "enum": ("one of a tuple of constants", ("any",), ("id",)),
    "record": ("a record", ("any",), ("id",)),
    "records": ("any number of records, each with its position", ("any",), ("int", "id")),
    "extract": ("the records that a text states, each with a quotation from it", ("text", "any"), ("id", "text")),
}
"""What each gives, its inputs between the prompt and the role, and its outputs."""


@dataclass(frozen=True, kw_only=True)
class External:
    """The declaration of `&name[inputs](outputs)`."""

    name: str
    inputs: tuple[Type, ...]
    required: int
    """How many of the inputs must be given."""
    outputs: tuple[Type, ...]
    kind: Kind = "pure"
    version: str = "1"
    builtin: bool = False
    """Whether it is one of the engine's own functions. A model atom is not."""
    free_text: bool = False
    """Whether the output is a model's free text, which rules may not compare or join on."""
    doc: str = ""
    concurrent: bool = False
    function: TypedFunction | None = field(default=None, compare=False, repr=False)
    """None for a model atom."""

    @property
    def limited(self) -> bool:
        """Whether a live call counts towards the limit `calls`. That of a pure function does not."""
        return self.kind != "pure" or not self.function

    def read_inputs(self, texts: Sequence[str]) -> list[Value]:
        if not self.required <= len(texts) <= len(self.inputs):
            raise ExternalError("it has the wrong number of inputs", hint=f"it is declared as {self}")
        values = list(map(read_value, texts))
        for type_, value, text in zip(self.inputs, values, texts, strict=False):
            if not type_.admits(value):
                raise ExternalError(
                    f"the input {shorten(text)} is not of type {type_}", hint=f"it is declared as {self}"
                )
        return values

    def __str__(self) -> str:
        inputs = [f"{type_}{'?' * (index >= self.required)}" for index, type_ in enumerate(self.inputs)]
        return f"&{self.name}[{', '.join(inputs)}]({', '.join(map(str, self.outputs))})"


class Registry:
    """The built-in functions, the model atoms, and what the user registered."""

    def __init__(self) -> None:
        self._registered: dict[str, External] = {}
        self._tool_atoms: dict[str, External] = {}
        self.stood_in: frozenset[str] = frozenset()
        """The built-ins that are not computed, but answered by the caller."""
        self.tool_host: tools.ToolHost = tools.NoTools()

    def get(self, name: str) -> External | None:
        return self._registered.get(name) or _standard().get(name) or self._tool(name)

    def use_tools(self, host: tools.ToolHost) -> None:
        self.tool_host, self._tool_atoms = host, {}

    def _tool(self, name: str) -> External | None:
        if name not in self._tool_atoms and (function := tools.tool_function(name, self.tool_host)):
            kind = "effectful" if self.tool_host.has_effect(name.removeprefix("tool.")) else "volatile"
            self._tool_atoms[name] = _declare(function, name, kind=kind)
        return self._tool_atoms.get(name)

    def names(self) -> list[str]:
        return sorted({*_standard(), *tools.NAMES, *self._registered})

    def copy(self) -> Registry:
        other = Registry()
        other._registered.update(self._registered)
        other.stood_in = self.stood_in
        other.use_tools(self.tool_host)
        return other

    def register(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        kind: Kind = "pure",
        version: str = "1",
        concurrent: bool = False,
    ) -> External:
        """Declare a function as an external atom. Its annotations give the types."""
        from engine.externals.library import LATER

        if not callable(function):
            raise InputError(f"{function!r} is not a function", hint='give a name as `name="geo.height"`')
        if name is None:
            name = getattr(function, "__name__", repr(function))
        if not all(IDENTIFIER.fullmatch(part) for part in name.split(".")):
            raise InputError(f"{name!r} cannot name an external atom", hint='give one such as `name="geo.height"`')
        if name in self._registered or (name in _standard() and not name.startswith(LATER)):
            raise InputError(f"there is already an external atom &{name}", hint="choose another `name`")
        if kind not in get_args(Kind):
            raise InputError(f"the kind of &{name} is {kind!r}", hint="use pure, volatile or effectful")
        external = _declare(function, name, kind=kind, version=str(version), concurrent=concurrent)
        self._registered[name] = external
        self.stood_in |= {name} & _standard().keys()
        return external


def _declare(function: Callable[..., Any], name: str, **options: Any) -> External:
    from engine.externals.functions import TypedFunction

    typed = TypedFunction(function, name)
    return External(
        name=name,
        inputs=typed.inputs,
        required=typed.required,
        outputs=typed.outputs,
        doc=(function.__doc__ or "").strip().partition("\n")[0],
        function=typed,
        **options,
    )


def _declare_model_atom(answer: str) -> External:
    # The options of an enum and the fields of a record are an input, so they are known only for each request.
    doc, inputs, outputs = _MODEL_ANSWERS[answer]
    return External(
        name=f"llm.{answer}",
        inputs=tuple(map(Type, ("text", *inputs, "id", "int"))),
        required=1 + len(inputs),
        outputs=tuple(map(Type, outputs)),
        free_text=answer == "text",
        doc=f"A model's answer to a prompt, as {doc}.",
    )


@functools.cache
def _standard() -> Mapping[str, External]:
    """Built on first use, so that a program without external atoms does not pay for them."""
    from engine.externals.library import VERSIONS, functions

    externals = [_declare(each, name, builtin=True, version=VERSIONS.get(name, "1")) for name, each in functions()]
    externals += map(_declare_model_atom, _MODEL_ANSWERS)
    return MappingProxyType({external.name: external for external in externals})
