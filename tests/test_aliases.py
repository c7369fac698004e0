"""What a program could import from the first release, it still can."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from engine.aliases import RENAMED

LINES = (Path(__file__).parent / "fixtures" / "released-names.txt").read_text(encoding="utf-8").splitlines()
RELEASED = {module: names for module, *names in map(str.split, LINES)}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_module_imports_with_all_its_public_names(path):
    try:
        module = importlib.import_module(path)
    except ModuleNotFoundError as error:
        if error.name.partition(".")[0] in ("engine", "bridges", "benchmarks"):
            raise
        pytest.skip(f"needs {error.name}")
    assert [name for name in RELEASED[path] if not hasattr(module, name)] == []


@pytest.mark.parametrize("path", RENAMED)
def test_an_old_name_is_the_very_object_that_took_its_place(path):
    for old, new in RENAMED[path].items():
        home, _, name = new.rpartition(":")
        assert getattr(importlib.import_module(path), old) is getattr(importlib.import_module(home or path), name)


def test_every_form_of_import_finds_a_moved_module_in_a_new_process():
    program = """
from engine.reasoning.stock import shapes
from engine.reasoning import givens
from engine.reasoning.tasks import *
import engine.reasoning.stock.file
print(shapes.Shape.__name__, givens.Given.__name__, Step.__name__, engine.reasoning.stock.file.Stock.__name__)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[1], capture_output=True, text=True
    )
    assert done.stdout.split() == ["Template", "Quantity", "TaskStep", "TemplateLibrary"], done.stderr
