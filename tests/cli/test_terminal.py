"""The output on a terminal."""

import contextlib
import os
import re
import signal

import pytest

from tests.cli.support import ENVIRONMENT, FOREST, PIGEONS, start, write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

HOSTILE = 'note("[bold]x[/bold] :smile: \x1b]0;title\x07 \x9b2J").\nseen :- note(_).\n'


def on_terminal(*args, interrupt_at=None):
    ours, theirs = os.openpty()
    variables = {name: value for name, value in ENVIRONMENT.items() if name != "NO_COLOR"}
    screen = b""
    with start(*args, stdout=theirs, stderr=theirs, env=variables | {"TERM": "xterm", "COLUMNS": "160"}) as child:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                screen += chunk
                if interrupt_at and interrupt_at in screen:
                    child.send_signal(signal.SIGTERM)
    os.close(ours)
    return screen.decode()


def plain(screen):
    return re.sub(r"\x1b\[[0-9;]*m", "", screen)


def test_relations_are_tables_with_their_column_names():
    screen = plain(on_terminal("solve", write("rules.lp", FOREST)))
    assert re.search(r"level\s+╭.*\s+│ node │ value │\s+├.*\s+│ +7 │ +3 │", screen)
    assert "% satisfiable" in screen


def test_a_long_table_is_cut_with_a_note():
    screen = plain(on_terminal("solve", write("rules.lp", "n(1..1100).")))
    assert ("│ 50 │" in screen, "│ 51 │" in screen, "and 1,050 more rows" in screen) == (True, False, True)


def test_changes_are_coloured(tenet):
    tenet("tell", write("rules.lp", FOREST), "--db", "beliefs.db")
    screen = on_terminal("tell", "level(7,0)", "--db", "beliefs.db")
    assert "\x1b[31m- valid(9)" in screen
    assert "\x1b[32m+ level(7,0)" in screen


@pytest.mark.parametrize(
    "args",
    [
        ("solve",),
        ("solve", "--json"),
        ("query", "note(X)"),
        ("why", "seen"),
        ("tell", "--db", "beliefs.db"),
        ("solve", "refuse.lp"),
    ],
)
def test_text_is_neither_markup_nor_a_command_to_the_terminal(args):
    write("refuse.lp", ":- note(X).")
    screen = plain(on_terminal(*args, write("rules.lp", HOSTILE)))
    assert re.search(r"\[bold]x\[/bold] :smile: \\(u00|x)1b]0;title", screen)
    assert not set(screen) & set("\x1b\x07\x9b")


def test_long_work_shows_a_spinner():
    assert "solving" in on_terminal("solve", write("rules.lp", PIGEONS), interrupt_at=b"solving")


def test_a_large_change_is_counted_by_predicate():
    screen = plain(on_terminal("tell", write("rules.lp", "n(1..1100). big(X) :- n(X), X > 1000."), "--db", "a.db"))
    assert screen.splitlines()[-4:-2] == ["+ big/1: 100", "+ n/1: 1,100"] and "n(1)" not in screen
