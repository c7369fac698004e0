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


def open_model(
    spec: str | os.PathLike[str], *, temperature: float = 0.8, max_tokens: int = 2048, concurrency: int = 4
) -> Model:
    """The model that `path.gguf`, `hf:owner/repo/file.gguf` or `http(s)://host/v1#model-name` names.

    Nothing is downloaded, loaded or contacted before the first live call. `temperature` applies to samples other
    than 0, `max_tokens` bounds a reply, and `concurrency` bounds the requests that a server gets at once.
    """
    if not (0 <= temperature < math.inf and max_tokens >= 1 and concurrency >= 1):
        raise InputError("`temperature` must be at least 0, and `max_tokens` and `concurrency` at least 1")
    spec = os.fspath(spec)
    if spec.lower().startswith(("http://", "https://")):
        return RemoteModel(spec, float(temperature), max_tokens, concurrency)
    if spec.startswith("hf:") or (spec.lower().endswith(".gguf") and "://" not in spec):
        return LocalModel(spec, float(temperature), max_tokens)
    # The SPEC is not repeated: a mistyped one may be a key, or a URL that holds one.
    raise InputError(
        "the SPEC names no model", hint="write path.gguf, hf:owner/repo/file.gguf or http(s)://host/v1#model-name"
    )


def open_models(choices: Mapping[str, ModelChoice]) -> dict[str, Model]:
    """The model of each role. Roles that choose alike share one, or it would be loaded once for each."""
    opened = {each: open_model(each.spec, **each.settings()) for each in set(choices.values())}
    return {role: opened[each] for role, each in choices.items()}
