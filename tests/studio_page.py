"""What the tests of the studio's page share."""

from playwright.sync_api import expect

from engine import ScriptedModel

RULES = """\
#relation age(person: id, years: int) key(person).
#relation licence(person: id) open.
age(ann, 42). age(bo, 17). licence(ann).
adult(P) :- age(P, A), A >= 18.
drives(P) :- age(P, A), A >= 17, licence(P).
:- age(_, A), A < 0.
"""
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
MODELS = {
    "default": ScriptedModel(lambda prompt: MARKUP if "Greet" in prompt else "The capital is Oslo.", name="one"),
    "other": ScriptedModel(lambda _: "The capital is Oslo.", name="two"),
}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def enter(page, label, text):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(text)
    field.press("Enter")


def append_rule(page, text):
    page.get_by_role("textbox", name="Rules").press("Control+End")
    page.keyboard.insert_text(text)


def tab(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def editor(page):
    return page.get_by_role("textbox", name="Rules")


def rewrite(page, text):
    editor(page).press("Control+a")
    page.keyboard.press("Delete")
    page.keyboard.insert_text(text)


def save(page):
    button(page, "Save").click()
    expect(region(page, "What changed")).to_contain_text("saved")
