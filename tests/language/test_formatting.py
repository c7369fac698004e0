import random
from pathlib import Path

import clingo.ast
import pytest

from engine import Graph, InputError
from engine.errors import Source
from engine.language import formatting
from engine.language.parser import parse
from engine.language.renaming import mentions
from engine.language.roles import read_tokens
from engine.language.tokens import scan, statements
from tests.random_programs import Generator

ROOT = Path(__file__).parents[2]
FILES = sorted(path for folder in ("rules", "tests", "benchmarks") for path in (ROOT / folder).rglob("*.lp"))

DIRECTIVES = """\
#const n = 3. [override]
#show -p/1.  #show.  #show f(X) : p(X), not q(X).
#defined r/2.  #project p/1.  #project p(X) : q(X).
#external e(X) : p(X). [true]
#heuristic p(X) : q(X). [X@n, sign]
#edge (a, b; X, c) : p(X).
#minimize { X@n, f(X) : p(X); 1 : a }.
:~ p(X), n < X. [|X - 1|@2, f(X)]
#program step(t).
n { a; -b : c(1; 2, 3) } n :- n = #count { f(X), k : p(X); 1 : a }, n #sum+ { 1 : b } -1.
#sum { 1, k : a : b } 1 :- not not c, #true, -d(1), -f(1) < g, (h, i) != (1,), X = 1..n.
a | b : c, d; e :- p(X) : q(X); r(~X, X ** 2, 0x1F).
"""


def fmt(text):
    return formatting.format_source(Source("rules.lp", text))


def words(text):
    return [token.text.rstrip() for token in scan(text)]


def clingo_reads(text):
    found = []
    clingo.ast.parse_string(text, found.append)
    return [str(each) for each in found if each.ast_type != clingo.ast.ASTType.Comment]


def untidy(text, rng):
    spaces = [" "] * 8 + ["   ", "\t", "\n", "\n\n\n      ", "  % note\n", " %* a %* b *% *% ", "\n %* a\nb *% "]
    tokens = " ".join(words(text)).replace(" / ", "/").replace("- p/", "-p/").split()
    return "".join(token + rng.choice(spaces) for token in tokens)


def random_program(rng):
    generator = Generator(rng, search=True)
    return "\n".join([*(generator.rule() for _ in range(4)), f"{generator.fact()}."])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a(X):-b( X,Y ),not  c(Y) ,X>Y+1 .", "a(X) :- b(X, Y), not c(Y), X > Y + 1."),
        ("1{a(1 .. 3);- b}1:-N=#count{X:p(X)}.", "1 { a(1..3); -b } 1 :- N = #count { X : p(X) }."),
        ("a|b:-|X-1|>-2,p(X).", "a | b :- |X - 1| > -2, p(X)."),
        ("#relation p( a : int ? ,b:enum(x,y) )key (a)open.", "#relation p(a: int?, b: enum(x, y)) key(a) open."),
        ("a(@math.abs(1)):-&text.length [ T ] (N),t(T).", "a(@math.abs(1)) :- &text.length[T](N), t(T)."),
        ("#show p / 1.#include < incmode >.", "#show p/1. #include <incmode>."),
        ("\n\n  a. % one  \n\n\n\n\t% two\nb.\n\n", "a.  % one\n\n% two\nb."),
        ("a :-\nb,\n  % why\n          c.", "a :-\n    b,\n    % why\n    c."),
        ("a:-b,\n   c.", "a :- b,\n     c."),
        ("p(\n1,\n2\n).", "p(\n    1,\n    2\n)."),
        ("p(one,   1).\np(three, 2).\nq(a,     b,   c).", "p(one,   1).\np(three, 2).\nq(a,     b, c)."),
        ("a.    % one\n      % more\nb.", "a.    % one\n      % more\nb."),
        (
            '#concept c(X){\nrequire p(X).\n#concept d{\nask A:bool from"Q".\n% last\n}\n  }',
            "#concept c(X) {\n    require p(X).\n"
            '    #concept d {\n        ask A: bool from "Q".\n        % last\n    }\n}',
        ),
        (
            "#script (python)\ndef f( x ):\n\n\n  return x % 2.\n#end.\np(@f( 1 )).",
            "#script (python)\ndef f( x ):\n\n\n  return x % 2.\n#end.\np(@f(1)).",
        ),
        ("a(N):-p(id : P,age:A),N=#avg{A,P:q(P)}.", "a(N) :- p(id: P, age: A), N = #avg { A, P : q(P) }."),
        ("a :-  &diff{ x-y }<=3.\nb:-a.", "a :-  &diff{ x-y }<=3.\nb :- a."),
    ],
)
def test_the_style(before, after):
    assert fmt(before) == fmt(after) == after + "\n"


def test_every_directive_comes_back_from_any_spacing():
    assert fmt(DIRECTIVES) == DIRECTIVES
    spaced = "\n".join(" ".join(token.text for token in read_tokens(line)) for line in DIRECTIVES.splitlines())
    assert fmt(spaced) == DIRECTIVES.replace("  ", " ")


def test_a_condition_that_is_its_own_reason_keeps_its_wording():
    with Graph() as graph:
        graph.load_text(fmt("#concept c{ensure 1>2 .}"))
        assert list(map(str, graph.atoms())) == ['unmet(c,"1>2")']


def test_a_comment_does_not_become_a_recording_nor_the_reverse():
    text = '  %@choice 1 ["a"]\na :-\n%@choice 1 ["b"]\n    b.\n'
    assert fmt(text) == text


def test_the_mark_and_the_line_ends_stay():
    assert fmt("\ufeffa:-b.\r\n%* c\r\nd *%\r\n") == "\ufeffa :- b.\r\n%* c\r\nd *%\r\n"
    assert fmt("") == fmt(" \n") == ""


def test_all_syntax_errors_are_raised():
    with pytest.raises(InputError) as raised:
        fmt("a(.\nb.\nc).")
    assert [each.location.line for each in raised.value.diagnostics] == [1, 3]


def test_a_layout_that_would_change_the_meaning_is_refused(monkeypatch):
    monkeypatch.setattr(formatting, "_gap", lambda *_: 0)
    with pytest.raises(InputError, match="without changing its meaning"):
        fmt("a :- not b.")


def test_the_projects_files_keep_their_tokens_and_change_little():
    changed = total = 0
    for path in FILES:
        text = path.read_text(encoding="utf-8")
        once = fmt(text)
        assert words(once) == words(text), path
        assert once == text or fmt(once) == once, path
        if path.is_relative_to(ROOT / "rules"):
            changed += len(set(text.splitlines()) - set(once.splitlines()))
            total += text.count("\n")
    assert changed < total / 50


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program_means_the_same_to_clingo_and_settles_at_once(seed):
    rng = random.Random(seed)
    program = random_program(rng) if seed % 8 else DIRECTIVES
    text = untidy(program, rng)
    once = fmt(text)
    assert clingo_reads(once) == clingo_reads(text)
    assert words(once) == words(text)
    assert fmt(once) == once


def test_tokens_and_the_parser_agree_on_statements_and_predicates():
    texts = [path.read_text(encoding="utf-8") for path in FILES[::4]]
    for text in [
        DIRECTIVES,
        "(a) :- not (b(1)), (c) = d.",
        *texts,
        *(random_program(random.Random(n)) for n in range(40)),
    ]:
        parsed = [each for start, end in statements(text) for each in parse(Source("", text[start:end]))]
        whole = parse(Source("", text))
        predicates = [token for token in read_tokens(text) if token.kind == "predicate"]
        assert {each.signature for each in mentions(parsed)} == {each.signature for each in mentions(whole)}
        assert {(token.start, token.text) for token in predicates} == {
            (at.start, signature.partition("/")[0]) for signature, at in mentions(whole)
        }
        assert {(token.start, f"{token.text}/{arity}") for token in predicates for arity in token.arities} == {
            (at.start, signature) for signature, at in mentions(whole)
        } or any(not token.arities for token in predicates)
