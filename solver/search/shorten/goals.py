"""Which beams to run, for each thing that may be asked.

These yield as they improve, so that whoever stops them has the best so far. All but `tidied` and
`first_ending` raise `LimitReached` at a limit. A beam of width `None` drops nothing: it is a proof.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from solver.engine.cards import PACK_SIZE
from solver.game.moves import length
from solver.game.position import lay_out
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Meter
from solver.search.shorten.beam import Ending, Line, LineSearch
from solver.search.shorten.layers import BYTES_A_WIDTH

_TIDY_WIDTHS = (16, 512, 16384)
_QUICK_WIDTHS = (128, 4096)
WIDENING = (16, 128, 1024, 8192)
_GUIDED_SHARE = 8  # A beam's width to that of the guided beams which follow it.
_GUIDED_ROUNDS = 4
_LOOKAHEADS = (2, 4, 8, 16)  # By how many places a guided beam may bring a step forward.
_STRIDE = 5  # Moves by which each proof raises the lower bound.
_NODES_A_WIDTH = 32  # About how many nodes a beam searches for each one that a layer keeps.


class Standing(NamedTuple):
    """A win, and a length that no win is below."""

    moves: Line
    lower_bound: int

    @property
    def is_shortest(self) -> bool:
        return self.lower_bound >= length(self.moves)


def tidied(search: LineSearch, win: Line) -> Line:
    """A win without its pointless moves: a short one that makes the same steps in their order."""
    order = search.steps_in(win)
    for width in _TIDY_WIDTHS:
        for ending in search.beam(Meter(DEFAULT_LIMITS), length(win) + 1, width, order):
            return search.line(ending)
    return win


def shorter_wins(search: LineSearch, meter: Meter, win: Line) -> Iterator[Standing]:
    """What a fixed number of nodes can make of a win. Whatever the limits, it ends up tidy.

    To write a line out takes as long as a narrow beam, so only the last one found is.
    """
    best, bound, lower_bound = None, length(win), search.least_length()
    yield Standing(win, lower_bound)
    reached, is_tidy = None, False
    try:
        for width in _QUICK_WIDTHS:
            if lower_bound >= bound:
                break
            for best in search.beam(meter, bound, min(width, _widest(meter))):
                bound = best.score
            if search.complete:
                lower_bound = bound
            elif best is None and not is_tidy:
                bound, is_tidy = length(win := tidied(search, win)), True
    except LimitReached as limit:
        reached = limit
    win = search.line(best) if best else win if is_tidy else tidied(search, win)
    yield (standing := Standing(win, lower_bound))
    if reached:
        raise reached
    if best is None and not standing.is_shortest:
        yield from _guided(search, meter, standing, _QUICK_WIDTHS[-1] // _GUIDED_SHARE)


def shortest_wins(search: LineSearch, meter: Meter, win: Line) -> Iterator[Standing]:
    """Do as `shorter_wins` does, then raise the lower bound and shorten the win until they meet."""
    for standing in shorter_wins(search, meter, win):
        yield standing
    width = _QUICK_WIDTHS[-1]
    while not standing.is_shortest:
        start = meter.nodes
        try:
            yield (standing := _raise_bound(search, meter, standing))
        except LimitReached as reached:
            if reached.limit == "memory":
                yield from _beam_or_guided(search, meter, standing, _widest(meter))
            raise
        affordable = min((meter.nodes - start) // _NODES_A_WIDTH, _widest(meter))
        if affordable >= 2 * width and not standing.is_shortest:
            width = affordable
            for better in _beam_or_guided(search, meter, standing, width):
                yield (standing := better)


def win_within(
    search: LineSearch, meter: Meter, max_moves: int, slow_win: Line | None = None
) -> Line | None:
    """A win of at most so many moves, or `None` if it is proved that there is none."""
    if search.least_length() > max_moves:
        return None
    if slow_win is not None and length(slow_win := tidied(search, slow_win)) <= max_moves:
        return slow_win
    for width in _widths(meter, WIDENING):
        # Before a proof that may never end, try what a search without the clock would find.
        if width is None and slow_win is not None:
            for win, _ in shorter_wins(search, meter, slow_win):
                if length(win) <= max_moves:
                    return win
        for ending in _within_memory(search, meter, max_moves + 1, width):
            return search.line(ending)
        if search.complete:
            return None
    raise LimitReached("memory")


def first_ending(search: LineSearch) -> Ending:
    """Many cards home, from a beam too small to count against the limits."""
    *_, ending = search.beam(Meter(DEFAULT_LIMITS), PACK_SIZE + 1, WIDENING[0])
    return ending


def better_endings(
    search: LineSearch, meter: Meter, bound: int, least: int | None = None
) -> Iterator[Ending]:
    """Ever lower scores, below `bound`. If it ends, it is proved that there is no lower one.

    If the `least` score is known, only a line that has it is still to be found.
    """
    for width in _widths(meter, WIDENING):
        if bound == least:
            return
        for ending in _within_memory(search, meter, bound, width):
            bound = ending.score
            yield ending
        if least is not None and (bound < least or (search.complete and bound > least)):
            raise RuntimeError("two searches disagree on the most cards home")
        if search.complete or bound == least:
            return
    raise LimitReached("memory")


def best_part(search: LineSearch, ending: Ending) -> Line:
    """The shortest start of a line that has most cards home while the clock still runs."""
    position, rules, moves = search.position, search.rules, search.line(ending)
    table, homes, allowed = lay_out(position, rules), [position.cards_home], rules.max_moves
    for made, move in zip(accumulate(length([move]) for move in moves), moves, strict=True):
        if allowed is not None and made > allowed:
            break
        table.play(move)
        homes.append(sum(table.home.values()))
    return moves[: homes.index(max(homes))]


def _beam(search: LineSearch, meter: Meter, standing: Standing, width: int) -> Standing:
    for ending in search.beam(meter, length(standing.moves), width):
        standing = standing._replace(moves=search.line(ending))
    return standing._replace(lower_bound=length(standing.moves)) if search.complete else standing


def _guided(search: LineSearch, meter: Meter, standing: Standing, width: int) -> Iterator[Standing]:
    """Stay near the known win's order of steps, for deals in which beams lose the few wins."""
    for _ in range(_GUIDED_ROUNDS):
        before = standing
        for lookahead in _LOOKAHEADS:
            order = list(accumulate(search.steps_in(standing.moves)))[lookahead:]
            for ending in search.beam(meter, length(standing.moves), width, order):
                yield (standing := standing._replace(moves=search.line(ending)))
        if standing == before:
            return


def _beam_or_guided(
    search: LineSearch, meter: Meter, standing: Standing, width: int
) -> Iterator[Standing]:
    yield (after := _beam(search, meter, standing, width))
    if after == standing:
        yield from _guided(search, meter, standing, width // _GUIDED_SHARE)


def _raise_bound(search: LineSearch, meter: Meter, standing: Standing) -> Standing:
    """Search all lines below a higher bound. The bounds are spaced to end on the win's length."""
    moves, lower = standing
    bound = lower + (length(moves) - lower - 1) % _STRIDE + 1
    for ending in search.beam(meter, bound, None):
        moves, bound = search.line(ending), ending.score
    if not search.complete:
        raise LimitReached("memory")
    return Standing(moves, bound)


def _within_memory(
    search: LineSearch, meter: Meter, bound: int, width: int | None
) -> Iterator[Ending]:
    """A beam that ends quietly, and incomplete, if it runs out of memory."""
    try:
        yield from search.beam(meter, bound, width)
    except LimitReached as reached:
        if reached.limit != "memory":
            raise


def _widths(meter: Meter, beams: Sequence[int]) -> list[int | None]:
    """Ever wider beams, then a proof, and if memory forbids that the widest beam that it allows."""
    widest = _widest(meter)
    return [*(width for width in beams if width < widest), None, widest]


def _widest(meter: Meter) -> int:
    return meter.limits.memory // BYTES_A_WIDTH
