"""The `serve` command."""

import json
import select
import signal
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from benchmarks.serving import serving


def test_it_serves_on_loopback_within_its_limits_until_ctrl_c():
    with serving("--timeout", "0.001") as (address, server):
        assert address.startswith("http://127.0.0.1:")
        body, headers = b'{"deal": "solvitaire:893976"}', {"Content-Type": "application/json"}
        with urlopen(Request(f"{address}api/solve", body, headers)) as response:
            assert json.load(response)["limit"] == "timeout"
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 130


def test_a_port_in_use_is_named(klondike):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = klondike("serve", "--port", port)
    assert result.exit_code == 2
    assert f"port {port}" in result.stderr
    assert "--port" in result.stderr


def test_clients_that_hang_up_free_their_places(address):
    def send(**more):
        connection = HTTPConnection(urlsplit(address).netloc)
        # This loss takes 5.8 million slow nodes, so no search below comes to its end.
        rules = {"spaces": "none", "build": "any-suit"}
        body = json.dumps({"deal": "solvitaire:428", "rules": rules, **more})
        connection.request("POST", "/api/solve", body, {"Content-Type": "application/json"})
        return connection

    # When one of three is turned away, the other two hold the places for hard deals.
    clients = {connection.sock: connection for connection in (send(), send(), send())}
    answered, _, _ = select.select(list(clients), [], [], 120)
    assert clients[answered[0]].getresponse().status == 503
    for connection in clients.values():
        connection.close()
    # However loaded the machine, go on until a search has been long enough to need such a place.
    timeout, nodes = 1, 0
    while nodes < 400_000:
        with closing(send(timeout=timeout)) as connection:
            response = connection.getresponse()
            assert response.status == 200
            answer = json.load(response)
        assert answer["limit"] == "timeout"
        timeout, nodes = 2 * timeout, answer["nodes"]
