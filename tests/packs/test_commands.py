"""`tenet pack`, `tenet test --pack`, and `--pack` on the commands that load rules."""

import shutil
from pathlib import Path

import pytest

from engine.resources import resource

RULES = "big(X) :- in(X), X > 9.\nout(X) :- big(X).\n"
PUBLIC = {"reads": ["in/1"], "provides": ["out/1"]}
TESTS = 'test "big" { given in(10), in(9). expect big(10), out(10), not out(9). }'


@pytest.mark.parametrize("name", ["late-fees", "deep/er/example_2"])
def test_a_new_pack_passes_everything_and_is_never_overwritten(tenet, name):
    assert tenet("pack", "new", name).status == 0
    assert tenet("pack", "check", name, "--strict").status == 0
    assert tenet("test", "--pack", name, "--mutate").status == 0
    assert "approved(lunch)" in tenet("solve", f"{name}/example.lp", "--pack", name).out
    assert "exists already" in tenet("pack", "new", name).err


@pytest.mark.parametrize("name", ["planner", "My Pack", "1st"])
def test_a_new_pack_needs_a_free_and_valid_name(tenet, name):
    assert tenet("pack", "new", name).status == 2
    assert list(Path().iterdir()) == []


def test_the_list_has_every_pack_also_a_broken_one(tenet, pack):
    pack("mine", RULES, **PUBLIC)
    (pack("broken") / "pack.toml").write_text("name = ")
    rows = {row["name"]: row for row in tenet("pack", "list", "--json").json}
    assert (rows["mine"]["origin"], rows["mine"]["provides"], rows["mine"]["python"]) == ("user", ["out/1"], False)
    assert (rows["planner"]["origin"], rows["planner"]["python"]) == ("shipped", True)
    assert "not valid TOML" in rows["broken"]["error"]
    assert any(line.startswith("mine\t1.0") for line in tenet("pack", "list").lines)


@pytest.mark.parametrize(
    ("rules", "entries", "status", "message"),
    [
        (RULES, {"reads": []}, 2, "rules.lp:1:11: error: `in/1` is private, and no rule of the pack gives it"),
        (RULES, {"provides": ["out/1", "out/2"]}, 2, "no rule of the pack mentions `out/2`"),
        (RULES, {"decides": ["in/1"]}, 2, "no rule of the pack derives `in/1`"),
        (RULES, {"constants": ["n"]}, 2, "has no constant `n`"),
        (RULES + "out(X) :- &my.f[1](X).", {}, 2, "does not list the external `my.f`"),
        (RULES + "out(Y) :- big(X).", {}, 2, "rules.lp:3:5: error: the variable `Y` is unsafe"),
        (RULES + '%@call 1 {"name": "llm.text"}', {}, 2, "holds recorded answers"),
        (RULES + "#show out/1.", {}, 0, "warning: this hides"),
        (RULES, {"provide": []}, 0, "did you mean `provides`"),
    ],
)
def test_check_finds_where_rules_and_manifest_disagree(tenet, pack, rules, entries, status, message):
    pack("p", rules, TESTS, **(PUBLIC | entries))
    run = tenet("pack", "check", "p")
    assert run.status == status
    assert message in run.err


def test_a_packs_tests_see_its_private_names_and_not_its_dependencys(tenet, pack):
    pack("elsewhere/base", "big(1). ready :- big(1).", provides=["ready/0"])
    tests = 'load "../base/rules.lp".\n' + TESTS + 'test "apart" { expect ready, not out(1). }'
    folder = pack("elsewhere/p", RULES, tests, dependencies=["base"], **PUBLIC)
    report = tenet("test", "--pack", folder, "--json").json
    assert (report["passed"], len(report["tests"]), report["rules"]) == (True, 2, 2)
    pack(folder, RULES.replace("9", "8"), dependencies=["base"], **PUBLIC)
    assert tenet("test", "--pack", folder).status == 1


def test_a_users_tests_run_with_a_pack_loaded(tenet, pack):
    pack("p", RULES, **PUBLIC)
    Path("mine.lp").write_text("alarm :- out(_).")
    Path("mine.test").write_text('test "alarm" { given big(10). expect not alarm. tell in(10). expect alarm. }')
    assert tenet("test", "mine.test", "--pack", "p").lines[-1] == "% 1 passed, 0 failed; 1 of 1 rules fired"
    assert "has no tests" in tenet("test", "--pack", "p").err


def test_mutation_lists_the_rules_that_no_test_misses(tenet, pack):
    more = "out(0) :- in(0).\nidle :- in(0).\nspare(1).\n:- in(-1).\n:- in(-2).\n"
    more += "#concept c(X) { require in(X). ensure X > 9. }"
    tests = TESTS + 'test "more" { given in(10). expect not idle, c(10). tell in(-1). expect refusal. }'
    pack("p", RULES + more, tests, **PUBLIC)
    run = tenet("test", "--pack", "p", "--mutate", "--json")
    assert (run.status, run.json["passed"]) == (1, False)
    unnoticed = ["out(0) :- in(0).", "idle :- in(0).", "spare(1).", ":- in(-2).", "ensure X > 9."]
    assert [entry["rule"] for entry in run.json["unnoticed"]] == unnoticed


def test_a_copy_of_a_shipped_pack_fails_its_tests_without_its_deciding_rule(tenet):
    rules = Path(shutil.copytree(resource("rules/forge"), "copy/forge"), "admission.lp")
    rules.write_text(rules.read_text().replace("\nadmitted(Shape) :-", "\n% admitted(Shape) :-"))
    assert tenet("test", "--pack", "copy/forge").status == 1


def test_every_command_that_loads_rules_takes_a_pack(tenet, pack):
    pack("p", RULES, **PUBLIC)
    Path("facts.lp").write_text('#include "p/rules.lp". in(10). big(3).')
    given = ["facts.lp", "--pack", "p"]
    assert tenet("solve", *given, "--json").json["models"] == [["big(3)", "in(10)", "out(10)", "p__big(10)"]]
    assert tenet("check", *given, "--strict").status == 0
    assert "p__big" in tenet("compile", *given).out
    assert tenet("query", "out(X)", *given, "--json").json == [{"X": 10}]
    assert "p__big(10)" in tenet("why", "out(10)", *given).out
    assert "+ out(11)" in tenet("what-if", "--pack", "p", "--tell", "in(11)").lines
    assert tenet("solve").status == tenet("solve", "--pack", "absent").status == 2


def test_a_ledger_gains_a_pack_in_one_revision_and_can_lose_it(tenet, pack):
    pack("p", RULES, **PUBLIC)
    assert tenet("tell", "in(10)", "--pack", "p", "--db", "a.db").lines[-1] == "% revision 1"
    assert tenet("tell", "--pack", "p", "--db", "a.db").lines == ["% no change"]
    assert "+ out(11)" in tenet("tell", "in(11)", "--db", "a.db").lines
    assert "- out(10)" in tenet("unload", "--pack", "p", "--db", "a.db").lines
    assert "does not have the pack p" in tenet("query", "--pack", "p", "--db", "a.db").err


def test_a_shipped_packs_python_serves_the_command_line(tenet):
    piece = 'plan_piece(main, p, stock(m), "Go.", 0)'
    Path("plan.lp").write_text('item(I) :- &planner.formula["1 + 2"](I).')
    assert tenet("check", "plan.lp", "--pack", "planner").status == 0
    assert "item(" in tenet("tell", "plan.lp", piece, "--pack", "planner", "--db", "a.db").out
    assert "unknown external" in tenet("check", "plan.lp").err


def test_an_external_that_only_a_host_serves_fails_when_it_is_called(tenet, pack):
    pack("p", "out(X) :- in(A), &host.f[A](X).", externals=["host.f"], **PUBLIC)
    assert tenet("tell", "--pack", "p", "--db", "a.db").status == 0
    run = tenet("tell", "in(1)", "--pack", "p", "--db", "a.db")
    assert (run.status, "drives the pack p" in run.err) == (3, True)
