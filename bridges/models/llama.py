"""Decoding with llama-cpp-python."""

from __future__ import annotations

import atexit
import codecs
import contextlib
import ctypes
import io
import json
import math
import re
import secrets
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from llama_cpp.llama_grammar import LlamaGrammar

from bridges.models import local_chat
from bridges.models.chat import Json, ModelError, Piece, too_late
from bridges.models.grammars import grammar_of
from engine.errors import ExternalError
from engine.externals.model import Completion, Question

_FIRST_CONTEXT = 4096
_STEP_TOKENS = 128
_EXIT_SECONDS = 10
_POLL_SECONDS = 0.1
_PLACEHOLDER = "TENETMESSAGE"


class _Llama(llama_cpp.Llama):
    """Gives up at a deadline or when it is halted, even while it reads a long prompt."""

    deadline = math.inf
    halt: threading.Event | None = None

    def eval(self, tokens: Sequence[int]) -> None:
        for start in range(0, len(tokens), _STEP_TOKENS):
            if time.monotonic() > self.deadline or (self.halt and self.halt.is_set()):
                raise too_late("it")
            super().eval(tokens[start : start + _STEP_TOKENS])


class _Reply:
    """The text of generated tokens, in whole characters, until the model or the room ends."""

    def __init__(self, llama: _Llama, generated: Iterable[int], room: int) -> None:
        self._llama, self._generated, self._room = llama, generated, room
        self.tokens = 0
        self.cut_off = False

    def __iter__(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        for token in self._generated:
            if llama_cpp.llama_vocab_is_eog(_vocabulary(self._llama), token):
                break
            if self.tokens == self._room:
                self.cut_off = True
                break
            self.tokens += 1
            yield decoder.decode(_piece(self._llama, token, special=False))
        yield decoder.decode(b"", final=True)


class Runtime:
    """Loaded weights and one context. `Llama.generate` reuses the prefix that a prompt shares with the last one.

    The context starts small and grows to the model's own size as prompts need it: allocating all of a
    262,144-token context would take tens of gigabytes.
    """

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name
        self._busy = threading.Lock()
        self._llama: _Llama | None = None
        llama = self._open(_FIRST_CONTEXT)
        self._capacity = llama_cpp.llama_model_n_ctx_train(llama.model)
        template = llama.metadata.get("tokenizer.chat_template")
        if not template:
            raise ExternalError(f"{name} has no chat template", hint="use an instruct or chat model")
        start, end = (_piece(llama, token) if token >= 0 else b"" for token in (llama.token_bos(), llama.token_eos()))
        self._template = Jinja2ChatFormatter(template, eos_token=end.decode(), bos_token=start.decode())
        _runtimes.add(self)

    def _open(self, context: int) -> _Llama:
        """The model with a context of at least this size."""
        if self._llama and self._llama.n_ctx() >= context:
            return self._llama
        self._llama = None  # Frees the smaller context before the larger one is allocated.
        try:
            # llama.cpp's warnings are printed whatever `verbose` says.
            with contextlib.redirect_stderr(io.StringIO()):
                self._llama = _Llama(str(self._path), n_ctx=context, n_gpu_layers=-1, verbose=False)
        except ValueError as error:
            raise ExternalError(
                f"llama.cpp cannot load {self._name} with a context of {context} tokens",
                hint="the file may be damaged, too large for the memory, or too new for this llama-cpp-python",
            ) from error
        return self._llama

    def _render(self, messages: Sequence[Mapping[str, str]]) -> str:
        return self._template(messages=cast(Any, messages), enable_thinking=False).prompt

    def tokenize(self, message: str) -> list[int]:
        """The tokens of a chat of one message."""
        return self._tokenize([{"role": "user", "content": message}])

    def _tokenize(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        """Only the template can produce control tokens."""
        llama = self._open(_FIRST_CONTEXT)

        def tokens_of(text: str, special: bool) -> list[int]:
            return llama.tokenize(text.encode(), add_bos=False, special=special)

        plain = [tokens_of(message["content"], special=False) for message in messages]
        if plain == [tokens_of(message["content"], special=True) for message in messages]:
            # In one piece, the joins between template and message are tokenised as they were in training.
            tokens = tokens_of(self._render(messages), special=True)
        else:
            outline = self._render([{**each, "content": f"{_PLACEHOLDER}{n}."} for n, each in enumerate(messages)])
            parts = enumerate(re.split(rf"{_PLACEHOLDER}(\d+)\.", outline))
            tokens = [token for n, part in parts for token in (plain[int(part)] if n % 2 else tokens_of(part, True))]
        if llama_cpp.llama_vocab_get_add_bos(_vocabulary(llama)) and tokens[:1] != [llama.token_bos()]:
            tokens.insert(0, llama.token_bos())
        return tokens

    def _make_room(self, prompt: Sequence[int], max_tokens: int) -> tuple[_Llama, int]:
        """A context for a prompt and its reply, and how long the reply may be."""
        room = min(max_tokens, self._capacity - len(prompt))
        if room < 1:
            message = f"the prompt has {len(prompt)} tokens, and the context of {self._name} holds {self._capacity}"
            hint = "shorten the prompt, or use a model with a longer context"
            raise ModelError(message, 400, "context_length_exceeded", hint)
        size = math.ceil((len(prompt) + room) / _FIRST_CONTEXT) * _FIRST_CONTEXT
        return self._open(min(self._capacity, size)), room

    def complete(self, question: Question, temperature: float, max_tokens: int) -> Completion:
        deadline = time.monotonic() + question.seconds
        with self._busy:
            prompt = self.tokenize(question.message)
            llama, room = self._make_room(prompt, max_tokens)
            llama.deadline, llama.halt = deadline, None
            llama.set_seed(question.sample)
            schema = question.schema
            grammar = LlamaGrammar.from_json_schema(json.dumps(schema), verbose=False) if schema else None
            reply = _Reply(llama, llama.generate(prompt, temp=temperature, grammar=grammar), room)
            return Completion("".join(reply), len(prompt), reply.tokens, reply.cut_off)

    def chat(self, request: Json, halt: threading.Event) -> Iterator[Piece]:
        """Answer a chat completion request, token by token, unless `halt` is set."""
        while not self._busy.acquire(timeout=_POLL_SECONDS):
            if halt.is_set():
                return
        try:
            try:
                prompt = self._tokenize(local_chat.plain_messages(request))
            except ValueError as error:
                message = f"the chat template of {self._name} refuses these messages: {error}"
                raise ModelError(message, 400, "upstream_refused") from None
            llama, room = self._make_room(prompt, request["max_tokens"])
            llama.deadline, llama.halt = math.inf, halt
            # The largest seed would ask for a random one.
            llama.set_seed(request.get("seed", secrets.randbits(32)) % (2**32 - 1))
            schema = local_chat.reply_schema(request)
            tokens = llama.generate(
                prompt,
                temp=request["temperature"],
                grammar=grammar_of(schema, _vocabulary(llama)) if schema else None,
                **{
                    name: request[name]
                    for name in ("top_p", "frequency_penalty", "presence_penalty")
                    if name in request
                },
            )
            reply, finish = _Reply(llama, tokens, room), "stop"
            for piece in local_chat.deltas(reply, request):
                finish = "tool_calls" if "tool_calls" in piece.delta else finish
                yield piece
            yield Piece({}, "length" if reply.cut_off and finish == "stop" else finish, len(prompt), reply.tokens)
        finally:
            self._busy.release()

    def close(self) -> None:
        """End the call under way, if any, and free the weights."""
        if self._llama:
            self._llama.deadline = -math.inf
        if self._busy.acquire(timeout=_EXIT_SECONDS):
            if self._llama:
                self._llama.close()
            self._llama = None
            self._busy.release()


def _vocabulary(llama: _Llama) -> llama_cpp.llama_vocab_p:
    vocabulary: llama_cpp.llama_vocab_p | None = llama_cpp.llama_model_get_vocab(llama.model)
    assert vocabulary
    return vocabulary


def _piece(llama: _Llama, token: int, special: bool = True) -> bytes:
    """A token's bytes. `Llama.detokenize` loses tokens of more than 32 bytes."""
    size = abs(llama_cpp.llama_token_to_piece(_vocabulary(llama), token, b"", 0, 0, special))
    buffer = ctypes.create_string_buffer(size)
    llama_cpp.llama_token_to_piece(_vocabulary(llama), token, buffer, size, 0, special)
    return buffer.raw


_runtimes: weakref.WeakSet[Runtime] = weakref.WeakSet()


@atexit.register
def _close_runtimes() -> None:
    """An abandoned call must leave llama.cpp, and `Llama` must be closed, before the interpreter is torn down."""
    for runtime in list(_runtimes):
        runtime.close()
