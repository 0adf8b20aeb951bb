"""Find a small core, and prove which of its cards are stuck.

docs/how-it-works/explanations.md has the arguments.
"""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from solver.engine.cards import CODES
from solver.engine.stock import ever_reached, pass_indexes, turn_stops
from solver.game.cards import Card
from solver.game.position import Position
from solver.game.rules import fills
from solver.search.explain.obstacles import Stuck
from solver.search.explain.trials import Trials, bitboard

# Budgets, in nodes.
_SHRINKING = 1_500_000
_RETRYING = 200_000  # No further order is tried once this many are spent.
_LOOKING = 30_000  # To find the cards that never come within reach.
_PROVING = 400_000  # To find the core's stuck cards.


class Core(NamedTuple):
    cards: tuple[Card, ...]
    stuck: Stuck  # In any exchange of the other cards.
    hides_the_rest: bool  # No other card ever comes within reach.


def find_core(trials: Trials) -> Core:
    """The smaller of two: cards that lose when the others are free, or all that can be reached."""
    kept = _shrink(trials)
    within_reach = sum(map(len, trials.position.shown)) + len(_ever_on_top(trials, playable=()))
    if within_reach < len(kept) and not trials.unseen:
        stuck = _find_stuck(trials, trials.cards, _LOOKING)
        unreached = stuck.buried | stuck.unturned
        if len(trials.cards) - len(unreached) < len(kept):
            return Core(tuple(card for card in trials.cards if card not in unreached), stuck, True)
    return Core(kept, _find_stuck(trials, kept, _PROVING), False)


def _piles_of(position: Position, kept: Collection[Card]) -> list[list[Card]]:
    """The kept ones of each column's face-down cards and its base: each covers those before it."""
    columns = zip(position.hidden, position.shown, strict=True)
    return [[card for card in (*down, *run[:1]) if card in kept] for down, run in columns]


def _shrink(trials: Trials) -> tuple[Card, ...]:
    """Free as many cards as leave the game lost. The order matters, so several are tried."""
    spare = trials.promising(trials.cards, trials.without)
    free: set[Card] = set()
    for order in _orders(trials, spare):
        free = max(free, trials.gather(order, trials.without, _SHRINKING - trials.nodes), key=len)
        if trials.nodes > _RETRYING or len(free) == len(spare):
            break
    return tuple(card for card in trials.cards if card not in free)


def _orders(trials: Trials, cards: list[Card]) -> list[list[Card]]:
    talon = [card for card in cards if card in trials.talon]
    tableau = [card for card in cards if card not in talon]
    by_rank = sorted(cards, key=CODES.__getitem__)
    return [talon[::-1] + tableau, by_rank, tableau[::-1] + talon, by_rank[::-1]]


def _find_stuck(trials: Trials, kept: Collection[Card], budget: int) -> Stuck:
    """What is stuck even when the cards that are not kept are free."""
    piles, free = _piles_of(trials.position, kept), bitboard(set(trials.cards) - set(kept))
    covered = [card for pile in piles for card in pile[:-1]]
    talon = [card for card in trials.talon if card in kept]

    def trial(goal: int, max_nodes: int) -> int:
        return trials.search(free, goal, max_nodes)

    trapped = trials.gather(trials.promising(covered + talon, trial), trial, budget)
    unmoved, buried, no_space = [], set[Card](), False
    for pile in piles:
        covers = [cover for card, cover in pairwise(pile) if card in trapped]
        if covers:
            unmoved.append(covers[-1])
            buried.update(pile[: pile.index(covers[-1])])
            no_space |= covers[-1] == pile[-1] and fills(pile[-1], trials.rules.spaces)
    unplayed = frozenset(trapped.intersection(talon))
    unturned = unplayed - _ever_on_top(trials, set(trials.talon) - unplayed)
    return Stuck(tuple(unmoved), frozenset(buried), unplayed, unturned, no_space)


def _ever_on_top(trials: Trials, playable: Collection[Card]) -> set[Card]:
    """All the cards that can top the waste, and maybe more, if only these can be played from it."""
    position, rules, talon = trials.position, trials.rules, trials.talon
    stops = turn_stops(rules.draw)
    reached = pass_indexes(stops, len(talon), len(position.waste))
    if rules.passes is not None and position.recycles + 1 >= rules.passes:
        stops = 0  # There is no later pass.
    movable = sum(1 << index for index, card in enumerate(talon) if card in playable)
    reached = ever_reached(stops, rules.draw, (1 << len(talon)) - 1, reached, movable)
    return {card for index, card in enumerate(talon) if reached >> index & 1}
