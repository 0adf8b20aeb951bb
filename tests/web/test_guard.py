"""Which `Host` and `Origin` headers are let in. The test client opens no connection."""

import mimetypes
from pathlib import Path

import pytest

import solver.web
from solver.game.errors import InvalidOptionError
from solver.web.app import create_app
from solver.web.capacity import Capacity
from solver.web.settings import Settings

GAME = "http://game.test:3000"


def ask(headers, method="POST", **settings):
    client = create_app(Settings(**settings), Capacity()).test_client()
    return client.open("/page/view", method=method, json={"deal": 1}, headers=headers)


@pytest.mark.parametrize("host", ["localhost:8052", "LOCALHOST", "127.0.0.1:9", "[::1]:8052"])
def test_loopback_names_are_ours(host):
    assert ask({"Host": host, "Origin": f"http://{host.lower()}"}).status_code == 200


@pytest.mark.parametrize(
    "host", ["other.test", "localhost.other.test", "other.test@localhost", "192.0.2.7", "[", ""]
)
def test_a_foreign_host_is_refused(host):
    response = ask({"Host": host})
    assert response.status_code == 403
    assert "--allow-host" in response.json["error"]


@pytest.mark.parametrize("origin", [GAME, "null", "http://localhost:3000", ""])
def test_a_foreign_origin_is_refused(origin):
    response = ask({"Origin": origin})
    assert response.status_code == 403
    assert "Access-Control-Allow-Origin" not in response.headers


def test_on_a_network_addresses_are_ours_and_names_need_leave():
    settings = {"host": "0.0.0.0", "allowed_hosts": ("Cards.test",)}
    statuses = [
        ask({"Host": host}, **settings).status_code
        for host in ("192.0.2.7:8052", "cards.test:8052", "other.test:8052")
    ]
    assert statuses == [200, 200, 403]


@pytest.mark.parametrize("method", ["OPTIONS", "POST"])
def test_an_allowed_origin_may_read_the_answer(method):
    response = ask({"Origin": GAME}, method, allowed_origins=(f"{GAME}/",))
    assert response.status_code == 200
    assert response.headers["Access-Control-Allow-Origin"] == GAME
    assert response.headers["Access-Control-Allow-Headers"] == "Content-Type"


@pytest.mark.parametrize(
    "settings",
    [{"allowed_origins": ("*",)}, {"allowed_origins": (f"{GAME}/a",)}, {"allowed_hosts": (GAME,)}],
)
def test_a_mistyped_leave_is_an_error(settings):
    with pytest.raises(InvalidOptionError, match="such as"):
        ask({}, **settings)


def test_the_page_may_load_nothing_from_elsewhere(client):
    with client.get("/") as response:
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("allowed", "sent", "status"),
    [
        ("https://game.example:443", "https://game.example", 200),
        ("HTTP://Game.example:80/", "http://game.example", 200),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443", 200),
        ("http://[::1]:80", "http://[::1]", 200),
        ("http://game.example:443", "http://game.example", 403),
    ],
)
def test_an_allowed_origin_matches_as_a_browser_sends_it(allowed, sent, status):
    assert ask({"Origin": sent}, allowed_origins=(allowed,)).status_code == status


def test_no_file_takes_its_type_from_the_system(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    folder = Path(solver.web.__file__).parent
    types = {}
    for path in (folder / "static").rglob("*.*"):
        with client.get(f"/{path.relative_to(folder).as_posix()}") as response:
            types[path.suffix] = response.mimetype
    assert types[".js"] == "text/javascript"
    assert "text/plain" not in types.values()
