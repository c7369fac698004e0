"""What a run does to each item, as plain data that can go to a worker."""

from __future__ import annotations

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine import Atom, Call, Graph, Id, InputError, Limits
from engine.errors import Diagnostic
from engine.files import read_bytes
from engine.graph import internals
from engine.history.sections import CONSTANTS, RULES
from engine.history.snapshots import Snapshot
from engine.language.modules import is_header
from engine.packs.loading import load_pack, resolve_beside
from engine.reasoning.strategies.planner import Planner
from engine.tables import Row, TableOptions, read_rows
from engine.tables.suffixes import is_data_file
from engine.tables.text import read_text
from engine.terms.values import read_atom, write_prose

PLAN_SUFFIX = ".plan"

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Job:
    start: Snapshot
    """The rules, and the facts that all items share."""
    plan: str | None
    hooks: tuple[str, ...]
    """The functions, as `module:name`, that register the packs' externals."""
    files: Mapping[str, str]
    """The SHA-256 of each file that was named."""
    constants: Mapping[str, object]
    recordings: Sequence[Call]
    """The calls that the rule files carry."""

    @property
    def digest(self) -> str:
        """Changes with what decides the results, and not with where the files lie."""
        state = self.start.state
        rules = sorted(text for text in map(str, state.get(RULES, {}).values()) if not is_header(text))
        parts = [rules, sorted(self.start.told), sorted(state.get(CONSTANTS, {}).items()), self.plan]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def read_job(
    files: Sequence[File],
    inputs: File,
    *,
    packs: Sequence[str] = (),
    constants: Mapping[str, object] | None = None,
    limits: Limits | None = None,
    warnings: list[Diagnostic] | None = None,
    **options: Any,
) -> tuple[Job, list[Row]]:
    """The job of rule files, shared data files and at most one .plan file, and the rows of the batch.

    `options` say how to read the batch, as for `Graph.load`.
    """
    paths, limits = list(map(Path, files)), limits or Limits()
    plans = [path for path in paths if path.suffix.lower() == PLAN_SUFFIX]
    if len(plans) > 1 or (all(map(is_data_file, paths)) and not packs):
        raise InputError("a run needs rule files, or one plan", hint=f"a plan's file ends in {PLAN_SUFFIX}")
    plan = read_text(plans[0], limits) if plans else None
    wanted = [*packs, *["planner"] * bool(plans)]
    shared = {name: value for name, value in options.items() if name not in ("relation", "sheet")}
    with Graph(limits=limits) as graph:
        if wanted:
            load_pack(graph, *wanted)
        start = internals.snapshot(graph, *(path for path in paths if path not in plans), constants=constants, **shared)
        recordings = [call for call in reversed(graph.calls()) if call.model or call.kind != "pure"]
        warnings = [] if warnings is None else warnings
        warnings += start.warnings
        if plans and not start.relations.keys() - graph.relations.keys():
            options = {"relation": "row", **options}
        rows = read_rows(Path(inputs), start.relations, TableOptions(**options), limits, warnings)
        if plan is None and rows:
            warnings += start.gaps([rows[0].fact])
        if plan is not None and rows:
            try:
                plan_for(graph, plan, read_atom(rows[0].fact), rows[0].columns)
            except InputError as error:
                names = ", ".join(filter(None, map(input_name, rows[0].columns)))
                raise InputError(f"{plans[0]}: {error.message}", hint=f"the batch gives {names}") from None
    hooks = tuple({pack.python: None for pack in resolve_beside((), wanted).packs if pack.python})
    digests = {path.name: hashlib.sha256(read_bytes(path, limits)).hexdigest() for path in [*paths, Path(inputs)]}
    return Job(start._replace(warnings=[]), plan, hooks, digests, dict(constants or {}), recordings), rows


def input_name(heading: str) -> str | None:
    """`Net Sales (€)` is `net_sales` in a plan."""
    if not re.fullmatch("[a-z][A-Za-z0-9_]*", heading):
        plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
        heading = "_".join(re.findall("[a-z0-9]+", plain.lower()))
    return heading if heading[:1].isalpha() and heading not in ("not", "main") else None


def plan_for(graph: Graph, plan: str, row: Atom, columns: Sequence[str]) -> Planner:
    """A planner that has the plan, and each column of the row that the plan mentions as an input."""
    planner, words = Planner(graph), set(re.findall(r"\w+", plan))
    for heading, value in zip(columns, row.args, strict=True):
        if (name := input_name(heading)) and name in words:
            if isinstance(value, Id) and value in ("true", "false"):
                value = value == "true"
            elif isinstance(value, Atom | tuple | Id):
                value = write_prose(value)
            planner.give(name, value, heading)
    planner.add(plan)
    return planner
