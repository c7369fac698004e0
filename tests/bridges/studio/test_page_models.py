"""The chat and the council in the browser, with scripted models."""

import threading

from council_scripts import Bench
from playwright.sync_api import expect
from studio_page import button, enter, region, tab

from engine import ScriptedModel

QUESTION = "Is the bridge safe?"
MODELS = {
    "default": ScriptedModel(lambda prompt: "The bridge is safe." if QUESTION in prompt else "silent", name="one"),
    "other": ScriptedModel(lambda prompt: "The bridge is not safe." if QUESTION in prompt else "silent", name="two"),
}


def test_the_chat_keeps_what_failed_and_says_where_a_reply_came_from(studio):
    s = studio("chat", models=MODELS, refusals=[503])
    log, message, held = s.page.get_by_role("log"), s.page.get_by_label("Message"), []
    expect(s.page.get_by_label("Model", exact=True)).to_have_value("tenet/consensus")
    s.page.route("**/v1/chat/completions", lambda route: held.append(route), times=1)
    enter(s.page, "Message", QUESTION)
    expect(log).to_contain_text("Thinking…")
    message.fill("And the tunnel?")
    held[0].fulfill(json={"error": {"message": "down"}}, status=503)
    button(s.page, "Send again").click()
    expect(s.page.locator(".standing .badge")).to_have_text("low integrity")
    expect(message).to_have_value("And the tunnel?")
    expect(log).to_contain_text("default (one): The bridge is safe.")
    expect(s.page.locator(".chat .toolbar")).to_contain_text("default (one), other (two)")
    enter(s.page, "Message", "/grade correct")
    expect(log).to_contain_text("was correct. Its reputation is now")

    button(s.page, "New chat").click()
    enter(s.page, "Message", QUESTION)
    expect(log).to_contain_text("from the record")
    s.page.route("**/v1/chat/completions", lambda route: route.fulfill(body="data: [DONE]\n\n"))
    enter(s.page, "Message", "Well?")
    expect(log).to_contain_text("The reply is empty.")
    expect(s.page.get_by_label("Branch", exact=True).locator("option")).to_have_text(["main"])
    button(s.page, "open its branch").click()
    expect(s.page.get_by_text("Your rules, data and council are on main")).to_be_visible()


class Slow(Bench):
    def __init__(self):
        super().__init__()
        self.release = threading.Event()

    def complete(self, question):
        self.release.wait(240)
        return super().complete(question)


def test_a_stopped_sitting_keeps_its_facts_is_resumed_and_ends_without_moving_the_user(studio):
    s = studio("council", models={"default": (model := Slow())}, refusals=[409])
    try:
        button(s.page, "Ask the council").click()
        s.page.get_by_label("Facts that seats may cite").fill("All tests pass.")
        enter(s.page, "Question", "Do we ship on Friday?")
        expect(region(s.page, "Facts given")).to_contain_text("All tests pass.", timeout=120_000)
        button(s.page, "Stop").click()
        expect(region(s.page, "Sitting")).to_contain_text("All tests pass.")
        expect(button(s.page, "Resume")).to_be_visible()
        s.page.reload()
        button(s.page, "Resume d1").click()
        button(s.page, "Ask the council").click()
        s.page.get_by_role("textbox", name="Question").fill("And on Mon")
    finally:
        model.release.set()
    expect(s.page.locator("[aria-label=Dissent]")).to_contain_text("skeptic", timeout=120_000)
    expect(s.page.get_by_role("textbox", name="Question")).to_have_value("And on Mon")
    assert len(s.graph.query("council_question(D, _, _)")) == 1
    button(s.page, "Close").click()
    tab(s.page, "Calls")
    expect(s.page.locator("tbody tr").first).to_contain_text("live")
