"""The plain functions. In a text, `¦` is the cursor."""

from pathlib import Path

import pytest

from bridges.lsp import describing, diagnostics, symbols
from bridges.lsp.beliefs import Beliefs
from bridges.lsp.completion import complete
from bridges.lsp.document import MAX_LENGTH
from bridges.lsp.fixes import fixes
from bridges.lsp.project import Project
from engine import Graph, InputError

RULES = Path(__file__).parents[3] / "rules"
PERSON = "% Who is known.\n#relation person(id: id, age: int?, tier: enum(low, high)).  % One row each.\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve()


@pytest.fixture
def project(folder):
    return Project([folder])


@pytest.fixture
def at(project, folder):
    def put(text, name="main.lp"):
        return project.put(str(folder / name), text.replace("¦", "")), text.find("¦")

    return put


def applied(text, edits):
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def checked(project, document):
    program = project.programs(document)[0]
    return diagnostics.in_document(document, diagnostics.check(program, project.open), program)


def estimated(project, document, earlier=None):
    return diagnostics.estimate(document, project.programs(document)[0], earlier or {})


def renamed(project, document, offset, new):
    edits = symbols.rename(project, symbols.symbol_at(document, offset), new)
    return {Path(each.name).name: applied(each.text, edits[each]) for each in edits}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("parent(a). b(X) :- not parnet(X), parent(X).", "parent(a). b(X) :- not parent(X), parent(X)."),
        ("p(1). a :- p(Years), Year > 1.", "p(1). a :- p(Years), Years > 1."),
        ("a(@math.rond(1.5)).", "a(@math.round(1.5))."),
        ("#realtion p(a: int).", "#relation p(a: int)."),
        ("#relation p(a: nmber).", "#relation p(a: number)."),
        (PERSON + "a :- person(agee: 1).", PERSON + "a :- person(age: 1)."),
        (PERSON + "a :- person(_, _, hihg).", PERSON + "a :- person(_, _, high)."),
        ("a\nb.", "a.\nb."),
        ("b. a :- !b.", "b. a :- not b."),
        ("a :- 1 =< 2.", "a :- 1 <= 2."),
        ("city(zürich).", 'city("zürich").'),
        ("a(X) :- X = min(1, 2).", "a(X) :- X = @math.min(1, 2)."),
        ("% Head.\n\na :- zebra.", "% Head.\n\n#defined zebra/0.\na :- zebra."),
    ],
)
def test_a_quick_fix_mends_the_text(project, at, before, after):
    ((_, edit),) = fixes(estimated(project, at(before)[0])[0])
    assert applied(before, [edit]) == after
    assert estimated(project, at(after)[0]) == []


def test_an_estimate_reads_only_what_changed_and_agrees_with_the_check(project, at, monkeypatch):
    text = PERSON + "#const top = 9.\n" + "".join(f"p{n}(X) :- person(id: X).\n" for n in range(20)) + "bad(X).\n"
    document, _ = at(text)
    earlier = {document.name: diagnostics.by_statement(document, checked(project, document))}
    document, _ = at(text.replace("p7(X) :-", "new(X) :- p3(X), person(X, top, lwo).\nold(X) :- p33(X).\np7(X) :-"))
    read, check_files = [], diagnostics.check_files
    monkeypatch.setattr(diagnostics, "check_files", lambda *args: read.append(args[0][0].text) or check_files(*args))
    estimate = estimated(project, document, earlier)
    assert "p7" not in read[0] and "bad" not in read[0]
    assert [each.location.text for each in estimate] == ["lwo", "p33(X)", "X"]
    assert estimate == checked(project, document)


def test_a_file_is_checked_with_the_one_that_includes_it_as_the_editor_has_both(project, folder, at):
    (folder / "main.lp").write_text('#include "sub/lib.lp".\nedge(1). a :- reach(1).')
    (folder / "sub").mkdir()
    (folder / "sub/lib.lp").write_text("reach(1.")
    main = project.document(str(folder / "main.lp"))
    assert [(each.location.text, "lib.lp:1:8" in each.message) for each in checked(project, main)] == [
        ('"sub/lib.lp"', True)
    ]
    lib, _ = at("reach(X) :- edge(X).", "sub/lib.lp")
    assert checked(project, lib) == checked(project, main) == []


@pytest.mark.parametrize("file", ["mcts/search.lp", "planner/example.lp"])
def test_a_packs_file_is_checked_with_its_pack(file):
    project = Project()
    document = project.put(str(RULES / file), (RULES / file).read_text(encoding="utf-8") + "x :- thougt_stands(_, _).")
    assert [each.location.text for each in checked(project, document)] == ["thougt_stands(_, _)"]


def test_a_packs_public_predicate_is_found_in_its_dependency_and_is_not_renamed():
    project = Project()
    document = project.document(str(RULES / "mcts/search.lp"))
    place = symbols.symbol_at(document, document.text.rindex("thought_stands"))
    assert {Path(each.document.name).parent.name for each in symbols.definitions(project, place)} == {"kernel"}
    with pytest.raises(InputError, match="manifest"):
        symbols.rename(project, place, "other")


def test_a_data_files_header_names_columns(folder):
    (folder / "staff.csv").write_text("name,grade\nann,3\n")
    project = Project([folder], [folder / "main.lp", folder / "staff.csv"])
    document = project.put(str(folder / "main.lp"), "a(N) :- staff(name: N).")
    assert checked(project, document) == estimated(project, document) == []
    assert [item.label for item in complete(project, document, 14)[1] if item.kind == "column"] == ["name:", "grade:"]
    with pytest.raises(InputError, match="data file"):
        renamed(project, document, 9, "crew")


def test_a_very_long_file_gets_one_warning(project, at):
    document, _ = at("a." * MAX_LENGTH)
    assert [each.severity for each in diagnostics.in_document(document, [], project.programs(document)[0])] == [
        "warning"
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "¦p(1). -p(2). p(1, 2). q(p(1)) :- p(1), p(1) < 2. #show p/1. % p(1)",
            "n(1). -n(2). p(1, 2). q(p(1)) :- n(1), p(1) < 2. #show n/1. % p(1)",
        ),
        ("#relation p(a: int). q :- ¦p(a: 1), p(1).", "#relation n(a: int). q :- n(a: 1), n(1)."),
        (
            "#relation p(a: int) key(a). #relation r(a: int). q :- p(¦a: a), r(a: 1).",
            "#relation p(n: int) key(n). #relation r(a: int). q :- p(n: a), r(a: 1).",
        ),
        ("#const c = 1. c(¦c). a :- c, 1..c = 2.", "#const n = 1. c(n). a :- c, 1..n = 2."),
        (
            "#concept c(X) { require p(X). } a :- unmet(¦c(_), _).",
            "#concept n(X) { require p(X). } a :- unmet(n(_), _).",
        ),
        (
            '#concept c { require p(¦X, "{X}"). ensure X > 1 else "{X} {{X}}". } q(X) :- p(X).',
            '#concept c { require p(N, "{X}"). ensure N > 1 else "{N} {{X}}". } q(X) :- p(X).',
        ),
    ],
)
def test_rename(project, at, before, after):
    assert renamed(project, *at(before), "N" if "¦X" in before else "n") == {"main.lp": after}


@pytest.mark.parametrize(
    ("text", "new", "words"),
    [
        ("¦p(1). q(1).", "q", "taken"),
        ("p(¦X) :- q(X, Y).", "Y", "taken"),
        ("#const ¦c = 1. p(d).", "d", "taken"),
        ("¦p(1).", "Big", "not a valid name"),
        ("¦p(1).", "a). b(", "not a valid name"),
        ("¦p(1). p(1; 2, 3).", "q", "pool"),
        ("¦p(1). a :- b(p(1).", "q", "syntax error"),
        ("p(¦ann).", "bo", "only a predicate"),
    ],
)
def test_a_rename_that_could_change_the_meaning_is_refused(project, at, text, new, words):
    with pytest.raises(InputError, match=words):
        renamed(project, *at(text), new)


def test_a_rename_follows_a_shared_file_to_its_other_users_and_no_further(project, folder, at):
    files = {"lib.lp": "p(1).", "other.lp": '#include "lib.lp". b :- p(1).', "apart.lp": "p(2)."}
    for name, text in files.items():
        (folder / name).write_text(text)
    assert renamed(project, *at('#include "lib.lp". a :- ¦p(1).'), "n") == {
        "lib.lp": "n(1).",
        "main.lp": '#include "lib.lp". a :- n(1).',
        "other.lp": '#include "lib.lp". b :- n(1).',
    }


def test_definitions_are_the_declaration_the_rules_and_the_first_fact(project, at):
    place = symbols.symbol_at(*at("p(1). p(2). p(X) :- q(X). a :- ¦p(1). #relation p(n: int). { q(X) : p(X) }."))
    assert [each.statement.written for each in symbols.definitions(project, place)] == [
        *("#relation p(n: int).", "p(1).", "p(X) :- q(X).")
    ]


@pytest.mark.parametrize(
    ("text", "has", "lacks"),
    [
        ("old(X) :- ¦", {"person", "old", "X"}, {"age:"}),
        ("a(Who) :- per¦\nb :- c.", {"person", "Who"}, set()),
        ("a :- person(¦", {"id:", "age:", "tier:"}, {"person"}),
        ("a :- person(age: A, ¦).", {"id:", "tier:", "A"}, {"age:"}),
        ("a :- person(X, ¦).", {"X"}, {"age:"}),
        ("a :- &text.sp¦", {"text.split", "math.round"}, {"person"}),
        ("a(@¦).", {"math.round"}, {"text.split"}),
        ("#re¦", {"#relation", "#avg", "#columns"}, set()),
        ("#show ¦", {"person/3"}, set()),
        ("#relation q(a: ¦", {"int", "datetime"}, {"any"}),
        ("#relation q(a: int) key(¦", {"a"}, {"int"}),
        ("#concept c {\n    require a.\n    ¦\n}", {"ensure"}, {"person"}),
        ("% per¦", set(), {"person"}),
        ('a("per¦").', set(), {"person"}),
    ],
)
def test_completion(project, at, text, has, lacks):
    labels = {item.label for item in complete(project, *at(PERSON + text))[1]}
    assert has <= labels and not lacks & labels


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a :- ¦person(id: _).", PERSON.strip()),
        ("a.  % Of a.\n% Of b.\nb :- a. c :- ¦b.", "% Of b.\nb :- a."),
        ("a(¦A) :- person(_, A, _).", "person(age: int?)"),
    ],
)
def test_hover(project, at, text, shown):
    assert describing.hover(project, symbols.symbol_at(*at(PERSON + text))) == f"```tenet\n{shown}\n```"


def test_a_comment_cannot_leave_the_hovers_code_block(project, at):
    assert describing.hover(project, symbols.symbol_at(*at("%*\n```\n*%\n¦a."))).startswith("````tenet\n")


def test_outline(at):
    document, _ = at(PERSON + "p(1). p(X) :- q(X). :- p(2). #concept c(X) { #concept d { require a. } } broken(")
    assert [(each.name, [child.name for child in each.children]) for each in describing.outline(document)] == [
        ("person/3", ["id: id", "age: int?", "tier: enum(low, high)"]),
        ("p/1", []),
        (":- p(2).", []),
        ("c/1", ["d/0"]),
        ("broken/0", []),
    ]


SUPPORTS = {
    "big(X) :- n(X), n(Y), X > Y.": "supports 2 beliefs",
    "big(X / 2.0) :- n(X), X = 1.": "supports 1 belief",
    "big(9) :- n(7).": "supports 0 beliefs",
    "{ pick(X) : n(X) } = 1.": "supports 1 belief",
    "all :- n(X) : big(X), X > 1; n(1).": "supports 1 belief",
    "person(id: X, tier: low) :- n(X).": "supports 3 beliefs",
    'size(L) :- &text.length["ab"](L).': "supports 1 belief",
    'sure(A) :- n(7), &llm.bool["Sure?"](A).': "0 beliefs of sure",
    "#concept c(X) { require big(X). }": "3 beliefs of c",
}


def test_what_a_ledger_believes(folder):
    rules = folder / "main.lp"
    rules.write_text(PERSON + "n(1..3).\n" + "\n".join(SUPPORTS))
    with Graph(folder / "a.db") as graph:
        graph.load(rules)
        graph.tell("extra(1)")
    beliefs = Beliefs(folder / "a.db")
    try:
        assert {rule: beliefs.support(str(rules), rule) for rule in SUPPORTS} == SUPPORTS
        assert beliefs.support(str(rules), "big(X) :- n(X).") == "not in the ledger"
        assert beliefs.sample("person(id: 2, age: A)") == ["% 1 belief at revision 2", "person(2,null,low)"]
        assert beliefs.questions("big(1)") == [("why_not", "big(1)")]
        assert ("why", "big(2)") in beliefs.questions("big(X)")
        assert "#defined extra/1." in beliefs.told
    finally:
        beliefs.close()
