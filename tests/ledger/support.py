"""Ways to fill, and to tamper with, a ledger."""

import contextlib
import sqlite3
import subprocess
import sys
import textwrap
from pathlib import Path

from engine.externals.calls import Call
from engine.ledger import Ledger, apply_edits

CAPITAL = Call(name="ask", inputs=('"Capital of Peru?"',), rows=(('"Lima"',),), model="m", reply="Lima", seconds=0.25)
DISTANCE = Call(name="geo.distance", inputs=("1", "2"), rows=(("5",),))


def change(ledger, edits, branch="main", *, state=None, merged=None, message="tell"):
    with ledger.writing():
        head = ledger.head(branch)
        state = ledger.state(head) if state is None else state
        apply_edits(state, edits)
        return ledger.commit(
            branch, head, edits, ["up"], ["down"], state=state, author="ann", message=message, merged=merged
        )


def count_up(ledger, times, branch="main"):
    """Revisions that each correct one value."""
    state = ledger.state(ledger.head(branch))
    for _ in range(times):
        change(ledger, {"facts": {"count": ledger.next_number()}}, branch, state=state)


def fill(path):
    """40 revisions on main, then 41 on a branch, 42 its merge, an idle branch, and two calls."""
    with Ledger(path, sync="normal") as ledger:
        count_up(ledger, 40)
        ledger.create_branch("side", 30)
        change(ledger, {"facts": {"side": 1}}, "side")
        change(ledger, {"facts": {"side": 1}}, merged=41, message="merge ü\n")
        ledger.create_branch("idle", 7)
        ledger.record_calls([CAPITAL, DISTANCE])


def tamper(path, script, *, hide=False):
    """Run SQL with the guards dropped. With `hide`, also forge the stamp that would give this away."""
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        db.executescript(script)
        if hide:
            db.execute("UPDATE ledger SET schema_version = ?", db.execute("PRAGMA schema_version").fetchone())


def folder_content(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir() if not file.name.endswith("-shm")}


def spawn(code, *arguments):
    """A Python process with these helpers at hand, `path` as its first argument, and pipes both ways."""
    prelude = "import os, sys\nfrom tests.ledger.support import *\nfrom engine.errors import *\npath = sys.argv[1]\n"
    return subprocess.Popen(
        [sys.executable, "-u", "-c", prelude + textwrap.dedent(code), *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def output_of(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return output
