"""Which rules have fired.

A rule fires when its body holds in a candidate: an answer set of the program without its constraints and costs. A
stratified program has one candidate, its beliefs. So a constraint fires when it refuses a change or rules a candidate
out, a cost when a candidate would pay it, and an `ensure` when it fails.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from engine.errors import EngineError, Location
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.closed import compile_closed
from engine.language.concepts import PRIVATE_UNMET, UNMET
from engine.language.program import Program
from engine.solver import runs
from engine.terms.values import RESERVED, split_atom

_FIRED = f"{RESERVED}fired"


def _judges(rule: s.Rule) -> bool:
    return rule.head is None or (isinstance(rule.head, s.Action) and rule.head.kind == ":~")


def _authored(program: Program) -> Iterator[s.Rule]:
    """Without directives, and without the helpers that the compiler adds under an author's location."""
    for rule in program.rules:
        match rule.head:
            case s.Action(kind) if kind != ":~":
                pass
            case s.Pred(name) if name.startswith(RESERVED) and not name.startswith(PRIVATE_UNMET):
                pass
            case s.Pred(name, (s.Var(), _)) if name == UNMET:
                pass
            case _:
                yield rule


class Coverage:
    """Rules are known by file and offset, so that several test files may cover one rule file together."""

    def __init__(self, covered: Callable[[str], bool]) -> None:
        self._covered = covered
        self.rules: dict[tuple[Path, int], Location] = {}
        self._fired: set[tuple[Path, int]] = set()

    def never_fired(self) -> list[Location]:
        return [self.rules[key] for key in sorted(self.rules.keys() - self._fired)]

    def observe(self, workspace: Workspace) -> None:
        """Note the rules that fire in a state, which may be one that is being refused."""
        rules = [rule for rule in _authored(workspace.program) if self._covered(rule.at.file)]
        files = {name: Path(name).resolve() for name in {rule.at.file for rule in rules}}
        keys: list[tuple[Path, int]] = []
        probes = []
        for rule in rules:
            key = files[rule.at.file], rule.at.start
            self.rules.setdefault(key, rule.at)
            if key not in self._fired:
                body = tuple(literal for literal in rule.body if not isinstance(literal, s.Theory))
                probes.append(s.Rule(s.Pred(_FIRED, (s.Num(len(keys), at=rule.at),), at=rule.at), body, at=rule.at))
                keys.append(key)
        if not probes:
            return
        search = workspace.beliefs.search
        facts = search.facts(probes)
        verbatim = [s.Declaration("#show", f"{_FIRED}/1", at=probes[0].at), *workspace.program.theories]
        # Coverage is advice: a probe that reaches a limit must not fail a test.
        with contextlib.suppress(EngineError):
            compiled = compile_closed([*(rule for rule in search.rules if not _judges(rule)), *probes], facts, verbatim)
            outcome = runs.solve(workspace.solver, compiled, workspace.budget(len(facts)), models=0, mode="brave")
            self._fired.update(keys[int(split_atom(atom)[1][0])] for model in outcome.models for atom in model)
