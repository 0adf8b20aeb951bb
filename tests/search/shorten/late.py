"""Late positions, small enough to search exhaustively, and the comparison with that search."""

from dataclasses import replace

from solver.game.cards import PACK, SUITS
from solver.game.moves import length
from solver.game.position import Position
from solver.game.replay import replay
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.meter import Meter
from solver.search.shorten.goals import better_lines, win_within
from solver.search.shorten.sweep import Sweeper
from tests.search.shorten.exhaustive import FAR


def late_game(chance):
    """Rules and a position with uneven foundations, so that many cards are not safe."""
    rules = Rules(
        draw=chance.choice([1, 1, 2, 3, 3, 4]),
        passes=chance.choice([None, None, 1, 2, 3]),
        take_back=chance.random() < 0.7,
    )
    level = chance.randint(6, 9)
    heights = [min(level + chance.randint(-1, 4), 13) for _ in SUITS]
    cards = [card for card in PACK if card.rank > heights[SUITS.index(card.suit)]]
    chance.shuffle(cards)
    talon = [cards.pop() for _ in range(chance.randint(0, min(len(cards) // 2, 8)))]
    columns = chance.sample(range(7), min(chance.randint(3, 7), len(cards)))
    hidden, shown = [[] for _ in range(7)], [[] for _ in range(7)]
    for column in columns:
        shown[column].append(cards.pop())
    for card in cards:
        hosts = [shown[column] for column in columns if card.fits_on(shown[column][-1])]
        beds = [hidden[column] for column in columns if len(hidden[column]) < column]
        chance.choice(hosts if hosts and chance.random() < 0.6 else beds or [talon]).append(card)
    turned = chance.randint(0, len(talon))
    piles = {"waste": talon[:turned], "stock": talon[turned:], "foundations": heights}
    return rules, Position(hidden=hidden, shown=shown, **piles)


def check_shortest(position, rules, truth, prunings):
    """No win is found below the true length, and one is found at it."""
    sweeper, least = Sweeper(position, rules, prunings=prunings), truth.least_win()
    assert win_within(sweeper, Meter(Limits()), least - 1) is None
    if truth.fewest[52] < FAR:
        win = win_within(sweeper, Meter(Limits()), least)
        assert win is not None
        assert length(win) == least
        assert replay(position, win, rules=rules).is_won


def check_best(position, rules, truth, prunings, most_moves=None):
    """The most cards home are right. Returns whether the truth reached far enough to tell."""
    most = truth.most_home(most_moves or FAR - 1)
    if most is None:
        return False
    rules = replace(rules, clock=most_moves, pace=1)
    sweeper = Sweeper(position, rules, any_end=True, prunings=prunings)
    *_, line = (), *better_lines(sweeper, Meter(Limits()), position.cards_home)
    assert replay(position, line, rules=rules).cards_home == most
    return True
