"""A command starts without what it does not use, and reads its command line as typer would."""

import inspect
import random
import re
import subprocess
import sys

import pytest
import typer

from engine.cli import app, shortcut
from engine.cli.deriving import as_command
from tests.cli.support import COMMAND, ENVIRONMENT

WORDS = ["a", "p(1)", "f.lp", "3", "0", "2.5", "json", "", "x y", "-", "--", "-1", "--nothing", "1e3", "\u0663"]


def imported(*args):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *args], env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", done.stderr))


def test_the_help_imports_no_command():
    assert not imported("--help") & {"engine.graph", "engine.cli.options", "lark", "rich"}


def test_commands_on_a_ledger_import_nothing_that_they_do_not_use():
    unused = {"pydantic", "rich", "numpy", "openpyxl", "bridges", "engine.reasoning", "engine.packs", "engine.tools"}
    unused |= {"engine.tables.formats", "engine.tables.export"}
    for command in ("tell", "query", "why"):
        assert not imported(command, "p(1)", "--db", "a.db") & unused, command


@pytest.mark.parametrize("name", ["tell", "query", "why", "diff", "merge", "think", "override", "repairs", "train"])
def test_the_shortcut_reads_what_typer_reads(name):
    command, seen, chance = as_command(app._find(name)), [], random.Random(name)

    def recorder(**values):
        seen.append(values)

    vars(recorder).update(__signature__=inspect.signature(command))
    recorder.__annotations__ = command.__annotations__
    program = typer.Typer(add_completion=False)
    program.command()(recorder)
    parser = typer.main.get_command(program)
    options = [each for each in parser.params if each.param_type_name == "option"]
    for _ in range(500):
        chosen = [each for each in options if each.required and chance.random() < 0.9] + chance.sample(options, 2)
        pieces = [[chance.choice(each.opts), *[chance.choice(WORDS)] * (not each.is_flag)] for each in chosen]
        pieces += [[word] for word in chance.choices([*WORDS, *["sql"] * 9], k=chance.randrange(4))]
        chance.shuffle(pieces)
        args = [word for piece in pieces for word in piece]
        if (values := shortcut.read(command, args)) is not None:
            parser.main(args, standalone_mode=False)
            assert values == seen[-1], args
    assert len(seen) >= 5
