"""How long advice may take, and the options that a hint and a review share."""

from collections.abc import Callable
from dataclasses import replace

from solver.game.position import Position
from solver.game.rules import Rules
from solver.game.values import check_type, whole_number
from solver.players.interface import DEFAULT_EFFORT, MAX_EFFORT
from solver.search.limits import Limits, Meter
from solver.search.result import Result
from solver.search.solve import solve

Progress = Callable[[float], object]

PATIENCE = 3.0  # Seconds, at the default effort or less, unless the caller sets a limit.
MANY = 2**62
_MOMENT = 0.02  # What a search is given when the time is up, so that an easy one still succeeds.


def prepare(
    rules: Rules, limits: Limits, effort: object, seed: object, progress: Progress | None
) -> tuple[Meter, int, int]:
    """Check the options. Returns a running meter, the effort, and a seed for kernels."""
    check_type("rules", rules, Rules)
    check_type("limits", limits, Limits)
    nodes = DEFAULT_EFFORT if effort is None else whole_number("effort", effort, 0, MAX_EFFORT)
    if limits.timeout is None and limits.max_nodes is None:
        limits = replace(limits, timeout=PATIENCE * max(nodes / DEFAULT_EFFORT, 1))
    meter: Meter = Meter(limits, (lambda: progress(meter.seconds)) if progress else None)
    return meter, nodes, whole_number("seed", seed, 0, 2**64 - 1) % 2**62


def is_late(meter: Meter) -> bool:
    return meter.limits.timeout is not None and meter.seconds >= meter.limits.timeout


def time_left(meter: Meter, share: float = 1) -> Limits:
    """The meter's limits, with a share of the time that it has left."""
    timeout = meter.limits.timeout
    return replace(
        meter.limits, timeout=timeout and max(share * (timeout - meter.seconds), _MOMENT)
    )


def with_nodes(limits: Limits, nodes: int) -> Limits:
    """The limits, with at most so many nodes."""
    return replace(limits, max_nodes=min(limits.max_nodes or nodes, nodes))


def solve_within(
    meter: Meter, position: Position, rules: Rules, limits: Limits, *, shorten: bool = True
) -> Result:
    """Solve as a part of some advice, whose meter counts the nodes and reports the progress."""
    result = solve(
        position, rules=rules, limits=limits, shorten=shorten, progress=lambda _: meter.tick()
    )
    meter.nodes += result.nodes
    return result
