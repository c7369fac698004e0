import subprocess
import sys

import pytest

from bridges import open_model
from engine.errors import EngineError, InputError


@pytest.mark.parametrize(
    "spec",
    [
        "secret",
        "missing.gguf",
        "hf:owner/repo",
        "hf:owner/repo/../../x.gguf",
        "http://127.0.0.1/v1",
        "http:///v1#m",
        "http://127.0.0.1:secret/v1#m",
        "http://me:secret@127.0.0.1/v1#m",
        "http://127.0.0.1/v1?key=secret#m",
        "ftp://me:secret@127.0.0.1/x.gguf",
    ],
)
def test_a_bad_spec_is_refused_at_once_without_echoing_a_secret(spec):
    with pytest.raises(InputError) as raised:
        open_model(spec)
    assert "secret" not in str(raised.value)


def test_a_file_that_is_no_gguf_is_refused_at_once(tmp_path):
    (tmp_path / "m.gguf").write_text("<html>")
    with pytest.raises(InputError, match="not a GGUF file"):
        open_model(tmp_path / "m.gguf")


def test_a_files_name_follows_its_content_and_not_its_folder(tmp_path):
    names = []
    for folder, tail in [("a", b"1"), ("b", b"1"), ("c", b"2")]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "m.gguf").write_bytes(b"GGUF" + bytes(17 * 2**20) + tail)
        names.append(open_model(tmp_path / folder / "m.gguf").name)
    assert names[0] == names[1] != names[2]
    assert names[0].startswith("m.gguf@")


def test_a_servers_name_tells_paths_apart_without_showing_them():
    plain, first, second = (open_model(f"http://127.0.0.1:8080{p}/v1#m").name for p in ("", "/secret1", "/secret2"))
    assert plain == "m@127.0.0.1:8080"
    assert first != second
    assert "secret" not in first


def test_opening_a_model_imports_no_extra():
    script = (
        "import sys, bridges; bridges.open_model('hf:a/b/c.gguf'); bridges.open_model('http://127.0.0.1/v1#m');"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert {"openai", "llama_cpp", "huggingface_hub"}.isdisjoint(done.stdout.split())


@pytest.mark.parametrize(
    ("spec", "module", "extra"), [("hf:a/b/c.gguf", "llama_cpp", "llm"), ("http://127.0.0.1/v1#m", "openai", "remote")]
)
def test_a_missing_extra_gives_the_install_command(monkeypatch, spec, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "bridges.models.llama", raising=False)
    with pytest.raises(EngineError, match=rf'pip install -e "\.\[{extra}\]"'):
        open_model(spec).load()
