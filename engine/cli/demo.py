"""`tenet demo`. Each act shows what the engine did, and checks it against figures that are worked out apart."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated

from typer import Option

import engine
from engine.cli import output
from engine.errors import EngineError, InputError
from engine.graph import Graph
from engine.reasoning import demo as story
from engine.reasoning.strategies.planner import Piece, Planner

_EXPECTED = {
    "growth": Fraction(525, 5600),
    "net_debt": 136_800_000,
    "profit": 85_500_000,
    "cover": 9,
    "leverage": Fraction(8, 5),
    "margin": Fraction(855, 6125),
}
_AFTER_ERRATUM = {
    "profit": 67_500_000,
    "cover": Fraction(675, 95),
    "leverage": Fraction(1368, 675),
    "margin": Fraction(675, 6125),
}


class _CheckFailed(EngineError):
    exit_status = 1


def demo(
    db: Annotated[Path | None, Option(metavar="FILE", help="Keep the demo's ledger in this new file.")] = None,
) -> None:
    """Analyse an invented annual report, and check each step. Nothing is downloaded.

    It shows a plan, a killed process, a refused proposal, gated steps, an erratum, a withdrawn value and a replay.
    A script stands in for the model. The exit status is 1 if a check fails.
    """
    if db and os.path.lexists(db):
        raise InputError(f"{db} exists already", hint="name a new file")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        ledger = db or Path(folder, "demo.db")
        with Graph(ledger) as graph:
            _say("Quillfeather Instruments is an invented company. A script stands in for the model; the rest is real.")
            _plan(graph)
        _kill(ledger)
        model = story.stand_in()
        with Graph(ledger, model=model) as graph:
            planner = Planner(graph)
            _resume(planner, model.prompts)
            _gates(graph)
            _erratum(planner, model.prompts)
            _withdrawal(planner)
            beliefs = graph.atoms()
        _replay(ledger, beliefs)
    _say("\nEvery check passed." + (f" See the history with: tenet log --db {db}" if db else ""))


def _say(text: str) -> None:
    output.print_lines([text])


def _show(lines: Iterable[object]) -> None:
    output.print_lines(f"   {line}" for line in lines)


def _check(holds: bool, claim: str) -> None:
    if not holds:
        raise _CheckFailed(f"the demo's check failed: {claim}")
    _say(f"   ok: {claim}")


def _values(planner: Planner) -> dict[str, object]:
    return {name: state.value for name, state in planner.states().items() if state.status == "done" and "." not in name}


def _number(value: object) -> str:
    return f"{float(value):,.4f}".rstrip("0").rstrip(".") if isinstance(value, int | Fraction) else str(value)


def _cells() -> Mapping[str, str]:
    return {given.id: f"{given.row} {given.column}" for given in story.givens() if given.cell}


def _plan(graph: Graph) -> None:
    _say(f"\n1. A plan, over the {len(story.givens())} numbers of the report")
    planner, cells = story.begin(graph), _cells()
    states = planner.states()
    for piece in story.PLAN:
        needs = ", ".join(cells.get(need, need) for need in states[piece.name].uses)
        author = "the plan" if piece.formula else "the model" if piece.method == "calculation" else "a stock method"
        _show([f"{piece.name:9} formula from {author:15} needs {needs}"])
    _check(set(_values(planner)) == {"growth", "net_debt"}, "the pieces that need no model are done at once")
    try:
        planner.add([Piece("bonus", formula="(profit - tax) / 10"), Piece("tax", formula="(profit - bonus) / 4")])
    except InputError as error:
        _show([f"With two pieces that need each other, {error.message}"])
    _check(planner.states() == states, "a cycle is refused before any call")


def _kill(ledger: Path) -> None:
    _say("\n2. A kill: another process works on the plan, and is killed in the middle of its second call")
    path = os.pathsep.join(filter(None, [str(Path(engine.__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", story.__name__, str(ledger)]
    environment = {**os.environ, "PYTHONPATH": path}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as child:
        try:
            was_working = child.stdout is not None and child.stdout.readline().strip() == story.STALLED
        finally:
            child.kill()
            child.wait()
    _check(was_working and child.returncode != 0, f"process {child.pid} was killed, with status {child.returncode}")


def _resume(planner: Planner, prompts: list[str]) -> None:
    kept = _values(planner)
    planner.run()
    values = _values(planner)
    _show(f"{name:9} {_number(value):12} {'kept' if name in kept else 'resumed'}" for name, value in values.items())
    _check("profit" in kept and len(prompts) == 2, "the finished call was kept, and only the other two were made")
    _check(values == _EXPECTED, "every figure is exact")


def _gates(graph: Graph) -> None:
    _say(f"\n3. A refused proposal: {story.QUESTION}")
    outcome = story.answer(graph)
    first, last = outcome.attempts[0], outcome.attempts[-1]
    reasons = [(gate, reason) for gate, reasons in first.verdict.refusals.items() for reason in reasons]
    _show(f"> {line}" for line in first.reply.splitlines())
    _show(f"refused by {gate}: {reason}" for gate, reason in reasons)
    _check("no_source" in first.verdict.refusals, "a number that is not in the report is refused")
    _check(reasons[0][1] in last.prompt, "the reason went back to the model")

    _say("\n4. Gated steps: the second proposal")
    sources = [source for step in last.verdict.steps for source in step.sources]
    for step in last.verdict.steps:
        _show([f"#{step.index}  {step.written} = {_number(step.value)}"])
        _show(f"      {source.text:6} {source}" for source in step.sources)
    cited = {given.id for source in sources for given in source.givens}
    traced = all(source.origin in ("given", "step") for source in sources)
    _check(traced and cited == {story.BORROWINGS, "t2_r3_c3"}, "each operand is a cell or an earlier step")
    _check(outcome.decided and _number(outcome.answer) == "0.1055", f"the answer {_number(outcome.answer)} is decided")


def _erratum(planner: Planner, prompts: list[str]) -> None:
    _say(f"\n5. An erratum: {_cells()[story.COST]} should read {_number(story.CORRECTED_COST / 10**6)}")
    before, calls = _values(planner), len(prompts)
    change = planner.correct(story.COST, story.CORRECTED_COST)
    after = _values(planner)
    _show(f"{name:9} {_number(before.get(name))} -> {_number(after.get(name))}" for name in _AFTER_ERRATUM)
    moved = {atom.args[0] for atom in change.added if atom.name == "product"} - {story.COST}
    _check(after == _EXPECTED | _AFTER_ERRATUM and moved == set(_AFTER_ERRATUM), "only what used the cell changed")
    _check(len(prompts) == calls, "no model call was made")


def _withdrawal(planner: Planner) -> None:
    _say(f"\n6. A withdrawn value: {_cells()[story.CASH]}")
    before = _values(planner)
    planner.withdraw(story.CASH, story.WITHDRAWAL)
    lost = {name: state for name, state in planner.states().items() if state.status != "done"}
    _show(f"{name:9} {state.status}: {state.reason}" for name, state in lost.items())
    explained = all(story.WITHDRAWAL in state.reason for state in lost.values())
    _check(set(lost) == {"net_debt", "leverage"} and explained, "what used it is open again, and says why")
    _check(_values(planner) == {name: before[name] for name in before.keys() - lost.keys()}, "the rest stands")


def _replay(ledger: Path, beliefs: list[engine.Atom]) -> None:
    _say("\n7. A replay: all of it again from an empty branch, with no model")
    with Graph(ledger, replay=True) as graph:
        revisions = graph.verify()
        _check(revisions > 0, f"the ledger's {revisions} revisions verify")
        again = graph.at(0).fork("replay")
        planner = story.begin(again)
        planner.run()
        story.answer(again)
        planner.correct(story.COST, story.CORRECTED_COST)
        planner.withdraw(story.CASH, story.WITHDRAWAL)
        _check(again.atoms() == beliefs, f"all {len(beliefs)} beliefs are identical")
        _check(again.call_counts[0] == 0, "every answer came from the record")
