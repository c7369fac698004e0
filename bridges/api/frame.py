"""An operation is a typed function. Its name, description and schemas are read from that function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from bridges.api.refusals import invalid
from bridges.api.session import Session
from engine.operations.arguments import At as At
from engine.operations.arguments import Message as Message
from engine.operations.arguments import Revision as Revision

T = TypeVar("T")

PAGE = 200
"""How many items a list in a result has, unless the client asks for another number."""

Branch = Annotated[str | None, Field(max_length=200, description="The branch; by default, the one being served.")]
Limit = Annotated[int, Field(ge=0, le=10_000, description="The most items in each list of the result.")]
Offset = Annotated[int, Field(ge=0, lt=2**31, description="How many items of each list to skip.")]


def page(items: Sequence[T], limit: int, offset: int = 0) -> list[T]:
    return list(items[offset : offset + limit])


class Result(BaseModel):
    # The base of results, in whose schemas the docstring of a field is its description.
    model_config = ConfigDict(use_attribute_docstrings=True)


@dataclass(frozen=True)
class Operation:
    """`function` takes a `Session` and then the client's arguments, and returns a pydantic model.

    Under `@spread`, a parameter that is one of `engine.operations` stands for all its fields.

    It runs on a thread of its own, and refuses by raising an `EngineError`.
    """

    function: Callable[..., BaseModel]
    _: KW_ONLY
    read_only: bool = False
    """It makes no revision and no branch."""
    destructive: bool = False
    """It can take beliefs away. The history keeps them."""
    uses_model: bool = False
    """It may call a model."""
    cacheable: bool = False
    """Its result follows from its arguments and the ledger's revisions alone."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @functools.cached_property
    def arguments(self) -> type[BaseModel]:
        """The parameters after the session, as a model that refuses unknown names."""
        _, *parameters = inspect.signature(self.function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        title = f"{self.name.title().replace('_', '')}Arguments"
        return create_model(title, __config__=ConfigDict(extra="forbid"), **fields)

    @functools.cached_property
    def result(self) -> type[BaseModel]:
        model: type[BaseModel] = inspect.signature(self.function, eval_str=True).return_annotation
        return model

    def call(self, session: Session, arguments: Mapping[str, object] | BaseModel) -> BaseModel:
        """Check a client's arguments, and run. `Refusal.of` gives the client's form of what this raises."""
        try:
            checked = self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise invalid(error.errors(), self.arguments) from None
        return self.function(session, **dict(checked))
