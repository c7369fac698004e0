"""Tell a task, serve the questions that the rules open, and read the gates."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from engine import Atom, ExternalError, Graph, Id, InputError
from engine.errors import UnusableReplyError, did_you_mean
from engine.packs import load_pack
from engine.packs.catalog import Catalog, all_packs
from engine.packs.manifest import FILE_NAME
from engine.packs.pack import Pack
from engine.packs.requests import forget, out_of_calls, serve
from engine.packs.resolution import resolve
from engine.reasoning.strategies.result import Result, read_result
from engine.reasoning.strategies.settings import checked_text, setting_facts
from engine.terms.values import Value, write_value

if TYPE_CHECKING:
    from engine.tools import Toolbox

_SOURCE = "reason"
_RUN = re.compile(r"(?!not\Z)[a-z][A-Za-z0-9_]{0,63}")


def _builds_on(pack: Pack, catalog: Catalog) -> set[str]:
    return {below.key for below in resolve([pack.folder], catalog).packs[:-1]}


def names() -> list[str]:
    """The packs on this machine that build on the kernel. No pack's code runs."""
    catalog, found = Catalog(all_packs()), set()
    for pack in catalog.packs:
        with contextlib.suppress(InputError):
            if "kernel" in _builds_on(pack, catalog):
                found.add(pack.name)
    return sorted(found)


def _find(strategy: str) -> tuple[str, set[str]]:
    """A strategy's name, and the packs that it builds on."""
    catalog = Catalog(all_packs())
    if catalog.named(strategy) or (strategy and Path(strategy, FILE_NAME).exists()):
        pack = catalog.find(strategy)
        if "kernel" in (below := _builds_on(pack, catalog)):
            return pack.name, below
    known = names()
    hint = f"{did_you_mean(strategy, set(known)) or ''} The strategies are {', '.join(known)}"
    raise InputError(f"there is no strategy called {strategy!r}", hint=hint.strip())


def reason(
    graph: Graph,
    task: str,
    strategy: str,
    *,
    run: str | None = None,
    settings: Mapping[str, object] | None = None,
    tools: Toolbox | None = None,
    retry: bool = False,
) -> Result:
    """Work on a task with a strategy, given by its pack's name or folder.

    `settings` holds numbers, and inputs as lists of texts. The same request to the same models takes up the run that
    the graph has, with any corrections. With `retry`, its failed calls are made again.
    """
    task, (name, below) = checked_text(task, "the task"), _find(strategy)
    load_pack(graph, strategy)
    facts = setting_facts(graph, _constant(name), settings or {})
    if "tool-requests" not in below:
        return _work(graph, _start(graph, task, name, run, facts), name, retry)

    from engine.reasoning.strategies.acting import serve_tools, tool_facts
    from engine.tools import Toolbox

    with contextlib.nullcontext(tools) if tools else Toolbox() as toolbox:
        started = _start(graph, task, name, run, [*facts, *tool_facts(toolbox)])
        return _work(graph, started, name, retry, lambda only: serve_tools(graph, toolbox, only))


def critique(graph: Graph, task: str, answer: str) -> Result:
    """The verdict of the judge role on an answer: "accepted" or "rejected", with its review as the reason."""
    task, answer = checked_text(task, "the task"), checked_text(answer, "the answer")
    load_pack(graph, "kernel")
    facts = setting_facts(graph, Id("critique"), {"answer": answer})
    return _work(graph, _start(graph, task, "critique", None, facts), "critique", retry=False)


def _constant(name: str) -> Id:
    return Id(name.replace("-", "_"))


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _start(graph: Graph, task: str, name: str, named: str | None, settings: list[Atom]) -> Id:
    if named is not None and not (isinstance(named, str) and _RUN.fullmatch(named)):
        raise InputError(f"{named!r} cannot name a run", hint="start with a to z, and go on with letters, digits or _")
    strategy = _constant(name)
    request = _digest([strategy, task, *map(str, settings)])
    models = _digest({role: [model.name, dict(model.settings)] for role, model in graph.models.items()})
    run = Id(named or f"run_{_digest([request, models])[:8]}")
    if not named and not graph.models:
        # As with any recorded call: if no model is named, what another has answered serves.
        earlier = graph.query(f'reason_origin(Run, "{request}", _), model_sent((Run, _), _, _, _, _)')
        run = earlier[0]["Run"] if earlier else run

    for row in graph.query(f"reason_task({run}, Strategy, Task)"):
        # Version 0.1 kept the runs of other models apart by spaces after the task.
        if (row["Strategy"], row["Task"].rstrip()) != (strategy, task):
            raise InputError(f"the run {run} has another task or strategy", hint="give this one another name")
        # Telling the inputs again would bring back those that the user has retracted.
        if not settings or graph.query(f'reason_origin({run}, "{request}", _)'):
            return run
    # A run keeps its replies for as long as it keeps its models.
    kept = graph.query(f"reason_origin({run}, _, Models)")
    models = kept[0]["Models"] if kept and not graph.models else models
    afresh = not kept or kept[0]["Models"] != models
    facts = [*settings, Atom("reason_origin", request, models)]
    if afresh:
        facts += [Atom("reason_task", strategy, task), *_scope(graph, task, models)]
    with graph.transaction(f"reason by {name}"):
        if afresh and kept:
            forget(graph, [(run, row["Q"]) for row in graph.query(f"model_settled(({run}, Q))")])
            graph.retract([Atom("model_scope", run, row["S"]) for row in graph.query(f"model_scope({run}, S)")])
        graph.retract(_surplus(graph, run, facts))
        graph.tell([Atom(fact.name, run, *fact.args) for fact in facts], source=_SOURCE)
    return run


def _scope(graph: Graph, task: str, models: str) -> list[Atom]:
    """The first models to work on a task share their replies with any other rule. Later ones get a scope."""
    rows = graph.query("reason_task(Run, _, Task), reason_origin(Run, _, Models), not model_scope(Run, _)")
    first = {row["Models"] for row in rows if row["Task"] == task}
    return [Atom("model_scope", models)] if graph.models and first and models not in first else []


def _surplus(graph: Graph, run: Id, facts: list[Atom]) -> list[Atom]:
    """What new facts replace without a key: the former tools, and the end of each list that is now shorter."""
    counts = {fact.args[0]: fact.args[1] for fact in facts if fact.name == "reason_given"}
    tools = graph.query(f"reason_tool({run}, N, Text)") if "reason_tool/3" in graph.predicates else []
    return [Atom("reason_tool", run, row["N"], row["Text"]) for row in tools] + [
        Atom("thought", run, name, row["Author"], row["Text"])
        for given in graph.query(f"reason_given({run}, Input, Count), reason_takes(_, Input, Kind, _)")
        for position in range(counts.get(given["Input"], given["Count"]), given["Count"])
        for name in [Atom(given["Kind"], position + 1)]
        for row in graph.query(f"thought({run}, {name}, Author, Text)")
    ]


def _work(
    graph: Graph, run: Id, strategy: str, retry: bool, act: Callable[[Callable[[Value], bool]], int] = lambda only: 0
) -> Result:
    """`act` settles the calls of tools that are due, and returns their number."""

    def is_ours(id: Value) -> bool:
        return isinstance(id, tuple) and id[:1] == (run,)

    if retry and (failed := graph.query(f"model_failure(({run}, Q), _)")):
        forget(graph, [(run, row["Q"]) for row in failed])
    before = graph.model_call_counts[0]
    while True:
        _refuse_silence(graph, run, serve(graph, is_ours).failures)
        if not act(is_ours):
            break
        if (spent := graph.model_call_counts[0] - before) >= max(1, graph.limits.calls) and graph.query(
            f"model_due(({run}, _), _, _, _, _)"
        ):
            raise out_of_calls(spent)
    return read_result(graph, run, strategy, graph.model_call_counts[0] - before)


def _refuse_silence(graph: Graph, run: Id, failures: Mapping[str, ExternalError]) -> None:
    """A role that has given no reply at all, not even a bad one, is out of reach. Its questions stay open."""
    silent = {id: error for id, error in failures.items() if not isinstance(error.__cause__, UnusableReplyError)}
    sent = graph.query(f"model_sent(({run}, Q), _, _, Role, _)") if silent else []
    heard = {row["Role"] for row in sent if write_value((run, row["Q"])) not in silent}
    if unheard := [(run, row["Q"]) for row in sent if row["Role"] not in heard]:
        forget(graph, unheard)
        error = silent[write_value(unheard[0])]
        raise ExternalError(f"the model gave no reply: {error.reason}", hint=error.hint) from error
