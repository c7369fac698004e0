"""Resolution, privacy, and packs in a ledger."""

import tomllib
from pathlib import Path

import pytest

from engine import Graph, InputError
from engine.packs import load_pack
from engine.packs.manifest import ENGINE


def test_the_engines_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    assert str(ENGINE) == project["project"]["version"]


def test_a_pack_loads_after_its_dependencies_and_only_once(g, believed, pack):
    pack("base", "a.", provides=["a/0"])
    (pack("top", "b :- a.", dependencies=["base>=1,<2"], provides=["b/0"]) / "example.lp").write_text("example.")
    load_pack(g, "top")
    assert (believed(g), g.revision) == ({"a", "b"}, 1)
    g.retract("a")
    load_pack(g, "top", "base")
    assert (believed(g), g.revision) == (set(), 2)


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ({"dependencies": ["top"]}, "cycle: top -> top"),
        ({"dependencies": ["back"]}, "cycle: top -> back -> top"),
        ({"dependencies": ["base>=2"]}, "version conflict: top needs base>=2, and base is 1.0"),
        ({"dependencies": ["base", "picky"]}, "version conflict: picky needs base<1"),
        ({"dependencies": ["absent"]}, "depends on absent, which is not here"),
        ({"dependencies": ["base @ file:///base.zip"]}, "nothing is ever fetched"),
        ({"dependencies": ["../base"]}, "is not a dependency"),
        ({"dependencies": ["base", "rival"]}, "`a/0` is claimed twice: the packs base and rival"),
        ({"dependencies": "base"}, "must be a list"),
        ({"engine": ">=9"}, "needs engine >=9"),
        ({"engine": "new"}, "is not a range"),
        ({"version": "first"}, "is not a version"),
        ({"version": 1}, "must be text"),
        ({"name": "Top!"}, "cannot name a pack"),
        ({"reads": ["a"]}, "cannot stand in `reads`"),
        ({"reads": ["base__secret/1"]}, "mark a private name"),
        ({"python": "os:getcwd"}, "cannot name code to run"),
        ({"externals": ["top.oracle"]}, "needs the external &top.oracle"),
    ],
)
def test_what_does_not_fit_is_refused_at_a_line_of_a_manifest(g, pack, top, message):
    pack("base", "a.", provides=["a/0"])
    pack("rival", "a.", provides=["a/0"])
    pack("back", dependencies=["top"])
    pack("picky", dependencies=["base<1"])
    pack("top", "b.", **top)
    with pytest.raises(InputError) as refusal:
        load_pack(g, "top")
    assert message in str(refusal.value)
    assert refusal.value.location.file.endswith("pack.toml")
    assert g.revision == 0


@pytest.mark.parametrize(("folder", "name"), [("packs/late-fees", "late-fees"), ("x", "late_fees"), ("x", "forge")])
def test_a_name_that_is_claimed_twice_is_refused_and_a_path_settles_it(g, believed, pack, folder, name):
    pack("late-fees", "a.")
    pack(folder, "b.", name=name, provides=["b/0"])
    with pytest.raises(InputError, match=f"{name} is claimed twice"):
        load_pack(g, name)
    load_pack(g, Path(folder))
    assert believed(g) == {"b"}


def test_a_predicate_cannot_be_claimed_by_a_later_pack_unless_a_shared_one_reads_it(g, believed, pack):
    pack("base", "ok :- a(_).", reads=["a/1"], provides=["ok/0"])
    for name in ("one", "two"):
        pack(name, f"a({name}).", provides=["a/1"], dependencies=["base"])
        load_pack(g, name)
    pack("three", "a(3).", provides=["a/1"])
    with pytest.raises(InputError, match="`a/1` is claimed twice"):
        load_pack(g, "three")
    assert believed(g) == {"a(one)", "a(two)", "ok"}


def test_packs_are_found_in_the_home_and_where_the_configuration_says(g, believed, pack, home):
    pack(home / "packs/mine", "a.", provides=["a/0"])
    pack("../shared/ours", "b.", provides=["b/0"])
    Path("tenet.toml").write_text('[packs]\npaths = ["../shared"]\n')
    load_pack(g, "mine", "ours")
    assert believed(g) == {"a", "b"}
    with pytest.raises(InputError, match="did you mean `ours`"):
        load_pack(g, "ourss")


def test_private_predicates_and_constants_collide_with_nobody(g, believed, pack):
    for name, n in (("one", 1), ("two-b", 2)):
        pack(name, f"#const n = {n}. helper(n). out{n}(X) :- helper(X).", provides=[f"out{n}/1"])
    load_pack(g, "one", "two-b")
    g.tell(["helper(3)", "size(n)"])
    assert believed(g) == {"out1(1)", "out2(2)", "one__helper(1)", "two_b__helper(2)", "helper(3)", "size(n)"}
    g.load(constants={"n": 7, "one__n": 5})
    assert believed(g, "out1", "out2") == {"out1(5)", "out2(2)"}


@pytest.mark.parametrize(
    ("rules", "atoms"),
    [
        ('h(h). h(h(1)). h("h(1). h"). out(X) :- h(X).', {"out(h)", "out(h(1))", 'out("h(1). h")'}),
        ("h. out(h) :- h. out(2) :- not %* h *% h. out(3) :- not not % h\n h.", {"out(h)", "out(3)"}),
        ("-h(1). h(2;3). out(X) :- -h(X). out(N) :- N = #count { X : h(X) }.", {"out(1)", "out(2)"}),
        ("out(1, 2). out(X) :- out(X, _).", {"out(1)"}),
        ("nothing. note(1). out(X) :- note(X), nothing.", {"out(1)"}),
        ("#relation h(x: number) key().\n#defined k/0. h(2.50). out(X / 2) :- h(X), not k.", {"out(1.25)"}),
        ("1 { h(1..2) } 1. :- h(1). #external k. out(X) :- h(X), not k. :~ h(X). [X]", {"out(2)"}),
        ('h(0). #concept k(X) { require h(X). ensure X > 0 else "no". } out(R) :- unmet(k(_), R).', {'out("no")'}),
        ('#const c = 2. #const d = c + 1. h(d, "c", f(c)). out((X, Y, Z, -c, c(0))) :- h(X, Y, Z).', None),
    ],
)
def test_only_predicates_and_defined_constants_are_renamed(g, believed, pack, rules, atoms):
    pack("p", rules, provides=["out/1"])
    load_pack(g, "p")
    public = {atom for atom in believed(g) if not atom.lstrip("-").startswith(("p__", "unmet("))}
    assert public == (atoms or {'out((3,"c",f(2),-2,c(0)))'})


def test_a_pack_reaches_its_dependencys_public_names_alone(g, believed, pack):
    pack("base", "#const k = 4. secret. open.", provides=["open/0"], constants=["k"])
    rules = '#include "../base/rules.lp".\nout(k) :- open. out(leak) :- secret.'
    pack("top", rules, dependencies=["base"], provides=["out/1"])
    load_pack(g, "top")
    assert believed(g, "out") == {"out(4)"}


@pytest.mark.parametrize(
    ("rules", "place", "message"),
    [
        ("h(1).\nk(X) :- h(X), h(X), not h(Y).", "2:27", "unsafe"),
        ("h(1).\nk(X) :- h(X) h(X).", "2:14", ""),
        ('#include "../../secret.lp".', "1:1", "can include only"),
        ("out(1;1,2).", "1:1", "mixes a public and a private"),
    ],
)
def test_an_error_points_at_what_the_author_wrote(g, pack, rules, place, message):
    folder = pack("p", rules, provides=["out/1"])
    with pytest.raises(InputError, match=message or None) as refusal:
        load_pack(g, "p")
    assert str(refusal.value).startswith(f"{folder / 'rules.lp'}:{place}")
    assert "p__" not in str(refusal.value)


def test_privacy_and_explanations_outlast_the_process_and_the_pack(believed, pack):
    folder = pack("p", "% Why.\nh(X) :- in(X).\nout(X) :- h(X).", reads=["in/1"], provides=["out/1"])
    with Graph("a.db") as graph:
        load_pack(graph, "p")
    folder.rename(".gone")
    with Graph("a.db") as graph, Graph() as copy:
        graph.tell(["in(1)", "h(2)"])
        assert believed(graph, "out") == {"out(1)"}
        assert "pack:p/rules.lp:2  p__h(X) :- in(X)." in str(graph.why("out(1)"))
        assert graph.verify() == 2
        copy.load_text(graph.dump())
        assert believed(copy) == believed(graph)


def test_a_new_version_replaces_all_of_the_old_and_a_rollback_restores_it(g, believed, pack):
    (pack("p", "a.", provides=["a/0", "b/0"]) / "more.lp").write_text("b :- a.")
    load_pack(g, "p")
    (pack("p", "a.", version="2", provides=["a/0"]) / "more.lp").unlink()
    load_pack(g, "p")
    assert believed(g) == {"a"}
    assert [name.partition("+")[0] for name in g.sources] == ["pack:p/rules.lp", "pack:p@2"]
    g.rollback(1)
    assert believed(g) == {"a", "b"}


def test_files_as_windows_saves_them_are_the_same_pack(g, pack):
    folder = pack("p", "h.\nout :- h.\n", provides=["out/0"])
    load_pack(g, "p")
    for file in folder.iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    load_pack(g, "p")
    assert g.revision == 1


def test_a_reopened_ledger_gets_a_shipped_packs_externals_and_no_revision():
    for _ in range(2):
        with Graph("a.db") as graph:
            load_pack(graph, "planner")
            assert ("planner.plan" in graph.externals, graph.revision) == (True, 1)
