"""Positions small enough to search exhaustively, and the comparison with that search."""

from dataclasses import replace
from itertools import product

import pytest

from solver import deal
from solver.game.cards import PACK, SUITS
from solver.game.moves import DRAW, length
from solver.game.position import Position, lay_out, snapshot
from solver.game.replay import replay
from solver.game.rules import OPTIONS, Rules, fits
from solver.search.limits import Limits, Meter
from solver.search.shorten.beam import LineSearch
from solver.search.shorten.goals import best_part, better_endings, win_within
from tests.search.shorten.exhaustive import FAR

COMBINATIONS = [
    {"spaces": spaces, "build": build}
    for spaces, build in product(OPTIONS["spaces"].kind.choices, OPTIONS["build"].kind.choices)
]
under_house_rules = pytest.mark.parametrize(
    "house_rules", COMBINATIONS[1:], ids=lambda rules: "+".join(rules.values())
)


def late_game(rng, **house_rules):
    """Rules and a position with uneven foundations, so that many cards are not safe."""
    rules = Rules(
        draw=rng.choice([1, 1, 2, 3, 3, 4]),
        passes=rng.choice([None, None, 1, 2, 3]),
        take_back=rng.random() < 0.7,
        **house_rules,
    )
    level = rng.randint(6, 9)
    heights = [min(level + rng.randint(-1, 4), 13) for _ in SUITS]
    cards = [card for card in PACK if card.rank > heights[SUITS.index(card.suit)]]
    rng.shuffle(cards)
    talon = [cards.pop() for _ in range(rng.randint(0, min(len(cards) // 2, 8)))]
    # Where any card may enter an empty column, a game with several of them is no test.
    fewest = 6 if rules.spaces == "any" else 3
    columns = rng.sample(range(7), min(rng.randint(fewest, 7), len(cards)))
    hidden, shown = [[] for _ in range(7)], [[] for _ in range(7)]
    for column in columns:
        shown[column].append(cards.pop())
    for card in cards:
        hosts = [shown[c] for c in columns if fits(card, shown[c][-1], rules.build)]
        beds = [hidden[column] for column in columns if len(hidden[column]) < column]
        rng.choice(hosts if hosts and rng.random() < 0.6 else beds or [talon]).append(card)
    turned = rng.randint(0, len(talon))
    piles = {"waste": talon[:turned], "stock": talon[turned:], "foundations": heights}
    return rules, Position(hidden=hidden, shown=shown, build=rules.build, **piles)


def crowded_game(rng, **house_rules):
    """Rules and a position in which cards that could go home carry riders that cannot."""
    rules = Rules(draw=rng.choice([1, 3]), take_back=rng.random() < 0.5, **house_rules)
    level, lagging = rng.randint(9, 11), rng.choice(["D", "DH", "DH"])
    heights = [
        level - rng.randint(2, 4) if s in lagging else level - rng.randint(0, 1) for s in SUITS
    ]
    cards = [card for card in PACK if card.rank > heights[SUITS.index(card.suit)]]
    rng.shuffle(cards)
    hidden, shown = [[] for _ in range(7)], [[] for _ in range(7)]
    columns = rng.sample(range(7), rng.randint(6, 7))
    cards.sort(key=lambda card: card.suit not in lagging and card.rank <= level + 1)
    for column in columns:
        shown[column].append(cards.pop())
    rng.shuffle(cards)
    waste = []
    for card in cards:
        hosts = [shown[c] for c in columns if fits(card, shown[c][-1], rules.build)]
        beds = [hidden[column] for column in columns if len(hidden[column]) < column]
        rng.choice(hosts if hosts and rng.random() < 0.8 else beds or [waste]).append(card)
    piles = {"waste": waste, "foundations": heights}
    return rules, Position(hidden=hidden, shown=shown, build=rules.build, **piles)


def spoilt_game(rng, **house_rules):
    """Rules and a position after random moves with a poor stock. Most are lost, and soon over."""
    rules = Rules(
        draw=rng.choice([1, 3, 5, 7]),
        passes=rng.choice([1, 1, 2]),
        take_back=rng.random() < 0.7,
        **house_rules,
    )
    table = lay_out(deal(rng.randrange(10**6)), rules)
    for _ in range(rng.randint(10, 80)):
        moves = list(table.legal_moves())
        if moves:
            table.play(rng.choice(moves + [DRAW] * 3 * (DRAW in moves)))
    return rules, snapshot(table)


def check_shortest(position, rules, truth, prunings):
    """No win is found below the true length, and one is found at it."""
    search, least = LineSearch(position, rules, prunings=prunings), truth.least_win()
    assert win_within(search, Meter(Limits()), least - 1) is None
    if truth.fewest[52] < FAR:
        win = win_within(search, Meter(Limits()), least)
        assert win is not None
        assert length(win) == least
        assert replay(position, win, rules=rules).is_won


def check_best(position, rules, truth, prunings, max_moves=None):
    """The most cards home are right. Returns whether the truth reached far enough to tell."""
    most = truth.most_home(max_moves or FAR - 1)
    if most is None:
        return False
    rules = replace(rules, clock=max_moves, pace=1)
    search = LineSearch(position, rules, cards_home=None, prunings=prunings)
    *_, ending = better_endings(search, Meter(Limits()), 53)
    assert replay(position, best_part(search, ending), rules=rules).cards_home == most
    return True


def check_shortest_best(position, rules, truth, prunings):
    """In a lost game that was searched to its end, the best line's length is right too."""
    most = truth.most_home(FAR - 1)
    search = LineSearch(position, rules, most, prunings)
    *_, ending = better_endings(search, Meter(Limits()), truth.fewest[most] + 3)
    line = best_part(search, ending)
    assert (ending.score, length(line)) == (truth.fewest[most],) * 2
    assert replay(position, line, rules=rules).cards_home == most


def check_all(position, rules, truth, prunings, max_moves):
    """Every answer that the truth can judge. Returns whether the one on a clock was among them."""
    check_shortest(position, rules, truth, prunings)
    if truth.fewest[52] == truth.horizon == FAR:
        check_best(position, rules, truth, prunings)
        check_shortest_best(position, rules, truth, prunings)
    return check_best(position, rules, truth, prunings, max_moves)
