"""OpenAI's tools, response formats and stop sequences, for a model that only continues text.

Tools are described in the system message rather than through the chat template, so that any chat model can use them
and all write a call in one form.
"""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bridges.models.chat import Json, Piece, as_delta, text_of

_ROLES = {"developer": "system", "tool": "user"}
_TOOL_TAG = "<tool_call>"
_AROUND_CALLS = re.compile(r"(?:\s|</?tool_call>)*")


def _functions(request: Json) -> list[Json]:
    """Those that the model may call."""
    choice, functions = request.get("tool_choice"), [tool["function"] for tool in request.get("tools") or ()]
    if isinstance(choice, dict):
        return [function for function in functions if function["name"] == choice["function"]["name"]]
    return [] if choice == "none" else functions


def _must_call(request: Json) -> bool:
    return bool(_functions(request)) and request.get("tool_choice") not in (None, "auto")


def _call_schema(function: Json) -> Json:
    properties = {"name": {"const": function["name"]}, "arguments": function.get("parameters") or {"type": "object"}}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _rebased(schema: Any, root: str) -> Any:
    """A schema that is to be part of another, with its references made to start from its place there."""
    if isinstance(schema, list):
        return [_rebased(item, root) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {k: root + v[1:] if k == "$ref" and isinstance(v, str) else _rebased(v, root) for k, v in schema.items()}


def _answer_schema(request: Json) -> Json | None:
    form = request.get("response_format") or {"type": "text"}
    return None if form["type"] == "text" else form.get("json_schema", {}).get("schema") or {"type": "object"}


def reply_schema(request: Json) -> Json | None:
    """What decoding is held to; None for free text."""
    answer, functions = _answer_schema(request), _functions(request)
    if not functions or not (_must_call(request) or answer):
        return answer
    parts = {f"tool{n}": function.get("parameters") or {"type": "object"} for n, function in enumerate(functions)}
    options = [_call_schema({**each, "parameters": {"$ref": f"#/$defs/tool{n}"}}) for n, each in enumerate(functions)]
    if answer and not _must_call(request):
        parts["answer"] = answer
        options.append({"$ref": "#/$defs/answer"})
    return {"anyOf": options, "$defs": {name: _rebased(part, f"#/$defs/{name}") for name, part in parts.items()}}


def _instructions(request: Json) -> Iterator[str]:
    if functions := _functions(request):
        yield "You have these tools:\n" + "\n".join(json.dumps(each, ensure_ascii=False) for each in functions)
        lead = "Call a tool: reply" if _must_call(request) else "If you need a tool, reply"
        yield f'{lead} only with JSON of the form {{"name": ..., "arguments": {{...}}}}.'
    if (schema := _answer_schema(request)) and not _must_call(request):
        yield f"Give your answer as JSON that fits this schema: {json.dumps(schema, ensure_ascii=False)}"


def plain_messages(request: Json) -> list[dict[str, str]]:
    """Text alone, with one system message first and then alternating turns, which is all that some templates take."""
    system, turns = [], list[dict[str, str]]()
    for message in request["messages"]:
        role, parts = _ROLES.get(message["role"], message["role"]), [text_of(message)]
        if message["role"] == "tool":
            parts.insert(0, "The tool returned:")
        for call in message.get("tool_calls") or ():
            parts.append('{{"name": "{name}", "arguments": {arguments}}}'.format(**call["function"]))
        text = "\n".join(filter(None, parts))
        if role == "system":
            system.append(text)
        elif turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n\n{text}"
        else:
            turns.append({"role": role, "content": text})
    system += _instructions(request)
    return [{"role": "system", "content": "\n\n".join(system)}, *turns] if system else turns


def until_stop(texts: Iterable[str], stops: Sequence[str]) -> Iterator[str]:
    """The text before the first stop sequence. An end that could start one is held back."""
    held = ""
    for text in texts:
        held += text
        if found := [place for stop in stops if (place := held.find(stop)) >= 0]:
            held = held[: min(found)]
            break
        keep = next(n for n in range(len(held) + 1) if n == len(held) or any(s.startswith(held[n:]) for s in stops))
        if keep:
            yield held[:keep]
        held = held[keep:]
    if held:
        yield held


def _read_calls(text: str, names: Sequence[str]) -> list[Json]:
    """The tool calls that make up the whole text, or none."""
    calls, position = [], 0
    while (gap := _AROUND_CALLS.match(text, position)) and gap.end() < len(text):
        try:
            call, position = json.JSONDecoder(strict=False).raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            return []
        if not isinstance(call, dict) or call.get("name") not in names or not isinstance(call.get("arguments"), dict):
            return []
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        calls.append({"id": f"call_{secrets.token_hex(12)}", "type": "function", "function": function})
    return calls


def deltas(texts: Iterable[str], request: Json) -> Iterator[Piece]:
    """Text passes as it comes, unless it starts like a tool call."""
    names, stop = [function["name"] for function in _functions(request)], request.get("stop") or ()
    held, holding = "", bool(names)
    for text in until_stop(texts, [each for each in ([stop] if isinstance(stop, str) else stop) if each]):
        held += text
        start = held.lstrip()
        holding = holding and (start.startswith(("{", _TOOL_TAG)) or _TOOL_TAG.startswith(start))
        if not holding:
            yield Piece({"content": held})
            held = ""
    if calls := _read_calls(held, names):
        yield Piece(as_delta({"tool_calls": calls[:1] if request.get("parallel_tool_calls") is False else calls}))
    elif held:
        yield Piece({"content": held})
