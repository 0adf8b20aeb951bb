"""On a first run, compile the shortener in a second process while this one compiles the prover."""

import json
import os
import subprocess
import sys
from contextlib import suppress

from solver.engine.state import encode
from solver.game.cards import KING, PACK, SUITS
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Position
from solver.game.rules import Rules, rule_fields
from solver.jit import cache, on_compile
from solver.search.limits import DEFAULT_LIMITS, Meter
from solver.search.prove.prover import Prover
from solver.search.shorten.beam import LineSearch


def compile_both(rules: Rules) -> None:
    """Load the prover. If it has to be compiled, the shortener is in the cache by then too.

    Should the second process fail, the shortener is compiled when it is first used, as ever.
    """
    children: list[subprocess.Popen[bytes]] = []
    is_loading = True

    def start() -> None:
        if is_loading and _has_second_core() and cache.folder_for(__name__):
            with suppress(OSError):
                children.append(_start_child(rules))

    on_compile(start)
    empty = ((),) * COLUMN_COUNT
    won = Position(hidden=empty, shown=empty, foundations=(KING,) * len(SUITS))
    try:
        Prover(rules).prove(encode(won, rules))
        for child in children:
            child.wait()
    finally:
        is_loading = False
        for child in children:
            child.kill()


def _has_second_core() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1


def _start_child(rules: Rules) -> subprocess.Popen[bytes]:
    """It imports from where this process does, and `-P` keeps its working folder out of that."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, json.dumps(rule_fields(rules))],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _use_every_kernel(rules: Rules) -> None:
    position = Position.from_cards(PACK)
    LineSearch(position, rules)
    search = LineSearch(position, rules, cards_home=None)
    search.line(next(search.beam(Meter(DEFAULT_LIMITS), len(PACK) + 1, 1)))


if __name__ == "__main__":
    _use_every_kernel(Rules(**json.loads(sys.argv[1])))
