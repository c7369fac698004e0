"""Replace `#const` names by their values, and compute what has no variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from engine.errors import InputError, Source
from engine.language import syntax as s
from engine.language.parser import parse
from engine.limits import MAX_DEPTH
from engine.terms.arithmetic import Refused, Undefined, calculate, operation_name
from engine.terms.values import IDENTIFIER

_MAX_NODES = 100_000


def is_decimal(term: s.Node) -> bool:
    return any(number.decimal for number in s.find(s.Num, term))


def _fold(node: s.Node) -> s.Node:
    if not isinstance(node, s.Operation) or node.op == "..":
        return node
    match node.op, node.args:
        case "-", (s.Fun(name) as operand,) if not name.startswith("#"):
            return operand.but(name=name[1:] if name.startswith("-") else f"-{name}")
    numbers = [arg.value for arg in node.args if isinstance(arg, s.Num)]
    if len(numbers) < len(node.args):
        return node
    decimal = is_decimal(node)
    try:
        return s.Num(
            calculate(operation_name(node.op, len(numbers), node.exact or decimal), *numbers), decimal, at=node.at
        )
    except Undefined:
        return node
    except Refused as error:
        raise InputError(error.args[0], node.at, error.args[1]) from None


class Constants:
    """The `#const` statements of a program, and the values that the user gave in their place."""

    def __init__(self, statements: Iterable[s.Const], given: Mapping[str, str]) -> None:
        self._definitions: dict[str, s.Const] = {}
        for statement in statements:
            earlier = self._definitions.setdefault(statement.name, statement)
            if earlier is not statement and earlier.override == statement.override:
                hint = f"remove this definition or the one at {earlier.at}"
                raise InputError(f"the constant `{statement.name}` is defined twice", statement.at, hint)
            if statement.override:
                self._definitions[statement.name] = statement
        for name, text in given.items():
            self._definitions[name] = _given(name, text)
        self.values: dict[str, s.Node] = {}
        for name in self._definitions:
            self._resolve(name, ())

    def _resolve(self, name: str, waiting: tuple[str, ...]) -> None:
        definition = self._definitions[name]
        if name in self.values:
            return
        if name in waiting or len(waiting) > MAX_DEPTH:
            raise InputError(f"the constant `{name}` is defined by itself", definition.at, "give it a plain value")
        for used in s.find(s.Fun, definition.value):
            if not used.args and used.name.lstrip("-") in self._definitions:
                self._resolve(used.name.lstrip("-"), (*waiting, name))
        value = self.apply(definition.value)
        for count, part in enumerate(s.find(s.Node, value)):
            if count > _MAX_NODES or not isinstance(part, s.Num | s.Str | s.Fun):
                hint = "use no variable, interval, pool, external or undefined operation in it"
                raise InputError(f"the constant `{name}` does not have one plain value", definition.at, hint)
        self.values[name] = value

    def apply(self, root: s.N) -> s.N:
        def change(node: s.Node) -> s.Node:
            if isinstance(node, s.Fun) and not node.args and (value := self.values.get(node.name.lstrip("-"))):
                placed = value.but(at=node.at)
                return _fold(s.Operation("-", (placed,), at=node.at)) if node.name.startswith("-") else placed
            return _fold(node)

        # Most rules have nothing to replace or compute, and copying one costs more than looking.
        return s.rewrite(root, change) if any(change(node) is not node for node in s.find(s.Node, root)) else root


def _given(name: str, text: str) -> s.Const:
    if IDENTIFIER.fullmatch(name):
        match parse(Source(f"<constant {name}>", f"#const {name} = {text}.")):
            case [s.Const() as statement]:
                return statement
    raise InputError(f"`{name}={text}` does not define a constant", hint="write a lower-case name and one term: `n=5`")
