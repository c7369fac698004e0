import threading
from types import SimpleNamespace

import pytest

from engine.cli import app
from tests.cli.model_server import model_server
from tests.cli.support import Run


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tenet(capsys):
    """Run a command in this process."""

    def run(*args):
        return Run(app.run(list(args)), *capsys.readouterr())

    return run


@pytest.fixture
def server():
    """A model on a local port that says yes to everything, or with `hangs` set says nothing."""
    state = SimpleNamespace(calls=0, hangs=False, asked=threading.Event())

    def answer(prompt):
        state.calls += 1
        state.asked.set()
        return None if state.hangs else True

    with model_server(answer) as url:
        state.spec = f"{url}#yes=man"
        yield state
