"""The GSM8K and FinQA commands, on invented items. The scripted model tests mechanics alone."""

import http.server
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.__main__ import app
from benchmarks.accuracy import command, datasets
from benchmarks.accuracy.outcomes import Outcome
from benchmarks.accuracy.running import Runner, Solver
from engine import Completion, InputError, LimitError, ScriptedModel
from tests.invented_data import PROBLEMS, SOLUTIONS

ROOT = Path(__file__).parents[2]
PAGE = {
    "id": "ORB/2024/page_1.pdf-1",
    "pre_text": ["the table shows net sales in millions ."],
    "post_text": [],
    "table": [["", "2024", "2023"], ["net sales", "$ 920", "$ 800"], ["rent", "31", "47"]],
    "qa": {"question": "what was the percentage change in net sales from 2023 to 2024?"},
}
GOLD = {"program": "subtract(920, 800), divide(#0, 800)", "exe_ans": 0.15, "gold_inds": {"table_1": "SECRET"}}
VOTE = "gsm8k --data problems.jsonl --recorded a.jsonl b.jsonl c.jsonl"
LIVE = "gsm8k --data problems.jsonl --llm scripted"


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("problems.jsonl", PROBLEMS)
    write_lines("pages.json", [[PAGE | {"qa": PAGE["qa"] | GOLD}]])
    for name, texts in SOLUTIONS.items():
        write_lines(name, ({"id": id, "model": name, "sample": 0, "text": text} for id, text in enumerate(texts)))


@pytest.fixture
def model(monkeypatch):
    def reply(prompt):
        if "answer_formula" in prompt:
            formula = "13 * 17" if "olives" in prompt else "(920 - 800) / 800"
            return [
                json.dumps({"working": "", "steps": [{"name": "x", "formula": formula}], "answer_formula": "x"})
            ] * 5
        texts = (text for row, text in zip(PROBLEMS, SOLUTIONS["a.jsonl"], strict=True) if row["question"] in prompt)
        text = next(texts, "920 - 800 = 120\n120 / 800 = 0.15\nA: 0.15")
        return [text.replace("A:", "Answer:") if "step by step" in prompt else text.rpartition(" ")[2]] * 5

    scripted = ScriptedModel(reply)
    monkeypatch.setattr(command, "open_model", lambda spec, **settings: scripted)
    return scripted


def run(line, status=0):
    done = CliRunner().invoke(app, [*line.split(), "--cache", "cache"], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def predictions(line):
    run(f"{line} --predictions out.jsonl")
    return [json.loads(row) for row in Path("out.jsonl").read_text(encoding="utf-8").splitlines()]


def rows(done):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]


def cost(done, arm):
    """Failed items, and calls."""
    return [row for row in rows(done) if row[:1] == [arm]][-1][2:4]


def test_the_gated_vote_is_the_default_and_repairs_what_the_majority_gets_wrong():
    assert predictions(VOTE)[1] == {"id": 1, "answer": 1250, "decided": True}
    assert [row["answer"] for row in predictions(VOTE)] == [221, 1250, 14]
    assert [row["answer"] for row in predictions(f"{VOTE} --arm majority --limit 2")] == [231, 1250]
    done = run(f"{VOTE} --plot plot.svg")
    assert ["refused by wrong_arithmetic", "0.0%", "66.7%", "0.0%", "66.7%", "0.0%", "-"] in rows(done)
    assert "gated-vote: 3/3" in done.stderr and "<polyline" in Path("plot.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "flags",
    [
        "--recorded a.jsonl b.jsonl c.jsonl",
        "--recorded c.jsonl --recorded b.jsonl --recorded a.jsonl",
        "--recorded=a.jsonl b.jsonl --limit 3 --recorded c.jsonl ./a.jsonl",
    ],
)
def test_recorded_files_follow_one_flag_or_several(flags):
    assert "over 9 recorded solutions" in run(f"gsm8k {flags} --data problems.jsonl --arm majority").stdout


def test_an_item_holds_no_gold_and_nothing_of_who_wrote_a_solution():
    write_lines("bare.jsonl", ({"question": row["question"]} for row in PROBLEMS))
    write_lines("bare.json", [[PAGE]])
    assert datasets.read_finqa(Path("bare.json"))[0] == datasets.read_finqa(Path("pages.json"))[0]
    items, paths = datasets.read_gsm8k(Path("problems.jsonl"))[0], list(map(Path, SOLUTIONS))
    assert datasets.read_gsm8k(Path("bare.jsonl"))[0] == items
    assert datasets.with_recorded(items, paths) == datasets.with_recorded(items, paths[::-1])
    bare = VOTE.replace("problems", "bare")
    assert predictions(bare) == predictions(VOTE) and "Accuracy" not in run(bare).stdout


def test_finqa_runs_the_shipped_stock_with_or_without_gold():
    write_lines("bare.json", [[PAGE]])
    (line,) = predictions("finqa --data bare.json")
    assert (line["id"], line["answer"]) == (PAGE["id"], 0.15) and isinstance(line["decided"], bool)
    assert ["stock", "all 1", "100.0% (100.0 to 100.0)"] in [row[:3] for row in rows(run("finqa --data pages.json"))]


def test_a_long_run_of_the_stock_shares_the_cores_and_gives_the_same_answers(monkeypatch):
    write_lines("three.json", [[{**PAGE, "id": f"page-{number}"} for number in range(3)]])
    alone = predictions("finqa --data three.json")
    monkeypatch.setattr("benchmarks.accuracy.asking._BATCH", 2)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert predictions("finqa --data three.json") == alone and [line["answer"] for line in alone] == [0.15] * 3


def test_an_item_that_fails_does_not_take_its_batch_along():
    def solve(items):
        if any(item.id == 1 for item in items):
            raise LimitError("too slow")
        return [Outcome(item.id) for item in items]

    outcomes = Runner([datasets.Item(id, "") for id in range(4)], None, None).run("arm", Solver(solve, batch=3))
    assert [outcome.failure or outcome.answer for outcome in outcomes.values()] == [0, "too slow", 2, 3]


def test_the_gates_on_the_worked_solutions():
    assert ["passed", "100.0%"] in rows(run("gsm8k --data problems.jsonl --worked"))


@pytest.mark.parametrize(
    ("arm", "calls"),
    [("direct", 1), ("chain-of-thought", 1), ("piece-by-piece", 2), ("steered", 1), ("gated-vote", 5), ("majority", 3)],
)
@pytest.mark.parametrize(("line", "answer"), [(LIVE, 221), ("finqa --data pages.json --llm scripted", 0.15)])
def test_a_live_arm_replays_at_zero_calls(model, arm, calls, line, answer):
    line += f" --arm {arm} --limit 1"
    assert cost(run(line), arm) == ["0", f"{calls} / 0"]
    assert cost(run(f"{line} --replay --predictions out.jsonl"), arm) == ["0", f"0 / {calls}"]
    assert json.loads(Path("out.jsonl").read_text(encoding="utf-8"))["answer"] == answer
    assert len(model.prompts) == calls


def test_cross_check_answers_a_problem_in_two_calls_and_a_sure_question_in_none(model):
    assert predictions(f"{LIVE} --arm cross-check --limit 1") == [{"id": 0, "answer": 221, "decided": True}]
    assert predictions("finqa --data pages.json --llm scripted --arm cross-check")[0]["answer"] == 0.15
    assert len(model.prompts) == 2


def test_several_items_are_in_flight_and_each_has_its_own_cost(model):
    working, meeting = model.complete, threading.Barrier(3, timeout=60)

    def together(question):
        meeting.wait()
        return working(question)

    model.concurrency, model.complete = 3, together
    assert [row["answer"] for row in predictions(f"{LIVE} --arm chain-of-thought")] == [221, 1250, 14]
    assert cost(run(f"{LIVE} --arm chain-of-thought"), "chain-of-thought") == ["0", "0 / 3"]


def test_a_question_on_another_companys_page_is_not_decided():
    other = {"id": "ZED/2024/page_2.pdf-1", "table": [["", "2024", "2023"], ["fuel", "70", "60"]], "pre_text": []}
    write_lines("two.json", [[PAGE, other | {"qa": {"question": "what was the change in fuel from 2023 to 2024?"}}]])
    assert [row["decided"] for row in predictions("finqa --data two.json --other-pages")] == [False, False]
    assert "several companies" in run("finqa --data pages.json --other-pages", 2).stderr


def test_a_replay_never_asks_the_model(model):
    run(f"{LIVE} --arm direct")
    assert "not in the record" in run(f"{LIVE} --arm majority --replay", 3).stderr
    model.name = "another"
    run(f"{LIVE} --arm direct --replay", 3)
    assert len(model.prompts) == 3


def test_a_reply_that_is_cut_off_is_wrong_and_stays_so_in_a_replay(model):
    model.complete = lambda question: Completion("so far 221", 30, 4, cut_off=True)
    line = f"{LIVE} --arm chain-of-thought --limit 1"
    assert predictions(line) == [{"id": 0, "answer": None, "decided": False}]
    done = run(f"{line} --replay")
    assert cost(done, "chain-of-thought") == ["1", "0 / 1"] and "| 30 / 4 " in done.stdout


def test_an_item_on_which_the_model_was_down_is_tried_again(model):
    working = model.complete
    model.complete = lambda question: 1 / 0 if "nails" in question.prompt else working(question)
    assert cost(run(f"{LIVE} --arm direct", 3), "direct") == ["1", "2 / 0"]
    model.complete = working
    assert cost(run(f"{LIVE} --arm direct"), "direct") == ["0", "1 / 2"]


def python(script, line):
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{script}\nfrom benchmarks.__main__ import app; app()"
    return subprocess.run([sys.executable, "-c", program, *line.split()], capture_output=True, text=True)


def test_a_killed_run_goes_on_where_it_was():
    script = """
import psutil
from benchmarks.accuracy import baselines, outcomes
outcomes._code = lambda: {!r}
read = baselines.solutions
baselines.solutions = lambda setting, item: psutil.Process().kill() if item.id in {} else read(setting, item)
"""
    line = f"{VOTE} --arm majority --cache cache --predictions resumed.jsonl"
    assert python(script.format("old code", [2]), line).returncode != 0 and not Path("resumed.jsonl").exists()
    (journal,) = Path("cache/unfinished").iterdir()
    journal.write_bytes(journal.read_bytes() + b'\n["majority", 2, {"ans')
    edited = python(script.format("new code", []), line.replace("resumed", "edited"))
    assert edited.returncode == 0 and "resuming" not in edited.stderr
    resumed = python(script.format("old code", [0, 1]), line)
    assert resumed.returncode == 0 and "resuming: 2 of 3" in resumed.stderr and not journal.exists()
    predictions(f"{VOTE} --arm majority")
    assert Path("resumed.jsonl").read_bytes() == Path("out.jsonl").read_bytes()


def test_the_default_runs_need_no_extra():
    without = "sys.modules.update(dict.fromkeys(['benchmarks.updates', 'clips', 'pyDatalog', 'openai', 'llama_cpp']))"
    for line in ("--help", f"{VOTE} --cache cache", "finqa --data pages.json --cache cache"):
        done = python(without, line)
        assert done.returncode == 0, done.stderr
    done = python(without, "updates")
    assert done.returncode == 2 and ".[bench]" in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gsm8k --data problems.jsonl", "nothing to run"),
        (f"{VOTE} --arm direct", "needs --llm"),
        (f"{VOTE} --arm best", "no arm called"),
        (f"{VOTE} missing.jsonl", "missing.jsonl: no such file"),
        (f"{VOTE} problems.jsonl", "problems.jsonl:1: a recorded line"),
        (f"{VOTE} --predictions a.jsonl", "would be overwritten"),
        (f"{VOTE} --predictions nowhere/out.jsonl", "cannot be written"),
        (f"{VOTE} --worked", "runs no arm"),
        ("gsm8k --data pages.json --recorded a.jsonl", "pages.json:1: a GSM8K line"),
        ("finqa --data problems.jsonl --recorded a.jsonl", "problems.jsonl:2: this is not JSON"),
        ("finqa --data pages.json --recorded a.jsonl", "no solution to any of these items"),
    ],
)
def test_bad_input_is_named(line, message):
    assert message in run(line, 2).stderr


@pytest.fixture
def mirror(monkeypatch):
    """A server on loopback that stands in for the official site. The first part of a path says how it behaves."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            kind = self.path.split("/")[1]
            body = b"<html>Sign in</html>" if kind == "portal" else Path("problems.jsonl").read_bytes()
            self.send_response(404 if kind == "gone" else 200)
            self.send_header("Content-Length", str(len(body) + 50 * (kind == "short")))
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        server.line = f"gsm8k --recorded a.jsonl --arm majority --mirror http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_without_data_the_file_is_downloaded_once(mirror):
    assert "downloading" in run(f"{mirror.line}/good").stderr
    assert len(predictions(f"{mirror.line}/good")) == 3
    run(f"{mirror.line}/good --split train")
    assert "no split 'dev'" in run(f"{mirror.line}/good --split dev", 2).stderr
    assert mirror.paths == ["/good/test.jsonl", "/good/train.jsonl"]


@pytest.mark.parametrize(("kind", "reason"), [("gone", "404"), ("short", "50 bytes"), ("portal", "not a gsm8k file")])
def test_a_bad_download_leaves_nothing_in_the_cache(mirror, kind, reason):
    message = run(f"{mirror.line}/{kind}", 3).stderr
    assert reason in message and "--data" in message
    assert not [path for path in Path("cache").rglob("*") if path.is_file()]


def test_details_lead_from_a_score_to_the_item():
    run(f"{VOTE} --details details.jsonl")
    lines = [json.loads(row) for row in Path("details.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [(line["id"], line["arm"], line["answer"], line["gold"]) for line in lines if not line["right"]] == [
        (0, "majority", 231, 221)
    ]
    assert sorted(each["refused_by"] for each in lines[0]["solutions"]) == [[], *[["wrong_arithmetic"]] * 2]


def test_an_item_without_a_recorded_solution_is_named():
    Path("gap.jsonl").write_text("\n\n".join(map(json.dumps, PROBLEMS)), encoding="utf-8")
    assert "such as 4; a GSM8K id is" in run("gsm8k --data gap.jsonl --recorded a.jsonl --arm majority").stderr


def test_gold_that_is_written_as_text_is_read_or_refused():
    def gold(written):
        write_lines("own.json", [[PAGE | {"qa": PAGE["qa"] | {"exe_ans": written}}]])
        return datasets.read_finqa(Path("own.json"))[1].answers[PAGE["id"]]

    assert [gold(written) for written in ("0.15", "15%", "Yes")] == [0.15, 0.15, "yes"]
    with pytest.raises(InputError, match="entry 1"):
        gold("unknown")


def test_the_model_of_tenet_toml_serves_a_run_that_needs_one(model):
    Path("tenet.toml").write_text('[models]\ndefault = "any.gguf"\n', encoding="utf-8")
    run(VOTE)
    assert model.prompts == []
    assert cost(run("gsm8k --data problems.jsonl --arm direct"), "direct") == ["0", "3 / 0"]
