"""The search for the lemmas that a proof needs.

The learning search's nogoods are the first lemmas. They are derived from the last to the first, and
only if a later one cites them. Most follow in one step. Where a lemma does not, the case that is
left open is refuted first, depth first, and each refuted case is widened into a new lemma.

That also settles the start itself where the learning search could not: these lemmas can say which
of two twins is home, and a nogood cannot.
"""

from solver.engine.bitboard import (
    ALL,
    ALTERNATE,
    KINGS,
    above,
    and_above,
    below,
    children,
    full_classes,
    parents,
)
from solver.engine.cards import PACK_SIZE
from solver.engine.stock import last_of
from solver.jit import Rows, Words, inline, kernel, routine
from solver.search.certify.facts import (
    Facts,
    completed,
    covered_by,
    deduced,
    implies,
    with_carriers,
)
from solver.search.certify.inference import (
    MAX_CITED,
    MAX_DEPTH,
    MAX_LEMMAS,
    Lemmas,
    add_candidates,
    follows,
    read,
    write,
)

DERIVED, PAUSED, SEEMS_WON, FULL = range(4)
_MAX_STEP_CITES = 1 << 14  # More than one step can cite: two for each card, at each of its turns.
_STAY_BONUS, _GONE_PENALTY, _DECAY_SHIFT = 400, 300, 3
_MOVED, _HELD, _HOME, _GONE, _FAR, _STAY = range(6)


@kernel
def begin(lemmas: Lemmas, nogoods: Rows[Words], at_start: Words) -> None:
    """Take the nogoods as lemmas. Each row is the fields of `Facts`, and so is `at_start`."""
    count = len(nogoods)
    for row in range(count + 1):
        w = nogoods[row] if row < count else at_start
        write(lemmas, row, completed(lemmas.start, Facts(w[0], w[1], w[2], w[3], w[4], w[5], w[6])))
        lemmas.is_needed[row] = False
    lemmas.goal = 0
    while not implies(read(lemmas, count), read(lemmas, lemmas.goal)):
        lemmas.goal += 1
    lemmas.count = count + 1
    lemmas.is_needed[lemmas.goal] = True
    lemmas.depth = lemmas.cases = lemmas.cited_count = 0
    for card in range(PACK_SIZE):
        lemmas.activity[card] = 0


@kernel
def derive(lemmas: Lemmas, pause: int) -> int:
    """Derive every lemma that is needed, or go on with that until `pause` cases have been seen."""
    while lemmas.cases < pause:
        if not lemmas.depth:
            while lemmas.goal >= 0 and not lemmas.is_needed[lemmas.goal]:
                lemmas.goal -= 1
            if lemmas.goal < 0:
                _skip_repeats(lemmas)
                _abridge(lemmas)
                return DERIVED
            lemmas.first_new = lemmas.count
            _open_case(lemmas, read(lemmas, lemmas.goal))
        is_full = lemmas.count == MAX_LEMMAS or lemmas.cited_count + _MAX_STEP_CITES > MAX_CITED
        if is_full or lemmas.depth == MAX_DEPTH:
            return FULL
        lemmas.cases += 1
        facts = _case(lemmas, lemmas.depth - 1)
        is_refuted, split, following = _try(lemmas, facts)
        if is_refuted:
            _close_case(lemmas, facts, split)
        elif following.gone:
            _open_case(lemmas, following)
        else:
            return SEEMS_WON
    return PAUSED


@inline
def _case(lemmas: Lemmas, depth: int) -> Facts:
    return read(lemmas, MAX_LEMMAS + depth)


@inline
def _open_case(lemmas: Lemmas, facts: Facts) -> None:
    write(lemmas, MAX_LEMMAS + lemmas.depth, facts)
    lemmas.home[MAX_LEMMAS + lemmas.depth] *= not lemmas.start.take_back  # It would not last.
    lemmas.depth += 1


@inline
def _try(lemmas: Lemmas, facts: Facts) -> tuple[bool, int, Facts]:
    """Whether a case is refuted, by a split on which card if any, and else the next case."""
    start, known = lemmas.start, deduced(lemmas.start, facts)[1]
    lemmas.candidate_count = 0
    add_candidates(lemmas, known)
    is_refuted, following = follows(lemmas, facts, facts.stay & 0)
    # After a move, settle where each card lies that might be on either of its parents.
    unsure = full_classes(ALL & ~known.held | start.talon & ~known.gone, ALTERNATE)
    split = last_of(known.gone & known.held & ~KINGS & children(unsure, ALTERNATE))
    if is_refuted or not (facts.moved and split):
        return is_refuted, 0, following
    lemmas.candidate_count, carriers = 0, parents(split, ALTERNATE)
    while carriers:
        add_candidates(lemmas, deduced(start, with_carriers(start, known, carriers & -carriers))[1])
        carriers &= carriers - 1
    is_refuted, following = follows(lemmas, facts, split)
    return is_refuted, split, following


@inline
def _close_case(lemmas: Lemmas, facts: Facts, split: int) -> None:
    """Keep the case just refuted as a lemma, and close every case that it covers."""
    row = lemmas.goal
    if lemmas.depth > 1:
        row, lemmas.count = lemmas.count, lemmas.count + 1
        lemmas.is_needed[row] = False
    if lemmas.depth > 1 or facts.stay == lemmas.start.stay:
        facts = _widened(lemmas, facts, split)
        for card in range(PACK_SIZE):
            aim = _STAY_BONUS * (facts.stay >> card & 1) - _GONE_PENALTY * (facts.gone >> card & 1)
            lemmas.activity[card] += aim - lemmas.activity[card] >> _DECAY_SHIFT
    _cite_fewest(lemmas, facts, split)
    write(lemmas, row, facts)
    lemmas.split[row], lemmas.serves[row] = split, lemmas.goal
    lemmas.first_cited[row], lemmas.end_cited[row] = lemmas.cited_count, lemmas.cited_end
    lemmas.cited_count = lemmas.cited_end
    lemmas.depth -= 1
    while lemmas.depth > 1 and implies(_case(lemmas, lemmas.depth - 1), facts):
        lemmas.depth -= 1
    if not lemmas.depth:
        _need_premises(lemmas, row)
        for new in range(lemmas.count - 1, lemmas.first_new - 1, -1):
            _need_premises(lemmas, new)
        lemmas.goal -= 1


@inline
def _cite_fewest(lemmas: Lemmas, facts: Facts, split: int) -> None:
    """Leave out each premise without which the lemma still follows."""
    kept, count = lemmas.candidates, lemmas.cited_end - lemmas.cited_count
    for index in range(count):
        kept[index] = lemmas.cited[lemmas.cited_count + index]
    for index in range(count - 1, -1, -1):
        kept[index], kept[count - 1] = kept[count - 1], kept[index]
        lemmas.candidate_count = count - 1
        count -= follows(lemmas, facts, split)[0]
    lemmas.candidate_count = count
    follows(lemmas, facts, split)


@inline
def _need_premises(lemmas: Lemmas, row: int) -> None:
    if lemmas.is_needed[row]:
        for index in range(lemmas.first_cited[row], lemmas.end_cited[row]):
            lemmas.is_needed[lemmas.cited[index]] = True


@inline
def _widened(lemmas: Lemmas, facts: Facts, split: int) -> Facts:
    """Leave out each fact without which the lemma still follows, and cite its premises anew."""
    start = lemmas.start
    stay, gone, held, home, far, moved, time = facts
    held &= ~and_above(stay | covered_by(start, stay | moved))
    facts = Facts(stay, gone & start.stay, held, home, far, moved, time)
    facts = _without(lemmas, facts, split, _STAY, stay & ~lemmas.stuck)
    facts = _without(lemmas, facts, split, _MOVED, moved)
    for kind, cards in ((_HELD, held), (_HOME, home), (_FAR, far)):
        facts = _without(lemmas, facts, split, kind, cards)
    facts = _without_each(lemmas, facts, split, _HELD, facts.held)
    facts = _without_each(lemmas, facts, split, _HOME, facts.home)
    for depth in range(lemmas.depth - 1, 0, -1):  # The last to move, so as to back up furthest.
        latest = _case(lemmas, depth).gone & ~_case(lemmas, depth - 1).gone
        facts = _without(lemmas, facts, split, _GONE, latest)
    facts = _without_each(lemmas, facts, split, _GONE, _case(lemmas, 0).gone & start.stay)
    too_early = -1
    while too_early + 1 < facts.time:
        trial = Facts(*facts[:6], (too_early + facts.time) // 2)
        if follows(lemmas, completed(start, trial), split)[0]:
            facts = trial
        else:
            too_early = trial.time
    facts = _without_each(lemmas, facts, split, _FAR, facts.far)
    facts = completed(start, _without_each(lemmas, facts, split, _STAY, facts.stay))
    follows(lemmas, facts, split)
    return facts


@routine
def _without_each(lemmas: Lemmas, facts: Facts, split: int, kind: int, cards: int) -> Facts:
    """Try the cards one at a time, each before those that it implies."""
    while cards:
        implied = 0
        if kind == _STAY:
            implied = covered_by(lemmas.start, cards)
        elif kind == _HOME:
            implied = below(cards)
        card = cards & ~implied & -(cards & ~implied)
        facts, cards = _without(lemmas, facts, split, kind, card), cards ^ card
    return facts


@routine
def _without(lemmas: Lemmas, facts: Facts, split: int, kind: int, cards: int) -> Facts:
    """The facts without one kind of fact about some cards, if the lemma still follows."""
    trial = Facts(
        facts.stay & ~(cards * (kind == _STAY)),
        facts.gone & ~(cards * (kind == _GONE)),
        facts.held & ~(cards * (kind == _HELD)),
        facts.home & ~(cards * (kind == _HOME)),
        facts.far & ~(cards * (kind == _FAR)),
        facts.moved & ~(cards * (kind == _MOVED)),
        facts.time,
    )
    whole = completed(lemmas.start, trial)
    is_same = implies(whole, completed(lemmas.start, facts))
    return trial if is_same or follows(lemmas, whole, split)[0] else facts


@inline
def _skip_repeats(lemmas: Lemmas) -> None:
    """In place of a lemma that says no more than its one premise, cite that premise."""
    for row in range(lemmas.count):
        first = lemmas.first_cited[row]
        if lemmas.is_needed[row] and lemmas.end_cited[row] == first + 1:
            premise = read(lemmas, lemmas.cited[first])
            lemmas.is_needed[row] = not implies(read(lemmas, row), premise)
    for row in range(lemmas.count):
        if lemmas.is_needed[row]:
            for index in range(lemmas.first_cited[row], lemmas.end_cited[row]):
                while not lemmas.is_needed[lemmas.cited[index]]:
                    lemmas.cited[index] = lemmas.cited[lemmas.first_cited[lemmas.cited[index]]]


@inline
def _abridge(lemmas: Lemmas) -> None:
    """Take out of each lemma what goes without saying."""
    start = lemmas.start
    for row in range(lemmas.count):
        if lemmas.is_needed[row]:
            stay, gone, held, home, far, moved, time = read(lemmas, row)
            covered = covered_by(start, stay | moved)
            gone, held = gone & start.stay & ~moved, held & ~(above(held) | stay | covered)
            facts = Facts(stay & ~covered, gone, held, home & ~below(home), far, moved, time)
            write(lemmas, row, facts)
