"""The answers of external atoms, as the network sees them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from engine.beliefs.keepers import Keeper
from engine.beliefs.network import Instance, Network, Node, Table
from engine.errors import ExternalError, Location
from engine.externals.calls import Call, Request
from engine.language.requests import Site
from engine.terms.values import split_atom


class Oracle(Protocol):
    """Where answers come from. Each has a name, by which the revision keeps it."""

    def answer(self, requests: Sequence[tuple[Request, str, Location]]) -> list[tuple[str, Call]]:
        """The name and the call that answer each request, given with its site's label and location."""


class Asker(Keeper):
    """Watches the requests of one site. `Answers` serves the askers of a level together."""

    def __init__(self, site: Site, network: Network, table: Callable[[str], Table]) -> None:
        super().__init__(network, table(site.answer), table(site.request))
        self.site = site
        self.served: dict[Node, tuple[str, Call, list[Instance]]] = {}

    def accept(self, node: Node, name: str, call: Call) -> None:
        key = split_atom(node.text)[1][0]
        rows = call.rows if self.site.outputs else [() for row in call.rows[:1] if row != ("false",)]
        if any(len(row) != self.site.outputs for row in rows):
            message = f"the recorded answer of {call.request} does not have {self.site.outputs} outputs"
            raise ExternalError(message, self.site.at, "if the function has changed, give it a new `version`")
        self.served[node] = name, call, [self._vouch(node, key, *row) for row in rows]

    def withdraw(self, node: Node) -> str:
        name, _, instances = self.served.pop(node)
        for instance in instances:
            self._network.drop(instance)
        return name


class Answers:
    def __init__(self, sites: Iterable[Site], network: Network, table: Callable[[str], Table]) -> None:
        self.askers = [Asker(site, network, table) for site in sites]
        self.in_use: dict[str, dict[Node, Asker]] = defaultdict(dict)
        """By an answer's name, the true requests that it serves."""
        self.released: set[str] = set()
        """The names that have lost a request since this was last cleared."""

    def refresh(self, names: Iterable[str]) -> None:
        """Have the requests served again whose answers were replaced."""
        for name in names:
            for node, asker in list(self.in_use.get(name, {}).items()):
                self._withdraw(asker, node)
                asker.touch(node)

    def _withdraw(self, asker: Asker, node: Node) -> None:
        name = asker.withdraw(node)
        self.released.add(name)
        del self.in_use[name][node]
        if not self.in_use[name]:
            del self.in_use[name]

    def settle(self, askers: Sequence[Asker], oracle: Oracle) -> None:
        """If the oracle raises, the requests stay waiting."""
        waiting = []
        for asker in askers:
            for node in asker.touched:
                if node.true and node not in asker.served:
                    waiting.append((asker, node))
                elif not node.true and node in asker.served:
                    self._withdraw(asker, node)
        requests = [
            (Request(asker.site.name, tuple(split_atom(node.text)[1][1:])), asker.site.label, asker.site.at)
            for asker, node in waiting
        ]
        for (asker, node), (name, call) in zip(waiting, oracle.answer(requests) if requests else [], strict=True):
            asker.accept(node, name, call)
            self.in_use[name][node] = asker
        for asker in askers:
            asker.touched.clear()
