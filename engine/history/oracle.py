"""Answer requests from the revision first, and only then from the record or by a call."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from engine.errors import ExternalError, LedgerError, Location
from engine.externals import builtins
from engine.externals.caller import Caller
from engine.externals.calls import Call, Request
from engine.history.sections import ANSWERS, PINNED
from engine.ledger import Entry, StaleError

Effects = Literal["made", "refused", "postponed"]
"""What becomes of an effectful call. A preview refuses it; an attempt without the writer's lock postpones it."""


def answer_name(request: Request, label: str | None = None) -> str:
    """A pure answer serves every site, so its name has no label."""
    return str(request) if label is None else f"{request} in {label}"


def request_name(answer: str) -> str:
    """Of the external atom that an answer's name is about."""
    return answer[1:].partition("[")[0]


class StateOracle:
    """Without a `caller`, every answer must be in the state already."""

    def __init__(
        self,
        state: Mapping[str, Mapping[str, Entry]],
        caller: Caller | None,
        obtained: dict[str, str],
        effects: Effects = "refused",
        replaced: Collection[Request] = (),
    ) -> None:
        self._state = state
        self._caller = caller
        self._effects = effects
        self.replaced = replaced
        self.obtained = obtained
        """The answers that the state did not have, by name. A second attempt at a change reuses them."""
        self.asked: dict[Request, None] = {}
        """The requests that those have answered."""

    def name(self, request: Request, label: str) -> str | None:
        """Of the answer that a request has at a site."""
        answers, pinned = self._state.get(ANSWERS, {}), self._state.get(PINNED, {})
        names = (answer_name(request, label), answer_name(request))
        return next((name for name in names if name in answers or name in pinned or name in self.obtained), None)

    def find(self, request: Request, label: str, at: Location) -> Call | None:
        if not (name := self.name(request, label)):
            stood_in = self._caller and request.name in self._caller.registry.stood_in
            return builtins.call(request, at) if builtins.find(request.name) and not stood_in else None
        if not (stored := self._state.get(ANSWERS, {}).get(name)):
            stored = self.obtained[name] = str(self._state.get(PINNED, {}).get(name) or self.obtained[name])
            self.asked[request] = None
        return Call.from_json(str(stored))

    def obtain(self, requests: Sequence[tuple[Request, str, Location]]) -> None:
        # Several requests of one site may have the same inputs.
        missing = {(request, label): at for request, label, at in requests if not self.find(request, label, at)}
        if not missing:
            return
        if not self._caller:
            (request, _), at = next(iter(missing.items()))
            raise LedgerError(f"the revision holds no answer for {request}", at, "check the ledger with `tenet verify`")
        for (request, _), at in missing.items() if self._effects != "made" else ():
            if (external := self._caller.registry.get(request.name)) and external.kind == "effectful":
                if self._effects == "postponed":
                    raise StaleError(f"{request} has an effect, and needs the writer's lock")
                raise ExternalError(
                    f"{request} has an effect, so a preview does not call it", at, "make the change itself"
                )
        calls = self._caller.serve([(request, at) for (request, _), at in missing.items()])
        for (request, label), call in zip(missing, calls, strict=True):
            self.obtained[answer_name(request, None if call.kind == "pure" else label)] = call.to_json()
