import re

import pytest

from engine.cli.catalog import COMMANDS, GROUPS
from tests.cli.reference import MARK, PAGE, all_commands, reference


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8").partition(MARK)[2] == reference(), "run `python -m tests.cli.reference`"


@pytest.mark.parametrize("command", all_commands())
def test_the_reference_has_every_flag_in_the_help(tenet, command):
    run, page = tenet(*command.split(), "--help"), PAGE.read_text(encoding="utf-8")
    shared, own = page.partition(MARK)[2].partition("## Commands")[0], page.partition(f"### {command}\n")[2]
    flags = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", run.out, re.MULTILINE))
    assert flags - set(re.findall("--[a-z-]+", shared + own.partition("###")[0])) == {"--help"}


def test_help_lists_every_command(tenet):
    assert sorted(re.findall(r"^  ([a-z][a-z-]*)  ", tenet("--help").out, re.MULTILINE)) == sorted(COMMANDS)


def test_version(tenet):
    assert re.fullmatch(r"tenet \d+\.\d+\S*\n", tenet("--version").out)


def test_help_is_grouped_by_job_with_a_line_for_each_command(tenet):
    groups = tenet("--help").out.split("\n\n")[-len(GROUPS) :]
    assert [len(group.splitlines()) for group in groups] == [len(rows) + 1 for rows in GROUPS.values()]
    assert groups[0].startswith("Write and run rules:") and "\n  solve " in groups[0]


def test_an_old_name_runs_its_command_and_a_misspelt_one_is_put_right(tenet):
    assert tenet("forge", "--help").out == tenet("train", "--help").out.replace("tenet train", "tenet forge")
    assert "'solve'" in tenet("slove").err
