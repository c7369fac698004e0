import json
from pathlib import Path

import pytest

from engine import Graph
from engine.cli import app
from engine.limits import Limits
from engine.packs.catalog import Catalog, shipped
from engine.packs.checking import check_pack
from engine.packs.resolution import resolve
from engine.packs.testing import mutate, run_pack_tests
from engine.resources import resource
from engine.testing import run_tests
from engine.testing.reader import read_cases
from tests.cli.live import finish

EXAMPLES = resource("rules/examples")
SHOWN = {
    "clinical": "medication(p1,levothyroxine)",
    "schedule": "finish(8)",
    "supply": "spend(348)",
    "travel": "mode(spring,2,air)",
}


@pytest.mark.parametrize("name", SHOWN)
def test_an_example_solves_without_a_model_or_a_warning(name: str, tmp_path: Path) -> None:
    status, out, err = finish(tmp_path, "solve", str(EXAMPLES / f"{name}.lp"), "--json")
    assert (status, err) == (0, "")
    assert SHOWN[name] in json.loads(out)["models"][0]


@pytest.mark.parametrize("rules", sorted(EXAMPLES.rglob("*.lp")), ids=lambda path: path.name)
def test_an_examples_tests_pass_and_fire_every_rule(rules: Path) -> None:
    report = run_tests(rules)
    assert [failure for result in report.results for failure in result.failures] == []
    assert report.errors == report.never_fired == []


def test_the_clinical_correction_replays_from_the_named_model() -> None:
    rules = EXAMPLES / "clinical.lp"
    with Graph(replay=True) as graph:
        graph.load(rules)
        calls = graph.answers()
        change = graph.tell("tsh(p1, 1.24)")
    assert {"diagnosis", "medication"} <= {atom.name for atom in change.removed}
    assert [call.name for call in change.answers] == ["llm.text"]
    for call in [*calls, *change.answers]:
        assert call.model.startswith("SmolLM2-1.7B-Instruct-Q8_0.gguf@")
        assert not call.overridden


@pytest.mark.parametrize("name", [pack.folder.name for pack in shipped()])
def test_a_shipped_pack_is_sound_and_its_tests_guard_its_deciding_rules(name, tmp_path, monkeypatch, capsys) -> None:
    monkeypatch.chdir(tmp_path)
    resolution = resolve([name], Catalog(shipped()))
    (pack,) = resolution.named
    assert pack.name == name and pack.manifest.description
    assert list(map(str, check_pack(pack, resolution, Limits()))) == []

    report = run_pack_tests(resolution, coverage=False)
    assert [failure for result in report.results for failure in result.failures] == report.errors == []
    stages = [s for file in pack.folder.glob("*.test") for case in read_cases(file, Limits()) for s in case.stages]
    expected = [part for stage in stages for expect in stage.expectations for part in expect.body]
    assert any(getattr(part, "sign", 0) for part in expected), "no test has a negative control, an `expect not`"

    example = pack.folder / "example.lp"
    status = app.run(["solve", str(example), "--pack", str(pack.folder), "--json"])
    out, err = capsys.readouterr()
    if status == 3:
        # It needs a model or its host, so one of the tests above has run it with scripted answers.
        assert any(example in getattr(edit, "paths", ()) for stage in stages for edit in stage.edits), err
    else:
        assert (status, err) == (0, "")
        assert json.loads(out)["models"][0]

    noticed = {str(at): failed for at, failed in mutate(resolution, deciding=True)}
    assert noticed, "the manifest has no `decides`"
    assert [rule for rule, failed in noticed.items() if not failed] == [], "no test fails without these rules"


def test_the_shipped_packs_fit_in_one_graph(tmp_path, monkeypatch, capsys) -> None:
    monkeypatch.chdir(tmp_path)
    status = app.run(["solve", "--json", *(f"--pack={pack.name}" for pack in shipped())])
    assert (status, capsys.readouterr().err) == (0, "")
