"""The studio's views, in the browser."""

from council_scripts import Bench
from playwright.sync_api import expect
from studio_page import MARKUP, MODELS, RULES, append_rule, button, enter, region, row

from engine import Atom


def test_an_edited_rule_shows_its_mistake_inline_and_saving_shows_what_changed(studio):
    s = studio("rules")
    append_rule(s.page, "minor(P) :- not adult(P)")
    expect(s.page.locator(".t-keyword", has_text="not")).to_be_visible()
    s.page.keyboard.insert_text(".")
    expect(region(s.page, "Problems")).to_contain_text("The variable P is unsafe")
    expect(s.page.locator(".cm-lintRange-error")).to_have_text("P")

    s.page.keyboard.press("Backspace")
    s.page.keyboard.insert_text(", age(P, _).\n")
    expect(region(s.page, "Problems")).to_contain_text("None.")
    s.page.keyboard.press("Control+s")
    expect(region(s.page, "Came")).to_contain_text("minor(bo)")
    expect(s.page.locator(".diff .came")).to_have_text("+minor(P) :- not adult(P), age(P, _).")
    assert s.file.read_text() == f"{RULES}minor(P) :- not adult(P), age(P, _).\n"
    expect(button(s.page, "Save")).to_be_disabled()


def test_saving_keeps_an_edit_that_was_made_on_disk_meanwhile(studio):
    s = studio("rules", refusals=[409])
    append_rule(s.page, "mine.")
    s.file.write_text(f"{RULES}theirs.")
    button(s.page, "Save").click()
    expect(region(s.page, "Editor").get_by_role("alert")).to_contain_text("changed on disk")
    assert s.file.read_text() == f"{RULES}theirs."
    button(s.page, "Take theirs").click()
    expect(s.page.get_by_role("textbox", name="Rules")).to_contain_text("theirs.")


def test_a_proof_leads_to_a_fact_whose_retraction_takes_the_consequences_away(studio):
    s = studio()
    row(s.page, "adult(ann)").click()
    proof = s.page.get_by_role("tree", name="Proof")
    expect(proof).to_contain_text("people.lp:4 adult(P) :- age(P, A), A >= 18.")
    proof.get_by_role("treeitem", name="age(ann,42) told").click()
    s.page.get_by_role("complementary").get_by_role("button", name="Retract").click()

    expect(region(s.page, "Fell").get_by_role("button")).to_have_text(["adult(ann)", "age(ann,42)", "drives(ann)"])
    expect(row(s.page, "adult(ann)")).to_have_count(0)
    assert not s.graph.holds("adult(ann)")
    button(s.page, "adult(ann)").click()
    expect(s.page.get_by_role("tree", name="Why it fell")).to_contain_text("adult(ann)")
    button(s.page, "people.lp:4").click()
    expect(s.page.locator(".cm-activeLine")).to_have_text("adult(P) :- age(P, A), A >= 18.")


def test_an_absent_atom_is_explained_and_repaired_by_keyboard(studio):
    s = studio()
    expect(row(s.page, "adult(ann)")).to_be_visible()
    s.page.keyboard.press("e")
    expect(s.page.get_by_label("Atom to explain")).to_be_focused()
    s.page.keyboard.type("drives(bo)\n")
    expect(s.page.get_by_role("tree", name="Why not")).to_contain_text("licence(bo) missing")
    expect(region(s.page, "Repairs")).to_contain_text("tell licence(bo)")
    button(s.page, "Apply").press("Enter")
    expect(row(s.page, "drives(bo)")).to_be_visible()

    row(s.page, "adult(ann)").focus()
    s.page.keyboard.press("ArrowDown")
    s.page.keyboard.press("Enter")
    expect(s.page.get_by_label("Atom to explain")).to_have_value("age(ann,42)")
    button(s.page, "Graph").press("Enter")
    expect(s.page.get_by_label("Neighbours").get_by_role("button")).to_have_text(["adult(ann)", "drives(ann)"])
    s.page.keyboard.press("3")
    button(s.page, "drives/1").press("Enter")
    expect(s.page.get_by_role("complementary", name="Predicate")).to_contain_text("drives(P) :- age(P, A)")


def test_a_refused_fact_names_its_constraint_and_a_preview_changes_nothing(studio):
    s = studio(refusals=[409])
    enter(s.page, "Facts", "age(cy, -1)")
    expect(s.page.get_by_role("alert")).to_contain_text(":- age(_, A), A < 0.")
    s.page.get_by_label("Facts", exact=True).fill("age(cy, 30)")
    button(s.page, "What if").click()
    expect(region(s.page, "Came")).to_contain_text("adult(cy)")
    assert s.graph.revision == 1


def test_another_writers_change_appears_and_is_rolled_back(studio):
    s = studio("timeline")
    expect(s.page.get_by_role("heading", name="load people.lp")).to_be_visible()
    s.graph.tell("age(bo, 18)")
    expect(s.page.get_by_role("heading", name="tell age(bo,18)")).to_be_visible()

    s.page.get_by_role("button", name="load people.lp").click()
    button(s.page, "Roll back to here").click()
    expect(s.page.get_by_role("dialog").get_by_role("region", name="Fell")).to_contain_text("adult(bo)")
    button(s.page, "Roll back").click()
    expect(s.page.get_by_role("heading", name="roll back to 1")).to_be_visible()
    assert (s.graph.revision, s.graph.holds("age(bo, 17)")) == (3, True)


def test_a_branch_is_made_and_merged_after_a_preview(studio):
    s = studio("timeline")
    button(s.page, "Branch from here").click()
    enter(s.page, "Name", "trial")
    expect(s.page.get_by_label("Branch", exact=True)).to_have_value("trial")
    s.page.get_by_role("link", name="Beliefs").click()
    enter(s.page, "Facts", "age(cy, 30)")
    expect(row(s.page, "adult(cy)")).to_be_visible()

    s.page.get_by_label("Branch", exact=True).select_option("main")
    s.page.get_by_role("link", name="Timeline").click()
    s.page.get_by_role("button", name="Merge into main").click()
    expect(s.page.get_by_role("dialog")).to_contain_text("adult(cy)")
    assert not s.graph.holds("adult(cy)")
    button(s.page, "Merge").click()
    expect(s.page.get_by_role("heading", name="merge trial")).to_be_visible()
    assert s.graph.holds("adult(cy)")


def test_markup_in_a_fact_or_a_models_reply_is_shown_as_text(studio):
    rules = '#concept hello(Line) { require guest(G). ask Line: text from "Greet {G}". }'
    s = studio(rules=rules, models=MODELS)
    s.graph.tell(Atom("note", MARKUP), message=MARKUP)
    row(s.page, f'note("{MARKUP}")').click()
    expect(s.page.get_by_role("tree", name="Proof")).to_contain_text(MARKUP)
    s.page.get_by_role("link", name="Timeline").click()
    expect(s.page.get_by_role("heading", name=MARKUP)).to_be_visible()

    s.page.get_by_role("link", name="Beliefs").click()
    enter(s.page, "Facts", "guest(ann)")
    expect(row(s.page, "hello(")).to_contain_text(MARKUP)
    s.page.get_by_role("link", name="Calls").click()
    expect(row(s.page, "Greet ann")).to_contain_text("live")
    expect(s.page.get_by_role("complementary", name="Call")).to_contain_text(MARKUP)
    assert s.page.evaluate("[window.ran, document.querySelectorAll('main script, main img').length]") == [None, 0]


def test_a_forecast_is_graded_and_its_verdict_falls(studio):
    s = studio("council", models={"default": Bench()})
    expect(s.page.get_by_text("The council has not sat yet")).to_be_visible()
    button(s.page, "Ask the council").click()
    s.page.get_by_label("Facts that seats may cite").fill("All tests pass.")
    enter(s.page, "Question", "Do we ship on Friday?")
    expect(button(s.page, "Show d1")).to_be_visible(timeout=120_000)
    expect(region(s.page, "Dissent")).to_contain_text("skeptic")

    button(s.page, "Judgments to grade").click()
    expect(s.page.get_by_role("heading", name="Judgments to grade")).to_be_visible()
    button(s.page, "Grade d1/analyst").click()
    s.page.get_by_role("radio", name="incorrect").check()
    enter(s.page, "What was observed", "It broke.")
    expect(s.page.get_by_text("Withdrawn: the verdict of d1.")).to_be_visible()
    assert s.graph.query("council_verdict(d1, P)") == []

    button(s.page, "Reputation and calibration").click()
    expect(s.page.get_by_role("img", name="Calibration plot").locator("circle")).to_have_count(1)
    expect(s.page.get_by_role("paragraph").filter(has_text="1 forecast at 80%, of which 0% came true")).to_be_visible()


def test_the_cells_behind_an_answer_are_marked(studio):
    s = studio("document")
    button(s.page, "Try an example").click()
    expect(row(s.page, "Revenue").locator("mark")).to_have_text(["612.5", "560.0"])
    expect(s.page.get_by_label("Answer", exact=True)).to_contain_text("0.09375")


def test_an_empty_studio_asks_for_its_token_and_every_view_says_what_to_do(studio):
    s = studio(rules="", token="s3cret", refusals=[401])
    s.page.get_by_label("Token").fill("s3cret")
    button(s.page, "Open").click()
    expect(s.page.get_by_text("Nothing is believed yet")).to_be_visible()
    hints = [
        "% Rules and facts",
        "no rules yet",
        "No revisions",
        "No model",
        "See the cells",
        "needs a model",
    ]
    for key, hint in enumerate(hints, 2):
        s.page.keyboard.press(str(key))
        expect(s.page.get_by_role("main")).to_contain_text(hint)

    button(s.page, "Use the dark theme").click()
    s.page.reload()
    expect(s.page.locator("html")).to_have_attribute("data-theme", "dark")
