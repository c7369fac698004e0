"""Rooms, and what happens to one that is cut short, edited or made to do harm."""

import dataclasses
import json
import os
import shutil
import stat
import warnings
import zipfile
from pathlib import Path

import pytest

from engine import EngineError, Limits, bundles
from engine.bundles.bundle import read_bundle
from engine.packs.seal import Seal, sha256
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.resources import resource

RULES = "packs/fees/rules.lp"
FILES = {
    "packs/fees/pack.toml": b'name = "fees"\nversion = "1"\nreads = ["late/1"]\nprovides = ["fee/1"]\n',
    RULES: b"owes(X) :- late(X).\nfee(X) :- owes(X).\n",
    "packs/fees/rules.test": b'test "late" { given late(a). expect fee(a), not fee(b). }',
}
STOCK = resource("rules/stock/finqa.stock")


@pytest.fixture(scope="module")
def room():
    return bundles.gathering.sealed("shop", "", FILES, Limits())


@pytest.fixture
def exported(room):
    bundles.export_bundle(room, path := Path("shop.room"))
    return path


def repack(room, changes, *, reseal=True, **fields):
    """As someone would with a zip tool, who with `reseal` also sets the hashes right."""
    files = {path: data for path, data in {**room.files, **changes}.items() if data is not None}
    hashes = {getattr(path, "filename", path): sha256(data) for path, data in files.items()}
    seal = dataclasses.replace(room.seal, files=hashes, **fields) if reseal else room.seal
    with zipfile.ZipFile("other.room", "w", zipfile.ZIP_DEFLATED) as archive, warnings.catch_warnings(action="ignore"):
        for path, data in {"room.json": seal.to_bytes(), **files}.items():
            archive.writestr(path, data)
    return Path("other.room")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_room_carries_packs_their_dependencies_and_a_stock_to_another_machine(tenet, pack, home):
    pack("base", "rate(2).", provides=["rate/1"])
    tests = 'test "t" { expect due(2). }'
    top = pack("top", "due(R) :- rate(R).", tests, dependencies=["base", "forge"], provides=["due/1"])
    (top / "tool.py").write_text("raise SystemExit")
    run = tenet("room", "export", "shop", "--pack", "top", "--stock", STOCK, "--json")
    assert (run.status, "left out" in run.err, home.exists()) == (0, True, False)
    shutil.rmtree("base")
    shutil.rmtree("top")

    assert tenet("room", "import", "shop.room", "--sha256", "0" * 64).status == 2
    assert tenet("room", "import", "shop.room", "--sha256", run.json["sha256"]).status == 0
    (listed,) = tenet("room", "list", "--json").json
    assert [(each["name"], each["tests_passed"]) for each in listed["dossier"]["packs"]] == [
        ("base", []),
        ("top", ["t"]),
    ]
    assert listed["dossier"]["stocks"][0]["dossier"] == TemplateLibrary.load().dossier
    assert TemplateLibrary.load(Path(listed["path"], "stocks/finqa.stock")).sha256 == TemplateLibrary.load().sha256
    assert "due(2)" in tenet("solve", "--pack", "top").lines
    assert tenet("test", "--pack", "shop:top").status == 0
    assert tenet("room", "export", "shop", "-o", "again.room").status == 0
    assert Path("again.room").read_bytes() == Path("shop.room").read_bytes()


def test_the_same_content_gives_the_same_bytes(tenet, pack):
    for place in ("here", "there"):
        folder = pack(f"{place}/p", "a.")
        os.utime(folder / "rules.lp", (len(place) * 10**8,) * 2)
        assert tenet("room", "export", "r", "--pack", folder, "-o", f"{place}.room").status == 0
    assert Path("here.room").read_bytes() == Path("there.room").read_bytes()


def test_a_frozen_pack_stays_while_its_original_moves_on(tenet, pack):
    def versions(n):
        pack("base", f"n({n}).", provides=["n/1"])
        pack("p", "v(N) :- n(N).", dependencies=["base"], provides=["v/1"])

    versions(1)
    assert tenet("room", "freeze", "first", "--pack", "p").status == 0
    versions(2)
    assert "v(2)" in tenet("solve", "--pack", "p").lines
    assert "v(1)" in tenet("solve", "--pack", "first:p").lines
    assert "add --replace" in tenet("room", "freeze", "first", "--pack", "p").err
    assert tenet("room", "freeze", "first", "--pack", "p", "--replace").status == 0
    assert "v(2)" in tenet("solve", "--pack", "first:p").lines


def test_a_pack_name_that_is_taken_refuses_the_import_unless_it_is_the_same_pack(tenet, exported, home):
    bundles.checking.write_files(Path(), {**FILES, RULES: b"fee(1)."})
    assert "fees would be claimed twice" in tenet("room", "import", exported).err
    assert not home.exists()
    Path(RULES).write_bytes(FILES[RULES])
    assert tenet("room", "import", exported).status == tenet("solve", "--pack", "fees").status == 0


def test_every_cut_and_every_changed_byte_is_refused_by_name(exported):
    data = exported.read_bytes()
    cut = (data[:end] for end in range(0, len(data), 7))
    flipped = (data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in range(len(data)))
    for damaged in (*cut, *flipped, data[:-71], data + b"\n", b"\n" + data):
        exported.write_bytes(damaged)
        with pytest.raises(EngineError, match=r"shop\.room"):
            read_bundle(exported)


def test_a_damaged_file_is_neither_imported_nor_overwritten(tenet, room, exported, home):
    exported.write_bytes(cut := exported.read_bytes()[:-200])
    run = tenet("room", "import", exported)
    assert (run.status, "shop.room is no bundle, or it is cut short" in run.err) == (2, True)
    with pytest.raises(EngineError, match="not overwritten"):
        bundles.export_bundle(room, exported)
    assert (exported.read_bytes(), home.exists()) == (cut, False)


def link():
    entry = zipfile.ZipInfo("packs/fees/link.lp")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def stock(change):
    return {"stocks/s.stock": change(STOCK.read_bytes())}


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({RULES: b"fee(b)."}, {"reseal": False}, f"SHA-256 of {RULES} does not match"),
        ({RULES: None}, {"reseal": False}, f"{RULES} is missing"),
        ({"packs/fees/more.lp": b""}, {"reseal": False}, "more.lp is not listed"),
        ({"room.json": b"[" * 10**5}, {}, "room.json cannot be read"),
        ({"room.json": b'{"format": "tenet-room", "version": 2}'}, {}, "a bundle of version 2"),
        ({}, {"name": "../up"}, "room.json cannot be read"),
        ({}, {"dossier": {"packs": [], "stocks": []}}, "report does not describe"),
        *(
            ({path: b""}, {}, "is not safe")
            for path in ("../x.lp", "/x.lp", "packs/fees/../../../x.lp", "packs\\x.lp", "C:/x.lp", "packs/fees/nul.lp")
        ),
        ({link(): b"rules.lp"}, {}, "is a link"),
        ({"packs/fees/Rules.lp": b""}, {}, "can name the same file"),
        ({zipfile.ZipInfo(RULES): FILES[RULES]}, {}, "can name the same file"),
        ({f"{RULES}/x.lp": b""}, {}, "can name the same file"),
        ({"packs/fees/hook.py": b""}, {}, "neither a template library nor a file of a rules-only pack"),
        ({f"packs/fees/{n}.md": b"" for n in range(1000)}, {}, "more than 1000 files"),
        (lambda: {"packs/fees/big.md": bytes(65 << 20)}, {}, "unpacked, is too large"),
        ({RULES: b"fee(X) :- not late(X)."}, {}, f"other.room/{RULES}:1:"),
        ({RULES: b"fee(b) :- late(a)."}, {}, 'fails its test "late"'),
        ({"packs/fees/pack.toml": FILES["packs/fees/pack.toml"] + b'python = "os:getcwd"'}, {}, "cannot name code"),
        ({"packs/fees/pack.toml": FILES["packs/fees/pack.toml"] + b'dependencies = ["x"]'}, {}, "depends on x"),
        ({"packs/fees/example.lp": b'#include "../../../x.lp".'}, {}, "leads out of the bundle"),
        ({"packs/fees/example.lp": b'#include "x.csv".', "packs/fees/x.csv": b'#include "../../y".'}, {}, "leads out"),
        ({"packs/fees/x.test": b'test "x" { load "../../x.lp". expect fee(a). }'}, {}, "leads out of the bundle"),
        (lambda: stock(lambda data: data[:-100]), {}, "s.stock is no template library, or it is cut short"),
        (lambda: stock(lambda data: data.replace(b'"a / b"', b'"b / a"')), {}, "s.stock is damaged"),
    ],
)
def test_a_bad_room_is_refused_by_name_and_nothing_is_written(tenet, room, tmp_path, changes, options, message):
    path = repack(room, changes() if callable(changes) else changes, **options)
    before = snapshot(tmp_path)
    run = tenet("room", "import", path)
    assert run.status == (3 if "too large" in message else 2)
    assert message in run.err and "other.room" in run.err and "tenet-room-" not in run.err
    assert snapshot(tmp_path) == before


def test_a_room_that_another_tool_packed_again_is_still_that_room(room):
    assert read_bundle(repack(room, {"packs/": b""}, reseal=False)) == room


def test_an_edited_room_is_refused_and_kept_until_its_edits_are_frozen(tenet, exported, home):
    assert tenet("room", "import", exported).status == tenet("room", "import", exported).status == 0
    rules = home / "rooms/shop" / RULES
    rules.write_bytes(FILES[RULES] + b"fee(c).")
    before = snapshot(home)
    for command in (["solve", "--pack", "fees"], ["room", "export", "shop"], ["room", "import", exported, "--replace"]):
        run = tenet(*command)
        assert (run.status, f"shop is damaged or edited: the SHA-256 of {RULES}" in run.err) == (2, True)
    assert RULES in tenet("room", "list", "--json").json[0]["error"]
    assert snapshot(home) == before

    assert tenet("room", "freeze", "shop").status == 0
    assert "fee(c)" in tenet("solve", "--pack", "fees").lines
    rules.write_bytes(b"fee(b) :- late(a).")
    assert "fails its test" in tenet("room", "freeze", "shop").err


def test_an_edited_dossier_breaks_the_seal(room):
    fields = json.loads(room.seal.to_bytes())
    fields["dossier"]["packs"][0]["tests_passed"].append("another")
    with pytest.raises(EngineError, match=r"SHA-256 of its room\.json"):
        Seal.read(json.dumps(fields).encode(), "shop")


@pytest.mark.parametrize("change", [lambda data: data[:-100], lambda data: data.replace(b'"a / b"', b'"b / a"')])
def test_a_cut_or_edited_stock_is_refused_by_name_and_left_as_it_is(tenet, home, change):
    (path := Path("mine.stock")).write_bytes(data := change(STOCK.read_bytes()))
    Path("page.txt").write_text("Sales were 120 in 2023 and 150 in 2024.")
    for command in (["ask", "By how much did sales grow?", "-d", "page.txt"], ["room", "freeze", "r"]):
        run = tenet(*command, "--stock", path)
        assert (run.status, "mine.stock" in run.err) == (2, True)
    assert (path.read_bytes(), home.exists()) == (data, False)


def test_a_link_in_a_pack_is_not_followed_into_a_room(tenet, pack):
    Path("private.txt").write_text("not for sharing")
    (pack("p", "a.") / "notes.txt").symlink_to(Path("private.txt").resolve())
    assert "is a link" in tenet("room", "export", "r", "--pack", "p").err
    assert not Path("r.room").exists()
