"""How an argument is declared once, for a command's options and for a server's schemas."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


class Parameter:
    """Goes in `Annotated`. Where there are several, the last one with a `help` describes the argument.

    On the command line it is `--its-name`, with `short` beside it, unless it is `positional`. `more` follows the help
    in a schema, whose reader has no manual. `schema` is for pydantic's `Field`. Of its bounds a command keeps only
    `ge`: the others protect a server from its clients.
    """

    __is_annotated_types_grouped_metadata__ = True

    def __init__(
        self,
        help: str = "",
        metavar: str | None = None,
        *,
        positional: bool = False,
        short: str | None = None,
        more: str = "",
        **schema: Any,
    ) -> None:
        self.help, self.metavar, self.positional, self.short = help, metavar, positional, short
        self.schema: dict[str, Any] = schema | ({"description": f"{help} {more}".strip()} if help else {})

    def __iter__(self) -> Iterator[object]:
        """What pydantic asks of the `GroupedMetadata` of annotated-types. So only a server imports it."""
        from pydantic import Field

        yield Field(**self.schema)


def spread(function: Callable[..., T], *, keyword_only: bool = False) -> Callable[..., T]:
    """The function, with the fields of each parameter that is a dataclass in the place of that parameter."""
    declared = inspect.signature(function, eval_str=True)
    parameters, groups = [], {}
    for parameter in declared.parameters.values():
        if isinstance(group := parameter.annotation, type) and dataclasses.is_dataclass(group):
            hints = {
                k: v for base in group.__mro__[::-1] for k, v in inspect.get_annotations(base, eval_str=True).items()
            }
            fields = inspect.signature(group).parameters
            parameters += [field.replace(annotation=hints[name]) for name, field in fields.items()]
            groups[parameter.name] = group, list(fields)
        else:
            parameters.append(parameter)
    if keyword_only:
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    signature = declared.replace(parameters=parameters)

    @functools.wraps(function)
    def flat(*args: Any, **named: Any) -> T:
        values = signature.bind(*args, **named).arguments
        for name, (group, fields) in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields if field in values})
        return function(**values)

    vars(flat).update(__signature__=signature)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del flat.__wrapped__
    return flat
