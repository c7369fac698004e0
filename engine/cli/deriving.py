"""A function as a typer command: its groups of options spread, and an operation's arguments turned into options."""

import inspect
import types
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer

from engine.cli.common import status_of
from engine.operations.parameters import Parameter, spread


def as_command(function: Callable[..., object]) -> Callable[..., None]:
    flat = spread(function, keyword_only=True)

    def command(**values: Any) -> None:
        def call() -> None:
            flat(**values)

        raise typer.Exit(status_of(call))

    parameters = [each.replace(annotation=_for_typer(each)) for each in inspect.signature(flat).parameters.values()]
    vars(command).update(__signature__=inspect.Signature(parameters))
    command.__doc__ = function.__doc__
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _for_typer(parameter: inspect.Parameter) -> Any:
    marks = [each for each in getattr(parameter.annotation, "__metadata__", ()) if isinstance(each, Parameter)]
    if not marks:
        return parameter.annotation
    mark = next(each for each in reversed(marks) if each.help)
    flags = filter(None, [f"--{parameter.name.replace('_', '-')}", mark.short])
    settings: dict[str, Any] = {"metavar": mark.metavar, "help": mark.help, "min": mark.schema.get("ge")}
    settings["show_default"] = parameter.default != ""
    # A client may send one of several types. What is typed is taken as the widest of them.
    kinds = set(_kinds(parameter.annotation))
    kind: Any = list[str] if list in kinds else next(each for each in (str, int, float, bool) if each in kinds)
    return Annotated[kind, typer.Argument(**settings) if mark.positional else typer.Option(*flags, **settings)]


def _kinds(annotation: Any) -> Iterator[object]:
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _kinds(get_args(annotation)[0])
    elif origin in (Union, types.UnionType):
        for member in get_args(annotation):
            yield from _kinds(member)
    else:
        yield str if origin is Literal else origin or annotation
