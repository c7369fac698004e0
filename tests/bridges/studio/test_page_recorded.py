"""The chat and the council in the browser, on replies recorded from a real model.

After a change to their prompts, record again: `TENET_RECORD=SPEC pytest tests/bridges/studio/test_page_recorded.py`.
"""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from studio_page import button, enter, region, tab

from bridges import open_model
from engine import Completion

SPEC = os.environ.get("TENET_RECORD")
WAIT = 1_200_000 if SPEC else 120_000
pytestmark = pytest.mark.timeout(1500)


class Recorded:
    """Answers from `replies`, and asks `live` for what they lack."""

    concurrency = 1

    def __init__(self, name, replies, live):
        self.name, self.settings, self.replies, self.live = name, {}, replies, live

    def complete(self, question):
        asked = json.dumps([re.sub(r"\d{4}-\d\d-\d\d", "DATE", question.message), question.schema, question.sample])
        key = hashlib.sha256(asked.encode()).hexdigest()[:16]
        if key not in self.replies:
            assert self.live, f"no reply is recorded for: {question.message}"
            reply = self.live.complete(question)
            self.replies[key] = {"text": reply.text, "cut_off": reply.cut_off}
        return Completion(self.replies[key]["text"], cut_off=self.replies[key]["cut_off"])


@pytest.fixture(scope="module")
def model():
    file = Path(__file__).with_name("replies.json")
    if not SPEC:
        yield Recorded(**json.loads(file.read_text()), live=None)
        return
    live = open_model(SPEC)
    live.load()
    yield (recorded := Recorded(Path(SPEC).name, {}, live))
    file.write_text(json.dumps({"name": recorded.name, "replies": recorded.replies}, indent=1) + "\n")


def test_the_chat_shows_a_reply_and_gives_it_again_from_the_record(studio, model):
    s = studio("chat", models={"default": model})
    log = s.page.get_by_role("log")
    enter(s.page, "Message", "What is the capital of Portugal?")
    expect(log).to_contain_text("Lisbon", timeout=WAIT)
    expect(log).not_to_contain_text("from the record")
    button(s.page, "New chat").click()
    enter(s.page, "Message", "What is the capital of Portugal?")
    expect(log).to_contain_text("from the record", timeout=WAIT)
    expect(log).to_contain_text("Lisbon")


def test_the_council_shows_what_every_seat_said(studio, model):
    s = studio("council", models={"default": model})
    button(s.page, "Ask the council").click()
    s.page.get_by_label("Facts that seats may cite").fill("All 412 tests pass.\nNobody is on call at the weekend.")
    enter(s.page, "Question", "Do we ship on Friday?")
    expect(region(s.page, "Forecasts")).to_contain_text("forecaster", timeout=WAIT)
    assert len(s.graph.query("council_stance(d1, Seat, _)")) == 3
    for row in s.graph.query("council_claim(d1, _, _, Text)"):
        expect(s.page.locator("main")).to_contain_text(row["Text"])
    tab(s.page, "Calls")
    expect(s.page.locator("tbody tr").first).to_contain_text("live")
