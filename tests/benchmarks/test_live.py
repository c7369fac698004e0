"""Every part that prompts a model, on the replies that SmolLM3-3B gave.

After a change to a prompt, record again: `python -m benchmarks live --llm SPEC --replies tests/benchmarks/live.json`.
"""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.__main__ import app
from benchmarks.live.command import run
from benchmarks.live.parts import PARTS
from benchmarks.live.replies import Replies

REPLIES = Path(__file__).with_name("live.json")
PAGE = Path(__file__).parents[2] / "docs" / "explanation" / "accuracy.md"


@pytest.mark.parametrize("part", PARTS)
def test_a_part_replays_to_the_counts_that_the_manual_gives(part):
    published = re.search(rf"^\| `{part}` \| (\d) \| (\d) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    model = Replies(REPLIES)
    runs = [run(model, part, number) for number in range(len(PARTS[part].tasks))]
    assert (sum(each.finished for each in runs), sum(each.right for each in runs)) == tuple(
        map(int, published.groups())
    )


def test_the_command_prints_a_row_for_each_part_and_names_a_gap_in_the_record(tmp_path):
    line = ["live", "--part", "extraction", "--replies"]
    assert "| extraction | 5 |" in CliRunner().invoke(app, [*line, str(REPLIES)]).stdout
    (empty := tmp_path / "empty.json").write_text('{"version": 1, "name": "a", "replies": {}}')
    refused = CliRunner().invoke(app, [*line, str(empty)])
    assert refused.exit_code == 3 and "no reply is recorded" in refused.stderr
