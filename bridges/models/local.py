"""A GGUF model on disk or on the Hugging Face Hub: what it is called, and where its file is."""

from __future__ import annotations

import hashlib
import importlib
import os
import re
import threading
from collections.abc import AsyncGenerator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from bridges.extras import needs_extra
from bridges.models.chat import Json, Piece, from_thread, require_text
from engine.errors import ExternalError, InputError
from engine.externals.model import Completion, Question

if TYPE_CHECKING:
    from bridges.models.llama import Runtime

_HUB_SPEC = re.compile(r"hf:(?P<repo>\w[\w.-]*/\w[\w.-]*)/(?P<file>(?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf)")
_HEAD_BYTES = 16 * 2**20
_BLOCK_BYTES = 4096
_BLOCKS = 1024


def _fingerprint(path: Path) -> str:
    """Tells models apart without reading gigabytes: the size, the metadata at the head, and blocks of the weights."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            if not head.startswith(b"GGUF"):
                raise InputError(f"{path} is not a GGUF file", hint="download it again; it may be a Git LFS pointer")
            size = file.seek(0, os.SEEK_END)
            digest = hashlib.sha256(b"%d:%b" % (size, head))
            for block in range(1, _BLOCKS + 1):
                file.seek(max(0, size * block // _BLOCKS - _BLOCK_BYTES))
                digest.update(file.read(_BLOCK_BYTES))
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror}") from error
    return digest.hexdigest()[:12]


def _download(repo: str, file: str) -> Path:
    with needs_extra("llm", "a model from the Hugging Face Hub"):
        import huggingface_hub
    try:
        return Path(huggingface_hub.hf_hub_download(repo, file))
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise ExternalError(
            f"cannot download {file} from {repo}: {reason}",
            hint="check the name and the network; a gated model needs HF_TOKEN",
        ) from error


class LocalModel:
    """Runs in this process, through llama-cpp-python."""

    concurrency = 1

    def __init__(self, spec: str, temperature: float, max_tokens: int) -> None:
        self._source: Path | tuple[str, str]
        if not spec.startswith("hf:"):
            self._source = Path(os.path.expanduser(spec)).absolute()  # noqa: PTH111 (Path's raises on `~unknown`)
            self.name = f"{self._source.name}@{_fingerprint(self._source)}"
        elif found := _HUB_SPEC.fullmatch(spec):
            self._source = found["repo"], found["file"]
            self.name = spec
        else:
            raise InputError(f"{spec} names no file on the Hugging Face Hub", hint="write hf:owner/repo/file.gguf")
        self.settings = {"temperature": temperature, "max_tokens": max_tokens}
        self.max_tokens_chosen = False
        self._temperature = temperature
        self._max_tokens = max_tokens
        self._runtime: Runtime | None = None
        self._loading = threading.Lock()

    def load(self) -> Runtime:
        with self._loading:
            if not self._runtime:
                # Imported first, so that a missing extra is reported before gigabytes are downloaded.
                with needs_extra("llm", "a GGUF model"):
                    from bridges.models.llama import Runtime
                path = self._source if isinstance(self._source, Path) else _download(*self._source)
                self._runtime = Runtime(path, self.name)
            return self._runtime

    def check(self) -> None:
        """Raise if `load` would. Before the first call, a model on the Hub is taken on trust."""
        with needs_extra("llm", "a GGUF model"):
            importlib.import_module("llama_cpp")
        if isinstance(self._source, Path):
            self.load()

    def chat(self, request: Json, seconds: float) -> AsyncGenerator[Piece]:
        """No reply is longer than `max_tokens`, since the context grows to hold the longest that may come."""
        asked = request.get("max_completion_tokens") or request.get("max_tokens") or self._max_tokens
        settled = {"temperature": self._temperature, **request, "max_tokens": min(asked, self._max_tokens)}

        def produce(halt: threading.Event) -> Iterator[Piece]:
            require_text(self.name, request["messages"])
            return self.load().chat(settled, halt)

        return from_thread(self.name, produce)

    def complete(self, question: Question, /) -> Completion:
        return self.complete_with(question, self._temperature, self._max_tokens)

    def complete_with(self, question: Question, temperature: float, max_tokens: int) -> Completion:
        """As `complete`, with other settings for this one call."""
        return self.load().complete(question, temperature if question.sample else 0, max_tokens)
