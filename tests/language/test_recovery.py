import random

import pytest

from engine import InputError, Limits
from engine.errors import Source
from engine.graph.checking import check_files
from engine.language.modules import Unsaved
from engine.language.parser import parse
from engine.language.recovery import MAX_ERRORS, syntax_errors
from engine.language.roles import read_tokens
from engine.language.tokens import blanked
from tests.language.test_formatting import DIRECTIVES


def check(*origins):
    return check_files([Source("a.lp", each) if isinstance(each, str) else each for each in origins], {}, Limits(), {})


def lines(text):
    return [each.location.line for each in syntax_errors(Source("a.lp", text))[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a(.\nb.\nc :- d e.\n", [1, 3]),
        ("a(1)\nb(2)\nc(3).\nd(.", [1, 2, 4]),
        ("a :- b\nc :- d\ne :- f.", [1, 2]),
        ("a(X) :- b(X)\n    c(X).\n", [1]),
        ('a("one. two).\nb(.\n', [1, 2]),
        ("// see a. b c. d\ne.\nf(.", [1, 3]),
        ("#concept c {\n    require a.\nb.\nd(.", [3, 4]),
        ("#concept c {\n    require a(.\n    require b.\n}\nd(.", [2, 5]),
        ("#relation p(a: nmber).\nq(007).\n:~ a. [1@]\nr.", [1, 2, 3]),
        ("a(.\n%* open\nb(.", [1, 2]),
    ],
)
def test_each_syntax_error_is_found_once(text, expected):
    assert lines(text) == expected


def test_syntax_errors_hide_neither_other_errors_nor_warnings():
    found = check("parent(a,b).\nbad(X :- parent(X,_).\nup(X) :- parent(Y,_).\nc(Y) :- parnet(_,Y), bad(Y), up(Y).\n")
    assert [(each.location.line, each.severity) for each in found] == [(2, "error"), (3, "error"), (4, "warning")]


@pytest.mark.parametrize(
    "text",
    [
        "#const top = .\n#relation p(n: int).\np(top).\nq :- p(X), X < top.",
        '#include "absent.lp".\na :- b.\n#show c/1.',
        "#concept c { ensure 1 > . }\na :- unmet(_, _).",
        "#script (python)\ndef f(x): return x.y\n#end.\np(@f(1)).",
        "a(.\n#include <incmode>.\n#program step(t).\np(t).\n#program check(t).\n:- query(t), not p(t).",
    ],
)
def test_what_follows_from_a_statement_that_was_left_out_is_not_reported(text):
    assert [each.location.line for each in check(text)] == [1]


def test_the_excerpt_shows_the_line_as_written():
    assert "a(. b(X) :- c." in str(check("a(. b(X) :- c. c.")[1])


def test_included_files_are_recovered_too(tmp_path):
    (tmp_path / "lib.lp").write_text("a(.\nb(.\nc.")
    (tmp_path / "latin.lp").write_bytes(b'd("\xe9").')
    found = check(Unsaved(str(tmp_path / "main.lp"), '#include "lib.lp".\n#include "latin.lp".\ne(X) :- c.'))
    assert [str(each.location).removeprefix(str(tmp_path))[1:] for each in found] == [
        *("latin.lp:1:4", "lib.lp:1:3", "lib.lp:2:3", "main.lp:3:3")
    ]


def test_the_errors_are_bounded():
    assert len(check("a(.\n" * 5000)) == len(check("a(X) :- b.\n" * 300)) == MAX_ERRORS


@pytest.mark.parametrize("seed", range(60))
def test_after_random_damage_the_first_error_is_the_parsers_and_the_rest_parses(seed):
    rng, text = random.Random(seed), DIRECTIVES + '#concept c(X) {\n    require p(X).\n    ensure X > 1 else "x".\n}\n'
    at = rng.randrange(len(text))
    text = text[:at] + rng.choice(["", *'.,(){}[]"|&', ":-", "\n"]) + text[at + rng.randrange(3) :]
    errors, skipped = syntax_errors(Source("a.lp", text))
    try:
        parse(Source("a.lp", text))
    except InputError as error:
        assert errors[0] == error.diagnostics[0]
    else:
        assert errors == []
    assert parse(Source("a.lp", blanked(text, [each[1:] for each in skipped])))
    assert "".join(token.text for token in read_tokens(text)).replace(" ", "") == "".join(text.split())
