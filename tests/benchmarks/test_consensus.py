"""`python -m benchmarks consensus`, on made-up solutions."""

import json

from typer.testing import CliRunner

from benchmarks.__main__ import app


def test_each_level_is_scored_apart(tmp_path):
    problem = {"question": "Ann has 3 boxes of 4 pens. How many pens has she?", "answer": "#### 12"}
    (tmp_path / "test.jsonl").write_text(f"{json.dumps(problem)}\n" * 2)
    (tmp_path / "recorded").mkdir()
    right, wrong = "3 * 4 = 12\nA: 12", "3 + 4 = 7\nA: 7"
    for name, texts in {"a": [right, wrong], "b": [right, right]}.items():
        lines = (json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(texts))
        (tmp_path / "recorded" / f"{name}.jsonl").write_text("".join(lines))
    result = CliRunner().invoke(app, ["consensus", "--data", str(tmp_path / "test.jsonl"), "--json"])
    total = json.loads(result.stdout)["total"]
    scores = [(total[level]["count"], total[level]["right"]) for level in ("high", "medium", "low")]
    assert (scores, total["mean_alone"]) == ([(1, 1), (0, 0), (1, 0)], 0.75)
