"""Fitting a reply into an agent's context, and saying how to get the rest.

A reply is cut as a smaller `limit` would have cut it, so `offset` goes on where it ends.
"""

from __future__ import annotations

import bisect
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from bridges.api import Operation
from bridges.api.results import lines_of

Fields = dict[str, Any]

CHARACTERS = 16_000
"""Of a reply's JSON, unless its call asks for many items."""
_FOR_EACH_ITEM = 400
"""The room that a `limit` above the default makes."""
_FOR_ADVICE = 400
_SHORTEST = 60

_NOT_PAGED = {"columns", "warnings", "sources", "ready"}
_PAGED_MAPPINGS = {"branches", "notes"}
_LINES_LEFT = re.compile(r"\n?\.\.\. and [0-9]+ more lines\Z")


def as_text(fields: Fields) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _clipped(value: Any, longest: int) -> Any:
    """With no text of over `longest` characters, and no list or mapping of over a twentieth as many items."""
    if isinstance(value, str) and len(value) > longest:
        return f"{value[:longest]}... ({len(value) - longest:,} more characters)"
    if isinstance(value, list):
        return [_clipped(item, longest) for item in value[: longest // 20]]
    if isinstance(value, dict):
        # A record keeps all its fields, and none has this many.
        return {key: _clipped(item, longest) for key, item in list(value.items())[: max(longest // 20, 50)]}
    return value


def shortened(fields: Fields, room: int = CHARACTERS) -> Fields:
    """The fields, with their long texts and lists clipped until they fit."""
    clipped, longest = fields, room
    while len(as_text(clipped)) > room and longest > _SHORTEST:
        longest //= 2
        clipped = {name: _clipped(value, longest) for name, value in fields.items()}
    return clipped


def _pages(fields: Fields) -> dict[str, list[Any]]:
    """What `limit` and `offset` choose from, as lists."""
    pages = {name: value for name, value in fields.items() if isinstance(value, list) and name not in _NOT_PAGED}
    pages |= {name: list(fields[name].items()) for name in _PAGED_MAPPINGS if isinstance(fields.get(name), dict)}
    if "total_lines" in fields:
        text = _LINES_LEFT.sub("", fields["text"])
        pages["text"] = text.split("\n") if text else []
    return pages


def _first(count: int, fields: Fields, pages: Mapping[str, list[Any]], offset: int) -> Fields:
    cut = {name: type(fields[name])(items[:count]) for name, items in pages.items() if name != "text"}
    if "text" in pages and count < len(pages["text"]):
        cut["text"] = lines_of(pages["text"][:count], fields["total_lines"] - offset - count)
    if "more" in fields and any(len(items) > count for items in pages.values()):
        cut["more"] = True
    return fields | cut


def _way_on(operation: Operation, fields: Fields, seen: int, served: Collection[str]) -> str:
    if "offset" in operation.arguments.model_fields and (operation.read_only or fields.get("revision") is None):
        return f"For the rest, call `{operation.name}` again with offset={seen}."
    if operation.read_only:
        bounds = [f"`{name}`" for name in ("limit", "depth") if name in operation.arguments.model_fields]
        return f"For more, raise {' or '.join(bounds)}, or narrow the request." if bounds else "Narrow the request."
    if "told" in fields and "diff" in served:
        return f"The change is made. For the rest, call `diff` with new={fields['revision']} and offset={seen}."
    return "The call is done; do not repeat it. `query` shows what holds now."


def fit(operation: Operation, arguments: Mapping[str, Any], whole: Fields, served: Collection[str]) -> Fields:
    """The reply to a call whose `arguments` have been checked, with `next` if anything is left out."""
    if "deltas" in whole:  # Each is given only once, so none may be left out.
        return whole
    limit, offset = (int(float(arguments.get(name) or 0)) for name in ("limit", "offset"))
    parameters = operation.arguments.model_fields
    # An agent that only repeats the default has not asked for more.
    raised = "limit" in parameters and limit > (parameters["limit"].default or 0)
    room = max(CHARACTERS, limit * _FOR_EACH_ITEM * raised) - _FOR_ADVICE
    fields, pages = whole, _pages(whole)
    given = shown = max((len(items) for items in pages.values()), default=0)
    clipped = False
    if len(as_text(whole)) > room:
        others = {name: value for name, value in whole.items() if name not in pages}
        base = whole | shortened(others, room // 2 if given else room)
        counts = range(1, given + 1)
        fitting = bisect.bisect_right(counts, room, key=lambda n: len(as_text(_first(n, base, pages, offset))))
        shown = min(given, max(fitting, 1))
        fields = shortened(_first(shown, base, pages, offset), room)
        clipped = fields != _first(shown, whole, pages, offset)
    totals = [whole.get("totals", {}).get(name, 0) for name in pages]
    if "offset" in parameters:
        totals += [whole.get("total", 0), whole.get("total_lines", 0)]
    advice = []
    if shown < given or fields.get("more") is True or max(totals, default=0) > offset + shown:
        advice.append(_way_on(operation, fields, offset + shown, served))
    if clipped:
        advice.append("Long parts are cut" + "; a larger `limit` makes room for them" * operation.read_only + ".")
    return fields | {"next": " ".join(advice)} if advice else fields
