"""The built-in external atoms as functions of canonical texts. They are computed where they are needed, never stored.

Compiled rules use them as terms: `@call("name", Inputs...)` has the outputs as its values, and `@fails` is 1 where
the call is an error.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

from engine.errors import EngineError, ExternalError, Location
from engine.externals.calls import Call, Request
from engine.externals.registry import External, Registry

Rows = tuple[tuple[str, ...], ...]

_STANDARD = Registry()


@functools.lru_cache(maxsize=1000)
def find(name: str) -> External | None:
    external = _STANDARD.get(name)
    return external if external and external.builtin else None


def names() -> list[str]:
    return [name for name in _STANDARD.names() if find(name)]


class _Failure(NamedTuple):
    reason: str
    hint: str | None
    reached: bool
    """Whether the inputs were of the right types."""


@functools.lru_cache(maxsize=50_000)
def _outcome(name: str, inputs: tuple[str, ...]) -> Rows | _Failure:
    external, reached = find(name), False
    assert external
    assert external.function
    try:
        values = external.read_inputs(inputs)
        reached = True
        return external.function(values)
    except EngineError as error:
        return _Failure(error.message, error.hint, reached)
    except Exception as error:
        return _Failure(str(error), None, reached)


def call(request: Request, at: Location | None = None) -> Call:
    if isinstance(outcome := _outcome(*request), _Failure):
        error = ExternalError(f"{request.brief()}{' failed' * outcome.reached}: {outcome.reason}", at, outcome.hint)
        error.request, error.reason = (request, outcome.reason) if outcome.reached else (None, "")
        raise error
    version = getattr(find(request.name), "version", "1")
    return Call(name=request.name, inputs=request.inputs, rows=outcome, version=version)


def _values(quoted: str, *inputs: str) -> list[str]:
    """One output stands for itself, and several for their tuple."""
    if isinstance(outcome := _outcome(quoted[1:-1], inputs), _Failure):
        return []
    return [row[0] if len(row) == 1 else f"({','.join(row)})" for row in outcome]


def _test(quoted: str, *inputs: str) -> list[str]:
    """For an atom that is written without outputs: 1 if it holds, and else 0."""
    return ["0" if _values(quoted, *inputs)[:1] in ([], ["false"]) else "1"]


def _fails(quoted: str, *inputs: str) -> list[str]:
    return ["1"] if isinstance(_outcome(quoted[1:-1], inputs), _Failure) else []


TERMS: dict[str, Callable[..., list[str]]] = {"call": _values, "test": _test, "fails": _fails}
