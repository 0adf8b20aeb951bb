"""Whether a lemma follows from others, and from which: the checker's two steps, compiled.

Where the checker is told a lemma's premises, this picks them from many candidates. Where a lemma
does not follow, it says which case is left to be refuted.
"""

from typing import Annotated

from solver.engine.bitboard import ALL, ALTERNATE, above, and_above, parents
from solver.engine.cards import PACK_SIZE
from solver.jit import Record, Words, inline, routine
from solver.jit.intrinsics import lowest
from solver.search.certify.facts import (
    NEVER,
    Facts,
    Start,
    after_move,
    deduced,
    implies,
    room_for,
    soonest,
    still_far,
    with_carriers,
)

MAX_LEMMAS = 120_000
MAX_DEPTH = 2000
MAX_CITED = 1 << 21
_ROWS = MAX_LEMMAS + MAX_DEPTH
NOTHING = Facts(0, 0, 0, 0, 0, 0, 0)


class Lemmas(Record):
    """A proof in the making. A lemma is known by its row."""

    start: Start
    count: int
    # The fields of each lemma's `Facts`. The rows from `MAX_LEMMAS` on hold the open cases.
    stay: Annotated[Words, _ROWS]
    gone: Annotated[Words, _ROWS]
    held: Annotated[Words, _ROWS]
    home: Annotated[Words, _ROWS]
    far: Annotated[Words, _ROWS]
    moved: Annotated[Words, _ROWS]
    time: Annotated[Words, _ROWS]

    # How each lemma follows.
    split: Annotated[Words, MAX_LEMMAS]  # The card whose parents are its two cases, or 0.
    first_cited: Annotated[Words, MAX_LEMMAS]  # Its premises, as a stretch of `cited`.
    end_cited: Annotated[Words, MAX_LEMMAS]
    cited: Annotated[Words, MAX_CITED]
    cited_count: int
    is_needed: Annotated[Words, MAX_LEMMAS]
    serves: Annotated[Words, MAX_LEMMAS]  # The goal for which it was derived.

    # The course of the search.
    goal: int  # The row being derived. Only the rows before it may be cited,
    first_new: int  # and those from this one on, which were derived for its sake.
    depth: int  # Open cases, each one step on from the last.
    cases: int  # How many have been looked at.
    activity: Annotated[Words, PACK_SIZE]  # The card with the most is moved first.

    # The step in hand. Its premises follow those of the others in `cited`.
    candidates: Annotated[Words, 2 * MAX_LEMMAS]
    candidate_count: int
    cited_end: int
    stuck: int  # The cards that stayed to the end of a deadlock.
    excuses: Annotated[Words, 2 * PACK_SIZE]  # The lemma that each move leads to.


@inline
def read(lemmas: Lemmas, row: int) -> Facts:
    sets = lemmas.stay[row], lemmas.gone[row], lemmas.held[row], lemmas.home[row]
    return Facts(*sets, lemmas.far[row], lemmas.moved[row], lemmas.time[row])


@inline
def write(lemmas: Lemmas, row: int, facts: Facts) -> None:
    lemmas.stay[row], lemmas.gone[row], lemmas.held[row], lemmas.home[row] = facts[:4]
    lemmas.far[row], lemmas.moved[row], lemmas.time[row] = facts[4:]


@routine
def add_candidates(lemmas: Lemmas, facts: Facts) -> None:
    """List the lemmas that are at most one move away. Those already needed keep a proof short."""
    front = count = lemmas.candidate_count
    for first, end in ((0, lemmas.goal), (lemmas.first_new, lemmas.count)):
        stay, gone = lemmas.stay[first:end], lemmas.gone[first:end]
        for index in range(len(stay)):
            row, lacking = first + index, gone[index] & ~facts.gone
            if stay[index] & ~facts.stay | lacking & lacking - 1 or lemmas.held[row] & ~facts.held:
                continue
            lemmas.candidates[count] = row
            if lemmas.is_needed[row]:
                lemmas.candidates[count], lemmas.candidates[front] = lemmas.candidates[front], row
                front += 1
            count += 1
    lemmas.candidate_count = count


@routine
def _cite(lemmas: Lemmas, row: int) -> None:
    for index in range(lemmas.cited_count, lemmas.cited_end):
        if lemmas.cited[index] == row:
            return
    lemmas.cited[lemmas.cited_end] = row
    lemmas.cited_end += 1


@routine
def _is_refuted(lemmas: Lemmas, facts: Facts) -> tuple[bool, Facts]:
    """Whether the facts are impossible or imply a lemma; and all that they imply by counting."""
    is_possible, known = deduced(lemmas.start, facts)
    for index in range(lemmas.candidate_count if is_possible else 0):
        if implies(known, read(lemmas, lemmas.candidates[index])):
            _cite(lemmas, lemmas.candidates[index])
            return True, known
    return not is_possible, known


@routine
def follows(lemmas: Lemmas, facts: Facts, split: int) -> tuple[bool, Facts]:
    """Whether a lemma follows from the candidates, by a split if a card is given.

    If it does, its premises have been cited. If not, the facts returned are those of a case that is
    still open, or `NOTHING` if the game seems to be won.
    """
    lemmas.cited_end = lemmas.cited_count
    is_refuted, known = _is_refuted(lemmas, facts)
    lemmas.stuck = facts.stay
    if is_refuted:
        return True, known
    if not split:
        return _is_deadlock(lemmas, known)
    if not split & known.gone & known.held:
        return False, NOTHING
    carriers = parents(split, ALTERNATE)
    while carriers:
        case = with_carriers(lemmas.start, known, carriers & -carriers)
        is_refuted, case = _is_refuted(lemmas, case)
        if not is_refuted:
            return False, case
        carriers &= carriers - 1
    return True, known


@inline
def _is_deadlock(lemmas: Lemmas, facts: Facts) -> tuple[bool, Facts]:
    start, first = lemmas.start, NOTHING
    stay, gone, held, home, far, _, time = facts
    home = 0 if start.take_back else home
    while held:
        # 1. Find the moves that nothing blocks, and that lead to no lemma.
        far = still_far(start, far, stay, gone)
        facts, lemmas.stuck = Facts(stay, gone, held, home, far, 0, time), stay
        room = room_for(start, facts)
        free = ~(room.covered | far) if room.is_possible else 0
        to_column, to_home = free & stay & ~room.placeless, free & held & ~above(held)
        to_home &= ~room.carrying
        open_column, open_home, deadline = _excuse_moves(lemmas, facts, to_column, to_home)
        # 2. Go on to the time of the first of them. Those before it need their premises.
        movers, later = _earliest(start, facts, open_column | open_home)
        has_run_out = deadline >= 0 and lemmas.time[deadline] <= min(later, start.end - 1)
        if has_run_out:
            later = lemmas.time[deadline]
            _cite(lemmas, deadline)
        if later > time:
            _cite_excuses(lemmas, facts, to_column ^ open_column, to_home ^ open_home, later)
        if has_run_out or not movers:
            return True, facts
        # 3. Forget what they might change. A card that can be taken back makes no new case.
        if not first.gone and start.take_back and movers & ~stay:
            movers &= ~stay
        elif not first.gone:
            card = _most_active(lemmas, movers)
            first = after_move(start, facts, card, card & open_home != 0, start.talon)
        stay, held, time = stay & ~movers, held & ~(movers & open_home), later
    return False, first


@inline
def _excuse_moves(
    lemmas: Lemmas, facts: Facts, to_column: int, to_home: int
) -> tuple[int, int, int]:
    """The moves that lead to no lemma; and the first lemma to be true once it is later, or -1."""
    deadline = -1
    for index in range(lemmas.candidate_count):
        row = lemmas.candidates[index]
        if lemmas.stay[row] & ~facts.stay | lemmas.held[row] & ~facts.held:
            continue
        lemma = read(lemmas, row)
        leaving, homing = lemma.gone & ~facts.gone | lemma.moved, lemma.home & ~facts.home
        if not leaving | homing | lemma.far & ~facts.far:
            deadline = row if deadline < 0 or lemma.time < lemmas.time[deadline] else deadline
            continue
        cards = leaving or (and_above(homing) if homing else lemmas.start.talon & facts.stay)
        for goes_home in (False, True):
            moves = cards & ~lemma.stay & (to_home if goes_home else to_column)
            while moves:
                card = moves & -moves
                if implies(after_move(lemmas.start, facts, card, goes_home, lemma.far), lemma):
                    lemmas.excuses[2 * lowest(card) + goes_home] = row
                    to_home ^= card if goes_home else 0
                    to_column ^= 0 if goes_home else card
                moves ^= card
    return to_column, to_home, deadline


@inline
def _earliest(start: Start, facts: Facts, cards: int) -> tuple[int, int]:
    """Those of the cards that can move first, and when; or none, and the end of the last pass."""
    if start.end == NEVER:
        return cards, facts.time if cards else NEVER
    movers, time = 0, start.end
    while cards:
        card = cards & -cards
        when = soonest(start, facts, card)
        if when < start.end and when <= time:
            movers, time = card | (movers if when == time else 0), when
        cards ^= card
    return movers, time


@inline
def _cite_excuses(lemmas: Lemmas, facts: Facts, to_column: int, to_home: int, until: int) -> None:
    for goes_home, cards in enumerate((to_column, to_home)):
        while cards:
            if soonest(lemmas.start, facts, cards & -cards) < until:
                _cite(lemmas, lemmas.excuses[2 * lowest(cards) + goes_home])
            cards &= cards - 1


@inline
def _most_active(lemmas: Lemmas, cards: int) -> int:
    best, cards = lowest(cards), cards & ALL
    while cards:
        best = lowest(cards) if lemmas.activity[lowest(cards)] > lemmas.activity[best] else best
        cards &= cards - 1
    return 1 << best
