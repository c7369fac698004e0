"""Run the Python scripts of a program. They come only from `solve --allow-scripts`, whose worker ends afterwards."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import io
import site
import sys
import time
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from clingo import Symbol

from engine.terms.values import RESERVED

_LAST_RESORT_SECONDS = 3


class _BadCall(Exception):
    """`@f` names no function, or its function gave no symbol."""


class Scripts:
    def __init__(self, codes: list[tuple[str, str]]) -> None:
        self._codes = codes
        self._module = types.ModuleType("__main__")
        self._called: str | None = None
        self.printed = ""
        self.failure: dict[str, Any] | None = None
        """The `message`, the `file` and `line` in a script, and the `function` that a rule was calling."""

    @property
    def main(self) -> Callable[[Any], object] | None:
        return main if callable(main := getattr(self._module, "main", None)) else None

    @contextlib.contextmanager
    def running(self, deadline: float) -> Iterator[None]:
        """Give the scripts the surroundings that they have in clingo, and keep what they print."""
        if not self._codes:
            yield
            return
        gc.enable()
        site.setquit()
        sys.modules["__main__"], sys.argv = self._module, ["clingo"]
        sys.path[:0] = dict.fromkeys([*(str(Path(file).absolute().parent) for file, _ in self._codes), str(Path.cwd())])
        from clingo.script import enable_python  # Not above: it keeps the `__main__` that it first sees.

        enable_python()
        # The worker's own watch needs the interpreter, which one long operation of a script can hold.
        late = max(deadline - time.monotonic(), 0) + _LAST_RESORT_SECONDS
        faulthandler.dump_traceback_later(min(late, 1e6), exit=True, file=2)
        kept = io.BytesIO()
        sys.stdout = sys.stderr = io.TextIOWrapper(kept, "utf-8", "backslashreplace", "\n", write_through=True)
        yield
        faulthandler.cancel_dump_traceback_later()
        self.printed = "" if kept.closed else kept.getvalue().decode(errors="replace")

    def define(self) -> None:
        for file, code in self._codes:
            if not self.failure:
                self.call(lambda code, file: exec(compile(code, file, "exec"), vars(self._module)), code, file)

    def call(self, function: Callable[..., object], *args: object) -> None:
        """What it raises becomes the `failure`."""
        try:
            function(*args)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, SystemExit) and not error.code:
                return
            files = {file for file, _ in self._codes}
            frames = list(traceback.walk_tb(error.__traceback__))
            places = [(frame.f_code.co_filename, line) for frame, line in frames]
            message = f"{type(error).__name__}: {error}"
            if isinstance(error, SyntaxError) and error.filename and error.lineno:
                places, message = [*places, (error.filename, error.lineno)], f"{type(error).__name__}: {error.msg}"
            file, line = next((place for place in reversed(places) if place[0] in files), (None, 0))
            self.failure = {
                "message": str(error) if isinstance(error, _BadCall) else message,
                "file": file,
                "line": line,
                "function": self._called,
                "in_function": any(self._called == frame.f_code.co_name for frame, _ in frames),
            }

    def context(self, own: Mapping[str, Callable[..., Any]], given: object) -> object:
        """For `Control.ground`: the compiler's `own` functions, then those of a `given` context and of the scripts."""

        def call(name: str, *args: Symbol) -> list[Symbol]:
            self._called = name
            if not callable(function := getattr(given, name, None) or getattr(self._module, name, None)):
                raise _BadCall(f"no script defines the function `{name}`")
            result = function(*args)
            results = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
            if wrong := [one for one in results if not isinstance(one, Symbol)]:
                raise _BadCall(f"`@{name}` gave {repr(wrong[0])[:80]}, which is no clingo.Symbol")
            self._called = None
            return results

        class Context:
            def __getattribute__(self, name: str) -> Callable[..., Any]:
                return own.get(name) or (lambda *args: call(name.removeprefix(RESERVED), *args))

        return Context()
