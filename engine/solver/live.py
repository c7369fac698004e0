"""The long-lived Control that grounds delta rules. `engine.language.deltas` describes its program."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from clingo import Number, Symbol, parse_term

from engine.solver.functions import Functions
from engine.solver.oneshot import new_control
from engine.solver.symbols import from_value, to_lines
from engine.terms.numbers import may_have_wide
from engine.terms.values import read_value


class Live(Functions):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._control = new_control(text, [])
        self._ground(["base"])
        self._round = 0
        self._gone: list[int] = []
        self._batches: list[int] = []
        self._unstored: list[str] = []
        self._instances: list[Symbol] = []

    def step(
        self,
        new: list[tuple[int, int, list[str]]],
        gone: list[int],
        joins: list[str],
        joined_to_each_other: bool,
        collect: bool,
        timed: bool,
    ) -> tuple[list[str], list[Any], list[float]]:
        """Ground the joins for new atoms. Each batch of those is a predicate, a first id and the atoms."""
        self._round += 1
        self._gone = gone
        for predicate, first, atoms in new:
            setattr(self, f"new_{predicate}", self._numbered(first, atoms).copy)
        self._batches = [predicate for predicate, _, _ in new]
        self._unstored = [f"store_{predicate}" for predicate in self._batches]
        parts = ["forget"] if gone else []
        if joined_to_each_other or not joins:
            parts, self._unstored = parts + self._unstored, []
        seconds = []
        if timed:
            self._ground(parts)
            for join in joins:
                started = time.perf_counter()
                self._ground([join])
                seconds.append(time.perf_counter() - started)
        self._ground([*([] if timed else parts + joins), *["emit"] * collect])
        instances, self._instances = self._instances, []
        # An instance with two new premises is found from each.
        return list(dict.fromkeys(to_lines(instances))), self.take_faults(), seconds

    def store_the_rest(self) -> None:
        """Atoms that their own joins do not read are stored after the reply, while the engine works on it."""
        if self._unstored:
            self._ground(self._unstored)
        for predicate in self._batches:
            delattr(self, f"new_{predicate}")

    def _ground(self, parts: Sequence[str]) -> None:
        self._control.ground([(part, ()) for part in parts], self)

    def _numbered(self, first: int, atoms: list[str]) -> list[Symbol]:
        """Each atom as `(Round, Id, Arguments...)`."""
        start, now = atoms[0].find("(") + 1, self._round
        texts = (
            [f"({now},{number},{atom[start:]}" for number, atom in enumerate(atoms, first)]
            if start
            else [f"({now},{first})"]
        )
        wide = []
        if may_have_wide(joined := ",".join(texts)):
            wide = [from_value(read_value(text)) for text in texts if may_have_wide(text)]
            joined = ",".join([text for text in texts if not may_have_wide(text)])
        return parse_term(f"({joined},)").arguments + wide if joined else wide

    def now(self) -> Symbol:
        return Number(self._round)

    def gone(self) -> list[Symbol]:
        return [Number(number) for number in self._gone]

    def emit(self, instance: Symbol, *verdicts: Symbol) -> Sequence[Symbol]:
        if not verdicts or all(verdict.number for verdict in verdicts):
            self._instances.append(instance)
        return ()
