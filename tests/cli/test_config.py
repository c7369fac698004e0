import os

import pytest

from engine import InputError
from engine.cli import app
from engine.cli.options import model_choices, read_models
from engine.cli.toolboxes import read_toolbox
from engine.config import IGNORE, ModelChoice

SMALL, LARGE = "http://localhost:1/v1#small", "http://localhost:1/v1#large"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text, encoding="utf-8": (tmp_path / "tenet.toml").write_bytes(text.encode(encoding))


def test_flags_override_the_file_role_by_role(write):
    write(f'[models]\r\ndefault = "{SMALL}"\r\njudge = {{ spec = "{LARGE}", max_tokens = 9 }}\r\n', "utf-8-sig")
    assert model_choices([LARGE]) == {"default": ModelChoice(LARGE), "judge": ModelChoice(LARGE, max_tokens=9)}
    assert {model.settings["max_tokens"] for model in read_models(None, 5).values()} == {5}


def test_a_file_that_is_found_says_where_it_sends_text_and_what_it_starts(write, capsys, monkeypatch):
    models = f'[models]\ndefault = "https://a.example/secret#m"\njudge = "https://b.example/v1#m"\nnear = "{SMALL}"\n'
    write(models + '[tools.servers.crm]\ncommand = ["crm", "\\u001b[2K"]\n')
    with monkeypatch.context() as named:
        named.setenv("TENET_CONFIG", "tenet.toml")
        model_choices(None)
    assert capsys.readouterr().err == ""
    for _ in range(2):
        model_choices([f"judge={LARGE}"])
    read_toolbox(None, [], {})
    assert [line.split("folder ")[1].split(";")[0] for line in capsys.readouterr().err.splitlines()] == [
        "sends prompts to a.example",
        "starts the command `crm '\\x1b[2K'` when a tool is needed",
    ]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no user ids")
def test_another_users_file_is_refused_unless_it_is_named(write, monkeypatch):
    write(f'[models]\ndefault = {{ spec = "{SMALL}", thinking = "low" }}')
    if os.geteuid() == 0:
        os.chown("tenet.toml", 1, 1)
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 2)
    with pytest.raises(InputError, match="belongs to another user"):
        model_choices(None)
    monkeypatch.setenv("TENET_CONFIG", "tenet.toml")
    assert read_models(None)["default"].settings["thinking"] == "low"


def test_the_file_can_be_ignored(write, tmp_path, monkeypatch):
    write("[models")
    (tmp_path / "a.lp").write_text("a.")
    monkeypatch.setenv(IGNORE, "0")
    assert (app.run(["solve", "a.lp"]), app.run(["--no-config", "solve", "a.lp"])) == (2, 0)


def test_roles_that_choose_alike_share_a_model(write):
    models = read_models([SMALL, f"judge={SMALL}"])
    assert models["default"] is models["judge"]


def test_a_path_is_relative_to_the_file(tmp_path, monkeypatch):
    (tmp_path / "other.toml").write_text('[models]\ndefault = "m.gguf"')
    monkeypatch.setenv("TENET_CONFIG", str(tmp_path / "other.toml"))
    assert model_choices(None)["default"].spec == str(tmp_path / "m.gguf")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[models", "not valid TOML"),
        ("models = 3", "must be a table"),
        ("[models]\nJudge = 'x.gguf'", "cannot name a role"),
        ("[models]\njudge = { max_tokens = 3 }", "names no model"),
        ("[models]\njudge = { spec = 'x.gguf', max_token = 3 }", "unknown field `max_token`"),
        ("[models]\njudge = { spec = 'x.gguf', max_tokens = true }", "expected `int`, got `bool` - at `max_tokens`"),
        ("format = 2", "format 1 alone"),
    ],
)
def test_a_bad_file_is_refused_by_name(write, text, message):
    write(text)
    with pytest.raises(InputError, match=f"tenet.toml.*{message}"):
        model_choices(None)
