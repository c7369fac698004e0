"""Make a small program go the ways that a large one goes."""

from engine.beliefs import sizes, thresholds, update
from engine.view import runs, storage, table, view


def believed(graph):
    return set(map(str, graph.atoms()))


def switch_at_random(monkeypatch, rng):
    """Give way at any step of a join, and let the matcher try new rules."""
    odds = rng.choice([0, 0.003, 0.02, 0.3])

    def spend(meter, steps):
        meter.left = -1
        meter._check(0)

    def give_way(allowance, steps):
        if rng.random() < odds:
            raise update.TooCostly

    def is_narrow(*args):
        return rng.random() > 0.2 and narrow(*args)

    narrow = sizes._is_narrow
    monkeypatch.setattr(update.Meter, "spend", spend)
    monkeypatch.setattr(update.Allowance, "spend", give_way)
    monkeypatch.setattr(update.Update, "_trial", lambda *_: rng.random() < 0.3)
    monkeypatch.setattr(sizes, "_is_narrow", is_narrow)
    monkeypatch.setattr(thresholds, "_FEW_ROWS", 0)


def shrink_storage(monkeypatch):
    """Bring several pages, new runs and checkpoints within reach of a small program."""
    monkeypatch.setattr(runs, "PAGE_SIZE", 3)
    monkeypatch.setattr(view, "_SMALL", 2)
    monkeypatch.setattr(table.Table, "room", lambda _: 3)
    monkeypatch.setattr(storage, "_MOST_DEBT", 20_000)
