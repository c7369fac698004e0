"""The parameters of a request that a server does not take, as its errors name them."""

from __future__ import annotations

import re
from collections.abc import Collection

from bridges.models.chat import Json

_OPTIONAL = (
    "seed",
    "temperature",
    "top_p",
    "frequency_penalty",
    "presence_penalty",
    "reasoning_effort",
    "chat_template_kwargs",
    "stream_options",
    "verbosity",
)
"""Without one of these, a reply still has the form that was asked for."""
_REFUSAL = re.compile(
    r"unsupported|not support|deprecated|unknown|unrecogni[sz]ed|unavailable|not permitted|not allowed", re.IGNORECASE
)
_FORMAT = re.compile(r"response.format|json.schema|json.object", re.IGNORECASE)


def thinking_parameters(thinking: bool | str | None) -> Json:
    """Hosted models and Ollama read the first, and llama.cpp and vLLM the second."""
    if thinking is None:
        return {}
    effort = thinking if isinstance(thinking, str) else "medium" if thinking else "none"
    return {"reasoning_effort": effort, "chat_template_kwargs": {"enable_thinking": effort != "none"}}


def _label(name: str, body: Json) -> str:
    """A server that refuses one effort may take another."""
    return f"{name}={body[name]}" if name == "reasoning_effort" else name


def without(body: Json, refused: Collection[str]) -> Json:
    body = {name: value for name, value in body.items() if name not in _OPTIONAL or _label(name, body) not in refused}
    if "max_tokens" in refused and "max_tokens" in body:
        body.setdefault("max_completion_tokens", body.pop("max_tokens"))
    return body


def refused_in(body: Json, said: str, param: str | None, code: str | None) -> set[str]:
    """What an error refuses outright. A value that is out of range is the sender's to mend."""
    if not _REFUSAL.search(f"{code} {said}"):
        return set()
    words = {param} if param else set(re.findall(r"\w+", said))
    refused = {_label(name, body) for name in _OPTIONAL if name in words and name in body}
    if "max_tokens" in body and (param == "max_tokens" or {"max_tokens", "max_completion_tokens"} <= words):
        refused.add("max_tokens")
    return refused


def response_format(schema: Json | None, refused: Collection[str]) -> Json:
    """The strictest that the server takes. The prompt states the form too, and the engine checks every reply."""
    if not schema or "json_object" in refused:
        return {}
    if "json_schema" in refused:
        return {"response_format": {"type": "json_object"}}
    strict = {"name": "answer", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": strict}}


def format_refused_in(body: Json, said: str, param: str | None) -> set[str]:
    return (
        {body["response_format"]["type"]} if "response_format" in body and _FORMAT.search(f"{param} {said}") else set()
    )
