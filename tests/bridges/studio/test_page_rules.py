"""Editing, trying and merging rules in the browser, with nothing lost."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from openpyxl import load_workbook
from playwright.sync_api import expect
from studio_page import RULES, append_rule, button, editor, enter, region, rewrite, row, save, tab

from engine import ScriptedModel

ROOT = Path(__file__).parents[3]
PAY = """\
#relation hours(who: id, worked: int) key(who).
#relation pay(who: id, amount: number) key(who).
#const rate = 10.
hours(ann, 30). hours(bo, 4). hours(cy, 12).
pay(W, H * rate) :- hours(W, H).
total(T) :- T = #sum { A, W : pay(W, A) }.
"""
TEXT = "% The days.\nday(1..5).  % Weekdays alone.\n"


@contextlib.contextmanager
def command(folder):
    line = [sys.executable, "-m", "engine", "studio", "supply.lp", "--db", "s.db", "--port", "0", "--no-browser"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(line, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for said in server.stderr if (found := re.search(r"http://\S+", said)))
        finally:
            server.terminate()


def test_a_told_value_and_a_rollback_outlast_a_restart(browser, tmp_path):
    shutil.copy(ROOT / "rules/examples/supply.lp", tmp_path)
    with browser.new_page() as page:
        with command(tmp_path) as url:
            page.goto(url)
            enter(page, "Facts", "today(15)")
            expect(row(page, "today(15)")).to_be_visible()
            tab(page, "Rules")
            append_rule(page, "undone.")
            save(page)
            page.evaluate("location.hash = 'timeline?revision=2'")
            button(page, "Roll back to here").click()
            button(page, "Roll back").click()
            expect(page.locator(".pulse")).to_have_text("revision 4")
        with command(tmp_path) as url:
            page.goto(url)
            expect(row(page, "today(15)")).to_be_visible()
            expect(page.locator(".pulse")).to_have_text("revision 4")
            enter(page, "Atom to explain", "received(po1)")
            expect(region(page, "Repairs")).to_contain_text("tell received(po1)")


def test_a_branch_keeps_its_drafts_and_its_saves_away_from_the_file(studio):
    s = studio("rules")
    s.graph.fork("trial").close()
    branch = s.page.get_by_label("Branch", exact=True)
    append_rule(s.page, "on_main.")
    branch.select_option("trial")
    expect(region(s.page, "Editor")).to_contain_text("leaves the file as it is")
    expect(editor(s.page)).not_to_contain_text("on_main")
    append_rule(s.page, TEXT)
    save(s.page)
    assert s.file.read_text() == RULES
    assert not s.graph.refresh(s.file)

    branch.select_option("main")
    expect(editor(s.page)).to_contain_text("on_main.")
    s.page.on("dialog", lambda dialog: dialog.accept())
    s.page.reload()
    expect(editor(s.page)).to_contain_text("on_main.")
    s.page.route("**/api/studio_source*", lambda route: route.fulfill(json={"error": {"message": "down"}}, status=503))
    s.expect_refusal(503)
    s.graph.merge("trial")
    expect(region(s.page, "Editor").get_by_role("alert")).to_contain_text("down")
    expect(editor(s.page)).to_contain_text("on_main.")

    s.page.unroute_all()
    button(s.page, "Discard").click()
    s.page.evaluate("dispatchEvent(new Event('focus'))")
    button(s.page, "Edit the branch's text").click()
    save(s.page)
    assert s.file.read_text() == RULES + TEXT


def test_corrections_edits_on_disk_and_the_layout_of_a_text_all_last(studio):
    s = studio()
    enter(s.page, "Facts", "age(bo, 20). % a note\nage(cy, 1).\nage(di, 2).")
    expect(row(s.page, "age(di,2)")).to_be_visible()
    tab(s.page, "Rules")
    expect(button(s.page, "Save")).to_be_disabled()
    append_rule(s.page, "% Only a comment.\n")
    save(s.page)
    assert s.graph.holds("age(bo, 20)")
    assert not s.graph.refresh(s.file)

    s.file.write_text(s.file.read_text().replace("age(ann, 42)", "age(ann, 43)"))
    s.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(region(s.page, "Editor")).to_contain_text("other rules or facts than this file")
    editor(s.page).press("Control+z")
    expect(editor(s.page)).to_contain_text("age(ann, 43)")
    button(s.page, "Save").click()
    expect(region(s.page, "Came")).to_contain_text("age(ann,43)")

    button(s.page, "+ New text").click()
    enter(s.page, "Name", "days")
    expect(editor(s.page)).not_to_contain_text("licence")
    rewrite(s.page, TEXT)
    save(s.page)
    button(s.page, "people.lp").click()
    s.page.reload()
    button(s.page, "days").click()
    expect(s.page.locator(".cm-line")).to_have_text(TEXT.split("\n"))


def test_a_draft_shows_its_impact_and_is_completed_described_and_formatted(studio):
    s = studio("rules", rules=PAY)
    rewrite(s.page, PAY.replace("rate = 10", "rate = 12.5"))
    impact = region(s.page, "Impact")
    expect(impact).to_contain_text("Their amount: 460 → 575 (+115)")
    expect(row(impact, "ann").get_by_role("cell")).to_have_text(["ann", "300", "375", "75"])
    assert [title for title in impact.locator("rect title").all_text_contents() if "1 row" in title] == [
        "0 to 10: 1 row",
        "20 to 30: 1 row",
        "70 to 80: 1 row",
    ]
    with s.page.expect_download() as saved:
        button(s.page, "Download xlsx").click()
    with saved.value.path().open("rb") as file:
        assert ("bo", 40, 50, 10) in load_workbook(file)["pay"].values
    assert s.graph.revision == 1

    s.page.locator(".t-predicate", has_text="hours").last.hover()
    expect(s.page.locator(".cm-tooltip-hover")).to_have_text("#relation hours(who: id, worked: int) key(who).")
    append_rule(s.page, "% 🙂\nbusy(Who):-hou")
    s.page.keyboard.press("Control+Space")
    s.page.get_by_role("option", name="hours").first.click()
    append_rule(s.page, ".\n")
    s.page.keyboard.type("#concept a(X) {\nrequire busy(X).\n}")
    button(s.page, "Format").click()
    expect(editor(s.page)).to_contain_text("busy(Who) :- hours(Who, Worked).")
    assert editor(s.page).inner_text().count("}") == 2

    tab(s.page, "Dependencies")
    button(s.page, "hours/2").click()
    expect(region(s.page, "Downstream").get_by_role("button")).to_have_text(["pay/2", "total/1"])


def test_conflicts_are_settled_side_by_side_and_a_second_merge_says_why_it_does_nothing(studio):
    s = studio("timeline", rules=PAY)
    with s.graph.fork("trial") as trial:
        trial.load_text(PAY.replace("= 10", "= 20").replace("total(", "sum("), "people.lp")
        trial.tell("hours(bo, 5)")
    s.graph.load_text(PAY.replace("= 10", "= 11"), "people.lp")
    before = s.graph.tell("hours(bo, 6)").revision
    s.page.get_by_role("button", name="Merge into main").click()
    rules, fact = (region(s.page, "Conflict").nth(place) for place in (0, 1))
    expect(rules.locator("pre.text")).to_have_text(["#const rate = 11.", "#const rate = 20."])
    expect(rules.locator(".diff .came")).to_have_text("+#const rate = 20.")
    button(rules, "Keep mine").click()
    expect(fact.locator("pre.text")).to_have_text(["hours(bo,6)", "hours(bo,5)"])
    expect(button(s.page, "Merge")).to_be_disabled()
    button(fact, "Take theirs").click()
    button(s.page, "Merge").click()
    expect(s.page.get_by_role("heading", name="merge trial")).to_be_visible()
    assert s.graph.holds("sum(517)")

    merged = s.graph.revision
    s.graph.rollback(before)
    expect(s.page.get_by_role("heading", name="roll back")).to_be_visible()
    s.page.get_by_role("button", name="Merge into main").click()
    expect(s.page.get_by_role("dialog")).to_contain_text(f"Revision {merged} has already merged all of trial")


def test_rules_that_call_a_model_are_proved_repaired_and_merged(studio):
    rules = """#relation invited(name: id) open.
guest(ann). guest(bo). invited(ann).
#concept greeted(G, Line) { require guest(G). ask Line: text from "Greet {G}". }
welcome(G) :- greeted(G, _), invited(G).
"""
    s = studio(rules=rules, models={"default": ScriptedModel(lambda _: "hi")})
    row(s.page, "greeted(ann").click()
    expect(s.page.get_by_role("tree", name="Proof")).to_contain_text("Greet ann")
    enter(s.page, "Atom to explain", "welcome(bo)")
    button(s.page, "Find repairs").click()
    button(s.page, "Apply").click()
    expect(row(s.page, "welcome(bo)")).to_be_visible()

    with s.graph.fork("trial") as trial:
        trial.load_text(rules.replace("Greet", "Welcome"), "people.lp", corrections="keep")
    s.graph.load_text(f"% Guests.\n{rules}", "people.lp", corrections="keep")
    s.graph.tell("guest(cy). invited(cy).")
    tab(s.page, "Timeline")
    s.page.get_by_role("button", name="Merge into main").click()
    button(s.page, "Merge").click()
    expect(s.page.get_by_role("heading", name="merge trial")).to_be_visible()
    assert "Welcome cy" in str(s.graph.why('greeted(cy,"hi")'))


def test_long_work_shows_its_progress_and_is_stopped(studio):
    release = threading.Event()
    model = ScriptedModel(lambda prompt: "hi" if "1" in prompt or release.wait(120) else "late")
    s = studio("rules", models={"default": model}, refusals=[409])
    saving = s.page.get_by_role("group", name="Saving")
    try:
        for rule, progress in [
            (":- n(X), n(Y), n(Z), X * Y = Z + 100000000 * X. n(1..5000).", " s"),
            ('#concept hello(N, L) { require N = 1..2. ask L: text from "Greet {N}". }', "1 of 2 calls"),
        ]:
            rewrite(s.page, RULES + rule)
            button(s.page, "Save").click()
            expect(saving).to_contain_text(progress)
            button(saving, "Stop").click()
            expect(region(s.page, "What changed")).to_contain_text("You stopped it.")
            expect(saving).to_have_count(0)
    finally:
        release.set()
    assert (s.graph.revision, s.file.read_text()) == (1, RULES)
    rewrite(s.page, f"{RULES}old(P) :- adult(P).")
    save(s.page)
    assert s.graph.holds("old(ann)")
