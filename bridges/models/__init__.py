"""Language models behind the engine's `Model` protocol."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping

from bridges.models.local import LocalModel
from bridges.models.remote import RemoteModel
from engine.config import ModelChoice
from engine.errors import InputError
from engine.externals.model import Model

_MAX_TOKENS = 2048
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def open_model(
    spec: str | os.PathLike[str],
    *,
    temperature: float = 0.8,
    max_tokens: int | None = None,
    concurrency: int = 4,
    thinking: bool | str | None = None,
) -> Model:
    """The model that `path.gguf`, `hf:owner/repo/file.gguf` or `http(s)://host/v1#model-name` names.

    Nothing is downloaded, loaded or contacted before the first live call. `temperature` applies to samples other
    than 0, `max_tokens` bounds a reply (by default at 2,048), and `concurrency` bounds the requests that a server gets
    at once. `thinking` turns the reasoning of a server's model on or off, or names its effort.
    """
    most = _MAX_TOKENS if max_tokens is None else max_tokens
    if not (0 <= temperature < math.inf and most >= 1 and concurrency >= 1):
        raise InputError("`temperature` must be at least 0, and `max_tokens` and `concurrency` at least 1")
    if not isinstance(thinking, bool | None) and thinking not in _EFFORTS:
        raise InputError(f"`thinking` must be true, false or one of: {', '.join(_EFFORTS)}")
    spec = os.fspath(spec)
    model: RemoteModel | LocalModel
    if spec.lower().startswith(("http://", "https://")):
        model = RemoteModel(spec, float(temperature), most, concurrency, thinking)
    elif spec.startswith("hf:") or (spec.lower().endswith(".gguf") and "://" not in spec):
        if thinking not in (None, False, "none"):
            raise InputError(
                "a GGUF model runs with `thinking` off", hint="serve it with llama-server, and name its URL"
            )
        model = LocalModel(spec, float(temperature), most)
    else:
        # The SPEC is not repeated: a mistyped one may be a key, or a URL that holds one.
        hint = "write path.gguf, hf:owner/repo/file.gguf or http(s)://host/v1#model-name"
        raise InputError("the SPEC names no model", hint=hint)
    model.max_tokens_chosen = max_tokens is not None
    return model


def open_models(choices: Mapping[str, ModelChoice]) -> dict[str, Model]:
    """The model of each role. Roles that choose alike share one, or it would be loaded once for each."""
    opened = {each: open_model(each.spec, **each.settings()) for each in set(choices.values())}
    return {role: opened[each] for role, each in choices.items()}
