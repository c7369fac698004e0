"""The guard and the health checks, called in this process: no socket is opened, whatever address a test names."""

import asyncio

import httpx
import pytest
from starlette.responses import Response

from bridges import open_model
from bridges.api import Session
from bridges.server import Guard, Policy, create_app
from engine import InputError
from engine.cli.app import run

OPEN = Policy(host="0.0.0.0", token="secret", hosts=["tenet.example"], public=lambda path: path == "/page")
BEARER = {"authorization": "Bearer secret"}


async def echo(scope, receive, send):
    await Response((await receive())["body"])(scope, receive, send)


def send(app, method="GET", path="/", peer="127.0.0.1", **options):
    async def once():
        transport = httpx.ASGITransport(app, client=(peer, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:4747") as client:
            return await client.request(method, path, **options)

    return asyncio.run(once())


def status(policy, **options):
    return send(Guard(echo, policy), **options).status_code


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "tenet.example", "127.0.0.1.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="needs a token"):
        Policy(host=host)
    assert Policy(host=host, token="secret").host == host


def test_the_command_refuses_before_it_listens(monkeypatch, capsys):
    monkeypatch.delenv("TENET_TOKEN", raising=False)
    monkeypatch.setattr("bridges.server.run", lambda *_: pytest.fail("it would listen"))
    assert run(["serve", "--host", "0.0.0.0"]) == 2
    assert "TENET_TOKEN" in capsys.readouterr().err


def test_the_token_is_checked():
    wrong = [{}, {"authorization": "Bearer secre"}, {"authorization": "secret"}, {"authorization": b"Bearer \xff"}]
    assert [status(OPEN, headers=headers) for headers in (*wrong, BEARER)] == [401, 401, 401, 401, 200]
    assert (status(OPEN, path="/page"), status(OPEN, path="/page", method="POST")) == (200, 401)
    assert status(Policy(), peer="192.0.2.1") == 401


@pytest.mark.parametrize(
    ("host", "on_loopback", "elsewhere"),
    [
        ("localhost:4747", 200, 200),
        ("[::1]:4747", 200, 200),
        ("192.0.2.1:4747", 403, 200),
        ("Tenet.example", 403, 200),
        ("other.example", 403, 403),
        ("localhost.other.example", 403, 403),
        ("localhost:1@other.example", 403, 403),
        ("", 403, 403),
    ],
)
def test_the_host_is_checked(host, on_loopback, elsewhere):
    headers = {"host": host, **BEARER}
    assert (status(Policy(), headers=headers), status(OPEN, headers=headers)) == (on_loopback, elsewhere)


def test_the_origin_is_checked():
    policy = Policy(origins=["http://localhost:3000"])
    origins = ["http://127.0.0.1:4747", "http://localhost:3000", "http://127.0.0.1:1", "https://other.example", "null"]
    assert [status(policy, headers={"origin": origin}) for origin in origins] == [200, 200, 403, 403, 403]
    assert status(policy, headers={"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"}) == 403
    allowed = send(Guard(echo, policy), headers={"origin": origins[1]})
    assert allowed.headers["access-control-allow-origin"] == origins[1]


def test_a_body_is_bounded_in_size_and_time_even_without_a_length():
    async def endless():
        while True:
            yield b"12345"

    async def stalled():
        yield b"1"
        await asyncio.Event().wait()

    guard = Guard(echo, Policy(body_bytes=10, body_seconds=0.2, queue=1))
    assert [send(guard, "POST", content=body).status_code for body in (b"x" * 11, endless(), stalled())] == [
        413,
        413,
        408,
    ]
    assert send(guard, "POST", content=b"x" * 10).content == b"x" * 10


def test_a_failing_check_is_red_and_has_a_remedy(tmp_path, upstream, monkeypatch):
    monkeypatch.setattr(upstream.RequestHandlerClass, "do_GET", lambda handler: handler.send(401, {}))
    monkeypatch.setattr("engine.solver.client._START", "raise SystemExit(1)")
    with Session(tmp_path / "gone.db", models={"default": open_model(f"{upstream.url}#m")}) as session:
        session.path.unlink()
        response = send(create_app(session), path="/health")
    health = response.json()
    assert (response.status_code, health["ok"], health["status"]) == (503, False, "red")
    for name in ("ledger", "solver", "model"):
        assert health["checks"][name]["status"] == "red" and health["checks"][name]["remedy"]
