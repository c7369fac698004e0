"""A third party's pack, built as a wheel and installed by pip."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.cli.support import ENVIRONMENT, process

PROJECT = {
    "pyproject.toml": """
        [project]
        name = "tenet-parity"
        version = "1.2.0"
        [project.entry-points."tenet.packs"]
        parity = "tenet_parity.externals:register"
        evens = "tenet_parity.evens"
        """,
    "tenet_parity/__init__.py": "open('code-ran', 'w').close()",
    "tenet_parity/externals.py": """
        def register(graph):
            @graph.external(name="parity.bits")
            def bits(number: int) -> int:
                return number.bit_count()
        """,
    "tenet_parity/pack.toml": """
        name = "parity"
        version = "1.2.0"
        engine = ">=0.1"
        reads = ["word/1"]
        provides = ["odd/1"]
        externals = ["parity.bits"]
        """,
    "tenet_parity/parity.lp": r"ones(W, N) :- word(W), &parity.bits[W](N). odd(W) :- ones(W, N), N \ 2 = 1.",
    "tenet_parity/parity.test": 'test "seven has three ones" { given word(7), word(3). expect odd(7), not odd(3). }',
    "tenet_parity/evens/pack.toml": 'name = "evens"\nversion = "1"\nprovides = ["even/1"]',
    "tenet_parity/evens/evens.lp": "even(2).",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("parity")
    for name, text in PROJECT.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.replace("\n        ", "\n"))
    (wheel,) = WheelBuilder(str(root)).build(directory=str(root / "dist"), versions=["standard"])
    offline = ["--no-index", "--no-deps", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", str(root / "site"), wheel]
    subprocess.run(command, check=True, capture_output=True)
    return root / "site"


@pytest.fixture
def tenet(site, home):
    """In a process of its own, which has imported nothing yet."""
    path = os.pathsep.join([ENVIRONMENT["PYTHONPATH"], str(site)])
    return lambda *args: process(*args, PYTHONPATH=path, TENET_HOME=str(home))


def test_its_code_runs_only_when_the_user_names_it(tenet, pack):
    rows = {row["name"]: row for row in tenet("pack", "list", "--json").json}
    assert [rows["parity"][key] for key in ("version", "origin", "python")] == ["1.2.0", "installed", True]
    assert tenet("solve", "--pack", "evens").lines[0] == "even(2)"

    pack("mine", "word(7). alarm :- odd(7).", dependencies=["parity>=1.2"], provides=["alarm/0"])
    assert "name it too: --pack parity" in tenet("solve", "--pack", "mine").err
    assert "holds rules alone" in tenet("room", "export", "r", "--pack", "mine").err
    assert not Path("code-ran").exists()

    assert "alarm" in tenet("solve", "--pack", "mine", "--pack", "parity").lines
    assert Path("code-ran").exists()


def test_it_passes_its_checks_and_its_ledger_outlives_it(tenet):
    assert tenet("pack", "check", "parity").status == 0
    assert tenet("test", "--pack", "parity").lines[-1] == "% 1 passed, 0 failed; 2 of 2 rules fired"
    assert "+ odd(7)" in tenet("tell", "word(7)", "--pack", "parity", "--db", "a.db").lines
    assert "parity__ones(7,3)" in process("why", "odd(7)", "--db", "a.db").out
