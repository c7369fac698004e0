"""Answer requests from the revision first, and only then from the record or by a call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from engine.errors import ExternalError, LedgerError, Location
from engine.externals.caller import Caller
from engine.externals.calls import Call, Request
from engine.history.sections import ANSWERS, PINNED
from engine.ledger import StaleError, State

Effects = Literal["made", "refused", "postponed"]
"""What becomes of an effectful call. A preview refuses it; an attempt without the writer's lock postpones it."""


def answer_name(request: Request, label: str | None = None) -> str:
    """A pure answer serves every site, so its name has no label."""
    return str(request) if label is None else f"{request} in {label}"


class StateOracle:
    """Without a `caller`, every answer must be in the state already."""

    def __init__(
        self, state: State, caller: Caller | None, obtained: dict[str, str], effects: Effects = "refused"
    ) -> None:
        self._state = state
        self._caller = caller
        self._effects = effects
        self.obtained = obtained
        """The answers that the state did not have, by name. A second attempt at a change reuses them."""

    def answer(self, requests: Sequence[tuple[Request, str, Location]]) -> list[tuple[str, Call]]:
        found = [self._stored(request, label) for request, label, _ in requests]
        # Several requests of one site may have the same inputs.
        missing = {
            (request, label): at for (request, label, at), known in zip(requests, found, strict=True) if not known
        }
        if not missing:
            return [known for known in found if known]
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
        served = {}
        calls = self._caller.serve([(request, at) for (request, _), at in missing.items()])
        for (request, label), call in zip(missing, calls, strict=True):
            name = answer_name(request, None if call.kind == "pure" else label)
            self.obtained[name] = call.to_json()
            served[request, label] = name, call
        return [known or served[request, label] for (request, label, _), known in zip(requests, found, strict=True)]

    def _stored(self, request: Request, label: str) -> tuple[str, Call] | None:
        for name in (answer_name(request, label), answer_name(request)):
            if not (stored := self._state.get(ANSWERS, {}).get(name)):
                stored = self._state.get(PINNED, {}).get(name) or self.obtained.get(name)
                if not stored:
                    continue
                self.obtained[name] = str(stored)
            return name, Call.from_json(str(stored))
        return None
