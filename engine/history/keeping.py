"""Which answers a revision keeps: those of the requests that hold, other than what a built-in would compute anyway."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from engine.beliefs.answers import request_of, requests_at
from engine.beliefs.beliefs import Beliefs
from engine.errors import ExternalError
from engine.externals import builtins
from engine.externals.calls import Call, Request
from engine.history.oracle import StateOracle, answer_name, request_name
from engine.history.sections import ANSWERS, PINNED
from engine.ledger import Edits, Entry

Sections = Mapping[str, Mapping[str, Entry | None]]


def builtins_in(sections: Sections) -> set[str]:
    """The built-ins that have an answer there: from an override, or from a release that stored them."""
    names = {request_name(name) for section in (ANSWERS, PINNED) for name in sections.get(section, ())}
    return set(filter(builtins.find, names))


def computable(answers: Mapping[str, Entry | None], pinned: Collection[str]) -> list[str]:
    """The names of the answers that say what their built-in says today."""
    found = []
    for name, text in answers.items():
        if text and builtins.find(request_name(name)) and name not in pinned:
            call = Call.from_json(str(text))
            try:
                found += [name] * (builtins.call(call.request).rows == call.rows)
            except ExternalError:
                continue
    return found


def replaced_requests(edits: Edits, state: Sections) -> list[Request]:
    """For edits that have not been applied."""
    texts = (text or state.get(ANSWERS, {}).get(name) for name, text in edits.get(ANSWERS, {}).items())
    return [Call.from_json(str(text)).request for text in texts if text]


def answer_edits(beliefs: Beliefs, oracle: StateOracle, edited: Iterable[str], whole: bool) -> dict[str, Entry | None]:
    """After an update. With `whole` every stored answer is in doubt, and else those that the update has touched."""
    stored, sites, tables = beliefs.view.state[ANSWERS], beliefs.program.sites, beliefs.view.beliefs
    if whole or beliefs.asked_anew:
        beliefs.require(site.request for site in sites)
        held = [(request_of(site, atom), site.label) for site in sites for atom in tables[site.request]]
        doubtful = list(stored)
    else:
        changed = [(site, beliefs.changed[site.request]) for site in sites if site.request in beliefs.changed]
        requests = {
            *oracle.replaced,
            *oracle.asked,
            *(request_of(site, a) for site, each in changed for a in each.removed),
        }
        pairs = [(request, site) for request in sorted(requests) for site in sites if site.name == request.name]
        beliefs.require({site.request for _, site in pairs})
        held = [(request, site.label) for request, site in pairs if requests_at(site, request.inputs, tables)]
        doubtful = [*edited, *(answer_name(request, label) for request, site in pairs for label in (site.label, None))]
    in_use = {oracle.name(request, label) for request, label in held}
    gone: dict[str, Entry | None] = {name: None for name in doubtful if name not in in_use and name in stored}
    return gone | {name: call for name, call in oracle.obtained.items() if name in in_use and name not in stored}
