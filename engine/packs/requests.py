"""The driver of the `model-requests` pack: it sends what the rules want asked, until they want nothing more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from engine import Atom, ExternalError, Graph, LimitError
from engine.errors import UnusableReplyError
from engine.externals import unusable
from engine.externals.calls import Request
from engine.graph import internals
from engine.terms.values import Value, write_value

_SOURCE = "model-requests"
_COLUMNS = "Id, Prompt, Type, Role, Sample"
_MAX_ROUNDS = 10_000


class Served(NamedTuple):
    answered: int
    """How many requests got a reply, live or from the record."""
    failures: dict[str, ExternalError]
    """By the text of the request's id."""


def serve(graph: Graph, only: Callable[[Value], bool] = lambda id: True) -> Served:
    """Send every request that is due, and those that the replies lead to. All of them share one budget of calls.

    A failed call becomes a `model_failure`. If no call could be tried, as with no model or a gap in a replay, that is
    an error, and the request stays due. So does one whose id `only` turns down.
    """
    answered, failures = 0, dict[str, ExternalError]()
    before = graph.model_call_counts[0]
    for _ in range(_MAX_ROUNDS):
        if outdated := [row["Id"] for row in graph.query("model_outdated(Id)") if only(row["Id"])]:
            forget(graph, outdated)
            continue
        due = [Atom("model_sent", *_columns(row)) for row in graph.query(f"model_due({_COLUMNS})") if only(row["Id"])]
        if not due:
            return Served(answered, failures)
        silent = sum(not isinstance(error.__cause__, UnusableReplyError) for error in failures.values())
        if (spent := graph.model_call_counts[0] - before + silent) and spent >= graph.limits.calls:
            raise out_of_calls(spent)
        failed = _send(graph, due)
        answered += len(due) - len(failed)
        failures |= {write_value(fact.args[0]): error for fact, error in failed.items()}
    raise LimitError(f"the rules still have questions after {_MAX_ROUNDS} rounds", hint="give them a budget")


def out_of_calls(spent: int) -> LimitError:
    hint = "go on with the same command, or allow more with --max-calls (in Python, `Limits(calls=...)`)"
    return LimitError(f"the rules still have questions after {spent} live calls", hint=hint)


def forget(graph: Graph, ids: Iterable[Value]) -> None:
    """Withdraw replies and failures, so that their requests are due again. A reply then returns from the record."""
    facts = []
    for id in ids:
        sent = graph.query(f"model_sent({write_value(id)}, Prompt, Type, Role, Sample)")
        facts += [Atom("model_sent", *_columns({"Id": id, **row})) for row in sent]
        failed = graph.query(f"model_failure({write_value(id)}, Reason)")
        facts += [Atom("model_failure", id, row["Reason"]) for row in failed]
    graph.retract(facts, message="reopen model requests")


def count_replies(graph: Graph, ids: str) -> int:
    """How many distinct requests whose id matches a pattern got a reply, usable or not."""
    sent, scopes = f"model_sent({ids}, Prompt, Type, Role, Sample)", _scopes(graph)

    def matching(query: str) -> set[Request]:
        return {_request(Atom("model_sent", *_columns(row)), scopes) for row in graph.query(f"{query}, Id = {ids}")}

    record = internals.record(graph)
    failed = {request for request in matching(f"{sent}, model_failure({ids}, _)") if unusable.notes(record, request)}
    return len(matching(f"{sent}, not model_failure({ids}, _)") | failed)


def _columns(row: dict[str, Value]) -> list[Value]:
    return [row[name] for name in _COLUMNS.split(", ")]


def _send(graph: Graph, due: list[Atom]) -> dict[Atom, ExternalError]:
    """One change makes its calls side by side. A failure refuses it, and the next try finds the rest in the record."""
    failed: dict[Atom, ExternalError] = {}
    while True:
        notes = [Atom("model_failure", fact.args[0], error.reason) for fact, error in failed.items()]
        try:
            graph.tell([*due, *notes], source=_SOURCE, message=f"send {len(due)} model request{'s' * (len(due) > 1)}")
        except ExternalError as error:
            scopes = _scopes(graph)
            culprits = [fact for fact in due if fact not in failed and _request(fact, scopes) == error.request]
            if not culprits:
                raise
            failed |= dict.fromkeys(culprits, error)
        else:
            return failed


def _scopes(graph: Graph) -> dict[Value, Value]:
    """A ledger may hold a version of the pack that has none."""
    rows = graph.query("model_scope(Owner, Scope)") if "model_scope/2" in graph.relations else []
    return {row["Owner"]: row["Scope"] for row in rows}


def _request(sent: Atom, scopes: Mapping[Value, Value]) -> Request:
    id, prompt, kind, role, sample = sent.args
    if isinstance(id, tuple) and len(id) == 2 and id[0] in scopes:
        role = (role, scopes[id[0]])
    name, options = (kind.name.replace("one_of", "enum"), kind.args) if isinstance(kind, Atom) else (kind, ())
    return Request(f"llm.{name}", tuple(map(write_value, (prompt, *options, role, sample))))
