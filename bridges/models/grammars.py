"""From a client's JSON schema to a grammar that llama.cpp can take."""

from __future__ import annotations

import json
import re
from typing import Any

import llama_cpp
from llama_cpp.llama_grammar import LlamaGrammar

from bridges.models.chat import ModelError

_MOST_REPEATS = 2000
"""The converter writes each repetition out."""
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")


def _repeats(schema: Any) -> int:
    if not isinstance(schema, dict):
        return sum(map(_repeats, schema)) if isinstance(schema, list) else 0
    counts = [abs(int(schema[name])) for name in _COUNTS if isinstance(schema.get(name), int | float)]
    if isinstance(pattern := schema.get("pattern"), str):
        counts += [int(number) for inner in re.findall(r"\{([^}]*)", pattern) for number in re.findall(r"\d+", inner)]
    return sum(counts) + _repeats(list(schema.values()))


def grammar_of(schema: dict[str, Any], vocabulary: llama_cpp.llama_vocab_p) -> LlamaGrammar:
    try:
        if _repeats(schema) > _MOST_REPEATS:
            raise ValueError(f"its bounds on lengths and counts add up to more than {_MOST_REPEATS}")
        grammar = LlamaGrammar.from_json_schema(json.dumps(schema), verbose=False)
        # llama-cpp-python does not check this, and sampling with a grammar that was refused ends the process.
        sampler = llama_cpp.llama_sampler_init_grammar(vocabulary, grammar._grammar.encode(), b"root")
        if not sampler:
            raise ValueError("llama.cpp refuses its grammar")
    except Exception as error:  # The converter reports by assertions, and by whatever a wrong type raises.
        message = f"a local model cannot be held to this JSON schema: {str(error)[:200]}"
        raise ModelError(message, 400, "unsupported_schema", "simplify the schema") from None
    llama_cpp.llama_sampler_free(sampler)
    return grammar
