"""The studio in headless Chromium. Every test fails on a console error, or on a request to anywhere but its server."""

import contextlib
import shutil
import socket
import threading
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from studio_page import RULES

from bridges.api import Session
from bridges.server import Policy
from bridges.studio import create_studio
from engine import Graph

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("these tests drive Chromium, and there is no `chromium` on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as chromium:
        yield chromium


@contextlib.contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", ws="none", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def studio(browser, tmp_path, monkeypatch):
    """Opens the page on a ledger that has RULES. `refusals` are the statuses that the test provokes."""
    monkeypatch.chdir(tmp_path)
    errors, requests, expected = [], [], []

    def expect_refusal(*statuses):
        expected.extend(f"the server responded with a status of {status}" for status in statuses)

    def start(view="beliefs", *, rules=RULES, models=None, token=None, refusals=()):
        (file := tmp_path / "people.lp").write_text(rules)
        session = stack.enter_context(Session(tmp_path / "beliefs.db", models=models))
        app = create_studio(session, Policy(token=token), [file] if rules else [])
        graph = stack.enter_context(Graph(session.path, model=models))
        if rules:
            graph.load(file)
        url = stack.enter_context(serving(app))
        page = stack.enter_context(browser.new_context(viewport={"width": 1366, "height": 768})).new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith(url) or requests.append(request.url))
        expect_refusal(*refusals)
        page.goto(f"{url}#{view}")
        return SimpleNamespace(page=page, file=file, graph=graph, session=session, expect_refusal=expect_refusal)

    with contextlib.ExitStack() as stack:
        yield start
    assert [error for error in errors if not any(each in error for each in expected)] == []
    assert requests == []
