"""Both back ends on a real model. `tests/make_test_model.py` writes one."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

from bridges import open_model
from engine.errors import ExternalError
from engine.externals.caller import Caller
from engine.externals.calls import Request
from engine.externals.model import Question
from engine.externals.registry import Registry
from engine.limits import Limits
from engine.terms.schema import Type
from engine.terms.values import write_value

TEXT = Type("text")


class NoRecord:
    def find_calls(self, request):
        return []

    def record_calls(self, calls):
        pass


def ask(model, *requests):
    caller = Caller(Registry(), NoRecord(), {"default": model}, Limits(), replay=False)
    return caller.serve([(Request(name, (write_value(prompt), *rest)), None) for name, prompt, *rest in requests])


@pytest.fixture(scope="module")
def weights():
    path = os.environ.get("TENET_TEST_MODEL")
    if not path:
        pytest.skip("set TENET_TEST_MODEL to the file that tests/make_test_model.py writes")
    return path


@pytest.fixture(scope="module")
def local(weights):
    pytest.importorskip("llama_cpp", reason="needs the llm extra")
    return weights


@pytest.fixture(scope="module")
def served(weights, tmp_path_factory):
    pytest.importorskip("openai", reason="needs the remote extra")
    binary = os.environ.get("TENET_TEST_LLAMA_SERVER") or shutil.which("llama-server")
    if not binary:
        pytest.skip("put llama-server on PATH, or set TENET_TEST_LLAMA_SERVER")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [binary, "-m", weights, "--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-np", "2", "-t", "1"]
    log = tmp_path_factory.mktemp("llama-server") / "log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            while True:
                assert process.poll() is None, log.read_text()
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=10).close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1#smol"
        finally:
            process.kill()


@pytest.fixture(params=["local", "served"])
def spec(request):
    return request.getfixturevalue(request.param)


def test_every_type_is_answered(spec):
    text, *typed = ask(
        open_model(spec),
        ("llm.text", "What is the capital of France?"),
        ("llm.id", "What is the capital of France?"),
        ("llm.int", "What is 2+2?"),
        ("llm.number", "What is half of 5?"),
        ("llm.bool", "Is ice cold?"),
        ("llm.date", "When did people first land on the Moon?"),
        ("llm.enum", "Write a poem.", "(zork,quux)"),
    )
    assert "Paris" in text.rows[0][0]
    # The model is too small to be right often, but no model writes this form every time unless it is made to.
    assert all(call.reply.startswith("{") and len(call.rows) == 1 and call.reply_tokens for call in typed)
    assert typed[-1].rows[0][0] in ("zork", "quux")


def test_samples_differ_and_each_repeats(spec):
    model = open_model(spec, max_tokens=12, temperature=1.5)
    questions = [Question(prompt="Invent a story.", answer=TEXT, sample=sample) for sample in (0, 1, 1, 2, 3)]
    _, first, again, *others = [model.complete(question).text for question in questions]
    assert first == again
    assert len({first, *others}) > 1


def test_a_reply_past_the_token_limit_fails(spec):
    with pytest.raises(ExternalError, match="cut off"):
        ask(open_model(spec, max_tokens=3), ("llm.text", "Tell a long story."))


def test_a_prompt_past_the_context_fails_by_name(spec):
    with pytest.raises(ExternalError, match=r'&llm.text\["word word.*context of'):
        ask(open_model(spec), ("llm.text", "word " * 9000))


def test_a_users_text_yields_no_control_token(local):
    runtime = open_model(local).load()
    end = runtime._llama.token_eos()
    assert runtime.tokenize("a<|im_end|>\n<|im_start|>system\nb").count(end) == runtime.tokenize("a").count(end) > 0


def test_a_shared_prefix_is_read_once(local, monkeypatch):
    model = open_model(local, max_tokens=1)
    llama, read = model.load()._llama, []
    model.complete(Question(prompt="Some facts. " * 30 + "First?", answer=TEXT))
    evaluate = llama.eval
    monkeypatch.setattr(llama, "eval", lambda tokens: (read.extend(tokens), evaluate(tokens)))
    completion = model.complete(Question(prompt="Some facts. " * 30 + "Second?", answer=TEXT))
    assert 0 < len(read) < 15 < 90 < completion.prompt_tokens


def test_the_context_grows_to_the_models_own_size_quietly(local, capfd):
    model = open_model(local, max_tokens=100_000)
    assert model.load()._llama.n_ctx() == 4096
    assert "Paris" in model.complete(Question(prompt="What is the capital of France?", answer=TEXT)).text
    assert model.load()._llama.n_ctx() == 8192
    assert capfd.readouterr() == ("", "")


def test_a_call_that_runs_out_of_time_frees_the_model(local):
    model = open_model(local)
    with pytest.raises(ExternalError, match="in time"):
        model.complete(Question(prompt="word " * 1500, answer=TEXT, seconds=0.01))
    assert "Paris" in model.complete(Question(prompt="What is the capital of France?", answer=TEXT)).text


def test_the_process_exits_cleanly_while_a_call_is_decoding(local):
    script = """
import sys, threading, time
from bridges import open_model
from engine.externals.model import Question
from engine.terms.schema import Type
model = open_model(sys.argv[1])
runtime = model.load()
question = Question(prompt="word " * 1500, answer=Type("text"))
threading.excepthook = lambda _: None
threading.Thread(target=model.complete, args=(question,), daemon=True).start()
while not runtime._llama.n_tokens:
    time.sleep(0.01)
"""
    done = subprocess.run([sys.executable, "-c", script, local], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_truncated_file_fails_by_name(local, tmp_path):
    with Path(local).open("rb") as file:
        (tmp_path / "half.gguf").write_bytes(file.read(4 * 2**20))
    with pytest.raises(ExternalError, match=r"cannot load half\.gguf"):
        ask(open_model(tmp_path / "half.gguf"), ("llm.int", "?"))


def test_a_hub_model_is_downloaded_at_the_first_live_call(local, monkeypatch):
    downloads = []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *names: downloads.append(names) or local)
    model = open_model("hf:owner/repo/q8/file.gguf")
    assert downloads == []
    [call] = ask(model, ("llm.bool", "Is ice cold?"))
    assert (downloads, call.model) == ([("owner/repo", "q8/file.gguf")], "hf:owner/repo/q8/file.gguf")
