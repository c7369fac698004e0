from __future__ import annotations

import datetime
import enum
import functools
import itertools
import subprocess
import sys
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import pytest

from engine.errors import ExternalError, InputError
from engine.externals.registry import Registry
from engine.terms.values import Atom, Id


class Level(enum.Enum):
    LOW = 1
    HIGH = "severe"


class Place(NamedTuple):
    city: Id
    metres: int


def returning(annotation, result):
    def f():
        return result

    f.__annotations__ = {"return": annotation}
    return f


def test_inputs_arrive_as_their_annotations_promise(bench):
    seen = []

    def f(
        a: int, b: Fraction, c: float, d: Decimal, e: str, f: Id, g: bool, h: datetime.date,
        i: Literal["up", "down"], j: Level, k: Atom, m, n: Annotated[int, "metres"] | None = None,
    ) -> None:  # fmt: skip
        seen.extend([a, b, c, d, e, f, g, h, i, j, k, m, n])

    assert str(bench.registry.register(f)) == (
        "&f[int, number, number, number, text, id, bool, date, enum(up, down), enum(low, severe), any, any, int?]()"
    )
    inputs = ("3000000000", "2", "2.5", "0.1", '"a\\nb"', "oslo", "false", '"2024-02-29"', "up", "low", "p", "(1,2)")
    assert bench.rows("f", *inputs) == [()]
    expected = [3000000000, Fraction(2), 2.5, Decimal("0.1"), "a\nb", Id("oslo"), False, datetime.date(2024, 2, 29)]
    expected += ["up", Level.LOW, Atom("p"), (1, 2), None]
    assert [(type(value), value) for value in seen] == [(type(value), value) for value in expected]


@pytest.mark.parametrize(
    ("annotation", "result", "rows"),
    [
        (float, 0.1, [("0.1",)]),
        (int, 2.0, [("2",)]),
        (int | Fraction, Fraction(1, 3), [("1r3",)]),
        (bool, False, [("false",)]),
        (str, Id("oslo"), [('"oslo"',)]),
        (Id, "oslo", [("oslo",)]),
        (Level, Level.HIGH, [("severe",)]),
        (datetime.date, datetime.date(2025, 1, 2), [('"2025-01-02"',)]),
        (Any, Atom("f", 1, "a"), [('f(1,"a")',)]),
        (int | None, None, []),
        (int | None, 0, [("0",)]),
        (tuple[int, str], (1, "a"), [("1", '"a"')]),
        (Place, Place(Id("oslo"), 23), [("oslo", "23")]),
        (list[int], [2, 1, 2], [("2",), ("1",)]),
        (list[int], [], []),
        (set[Id], {"b", "c", "a"}, [("a",), ("b",), ("c",)]),
        (Iterator[tuple[int, bool]], iter([(1, True)]), [("1", "true")]),
        (None, None, [()]),
    ],
)
def test_a_result_becomes_rows(bench, annotation, result, rows):
    bench.registry.register(returning(annotation, result))
    assert bench.rows("f") == rows


@pytest.mark.parametrize(
    ("annotation", "result", "message"),
    [
        (int, "3", "not of type int"),
        (int, 2.5, "not of type int"),
        (int, True, "not of type int"),
        (bool, None, "None cannot be a term"),
        (bool, 1, "not of type bool"),
        (float, float("nan"), "nan cannot be a term"),
        pytest.param(int, 10**5000, "at most 4000 digits", id="huge"),
        (str, "a\0b", "U\\+0000"),
        (datetime.date, datetime.datetime(2025, 1, 2, 3), "not of type date"),
        (Literal["up"], "down", "not of type enum"),
        (tuple[int, int], (1,), "not a row of"),
        (list[str], "abc", "not a collection"),
        (Iterator[int], itertools.count(), "more than 100,000 rows"),
    ],
)
def test_a_result_that_breaks_its_type_is_an_error_and_is_not_recorded(bench, annotation, result, message):
    bench.registry.register(returning(annotation, result))
    with pytest.raises(ExternalError, match=rf"&f\[\] failed: .*{message}"):
        bench.rows("f")
    assert bench.calls == []


def no_return(x: int): ...
def variadic(*xs: int) -> int: ...
def keyword(*, x: int) -> int: ...
def mapping(x: dict[str, int]) -> int: ...
def open_tuple() -> tuple[int, ...]: ...
def mixed(x: int | str) -> int: ...
def capitals(x: Literal["Up"]) -> int: ...
def unknown(x: Missing) -> int: ...  # noqa: F821
async def waits() -> int: ...


@pytest.mark.parametrize(
    "function", [no_return, variadic, keyword, mapping, open_tuple, mixed, capitals, unknown, waits]
)
def test_an_unusable_signature_is_refused_with_a_hint(function):
    with pytest.raises(InputError, match=f"&{function.__name__}") as raised:
        Registry().register(function)
    assert raised.value.hint


@pytest.mark.parametrize("options", [{"name": "geo.distance"}, {"name": "Geo.x"}, {"name": "a..b"}, {"kind": "lazy"}])
def test_a_bad_name_or_kind_is_refused(options):
    with pytest.raises(InputError):
        Registry().register(returning(int, 1), **options)


def test_partials_and_callable_objects_can_be_registered(bench):
    class Adder:
        def __call__(self, a: int, b: int) -> int:
            return a + b

    bench.registry.register(Adder(), name="add")
    bench.registry.register(functools.partial(Adder(), 1), name="next")
    assert bench.rows("add", "1", "2") == bench.rows("next", "2") == [("3",)]


def test_registries_are_independent():
    first = Registry()
    first.register(returning(int, 1))
    second = first.copy()
    second.register(returning(int, 2), name="g")
    assert set(second.names()) - set(Registry().names()) == {"f", "g"}
    assert first.get("g") is None


def test_only_a_models_text_is_free_text():
    registry = Registry()
    assert [name for name in registry.names() if registry.get(name).free_text] == ["llm.text"]


def test_the_manual_lists_every_standard_atom():
    manual = (Path(__file__).parents[2] / "docs" / "reference/externals.md").read_text(encoding="utf-8")
    assert [name for name in Registry().names() if f"&{name}[" not in manual] == []


def test_importing_the_caller_loads_no_library_and_no_runner():
    script = "import sys, engine.externals.caller; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = {"pydantic", "concurrent.futures", "engine.externals.library", "engine.externals.runner"}
    assert heavy.isdisjoint(done.stdout.split())
