"""The wheel: what it holds, and that it runs away from the checkout."""

import configparser
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.invented_data import invented_page

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The unpacked wheel, which is all that installing it adds to site-packages."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def tenet(site, tmp_path):
    """Runs the wheel's entry point from a script outside the working folder, as an installer's script does."""
    entry_points = configparser.ConfigParser()
    entry_points.read(next(site.glob("*.dist-info/entry_points.txt")))
    # With -S no .pth file is read, so an editable install cannot stand in for a file that the wheel lacks.
    libraries = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), *libraries])}

    def run(*arguments, folder, name="tenet"):
        module, function = entry_points["console_scripts"][name].split(":")
        script = tmp_path / f"{name}.py"
        script.write_text(f"from {module} import {function}\n{function}()\n")
        command = [sys.executable, "-S", str(script), *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        beside_progress = re.sub(r"stock: \d/2\n", "", done.stderr)
        assert (done.returncode, beside_progress) == (0, "")
        return done.stdout

    return run


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def test_the_wheel_holds_three_packages_and_nothing_else(site):
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"engine", "bridges", "benchmarks"}


def test_the_wheel_holds_all_of_the_source_with_grammars_and_rules_inside_the_engine(site):
    data = {f"{name}/{path}" for name in ("grammar", "rules") for path in files_in(ROOT / name)}
    assert files_in(site / "engine") == files_in(ROOT / "engine") | data
    assert files_in(site / "bridges") == files_in(ROOT / "bridges")


def test_the_wheel_solves_an_example_as_the_checkout_does(site, tenet, project):
    command = [sys.executable, "-m", "engine", "solve", "rules/examples/travel.lp", "--json"]
    expected = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    shutil.copy(site / "engine/rules/examples/travel.lp", project)

    assert json.loads(tenet("solve", "travel.lp", "--json", folder=project)) == expected
    assert expected["models"][0]


def test_a_users_own_folders_and_modules_shadow_nothing(tenet, project):
    for name in ("rules/starter/orders.lp", "grammar/tenet.lark", "numbers.py", "engine.py", "clingo.py"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("raise SystemExit('shadowed')\n")
    (project / "rules/half.lp").write_text("price(2.5). half(P/2.0) :- price(P). #show half/1.")

    assert json.loads(tenet("solve", "rules/half.lp", "--json", folder=project))["models"] == [["half(1.25)"]]
    tenet("init", "shop", folder=project)
    assert " 0 failed" in tenet("test", "shop", folder=project)


def test_the_wheel_runs_the_accuracy_harness(tenet, project):
    (project / "pages.json").write_text(json.dumps([invented_page(1), invented_page(2)]))
    options = "--data", "pages.json", "--cache", "cache", "--predictions", "out.jsonl"
    report = tenet("finqa", *options, folder=project, name="tenet-bench")
    assert "stock" in report
    assert len((project / "out.jsonl").read_text().splitlines()) == 2
