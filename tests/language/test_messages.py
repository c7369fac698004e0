"""Each mistake is shown on the author's own line, with a caret and a way to mend it."""

import os
import random
import re

import pytest

from engine import Atom, EngineError, Graph, InputError, LimitError, Limits
from engine.beliefs.strata import strata_of
from engine.errors import Source
from engine.externals.registry import Registry
from engine.language.closed import compile_closed
from engine.language.facts import FactReader
from engine.language.modules import Module
from engine.language.program import Program

TEXT = '#concept say(T) { ask T: text from "Hi". } '

MISTAKES = [
    ("city(zürich).", "zürich", '"zürich"'),
    ("name(\u201cBo\u201d).", "\u201c", "straight"),
    ("p(1)\nq(2).", "\n", "add `.`"),
    ('p("abc).', '"abc).', "end it"),
    (r'p("a\qb").', r"\q", "backslash"),
    ('p("a\0b").', '"a\0b"', "remove"),
    ("p(2024-01-05).", "2024-01-05", '"2024-01-05"'),
    ("p(1e5).", "1e5", "digits"),
    ("Owner(x).", "Owner(", "variable"),
    ("p :- \\+ q.", "\\+", "`not`"),
    ("// note", "//", "%"),
    ("%* open", "%*", "*%"),
    ("#script (python) import os #end.", "#script", "external"),
    ("#concpet a { }", "#concpet", "#concept"),
    ("#concept a { requires b. }", "requires", "`require`"),
    ("#concept a(X) { let X > 1. }", "X > 1", "require"),
    ("#relation p(a: integer).", "integer", "int"),
    ("#relation p(name: id) key(nme).", "nme", "`name`"),
    ("#const n=1. #const n=2.", "#const n=2.", "remove"),
    ("#const a=b. #const b=a.", "#const a=b.", "plain value"),
    ("flies(X) :- not penguin(X).", "X", "add an atom"),
    ("owner(Alice).", "Alice", '`alice` or `"Alice"`'),
    ("p(Amount) :- q(Amuont).", "Amount", "Amuont"),
    ("p(_) :- q.", "_", "variable"),
    ("p(X) :- q(X*X).", "X", "add an atom"),
    ("p(X) :- 0 < X, X != 3, X < Y.", "X", "add an atom"),
    ("p :- #count{ X : q(Y) } > 1.", "X", "add an atom"),
    ("p :- q(Y), Y < _.", "_", "add an atom"),
    ("p :- r(|a|). s :- not -q(_).", "_", "add an atom"),
    ("p(Y) :- &math.sqrt[X](Y).", "X", "add an atom"),
    ("p(X) :- &geo.distanse[1,2,3,4](X).", "&geo.distanse[1,2,3,4](X)", "geo.distance"),
    ('a(@f("q")).', '@f("q")', "register"),
    ("p(X) :- &geo.distance[1,2](X).", "&geo.distance[1,2](X)", "number"),
    ('p(X) :- &math.sqrt["a"](X).', '"a"', "number"),
    ("{q(1)}. p(Y) :- q(X), &math.sqrt[X](Y).", "&math.sqrt[X](Y)", "candidate"),
    ("#relation p(a: int). q :- p(1,2).", "p(1,2)", "p(a)"),
    ("#relation p(a: int). p(1). p(2.5). p(3).", "p(2.5)", "number"),
    ('#relation p(a: id). p("bob").', 'p("bob")', "without quotes"),
    ("#concept a(N) { let N = #count{ X : p(X) }. ensure N > 1. require p(X). }", "X", "move the step"),
    ("#relation p(a: int). p(1,2).", "p(1,2)", "p(a)"),
    ("#relation p(a: enum(low,high)). q :- p(hihg).", "hihg", "`high`"),
    ("#relation p(a: text). #relation q(a: int). r :- p(X), q(X).", "X", "order"),
    ("#relation p(a: date). r(X+1) :- p(X).", "X", "add_days"),
    ("#relation p(a: date). r :- p(X), X < 2024.", "X < 2024", "string"),
    ('#relation p(a: date). p("2025-02-30").', 'p("2025-02-30")', "date"),
    (TEXT + 'ok :- say(T), T = "yes".', 'T = "yes"', "typed"),
    (TEXT + 'ok :- say("yes").', '"yes"', "typed"),
    (TEXT + "copy(U) :- say(T), U = T. ok :- copy(U), known(U).", "U", "typed"),
    ("p(" * 200 + "1" + ")" * 200 + ".", "p(" * 99 + "1" + ")" * 99, "split"),
    ("p(" + "9" * 5000 + ").", "9" * 5000, "number"),
    ('#include "missing.lp".', '#include "missing.lp".', "relative"),
]


@pytest.mark.parametrize(("text", "marked", "hint"), MISTAKES, ids=[case[0][:40] for case in MISTAKES])
def test_mistake(text, marked, hint, g):
    with pytest.raises(InputError) as caught:
        g.load_text(f"% first\n{text}", "rules.lp")
    error = caught.value
    assert error.location.text == marked
    assert hint in error.hint
    assert re.match(r"rules\.lp:2:\d+: error: .+\n.+\n +\^+\n  hint: ", str(error))
    assert "__" not in str(error)
    assert g.revision == 0


def test_every_error_is_reported_at_once(g):
    with pytest.raises(InputError) as caught:
        g.load_text("p(X).\nq(Y) :- not r(Y).")
    assert [diagnostic.location.line for diagnostic in caught.value.diagnostics] == [1, 2]


def test_a_misspelt_predicate_is_a_warning(g):
    warnings = g.load_text("parent(a,b). x(P) :- parnet(P,_). y(P) :- parent(P). z :- told_later.").warnings
    assert [(w.location.text, w.hint.partition("?")[0]) for w in warnings] == [
        ("parnet(P,_)", "did you mean `parent`"),
        ("parent(P)", "did you mean `parent/2`"),
    ]


def test_free_text_may_reach_heads_and_prompts():
    text = TEXT + '#concept kind(K, T) { require say(T). ask K: bool from "Is {T} kind?". ensure K = true. }'
    assert Program({"x": Module.parse(Source("x", text))}, {}, Registry()).sites


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(encoding, ending, tmp_path, g):
    (path := tmp_path / "a.lp").write_bytes(f'% note{ending}city("Zürich").{ending}'.encode(encoding))
    g.load(path)
    assert g.query("city(C)") == [{"C": "Zürich"}]


def test_another_encoding_is_located(tmp_path, g):
    (path := tmp_path / "a.lp").write_bytes('a.\ncity("Zürich").'.encode("cp1252"))
    with pytest.raises(InputError, match=r"a\.lp:2:8: error: this is not UTF-8"):
        g.load(path)


@pytest.mark.parametrize(
    "text", ["a\tb", "ü", 'say "hi"', "back\\slash", "line\nbreak", "\r", "),(", ",\n,", "😀", "1.50"]
)
def test_strings_round_trip(text, g):
    g.load_text("copy(X) :- original(X). {chosen(X)} = 1 :- copy(X).")
    g.tell(Atom("original", text))
    assert g.query("copy(X)") == g.query("chosen(X), copy(X)") == [{"X": text}]
    with Graph() as other:
        other.tell(map(str, g.atoms()))
        assert other.atoms() == g.atoms()


def test_escapes_and_nul(g):
    g.tell(r'p("\u00fc\t\ud83d\ude00")')
    assert g.query("p(X)") == [{"X": "ü\t😀"}]
    for bad in (Atom("p", "a\0b"), r'p("\u0000")', r'p("\ud800")'):
        with pytest.raises(InputError, match="cannot hold"):
            g.tell(bad)


@pytest.mark.parametrize(
    "fact", ["p(X)", "p :- q", "", "p(", "#show", "not p", 7, Atom("P"), Atom("__tenet_x"), "p(1/0)"]
)
def test_what_is_no_fact(fact, g):
    with pytest.raises(InputError):
        g.tell(fact)


def test_an_include_is_found_beside_its_file(tmp_path, monkeypatch, g, believed):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/main.lp").write_text('#include "lib.lp". main.')
    (tmp_path / "d/lib.lp").write_text('#include "main.lp". beside.')
    (tmp_path / "lib.lp").write_text("wrong.")
    monkeypatch.chdir(tmp_path)
    g.load("d/main.lp")
    assert believed(g) == {"main", "beside"}
    (tmp_path / "d/main.lp").write_text("main.")
    g.load("d/main.lp")
    assert believed(g) == {"main"}


def test_an_included_file_starts_in_the_part_that_includes_it(tmp_path, g, believed):
    (tmp_path / "main.lp").write_text('#program other. no. #include "lib.lp". after :- yes.')
    (tmp_path / "lib.lp").write_text("never. nor :- yes. #program base. yes. #program more. neither.")
    g.load(tmp_path / "main.lp")
    with Graph() as copy:
        copy.load_text(g.dump())
        assert believed(g) == believed(g.fork()) == believed(copy) == {"yes", "after"}


def test_sizes_past_a_limit_are_refused(tmp_path):
    (path := tmp_path / "big.lp").write_text("a.\n" * 400_000)
    with Graph(limits=Limits(file_mb=1)) as g:
        with pytest.raises(LimitError, match="larger than 1 MB"):
            g.load(path)
        with pytest.raises(LimitError, match="memory limit"):
            g.tell("p(1..2000000000)")


SAMPLE = r"""
#relation r(a: id, b: number, c: enum(x, y)) key(a) open. r(a, 2.50, x). #const n = 3. s("a\n", 1r3, -f(1;2), 1..n).
#concept c(A, V) { require r(A, B, _), not t(A). ensure B > 0, u(A) else "no {B}". let V = B / 2.
  #concept d(A, W) { ask W: bool from "Is {A} ok?" by judge sample 1. } }
k(K) :- r(_, B, _), &geo.distance[B, 1, 2, 3](K), K < @math.round(B). %* note *%
1 { p(X) : s(X,_,_,_) ; q } 2 :- S = #sum{ B,A : r(A,B,_) }, |S| > 2, v(Y) : w(Y). a | b :- not not q, now(T), T-1 > 3.
#minimize{ X@1 : p(X) }. #show p/1. #show X : p(X). #external e(1). [true] :~ a. [1] #program z(t). &th{ a+b : q } > 1.
"""


def test_fuzzing_gives_only_located_errors():
    """TENET_FUZZ sets the number of inputs."""
    rng = random.Random(1)
    tokens = re.findall(r'"[^"]*"|#?\w+|:-|:~|\.\.|\s+|.', SAMPLE)
    statements = [re.findall(r'"[^"]*"|#?\w+|:-|:~|\.\.|\s+|.', line) for line in re.split(r"\n(?! )", SAMPLE.strip())]
    odd = ["\0", "ü", "\ud800", "'", "\\", "%", "%*", "@", "_", "9" * 40, "\u00a0", "{", "0x", "**", "#inf", "#true"]
    compiled = 0
    for _ in range(int(os.environ.get("TENET_FUZZ", "1500"))):
        parts = list(rng.choice(statements))
        for _ in range(rng.choice([1, 1, 1, 2, 4])):
            at = rng.randrange(len(parts))
            parts[at : at + rng.choice([0, 1, 1, 1, 3])] = rng.choices(tokens * 3 + odd * 4, k=rng.choice([0, 1, 1, 2]))
        text = "".join(parts)
        try:
            module = Module.parse(Source("fuzz.lp", text))
            program = Program({"fuzz.lp": module}, {}, Registry())
            facts = [atom for fact in module.facts for atom in FactReader(program.constants, Limits()).atoms(fact)]
            program.warnings(set(), closed=True)
            compile_closed(program.rules, facts)
            strata_of(program)
            compiled += 1
        except EngineError as error:
            assert error.location and error.hint, text
            assert str(error).startswith("fuzz.lp:")
        except Exception as error:
            pytest.fail(f"{error!r} on {text!r}")
    assert compiled > 50
