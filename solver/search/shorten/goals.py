"""Which sweeps to make, for each thing that may be asked.

These yield as they improve, so that whoever stops them has the best so far. All but `tidied` raise
`LimitReached` at a limit.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from solver.engine.cards import PACK_SIZE
from solver.game.moves import length
from solver.game.position import lay_out
from solver.search.limits import DEFAULT_LIMITS
from solver.search.meter import LimitReached, Meter
from solver.search.shorten.layers import BYTES_A_WIDTH
from solver.search.shorten.spell import Line, without_detours
from solver.search.shorten.sweep import Found, Sweeper

_TIDY_WIDTHS = (16, 512, 16384)
_QUICK_WIDTHS = (128, 4096)
_GUIDED_WIDTH = 512
_GUIDED_SHARE = 8  # A beam's width to that of the guided beams which follow it.
_GUIDED_ROUNDS = 4
_LOOKAHEADS = (2, 4, 8, 16)
_WIDENING = (16, 128, 1024, 8192)
_STRIDE = 5  # Moves by which each proof raises the lower bound.
_NODES_A_WIDTH = 32  # About how many nodes a beam searches for each one that a layer keeps.


class Standing(NamedTuple):
    """A win, and a length that no win is below."""

    moves: Line
    lower_bound: int

    @property
    def is_shortest(self) -> bool:
        return self.lower_bound >= length(self.moves)


def tidied(sweeper: Sweeper, win: Line) -> Line:
    """A win without its pointless moves: a short one that makes the same steps in their order."""
    order = sweeper.steps_in(win)
    for width in _TIDY_WIDTHS:
        for found in sweeper.sweep(Meter(DEFAULT_LIMITS), length(win) + 1, width, order):
            return found.moves
    return win


def shorter_wins(sweeper: Sweeper, meter: Meter, win: Line) -> Iterator[Standing]:
    """What a fixed number of nodes can make of a win."""
    standing = first = Standing(win, sweeper.least_length())
    yield standing
    for width in _QUICK_WIDTHS:
        if not standing.is_shortest:
            yield (standing := _beam(sweeper, meter, standing, min(width, _widest(meter))))
    if standing == first and not standing.is_shortest:
        yield from _guided(sweeper, meter, standing, _GUIDED_WIDTH)


def shortest_wins(sweeper: Sweeper, meter: Meter, win: Line) -> Iterator[Standing]:
    """Do as `shorter_wins` does, then raise the lower bound and shorten the win until they meet."""
    for standing in shorter_wins(sweeper, meter, win):
        yield standing
    width = _QUICK_WIDTHS[-1]
    while not standing.is_shortest:
        start = meter.nodes
        try:
            yield (standing := _raise_bound(sweeper, meter, standing))
        except LimitReached as reached:
            if reached.limit == "memory":
                yield from _beams(sweeper, meter, standing, _widest(meter))
            raise
        affordable = min((meter.nodes - start) // _NODES_A_WIDTH, _widest(meter))
        if affordable >= 2 * width and not standing.is_shortest:
            width = affordable
            for standing in _beams(sweeper, meter, standing, width):  # noqa: B020
                yield standing


def win_within(
    sweeper: Sweeper, meter: Meter, most_moves: int, slow_win: Line | None = None
) -> Line | None:
    """A win of at most so many moves, or `None` if it is proved that there is none."""
    if sweeper.least_length() > most_moves:
        return None
    if slow_win is not None and length(slow_win := tidied(sweeper, slow_win)) <= most_moves:
        return slow_win
    for width in _widths(meter):
        # Before a proof that may never end, try what a search without the clock would find.
        if width is None and slow_win is not None:
            for win, _ in shorter_wins(sweeper, meter, slow_win):
                if length(win) <= most_moves:
                    return win
        for found in _within_memory(sweeper, meter, most_moves + 1, width):
            return found.moves
        if sweeper.complete:
            return None
    raise LimitReached("memory")


def shortest_lines(sweeper: Sweeper, meter: Meter, line: Line) -> Iterator[Line]:
    """Ever shorter lines to the sweeper's cards home. If it ends, the last is the shortest."""
    for found in _widening(sweeper, meter, length(line)):
        yield _best_part(sweeper, found)


def first_best_line(sweeper: Sweeper) -> Line:
    """A line that brings many cards home, from a sweep too small to count against the limits."""
    *_, found = sweeper.sweep(Meter(DEFAULT_LIMITS), PACK_SIZE + 1, _WIDENING[0])
    return _best_part(sweeper, found)


def better_lines(sweeper: Sweeper, meter: Meter, cards_home: int) -> Iterator[Line]:
    """Lines that bring ever more cards home. If it ends, the last is proved to be the best."""
    for found in _widening(sweeper, meter, PACK_SIZE - cards_home):
        yield _best_part(sweeper, found)


def _beam(sweeper: Sweeper, meter: Meter, standing: Standing, width: int) -> Standing:
    for found in sweeper.sweep(meter, length(standing.moves), width):
        standing = standing._replace(moves=found.moves)
    return standing._replace(lower_bound=length(standing.moves)) if sweeper.complete else standing


def _raise_bound(sweeper: Sweeper, meter: Meter, standing: Standing) -> Standing:
    """Search all lines below a higher bound. The bounds are spaced to end on the win's length."""
    moves, lower = standing
    bound = lower + (length(moves) - lower - 1) % _STRIDE + 1
    for found in sweeper.sweep(meter, bound, None):
        moves, bound = found.moves, found.score
    if not sweeper.complete:
        raise LimitReached("memory")
    return Standing(moves, bound)


def _beams(sweeper: Sweeper, meter: Meter, standing: Standing, width: int) -> Iterator[Standing]:
    """A beam, and if it finds nothing, narrower ones that stay near the known win."""
    yield (after := _beam(sweeper, meter, standing, width))
    if after == standing:
        yield from _guided(sweeper, meter, standing, width // _GUIDED_SHARE)


def _guided(sweeper: Sweeper, meter: Meter, standing: Standing, width: int) -> Iterator[Standing]:
    """Stay near the known win's order of steps, for deals in which beams lose the few wins."""
    for _ in range(_GUIDED_ROUNDS):
        before = standing
        for lookahead in _LOOKAHEADS:
            order = list(accumulate(sweeper.steps_in(standing.moves)))[lookahead:]
            for found in sweeper.sweep(meter, length(standing.moves), width, order):
                yield (standing := standing._replace(moves=found.moves))
        if standing == before:
            return


def _widening(sweeper: Sweeper, meter: Meter, bound: int) -> Iterator[Found]:
    """Sweep ever wider until one drops nothing."""
    for width in _widths(meter):
        for found in _within_memory(sweeper, meter, bound, width):
            bound = found.score
            yield found
        if sweeper.complete:
            return
    raise LimitReached("memory")


def _widths(meter: Meter) -> list[int | None]:
    """Ever wider beams, then a proof, and if memory forbids that the widest beam that it allows."""
    widest = _widest(meter)
    return [*(width for width in _WIDENING if width < widest), None, widest]


def _within_memory(
    sweeper: Sweeper, meter: Meter, bound: int, width: int | None
) -> Iterator[Found]:
    """A sweep that ends quietly, and incomplete, if it runs out of memory."""
    try:
        yield from sweeper.sweep(meter, bound, width)
    except LimitReached as reached:
        if reached.limit != "memory":
            raise


def _widest(meter: Meter) -> int:
    return meter.limits.memory // BYTES_A_WIDTH


def _best_part(sweeper: Sweeper, found: Found) -> Line:
    """The shortest start of a line that has most cards home while the clock still runs."""
    position, rules = sweeper.position, sweeper.rules
    moves = without_detours(position, rules, found.route)
    table, homes = lay_out(position, rules), [position.cards_home]
    for made, move in zip(accumulate(length([move]) for move in moves), moves, strict=True):
        if rules.max_moves is not None and made > rules.max_moves:
            break
        table.play(move)
        homes.append(sum(table.home.values()))
    return moves[: homes.index(max(homes))]
