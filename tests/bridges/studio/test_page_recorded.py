"""The chat and the council in the browser, on replies recorded from a real model.

After a change to their prompts, record again: `TENET_RECORD=SPEC pytest tests/bridges/studio/test_page_recorded.py`.
"""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect
from studio_page import button, enter, region, tab

from benchmarks.live.replies import Replies
from bridges import open_model

SPEC = os.environ.get("TENET_RECORD")
WAIT = 1_200_000 if SPEC else 120_000
pytestmark = pytest.mark.timeout(1500)


@pytest.fixture(scope="module")
def model():
    replies = Replies(Path(__file__).with_name("replies.json"), open_model(SPEC) if SPEC else None)
    yield replies
    if SPEC:
        replies.save(only_used=True)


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
    expect(region(s.page, "Forecasts")).to_contain_text("80%", timeout=WAIT)
    assert {str(row["P"]) for row in s.graph.query("council_position(d1, P, _)")} == {"yes", "no"}
    for row in s.graph.query("council_claim(d1, _, _, Text)"):
        expect(s.page.locator("main")).to_contain_text(row["Text"])
    tab(s.page, "Calls")
    expect(s.page.locator("tbody tr").first).to_contain_text("live")
