"""Sentence embeddings from an ONNX model, for the council's recall."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bridges.extras import needs_extra
from engine.errors import ExternalError, InputError

_HUB_SPEC = re.compile(r"hf:(\w[\w.-]*/\w[\w.-]*)")
_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS, _BATCH = 256, 32


class OnnxEmbedder:
    """`spec` is `hf:owner/repo` or a folder, with tokenizer.json and onnx/model.onnx. It is loaded when first used."""

    def __init__(self, spec: str) -> None:
        found = _HUB_SPEC.fullmatch(spec)
        self._repo, self._folder = found and found[1], Path(spec)
        if found:
            self.name = spec
        elif all((self._folder / file).is_file() for file in _FILES):
            self.name = f"{self._folder.resolve().name}@{(self._folder / _FILES[1]).stat().st_mtime_ns}"
        else:
            hint = f"name hf:owner/repo, such as hf:Xenova/all-MiniLM-L6-v2, or a folder with {' and '.join(_FILES)}"
            raise InputError(f"{spec} is not an embedding model", hint=hint)

    @functools.cached_property
    def _runtime(self) -> tuple[Any, Any]:
        with needs_extra("embeddings", "recall by embeddings"):
            import huggingface_hub
            import onnxruntime
            import tokenizers
        onnxruntime.disable_telemetry_events()
        try:
            words, weights = (
                huggingface_hub.hf_hub_download(self._repo, file) if self._repo else str(self._folder / file)
                for file in _FILES
            )
            tokenizer = tokenizers.Tokenizer.from_file(words).compile()
            session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise ExternalError(f"cannot load {self.name}: {reason}", hint="check the name and the network") from error
        padding, truncation = tokenizers.Padding(), tokenizers.Truncation(_MAX_TOKENS)
        return functools.partial(tokenizer.encode_batch, padding=padding, truncation=truncation), session

    def embed(self, texts: Sequence[str], /) -> list[list[float]]:
        """The mean of each text's token vectors, scaled to length 1."""
        import numpy

        (encode, session), vectors = self._runtime, []
        for start in range(0, len(texts), _BATCH):
            encoded = encode(list(texts[start : start + _BATCH]))
            fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
            arrays = {
                name: numpy.array([getattr(e, field) for e in encoded], "int64") for name, field in fields.items()
            }
            tokens = session.run(None, {each.name: arrays[each.name] for each in session.get_inputs()})[0]
            sums = (tokens * arrays["attention_mask"][:, :, None]).sum(axis=1)
            vectors += (sums / numpy.linalg.norm(sums, axis=1, keepdims=True)).tolist()
        return vectors
