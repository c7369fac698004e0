"""Change the answers of a revision: ask again, override, or renew those whose model or version has changed."""

from __future__ import annotations

from collections.abc import Sequence

from engine.errors import InputError, Source
from engine.externals import builtins
from engine.externals.calls import Call, Request
from engine.history.draft import Draft
from engine.history.oracle import answer_name
from engine.history.sections import ANSWERS, PINNED, texts
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.parser import parse_query


def in_use(workspace: Workspace) -> dict[str, Call]:
    return {name: Call.from_json(call) for name, call in sorted(texts(workspace.state, ANSWERS).items())}


def _request(draft: Draft, wanted: Call | Request | str) -> Request:
    if not isinstance(wanted, str):
        return Request(wanted.name, wanted.inputs)
    match [draft.program.constants.apply(literal) for literal in parse_query(Source("<request>", wanted))]:
        case [s.External(name, inputs, (), sign=0)] if not any(s.find(s.Var, *inputs)):
            return Request(name, tuple(map(str, inputs)))
    raise InputError(f"`{wanted}` is not a request", hint="write it as `answers` lists it: &name[inputs]")


def _names(draft: Draft, request: Request) -> list[str]:
    plain, stored = answer_name(request), draft.workspace.state.get(ANSWERS, {})
    if builtins.find(request.name):  # It is computed, so it has no stored answer until one is given.
        return [plain]
    if not (names := [name for name in stored if name == plain or name.startswith(answer_name(request, ""))]):
        raise InputError(f"no rule needs {request} now", hint="`answers` lists the requests that have an answer")
    return names


def _replace(draft: Draft, name: str, call: Call) -> None:
    draft.put(ANSWERS, name, call.to_json())
    if call.kind == "pure":
        draft.put(PINNED, name, call.to_json())


def ask_again(draft: Draft, wanted: Call | Request | str) -> None:
    request = _request(draft, wanted)
    for name in _names(draft, request):
        # Kept for a second attempt at the commit, which must not repeat the call.
        if name not in draft.move.obtained:
            draft.move.obtained[name] = draft.caller.serve([(request, None)], fresh=True)[0].to_json()
        _replace(draft, name, Call.from_json(draft.move.obtained[name]))


def override(draft: Draft, wanted: Call | Request | str, rows: Sequence[Sequence[object]]) -> None:
    request = _request(draft, wanted)
    for name in _names(draft, request):
        _replace(draft, name, draft.caller.override(request, rows))


def renew(draft: Draft) -> None:
    """Let go of pure answers that another model or version may have given. The record returns those that still fit."""
    pinned = draft.workspace.state.get(PINNED, {})
    for name, call in in_use(draft.workspace).items():
        external = draft.caller.registry.get(call.name)
        if not external or call.kind != "pure" or name in pinned or name in draft.edits.get(ANSWERS, ()):
            continue
        if call.version != external.version or (call.model and draft.caller.models):
            draft.put(ANSWERS, name, None)
