"""Late positions near the edge between won and lost, and the oracle that judges them."""

from itertools import product

import numpy as np

from solver.engine import moves
from solver.engine import state as layout
from solver.engine.cards import card_of
from solver.engine.rng import below
from solver.engine.state import COLUMN_SIZE, HIDDEN, HOME, LENGTH, TALON, TALON_SIZE, State
from solver.game.position import lay_out
from solver.game.replay import play_line
from solver.game.rules import OPTIONS, Rules
from solver.jit import Rows, inline, kernel
from solver.search import prover
from solver.search.limits import Limits
from solver.search.prover import OPEN, WON, Prover
from solver.search.tuning import Tuning
from tests.search.plain import search_plainly

RULES = [
    Rules(draw=1),
    Rules(draw=2),
    Rules(draw=3),
    Rules(draw=5),
    Rules(draw=1, take_back=False),
    Rules(draw=3, take_back=False),
    Rules(draw=1, passes=1),
    Rules(draw=1, passes=2),
    Rules(draw=3, passes=1),
    Rules(draw=3, passes=3),
    Rules(draw=1, passes=2, take_back=False),
    Rules(draw=2, passes=2, take_back=False),
]
HOUSE = [
    {"spaces": spaces, "build": build}
    for spaces, build in product(*(OPTIONS[name].kind.choices for name in ("spaces", "build")))
]
STOCKS = [{}, {"draw": 1}, {"take_back": False}, {"passes": 2}, {"draw": 1, "passes": 1}]
HOUSE_RULES = [Rules(**house, **stock) for house in HOUSE[1:] for stock in STOCKS]
WITHOUT_LEARNING = Tuning(off=frozenset(["nogoods", "deadlines"]))


def tuning_without(*prunings, **options):
    """The learning search would settle nearly all before the others came into play."""
    return Tuning(off=WITHOUT_LEARNING.off.union(prunings), **options)


def in_plain_python(monkeypatch):
    """Have the prover run its kernel uncompiled, so that a change to its source takes effect."""
    kernel = prover.settle_rows
    monkeypatch.setattr(prover, "settle_rows", getattr(kernel, "py_func", kernel))


def count_replayed(states, proofs, rules):
    """Replay every win by the plain rules."""
    wins = np.flatnonzero(proofs.verdicts == WON)
    for row in wins:
        table = lay_out(layout.decode(states[row]), rules)
        play_line(table, moves.decode_line(proofs.lines[row]))
        assert table.is_won
    return len(wins)


def exhaust(states, most=20_000):
    """The verdicts from trying every legal move everywhere; `OPEN` past `most` positions."""
    return np.array([search_plainly(state, Limits(max_nodes=most)).verdict for state in states])


def exhaust_smallest(states, count, most=20_000):
    """The same for the states that have fewest cards in play or fewest moves; others stay open."""
    verdicts, legal = np.full(len(states), OPEN), np.zeros(moves.MAX_MOVES, np.int16)
    mobility = [_count_moves(state, legal) for state in states]
    cards_home = states[:, HOME:TALON].sum(axis=1)
    rows = np.union1d(
        *(np.argsort(key, kind="stable")[: count // 2] for key in (mobility, -cards_home))
    )
    verdicts[rows] = exhaust(states[rows], most)
    return verdicts


@kernel
def _count_moves(state: State, legal: moves.Moves) -> int:
    return moves.generate(state, legal)


def cards_left(rules):
    """How many cards a position needs, not yet home, for losses to be common."""
    more = 14 * (rules.spaces == "any") + 8 * (rules.build == "any-suit" and rules.spaces != "none")
    return 10 + more, 22 + more


def edge_positions(rules: Rules, seed: int, chains: int, steps: int, cards=None):
    """States whose verdict one small change turned, among those of some random walks.

    Half of the walks also count it as a change when only a take-back comes to win.
    """
    rng, judge = np.random.default_rng(seed), Prover(rules, Limits(max_nodes=20_000))
    current = np.array([_late_state(rules, rng, cards or cards_left(rules)) for _ in range(chains)])
    kinds, found = _kinds(judge, current), []
    for _ in range(steps):
        changed = current.copy()
        _change(changed, np.zeros(moves.MAX_MOVES, np.int16), int(rng.integers(2**62)))
        new = _kinds(judge, changed)
        turned = new != kinds
        found.append(changed[turned])
        # A walk that has not met the edge yet drifts, and one that needs a take-back stays.
        move_on = np.where(kinds == 2, new == 2, turned | (rng.random(chains) < 0.2))
        found.append(changed[move_on & (kinds == 2) & (rng.random(chains) < 0.2)])
        current[move_on], kinds[move_on] = changed[move_on], new[move_on]
    return np.unique(np.concatenate(found), axis=0)


def _kinds(judge, states):
    """0 for lost, 1 for won, and in the first half 2 for won only with a take-back."""
    kinds = judge.prove_states(states).verdicts
    if judge.rules.take_back:
        half = states[: len(states) // 2].copy()
        half[:, layout.TAKE_BACK] = 0
        kinds[: len(half)] += kinds[: len(half)] > judge.prove_states(half).verdicts
    return kinds


def _late_state(rules, rng, cards):
    state = layout.blank_state(rules)
    count = rng.integers(*cards, endpoint=True)
    out = np.minimum(rng.multinomial(count, rng.dirichlet([6] * 4)), 13)
    state[HOME:TALON] = 13 - out
    pack = [card_of(rank, suit) for suit in range(4) for rank in range(13 - out[suit], 13)]
    # High cards come first and so lie on top, which makes losses common.
    pack.sort(key=lambda card: card + rng.normal(0, 12))
    talon = [pack.pop(rng.integers(len(pack))) for _ in range(rng.integers(len(pack) // 2))]
    talon += pack[28:]
    state[TALON:][: len(talon)], state[TALON_SIZE] = talon, len(talon)
    state[layout.WASTE_SIZE] = rng.integers(len(talon) + 1)
    liking = rng.dirichlet([1] * 7) * np.arange(1, 8) + 1e-9
    for card in pack[:28]:
        room = liking * (state[LENGTH:HIDDEN] <= np.arange(7))
        column = rng.choice(7, p=room / room.sum())
        state[column * COLUMN_SIZE + int(state[LENGTH + column])] = card
        state[HIDDEN + column] = state[LENGTH + column]
        state[LENGTH + column] += 1
    return state


@kernel
def _change(states: Rows[State], legal: moves.Moves, generator: int) -> None:
    """Make one legal move in each state, or swap two cards that are not part of a run."""
    for state in states:
        generator, kind = below(generator, 8)
        count = moves.generate(state, legal)
        if kind == 0 and count:
            generator, choice = below(generator, count)
            moves.play(state, np.int64(legal[choice]))
        else:
            generator, one = _any_place(state, generator)
            generator, other = _any_place(state, generator)
            if one >= 0 and other >= 0:
                state[one], state[other] = state[other], state[one]


@inline
def _any_place(state, generator):
    for _ in range(100):
        generator, place = below(generator, 49 + 24)
        column, depth = divmod(place, 7)
        if column >= 7:
            if place - 49 < state[TALON_SIZE]:
                return generator, TALON + place - 49
        elif depth < state[HIDDEN + column] + (
            state[LENGTH + column] == state[HIDDEN + column] + 1
        ):
            return generator, column * COLUMN_SIZE + depth
    return generator, -1
