"""The answers of external atoms, as atoms that rest on their requests."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Protocol

from engine.beliefs.clauses import HostClause
from engine.errors import ExternalError, Location
from engine.externals.calls import Call, Request
from engine.language import syntax as s
from engine.language.requests import Site
from engine.terms.columns import arguments, arity_of
from engine.view.evaluation import compound
from engine.view.steps import Tables
from engine.view.view import Changed


class Oracle(Protocol):
    """Where answers come from."""

    replaced: Collection[Request]
    """The requests whose answers this change has edited."""

    def find(self, request: Request, label: str, at: Location) -> Call | None:
        """The answer to a request at a site, if it needs no call."""

    def obtain(self, requests: Sequence[tuple[Request, str, Location]]) -> None:
        """Make the calls, after which `find` has their answers."""


def rows_of_call(call: Call, outputs: int) -> Sequence[tuple[str, ...]]:
    """Without outputs, an atom holds unless the answer is `false`."""
    return call.rows if outputs else [() for row in call.rows[:1] if row != ("false",)]


def requests_at(site: Site, inputs: Sequence[str], tables: Tables) -> list[str]:
    """The atoms by which a site asks for something."""
    if len(inputs) != arity_of(site.request) - 1:
        return []
    index = tables[site.request].index(tuple(range(1, len(inputs) + 1)))
    return list(index[inputs[0] if len(inputs) == 1 else tuple(inputs)])


def request_of(site: Site, atom: str) -> Request:
    return Request(site.name, tuple(arguments(atom)[1:]))


class Asker(HostClause):
    """A request that has no answer yet gives no atom, and is left `waiting`."""

    oracle: Oracle

    def __init__(self, site: Site, ranked: Collection[str]) -> None:
        at = site.at
        asked = s.as_vars([f"In{place}" for place in range(arity_of(site.request))], at)
        outputs = s.as_vars([f"Out{place}" for place in range(site.outputs)], at)
        self._request, self._answer = (name.partition("/")[0] for name in (site.request, site.answer))
        head, request = s.Pred(self._answer, (asked[0], *outputs), at=at), s.Pred(self._request, asked, at=at)
        super().__init__(head, (request,), asked, s.Fun("", outputs, at=at), self._rows, ranked)
        self.site = site
        self.waiting: dict[str, None] = {}

    def _rows(self, key: str, *inputs: str) -> Iterable[str]:
        site = self.site
        if not (call := self.oracle.find(Request(site.name, inputs), site.label, site.at)):
            self.waiting[compound(self._request, (key, *inputs))] = None
            return ()
        rows = rows_of_call(call, site.outputs)
        if any(len(row) != site.outputs for row in rows):
            message = f"the recorded answer of {call.request} does not have {site.outputs} outputs"
            raise ExternalError(message, site.at, "if the function has changed, give it a new `version`")
        return [compound("", row) for row in rows]

    def prepare(self, changed: Mapping[str, Changed], now: Tables, before: Tables) -> tuple[list[str], list[str]]:
        stale: list[str] = []
        for request in self.oracle.replaced:
            for atom in requests_at(self.site, request.inputs, now) if request.name == self.site.name else ():
                stale += now[self.signature].index((0,))[arguments(atom)[0]]
                self.waiting[atom] = None
        return stale, []

    def finish(self) -> None:
        self.waiting = {}
