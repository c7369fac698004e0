import random
from pathlib import Path

import pytest

from engine import ConstraintError, Graph, InputError
from engine.history.sections import is_bookkeeping
from engine.ledger import Ledger
from engine.ledger.state import apply_edits

RULES = "#relation pay(who: id, amount: int) key(who).\n"


def write(rows, name="pay.csv"):
    Path(name).write_text("who,amount\n" + "\n".join(rows.split()) + "\n")
    return name


def pay(g):
    return " ".join(f"{row['W']},{row['A']}" for row in g.query("pay(W,A)"))


def said(change):
    return [warning.message for warning in change.warnings]


@pytest.fixture
def g(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.lp").write_text(RULES)
    with Graph("t.db") as graph:
        graph.load("rules.lp", write("a,1 b,1"))
        yield graph


def test_a_reload_applies_only_the_rows_that_changed(g):
    g.tell("pay(a,2)")
    g.retract("pay(b,1)")
    assert g.load("pay.csv").revision is None
    with Graph("t.db") as again, again.fork() as fork:
        change = fork.load(write("a,1 b,1 c,1"))
        assert (str(change), said(change), pay(fork)) == ("+ pay(c,1)", [], "a,2 c,1")
    assert not said(g.load("pay.csv", corrections="reset"))
    assert (pay(g), g.verify()) == ("a,1 b,1 c,1", 5)


def test_a_changed_row_warns_of_the_correction_that_it_meets(g):
    g.load(write("a,1 b,1 c,1 d,1"))
    g.tell("pay(a,2). pay(c,2).")
    g.retract("pay(b,1)")
    assert said(g.load(write("a,3 b,3 d,3"))) == [
        "pay.csv now has pay(a,3), which replaces the correction pay(a,2)",
        "pay.csv now has pay(b,3) for pay(b,1), which was retracted",
        "pay.csv no longer has pay(c,1), and its correction pay(c,2) stays",
    ]
    assert pay(g) == "a,3 b,3 c,2 d,3"


def test_a_rule_file_undoes_corrections_with_a_warning_unless_they_are_kept(g):
    Path("more.lp").write_text("pay(x,1). up.")
    g.load("more.lp")
    g.tell("pay(x,2)")
    g.retract("up")
    assert not g.load("more.lp", corrections="keep")
    assert said(g.load("more.lp")) == [
        "more.lp puts pay(x,1) back in place of the correction pay(x,2)",
        "more.lp puts back up, which was retracted",
    ]
    assert g.holds("up") and g.holds("pay(x,1)")
    with pytest.raises(InputError, match='"keep" or "reset"'):
        g.load("more.lp", corrections=True)


def test_unchanged_files_change_nothing_at_a_start_even_after_a_rollback(g):
    Path("rules.lp").write_text(RULES + '#include "lib.lp". up.')
    Path("lib.lp").write_text("low(W) :- pay(W,1).")
    files = "rules.lp", write("a,5 b,1")
    assert g.refresh(*files).revision == 2
    g.retract("up")
    for revision in (3, 1, 0, 3, 1):
        g.rollback(revision)
        assert g.refresh(*files).revision is None
    assert pay(g) == "a,1 b,1"
    Path("lib.lp").write_text("low(W) :- pay(W,0).")
    g.load("pay.csv")
    assert pay(g) == "a,5 b,1"
    g.rollback(0)
    g.refresh(*files)
    assert set(g.rules) == {"rules.lp", "lib.lp"}


def test_an_unchanged_file_is_not_parsed_and_no_row_is_stored_twice(g, monkeypatch):
    g.tell("pay(a,2)")
    monkeypatch.setattr("engine.tables.read_contents", None)
    assert not g.load("pay.csv")
    with Ledger("t.db") as ledger:
        state = ledger.state(2)
    assert (list(state["facts:pay.csv"]), list(state["overruled:pay.csv"])) == (["pay(b,1)"], ["pay(a,1)"])


def test_files_that_are_loaded_together_may_not_disagree(g):
    with pytest.raises(ConstraintError, match="two values"):
        g.load("pay.csv", write("a,9", "pay.CSV"))


def test_a_new_row_may_not_take_the_key_of_one_that_stays(g):
    Path("more.lp").write_text("pay(x,1).")
    g.load("more.lp")
    Path("more.lp").write_text("pay(x,1). pay(x,2).")
    with pytest.raises(ConstraintError, match="two values"):
        g.load("more.lp", corrections="keep")


def test_a_file_of_corrections_holds_until_it_is_unloaded(g):
    g.load(write("a,2", "fixes.csv"), relation="pay")
    assert not g.load("pay.csv")
    g.unload("fixes.csv")
    g.load("pay.csv")
    assert pay(g) == "a,1 b,1"


def test_unloading_forgets_what_a_file_said(g):
    g.retract("pay(a,1). pay(b,1).")
    g.unload("pay.csv")
    g.load("pay.csv")
    assert pay(g) == "a,1 b,1"


@pytest.mark.parametrize("only", [None, ["pay"]])
@pytest.mark.parametrize("corrected_on_fork", [True, False])
def test_corrections_and_reloads_meet_in_a_merge(g, only, corrected_on_fork):
    fork = g.fork()
    corrected, reloaded = (fork, g) if corrected_on_fork else (g, fork)
    corrected.tell("pay(a,2)")
    corrected.retract("pay(b,1)")
    reloaded.load(write("a,1 c,1"))
    g.merge(fork, only=only)
    assert not g.load("pay.csv")
    g.load(write("a,1 b,1"))
    assert pay(g) == "a,2 b,1"


def test_rows_from_python_take_the_same_path(g):
    g.tell_rows("pay", [("x", 1), ("y", 1)], source="hr")
    g.tell_rows("desk", [{"who": "x"}], source="hr")
    g.tell("pay(x,2). pay(y,2).")
    g.retract(list(map(str, g.log()[1].told)))
    change = g.tell_rows("pay", [("x", 1), ("y", 3)], source="hr")
    assert said(change) == ["hr now has pay(y,3), which replaces the correction pay(y,2)"]
    assert pay(g) == "a,1 b,1 x,2 y,3"
    g.tell_rows("pay", [("x", 1)], source="hr", corrections="reset")
    assert pay(g) == "a,1 b,1 x,1"
    assert not g.tell_rows("desk", [{"who": "x"}], source="hr")


@pytest.mark.parametrize("kind", ["int", "int?"])
def test_corrections_outlast_a_new_column(g, kind):
    g.load(write("a,1 b,1 c,1"))
    g.tell("pay(a,2). pay(c,2).")
    g.retract("pay(b,1)")
    Path("rules.lp").write_text(RULES.replace("amount", f"grade: {kind}, amount"))
    Path("pay.csv").write_text("who,amount,grade\na,1,7\nb,1,8\nc,3,9\n")
    assert said(g.load("rules.lp", "pay.csv")) == ["pay(c,9,3) replaces pay(c,2), from told"]
    assert list(map(str, g.atoms())) == ["pay(a,7,2)", "pay(c,9,3)"]
    assert not g.load("pay.csv")


def test_stored_facts_gain_an_optional_column_without_their_file(g):
    g.tell("pay(a,2)")
    Path("rules.lp").write_text(RULES.replace("int", "int, grade: int"))
    with pytest.raises(InputError, match="pay"):
        g.load("rules.lp")
    Path("rules.lp").write_text(RULES.replace("int", "int, grade: int?"))
    g.load("rules.lp")
    assert list(map(str, g.atoms())) == ["pay(a,2,null)", "pay(b,1,null)"]
    assert not g.load("pay.csv")


def as_first_release(path):
    """A copy of the ledger without the sections that the first release did not have."""
    with Ledger(path) as ledger, Ledger("old.db") as old:
        state = {}
        for each in ledger.all_revisions():
            edits = {name: changes for name, changes in each.edits.items() if not is_bookkeeping(name)}
            apply_edits(state, edits)
            old.commit(
                "main", each.parent, edits, each.added, each.removed, state=state, author="", message=each.message
            )
    return Graph("old.db")


def test_an_older_ledger_has_its_corrections_in_its_history(g):
    g.load(write("a,1 b,1 c,1"))
    g.tell("pay(a,2)")
    g.retract("pay(b,1)")
    with as_first_release("t.db") as old:
        assert old.refresh("rules.lp", "pay.csv").revision is None
        assert old.load("pay.csv").revision is None
        change = old.load(write("a,1 b,1 c,1 d,1"))
        assert said(change) == ["pay.csv is loaded without pay(b,1), retracted earlier"]
        old.load(write("a,1 b,1 d,1"))
        assert pay(old) == "a,2 d,1"


def test_an_older_ledger_keeps_its_rollback_at_a_start(g):
    Path("rules.lp").write_text(RULES + "up. on :- up.")
    g.load("rules.lp", write("a,5 b,1"))
    g.rollback(1)
    with as_first_release("t.db") as old:
        assert old.refresh("rules.lp", "pay.csv").revision is None
        old.load("pay.csv")
        assert pay(old) == "a,5 b,1"


@pytest.mark.parametrize("seed", range(4))
def test_any_history_agrees_with_keeping_a_copy_of_the_file(g, seed):
    rng, file = random.Random(seed), {"a": 1, "b": 1}
    last, held, typed = dict(file), dict(file), set()
    past = {1: (dict(last), dict(held), set())}
    for _ in range(60):
        who, amount, step = rng.choice("abc"), rng.randint(1, 3), rng.random()
        if step < 0.2:
            g.tell(f"pay({who},{amount})")
            held[who], typed = amount, typed | {who}
        elif step < 0.35 and who in held:
            g.retract(f"pay({who},{held.pop(who)})")
            typed = typed - {who}
        elif step < 0.45:
            g.rollback(revision := rng.choice(list(past)))
            last, held, typed = (each.copy() for each in past[revision])
        else:
            if step < 0.8:
                file = {k: v for k, v in (file | {who: rng.choice([amount, amount, 0])}).items() if v}
            g.load(write(" ".join(f"{k},{v}" for k, v in file.items())))
            for key in "abc":
                if key in file and file[key] != last.get(key):
                    typed = typed if held.get(key) == file[key] else typed - {key}
                    held[key] = file[key]
                elif key not in file and key not in typed:
                    held.pop(key, None)
            last = dict(file)
        assert pay(g) == " ".join(f"{k},{v}" for k, v in sorted(held.items()))
        past[g.revision] = dict(last), dict(held), set(typed)
