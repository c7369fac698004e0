import json
from pathlib import Path

import pytest

from engine.cli import app
from tests.cli.support import Run


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty working folder, and a place for rooms that does not exist yet."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TENET_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def tenet(capsys):
    return lambda *args: Run(app.run(list(map(str, args))), *capsys.readouterr())


@pytest.fixture
def pack():
    """Write a pack into a folder. Further keywords are entries of its manifest."""

    def write(folder, rules="", tests=None, **entries):
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        manifest = {"name": folder.name, "version": "1.0", "engine": ">=0.1", **entries}
        (folder / "pack.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in manifest.items()))
        (folder / "rules.lp").write_text(rules, encoding="utf-8")
        if tests:
            (folder / "rules.test").write_text(tests)
        return folder

    return write
