"""A query of one simple atom skips the parser. With a space in front, the same query takes the long way."""

import itertools

from engine import EngineError

PROGRAM = """
#const limit = 3.
#relation seen(who: id, day: date).
#relation size(item: int, value: number).
p(1, 1). p(3, a). p(0, "a"). p("", "a, b"). p(a, f(1)). -p(1, 2). flag.
seen(a, "2025-01-02"). size(1, 2.5). size(3, 3).
"""
TERMS = ["X", "Y", "_", "1", "0", "03", "a", "not", "limit", '"a"', '""', '"a, b"', '"2025-01-02"']


def test_the_short_way_gives_what_the_long_way_does(g):
    def outcome(text):
        try:
            rows = g.query(text)
        except EngineError as error:
            return error.message
        return rows.columns, repr(rows)

    g.load_text(PROGRAM)
    texts = [f"{name}({a}, {b})" for name in ("p", "seen", "size") for a, b in itertools.product(TERMS, repeat=2)]
    for text in [*texts, "flag", "limit", "seen", "seen(X)", "unknown(X)", "not"]:
        assert outcome(text) == outcome(f" {text}"), text
