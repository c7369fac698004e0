"""Plans that hold still: the nearest of the best answer sets, the best found in the time, and what another costs."""

import random
from fractions import Fraction

import clingo
import pytest

from engine import Graph, LedgerError, LimitError, Limits, SolverOptions
from engine.beliefs.search import Search
from tests.cli.support import PIGEONS

ROSTER = """
nurse(1..6). day(1..7). shift(early; late).
{ works(N,D,S) : nurse(N), not leave(N,D) } = 2 :- day(D), shift(S).
:- works(N,D,early), works(N,D,late).
:- works(N,D,late), works(N,D+1,early).
load(N,C) :- nurse(N), C = #count { D : works(N,D,_) }.
:~ load(N,C), C > 5. [C-5,N]
"""


def believed(g, name):
    return {str(atom) for atom in g.atoms() if atom.name == name}


def optimal_sets(text, name):
    control = clingo.Control(["0", "--opt-mode=optN", "--warn=none"])
    control.add(text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        best = (model for model in models if model.optimality_proven or not model.cost)
        return [{str(atom) for atom in model.symbols(atoms=True) if atom.name == name} for model in best]


def test_a_day_of_leave_moves_the_fewest_assignments():
    with Graph() as g:
        g.load_text(ROSTER, "roster")
        before = believed(g, "works")
        nurse, day, _ = g.query("works(N,D,S)")[0].values()
        g.tell(f"leave({nurse},{day})")
        keeping = "".join(f":~ not {atom}. [1@-1,{atom}]" for atom in before)
        nearest = optimal_sets(f"{ROSTER} leave({nurse},{day}). {keeping}", "works")
        assert believed(g, "works") in nearest and len(before - nearest[0]) <= 2
        assert not g.retract(f"leave({nurse},{day})").added


@pytest.mark.parametrize("seed", range(12))
def test_after_each_change_no_optimal_answer_set_is_nearer(seed):
    rng = random.Random(seed)
    # The largest weights do not fit a constraint, so they stay costs.
    unit = rng.choice([1, 1, 10**9])
    rules = rng.choice(
        ["3 { p(1..8) }.", "p(X) :- X = 1..8, not q(X). q(X) :- X = 1..8, not p(X).", "p(X); q(X) :- X = 1..8."]
    )
    rules += ":- p(X), ban(X). :- need(X), not ban(X), not p(X), not p(X\\8+1), not ban(X\\8+1)."
    for priority in range(seed % 3):
        rules += "".join(
            f":~ p({x}). [{rng.choice([-1, 1]) * unit}@{priority},{x}]" for x in rng.sample(range(1, 9), 3)
        )
    facts = set()
    with Graph() as g:
        g.load_text(rules, "rules")
        for _ in range(8):
            before, fact = believed(g, "p"), f"{rng.choice(['ban', 'need'])}({rng.randint(1, 8)})"
            if not (best := optimal_sets(rules + "".join(f"{one}." for one in facts ^ {fact}), "p")):
                continue
            (g.retract if fact in facts else g.tell)(fact)
            facts ^= {fact}
            assert believed(g, "p") in best
            assert len(believed(g, "p") ^ before) == min(len(one ^ before) for one in best)
        assert g.verify()


def test_an_edit_of_the_rules_moves_as_little_as_it_can():
    with Graph() as g:
        g.load_text("{ p(1..20) } = 10. :~ p(X), X > 15. [0.5,X]", "rules")
        before = believed(g, "p")
        solution = g.solve(models=3)
        assert set(solution.models[0]) == before and len({frozenset(model) for model in solution.models}) == 3
        g.load_text("{ p(1..20) } = 11. :~ p(X), X > 15. [0.5,X]", "rules")
        assert before < believed(g, "p")


def test_moves_are_not_taken_for_costs():
    with Graph() as g:
        g.load_text("{ p(1..9) } = 4. :- p(X), ban(X). :~ p(X), dear(X). [1,X]", "rules")
        assert not g.tell(min(believed(g, "p")).replace("p", "ban")).unproved
        g.tell([f"dear({n})" for n in range(1, 10)])
        g.load_text(min(believed(g, "p")).replace("p", "ban") + ".", "more")
        absent = next(f"p({n})" for n in range(1, 10) if not g.holds(f"p({n})") and not g.holds(f"ban({n})"))
        assert alternative(g, absent).note == "would cost 4 as now, and would change 2 beliefs"


def test_an_optimum_that_descent_cannot_prove_is_proved_by_cores():
    with Graph() as g:
        g.load_text("{ p(X,1..3) } = 2 :- X = 1..40. :~ p(X,Y). [1,X,Y]", "rules")
        solution = g.solve()
        assert (solution.status, solution.costs) == ("optimum", [80])


HARD = PIGEONS + ":- in(P,H), shut(P,H).\n"


@pytest.fixture(scope="module")
def unproved(tmp_path_factory):
    path = tmp_path_factory.mktemp("unproved") / "a.db"
    with Graph(path, limits=Limits(seconds=3, accept_best=True)) as g:
        g.tell("start")
        change = g.load_text(HARD, "rules")
        assert change.unproved and "not proved optimal" in change.warnings[0].message
        before = believed(g, "in")
        assert g.tell(min(before).replace("in", "shut")).unproved
        assert min(before) not in believed(g, "in")
        assert not g.tell("unrelated").unproved
    return path


def test_without_the_option_nothing_is_saved_and_the_error_names_it():
    with Graph(limits=Limits(seconds=1)) as g:
        with pytest.raises(LimitError, match="--accept-best"):
            g.load_text(HARD, "rules")
        assert g.revision == 0


def test_the_log_says_what_is_not_proved_and_verify_accepts_it(unproved):
    with Graph(unproved, read_only=True) as g:
        assert [change.unproved for change in g.log()] == [False, True, True, False]
        assert g.verify() == 4


def test_an_unproved_choice_survives_a_dump_a_merge_and_a_rollback_with_no_search_for_better(unproved, tmp_path):
    (tmp_path / "a.db").write_bytes(unproved.read_bytes())
    with Graph(tmp_path / "a.db") as g, Graph() as other:
        plan = believed(g, "in")
        (tmp_path / "dump.lp").write_text(g.dump())
        assert other.load(tmp_path / "dump.lp").unproved and believed(other, "in") == plan
        early = g.at(1).fork("early")
        assert early.merge("main").unproved and believed(early, "in") == plan
        assert not g.load_text("{ in(1,1) }. :~ in(1,1). [1]", "rules").unproved
        assert "%@choice" in g.dump()
        assert g.rollback(4).unproved and believed(g, "in") == plan
        assert g.verify()


def test_verify_refuses_a_worse_choice_that_does_not_say_so(monkeypatch):
    choose = Search.choose
    with Graph(limits=Limits(accept_best=True)) as g:
        with monkeypatch.context() as patch:
            patch.setattr(Search, "choose", lambda *args: [*choose(*args), "a"])
            g.load_text("{ a }. :~ a. [1]", "rules")
        with pytest.raises(LedgerError, match="not an optimal answer set"):
            g.verify()


def test_solver_options_in_python():
    with Graph() as g:
        g.load_text("{ a; b; c } = 2. :~ a. [0.5] #show a/0. #show b/0.", "rules")
        assert g.solve(solver=SolverOptions(enum_mode="brave")).models == [["b"]]
        solution = g.solve(models=0, solver=SolverOptions(opt_mode="enum", threads=2))
        assert sorted(one.costs for one in solution.searches[0].witnesses) == [[0], [Fraction(1, 2)], [Fraction(1, 2)]]
        assert g.verify()


def alternative(g, atom):
    return g.why_not(atom).children[-1]


def test_why_not_says_what_a_choice_would_cost_and_move():
    with Graph() as g:
        g.load_text("{ go(P,air); go(P,rail) } = 1 :- P = 1..3. :- go(1,air), go(2,rail). :~ go(P,air). [1.5,P]", "a")
        step = alternative(g, "go(1,air)")
        assert step.note == "would cost 3 in place of 0, and would change 4 beliefs"
        assert step.details == {
            "costs": ["3"],
            "believed_costs": ["0"],
            "optimal": True,
            "nearest": True,
            "removed": ["go(1,rail)", "go(2,rail)"],
            "added": ["go(1,air)", "go(2,air)"],
        }
        g.load_text(":- go(2,air).", "b")
        step = alternative(g, "go(1,air)")
        assert step.kind == "conflict" and {"a", "b"} <= {one.location.file for one in step.children}


def test_why_not_names_the_fewest_moves_where_the_cost_is_the_same():
    with Graph() as g:
        g.load_text("{ p(1..30) } = 15.", "rules")
        absent = next(f"p({n})" for n in range(1, 31) if not g.holds(f"p({n})"))
        step = alternative(g, absent)
        assert (step.note, step.details["added"]) == ("would change 2 beliefs", [absent])
