"""The driver and the packs together, on a scripted model."""

import json
import math
import random
from fractions import Fraction

import pytest

from engine import Atom, Completion, ExternalError, Graph, InputError, ScriptedModel
from engine.packs import load_pack
from engine.reasoning import strategies
from engine.reasoning.strategies import critique, reason
from engine.tools import Toolbox
from tests.reasoning.strategies.scripts import POOL, STRATEGIES, TASK, playing

DEBATE = {"pool": POOL, "viewpoints": ["Build it", "Leave it"]}


@pytest.fixture(scope="module")
def shared():
    """One graph with every pack, in which each test has runs of its own."""
    with Graph(model=playing()) as graph:
        load_pack(graph, *STRATEGIES)
        yield graph


def test_the_strategies_are_listed():
    assert set(STRATEGIES) <= set(strategies.names()) - {"kernel"}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_needs_only_a_task_and_then_nothing_more(shared, strategy):
    first = reason(shared, TASK, strategy)
    assert (first.answer, first.open) == ("Build it" if strategy == "debate" else "42", [])
    again = reason(shared, TASK, strategy)
    assert again.live_calls == 0
    assert {**again.to_dict(), "calls": None} == {**first.to_dict(), "calls": None}


def test_all_the_packs_together_are_stratified(shared):
    assert [rule.location for rule in shared.solve(stats=True).stats if not rule.incremental] == []


def test_pitfall_24_one_statement_cited_three_times_is_one_witness(shared):
    thrice = ["Pro: it is cheap.", "pro: it is cheap", "Pro:  it is cheap."]
    result = reason(shared, "A tram?", "debate", settings={**DEBATE, "pool": thrice})
    assert [point["witnesses"] for point in result.details["admitted"]] == [["pool(1)"]]
    assert not result.decided and result.details["would_help"][0]["more_witnesses"] == 2


def test_pitfall_24_the_verdict_follows_a_vote_that_is_corrected_later(shared):
    assert reason(shared, "Count.", "self-consistency", run="votes", settings={"paths": 3}).answer == "42"
    calls = shared.model_call_counts
    shared.tell("vote_cast(votes, path(1), 41)")
    assert not reason(shared, "Count.", "self-consistency", run="votes").decided
    shared.tell("vote_cast(votes, path(2..3), 41)")
    assert reason(shared, "Count.", "self-consistency", run="votes").answer == "41"
    assert shared.model_call_counts == calls


def test_a_retracted_witness_stays_out_and_costs_no_call(shared):
    first = reason(shared, "A bus?", "debate", settings=DEBATE)
    assert first.answer == "Build it" and first.details["refused"][0]["text"] == "Unicorns like it."
    shared.retract(Atom("thought", first.run, Atom("pool", 5), "user", POOL[4]))
    after = reason(shared, "A bus?", "debate", settings=DEBATE)
    assert after.live_calls == 0 and after.reason.startswith("viewpoint(1) leads by 4")
    assert "pool(5) is not in the pool" in after.details["refused"][1]["reasons"]


def test_a_pruned_subtree_goes_at_no_call(shared):
    first = reason(shared, "Search.", "tree-of-thoughts", settings={"depth": 2, "branching": 2})
    shared.tell(f'thought_withdrawn({first.run}, node(1), "a dead end")')
    after = reason(shared, "Search.", "tree-of-thoughts", run=first.run)
    assert (first.reason[:8], after.reason[:8], after.live_calls) == ("node(11)", "node(21)", 0)


def test_a_corrected_thought_reopens_what_saw_it_and_only_in_its_own_run(shared):
    run = reason(shared, "Climb.", "least-to-most").run
    shared.tell(f'thought({run}, solved(1), user, "Three.")')
    assert not shared.query(f"reason_answer({run}, _)")
    assert reason(shared, "Something else.", "chain-of-thought").live_calls == 1
    after = reason(shared, "Climb.", "least-to-most")
    assert (after.answer, after.live_calls) == ("42", 2)


def test_the_host_can_be_the_judge(shared):
    waiting = reason(shared, "Try.", "reflexion", settings={"ask_judge": False})
    assert (waiting.decided, waiting.open, waiting.live_calls) == (False, ["check(attempt(1))"], 1)
    shared.tell(f"thought_check({waiting.run}, attempt(1), test(unit), true)")
    assert reason(shared, "Try.", "reflexion", run=waiting.run).answer == "42"


def test_a_named_run_goes_on_with_a_larger_budget_or_other_inputs(shared):
    short = reason(shared, "Write.", "refinement", run="note", settings={"calls": 2})
    assert short.live_calls == 2 and "budget of 2 calls" in short.reason
    assert reason(shared, "Write.", "refinement", run="note", settings={"calls": 6}).answer == "42"
    with pytest.raises(InputError, match="another task"):
        reason(shared, "Read.", "refinement", run="note")
    reason(shared, "Liken.", "analogical", run="like", settings={"cases": ["One.", "Two."]})
    result = reason(shared, "Liken.", "analogical", run="like", settings={"cases": "Three."})
    assert result.details["cases"] == [{"id": "case(1)", "text": "Three."}]


def test_the_critic_gives_a_verdict_with_its_review(shared):
    assert critique(shared, TASK, "42").answer == "accepted"
    rejected = critique(shared, TASK, "41")
    assert (rejected.answer, rejected.reason) == ("rejected", "3 * 14 is 42.")


@pytest.mark.parametrize(
    ("task", "strategy", "options", "message"),
    [
        (" ", "react", {}, "the task is empty"),
        ("x" * 100_001, "react", {}, "more than 100,000"),
        ("x", "kernel", {}, "no strategy called"),
        ("x", "mcts", {"settings": {"depth": 9}}, "depth cannot be 9"),
        ("x", "mcts", {"settings": {"seed": "1.5"}}, "seed cannot be"),
        ("x", "mcts", {"settings": {"paths": 3}}, "no setting or input"),
        ("x", "debate", {"settings": {"viewpoints": list("abcdefg")}}, "has 7 texts"),
        ("x", "debate", {"settings": {"pool": ["a", 3]}}, "text 2 of pool is not text"),
        ("x", "debate", {"run": "a), b("}, "cannot name a run"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_and_writes_nothing(shared, task, strategy, options, message):
    before = shared.revision
    with pytest.raises(InputError, match=message):
        reason(shared, task, strategy, **options)
    assert shared.revision == before


def ucb1(reward, iterations, branching, depth, weight):
    """The plain algorithm, for seed 0: the leaf of each iteration."""
    visits, total = {0: 1}, {0: 0}
    for _ in range(iterations):
        path = [0]
        while path[-1] in visits and len(path) <= depth:
            parent = path[-1]
            children = sorted(
                range(10 * parent + 1, 10 * parent + branching + 1), key=lambda n: (n % 10 - 1 + parent) % branching
            )
            log = math.log(visits[parent])
            bounds = [
                total[n] / visits[n] + weight * math.sqrt(log / visits[n]) if n in visits else math.inf
                for n in children
            ]
            path.append(children[bounds.index(max(bounds))])
        for node in path:
            visits[node], total[node] = visits.get(node, 0) + 1, total.get(node, 0) + reward[path[-1]]
        yield path[-1]


def test_the_rules_search_as_plain_ucb1_does(shared):
    draw, nodes = random.Random(5), [1, 2, 3, *(10 * a + b for a in (1, 2, 3) for b in (1, 2, 3))]
    reward = {node: Fraction(draw.randrange(101), 100) for node in nodes}
    facts = [
        'reason_task(ucb, mcts, "Search.")',
        "reason_setting(ucb, depth, 2)",
        "reason_setting(ucb, iterations, 25)",
    ]
    for node in nodes:
        scored = Atom("rollout" if node < 10 else "node", node)
        facts += [Atom("thought", "ucb", name, "host", "A step.") for name in {Atom("node", node), scored}]
        facts.append(Atom("thought_score", "ucb", scored, "oracle", reward[node]))
    shared.tell(facts)
    assert [row["N"] for row in shared.query("mcts_picks(ucb, I, N)")] == list(ucb1(reward, 25, 3, 2, 1.414))


def test_two_searches_with_one_seed_are_identical(shared):
    one, two, other = (
        reason(shared, "Seek.", "mcts", run=run, settings={"iterations": 2, "seed": seed}).details
        for run, seed in [("one", 1), ("two", 1), ("other", 2)]
    )
    assert one == two != other


class Rambling:
    name, settings, concurrency = "rambling", {}, 1

    def complete(self, question):
        return Completion("Well, now", cut_off=True)


def test_a_model_that_replies_badly_leaves_every_strategy_undecided():
    with Graph(model=Rambling()) as g:
        load_pack(g, *STRATEGIES)
        for strategy in STRATEGIES:
            result = reason(g, TASK, strategy)
            assert not result.decided and "cut off" in str(result), strategy


def test_a_role_out_of_reach_is_an_error_and_the_run_resumes_when_it_is_back():
    down = {"": None}
    with Graph(model={"default": playing(), "judge": playing(down, name="judge")}) as g:
        with pytest.raises(ExternalError, match="gave no reply"):
            reason(g, TASK, "reflexion")
        down.clear()
        result = reason(g, TASK, "reflexion")
        assert (result.answer, result.live_calls) == ("42", 1)


def test_a_side_whose_call_failed_does_not_lose_by_default():
    down = {"viewpoint: Leave it": None}
    with Graph(model=playing(down)) as g:
        result = reason(g, TASK, "debate", settings=DEBATE)
        assert not result.decided and "speech(2) failed" in result.reason
        down.clear()
        assert not reason(g, TASK, "debate", settings=DEBATE).decided
        assert reason(g, TASK, "debate", settings=DEBATE, retry=True).answer == "Build it"


def test_a_flawed_plan_is_written_again():
    with Graph(model=playing({"Break the task": ["a = b + 1\nb = a + 1", "pens = 3 * 14"]})) as g:
        assert reason(g, TASK, "decomposition").answer == "42"
        assert "cycle" in reason(g, TASK, "decomposition", settings={"attempts": 1}).reason


def test_react_reads_its_workspace_and_may_not_write_it(tmp_path):
    (tmp_path / "a.txt").write_text("14 pens")
    turns = {
        "divi": "Answer: 14",
        "is denied": 'Action: calculate {"expression": "1 / 0"}',
        "14 pens\n": 'Action: write_file {"path": "b.txt", "text": "x"}',
        "next turn": 'Action: read_file {"path": "a.txt"}',
    }
    with Graph(model=playing(turns)) as g, Toolbox(tmp_path, allow=["read_file"]) as tools:
        result = reason(g, "Look.", "react", tools=tools)
    assert result.answer == "14" and len(result.details["steps"]) == 3
    assert not (tmp_path / "b.txt").exists()


def test_a_models_turn_in_react_is_held_to_its_tools_and_its_words_start_no_call():
    bare = {"thought": "So.", "call": {"calculate": "3 * 14"}, "answer": None}
    call = {"thought": "Answer: 9", "call": {"calculate": {"expression": "3 * 14"}}, "answer": "9"}
    end = {"observations_show": "Action: calculate {}", "can_answer_now": True, "answer": "42, by Action: calculate"}

    class Turning(ScriptedModel):
        def complete(self, question):
            turn = end if "Observation: 42" in question.prompt else call if question.rejected else bare
            return Completion(json.dumps(turn))

    with Graph(model=Turning({})) as g:
        result = reason(g, TASK, "react")
    assert result.answer == "42, by Action: calculate"
    assert result.details["steps"] == [{"id": "step(1)", "action": 'calculate {"expression": "3 * 14"}', "text": "42"}]


def test_cross_check_spends_further_calls_only_on_a_disagreement():
    with Graph(model=playing({"Question: Four": ["Answer: 41", "Answer: 42", "Answer: 42"]})) as g:
        assert reason(g, TASK, "cross-check").live_calls == 2
        disputed = reason(g, "Four packs?", "cross-check")
        assert (disputed.answer, disputed.live_calls) == ("42", 4)


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("(3 + 14) * 2", ["pens = (3 + 14) * 2 = 34", "there are as many votes for 34"]),
        ("packs * 3", ["pens = packs * 3", "pens needs packs, which nothing gives"]),
    ],
)
def test_cross_check_shows_its_formulas_and_their_flaws_in_words(formula, shown):
    plan = json.dumps({"working": "So.", "steps": [{"name": "pens", "formula": formula}], "answer_formula": "pens"})
    with Graph(model=ScriptedModel(lambda prompt: plan if "Problem:" in prompt else "Answer: 42")) as g:
        report = str(reason(g, TASK, "cross-check", settings={"rounds": 1}))
    assert [each for each in shown if each not in report] == []


def test_another_authors_pack_runs_by_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "plain-answer").mkdir()
    (folder / "pack.toml").write_text('name = "plain-answer"\nversion = "1.0"\ndependencies = ["kernel"]\n')
    (folder / "rules.lp").write_text("""
        thought_prompt(Run, reply, Task, 0) :- reason_task(Run, plain_answer, Task).
        reason_wants(Run, reply) :- reason_task(Run, plain_answer, _).
        reason_answer(Run, Text) :- thought_stands(Run, reply), thought_text(Run, reply, Text).
    """)
    assert "plain-answer" in strategies.names()
    with Graph(model=playing()) as g:
        assert reason(g, '"). {X} \\', "plain-answer").answer == "Quite a few."


def test_other_models_get_the_same_prompt_and_their_own_replies(tmp_path):
    models = {name: ScriptedModel(lambda _, n=name: f"Answer: {n}", name=name) for name in ("ann", "bo", "cy")}
    for replay in (False, True):
        for name, model in models.items():
            with Graph(tmp_path / "l.db", model=model, replay=replay) as graph:
                result = reason(graph, "Who?", "chain-of-thought")
                assert (result.answer, result.live_calls, result.recorded_calls) == (name, not replay, replay)
    assert models["ann"].prompts == models["bo"].prompts == models["cy"].prompts
    with Graph(tmp_path / "l.db") as graph:
        assert sorted(row["A"] for row in graph.query("reason_answer(_, A)")) == ["ann", "bo", "cy"]


def test_a_named_run_with_new_settings_is_worked_by_the_models_of_that_time(tmp_path):
    for calls, name in enumerate(["ann", "bo", "cy", "ann"], 10):
        with Graph(tmp_path / "l.db", model=ScriptedModel(lambda _, n=name: f"Answer: {n}", name=name)) as graph:
            assert reason(graph, "Who?", "chain-of-thought", run="r", settings={"calls": calls}).answer == name


def test_a_later_model_that_replies_badly_leaves_its_own_run_undecided(tmp_path):
    for reply, decided in ("Answer: 1", True), ("", False):
        with Graph(tmp_path / "l.db", model=ScriptedModel(lambda _, r=reply: r, name=f"says {reply}")) as graph:
            assert reason(graph, "How many?", "chain-of-thought").decided == decided
