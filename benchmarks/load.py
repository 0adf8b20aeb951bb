"""Twenty clients against `klondike serve` on loopback, one of them sending the hardest deals.

    python -m benchmarks.load [--seconds 60] [--clients 20] [--hard 1]

No client pauses between requests, except as a 503's `Retry-After` asks. Easy deals are timed
first with one client, alone and beside the hard deals. Exits with 1 if any request fails but by
503, or if the server's memory passes the bound that its limits promise.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

import click
import psutil

from benchmarks.serving import serving
from solver.formats.families import deal
from solver.game.drawing import board_text
from solver.web.capacity import Capacity
from solver.web.settings import DEFAULT_SETTINGS

MEGABYTE = 2**20
# Losses that are slow to prove: the two slowest of Solvitaire's million, a clock missed by one
# move, and one with limited passes.
HARDEST = [
    {"deal": "solvitaire:893976"},
    {"deal": "solvitaire:493341"},
    {"deal": 47, "rules": {"draw": 1, "clock": 246}},
    {"deal": "solvitaire:92221", "rules": {"passes": 6}},
]


class Request(NamedTuple):
    kind: str
    route: str
    body: dict[str, object]


class Reply(NamedTuple):
    kind: str
    status: int  # 0 if the connection failed.
    seconds: float


def hard_deals() -> Iterator[Request]:
    return (Request("hard solve", "solve", body) for body in cycle(HARDEST))


def easy_deals(first: int = 1) -> Iterator[Request]:
    return (Request("verdict", "solve", {"deal": n, "verdict_only": True}) for n in count(first))


def play(first: int) -> Iterator[Request]:
    """What a player's page asks: mostly verdicts for the light, and each other thing in turn."""
    verdicts = easy_deals(first)
    for number in count(first):
        yield from (next(verdicts) for _ in range(5))
        yield [
            Request("solve", "solve", {"deal": number}),
            Request("hint", "hint", {"deal": board_text(deal(number).observe())}),
            Request("review", "review", {"deal": number, "moves": "draw " * 8}),
        ][number % 3]


def client(address: str, requests: Iterator[Request], until: float) -> list[Reply]:
    replies = []
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=60)) as connection:
        while time.monotonic() < until:
            kind, route, body = next(requests)
            started = time.monotonic()
            status, pause = send(connection, route, body)
            replies.append(Reply(kind, status, time.monotonic() - started))
            time.sleep(pause)
    return replies


def send(connection: HTTPConnection, route: str, body: dict[str, object]) -> tuple[int, float]:
    """The status of the reply, and how long to wait before the next request."""
    try:
        headers = {"Content-Type": "application/json"}
        connection.request("POST", f"/api/{route}", json.dumps(body), headers)
        response = connection.getresponse()
        json.load(response)
    except (OSError, HTTPException, ValueError):
        connection.close()
        return 0, 1
    return response.status, float(response.getheader("Retry-After", 0))


def crowd(
    address: str, clients: Sequence[Iterator[Request]], seconds: float, watch: Callable[[], None]
) -> list[Reply]:
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client, address, requests, until) for requests in clients]
        while not all(each.done() for each in running):
            watch()
            time.sleep(0.05)
    return [reply for each in running for reply in each.result()]


def median_verdict(replies: list[Reply]) -> float:
    return median(reply.seconds for reply in replies if reply.kind == "verdict")


def print_table(replies: list[Reply]) -> None:
    times = defaultdict(list)
    for kind, status, seconds in replies:
        times[kind, status].append(1000 * seconds)
    print("| Request | Status | Count | Median, ms | Slowest, ms |\n|---|---|--:|--:|--:|")
    for (kind, status), spent in sorted(times.items()):
        print(f"| {kind} | {status} | {len(spent):,} | {median(spent):,.0f} | {max(spent):,.0f} |")


@click.command(help=__doc__)
@click.option("--seconds", default=60.0)
@click.option("--clients", default=20)
@click.option("--hard", default=1, help="How many of the clients send the hardest deals.")
def main(seconds: float, clients: int, hard: int) -> None:
    with serving() as (address, server):
        process = psutil.Process(server.pid)
        sizes = [process.memory_info().rss]

        def run(crew: Sequence[Iterator[Request]], share: float) -> list[Reply]:
            return crowd(
                address, crew, share * seconds, lambda: sizes.append(process.memory_info().rss)
            )

        alone = run([easy_deals()], 0.03)
        beside = run([easy_deals(), hard_deals()], 0.03)
        players = [play(1 + 10_000 * number) for number in range(clients - hard)]
        replies = run([*players, *(hard_deals() for _ in range(hard))], 1)
        sizes.append(process.memory_info().rss)

    print_table(replies)
    expected = (HTTPStatus.OK, HTTPStatus.SERVICE_UNAVAILABLE)
    failures = sum(reply.status not in expected for reply in (*alone, *beside, *replies))
    bound = sizes[0] + Capacity().places * DEFAULT_SETTINGS.limits.memory
    idle, peak, last, most = (size // MEGABYTE for size in (sizes[0], max(sizes), sizes[-1], bound))
    print(f"\nFailures other than 503: {failures}")
    print(f"Memory: {idle} MB idle, {peak} MB at its peak, {last} MB after; the bound is {most} MB")
    print(
        f"One client's median verdict: {1000 * median_verdict(alone):.1f} ms alone, "
        f"{median_verdict(beside) / median_verdict(alone):.2f} times that beside a hard deal"
    )
    sys.exit(bool(failures) or peak > most)


if __name__ == "__main__":
    main()
