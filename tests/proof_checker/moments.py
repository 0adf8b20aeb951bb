"""What is really true at each moment of a game, worked out from the plain rules alone."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from solver import Position, Rules, deal, solve
from solver.engine.state import decode
from solver.game.drawing import foundation_tops
from solver.game.moves import DRAW, RECYCLE
from solver.game.position import all_cards, lay_out, snapshot
from solver.game.validate import cards_home
from solver.proof_checker import ALL, CARDS, Facts, Game, Logic, each
from solver.search.prover import OPEN, WON
from tests.search.positions import edge_positions, exhaust_smallest

RULES = [
    Rules(draw=1),
    Rules(draw=2, take_back=False),
    Rules(draw=3),
    Rules(draw=3, take_back=False),
    Rules(draw=5),
    Rules(draw=1, passes=1),
    Rules(draw=1, passes=2, take_back=False),
    Rules(draw=1, passes=3),
    Rules(draw=3, passes=3),
]


@cache
def bit(card):
    return CARDS[str(card)]


def bits(cards):
    return sum(map(bit, cards))


def logic_of(position, rules, logic=Logic):
    def names(cards):
        return list(map(str, cards))

    piles = [list(map(names, position.hidden)), list(map(names, position.shown))]
    piles += map(names, (position.stock, position.waste, foundation_tops(position)))
    return logic(Game(*piles, position.recycles, rules.draw, rules.passes, rules.take_back))


class Moment(NamedTuple):
    start: Position
    rules: Rules
    position: Position
    facts: Facts

    @classmethod
    def first(cls, position, rules):
        stay = bits((*position.stock, *position.waste))
        for down, run in zip(position.hidden, position.shown, strict=True):
            pile = (*down, *run[:1])
            stay |= bits(pile[1:] if pile and pile[0].rank == 13 else pile)
        time = position.recycles + 1, len(position.waste)
        return cls(position, rules, position, _facts(position, rules, stay, 0, time))

    def moves(self):
        return self.position.legal_moves(rules=self.rules)

    def after(self, move):
        table = lay_out(self.position, self.rules)
        table.play(move)
        position, (this_pass, turned) = snapshot(table), self.facts.time
        if move == RECYCLE:
            this_pass, turned = this_pass + 1, 0
        elif move == DRAW:
            turned = (*self.start.waste, *self.start.stock).index(position.waste[-1]) + 1
        moved = bit(move.card) & self.facts.stay if move.card else 0
        facts = _facts(position, self.rules, self.facts.stay ^ moved, moved, (this_pass, turned))
        return self._replace(position=position, facts=facts)

    def carriers(self):
        return bits(card for run in self.position.shown for card in run[:-1])


def _facts(position, rules, stay, moved, time):
    home, talon = bits(cards_home(position.foundations)), (*position.waste, *position.stock)
    size, seen = len(position.waste), set()
    while size not in seen:  # Turn and recycle until that shows nothing new.
        seen.add(size)
        size = 0 if size == len(talon) else min(size + rules.draw, len(talon))
    far = bits(card for size, card in enumerate(talon, 1) if size not in seen)
    return Facts(stay, ALL & ~stay, ALL & ~home, home, far, moved, time)


def some_of(facts, rng):
    """A random part of some facts, such as a lemma might list."""

    def part(cards):
        share = rng.choice([0, 0.5, 0.9, 0.97, 1, 1])
        return sum(card for card in each(cards) if rng.random() < share)

    stay, gone, held, home, far, moved = map(part, facts[:6])
    this_pass, turned = facts.time
    time = rng.choice([facts.time, facts.time, (this_pass, rng.randint(0, turned))])
    return Facts(stay, gone, held, home, far & stay, moved, time)


def wander(moment, rng, count):
    """Some random moments in turn. Going home is made rare, so that the columns fill."""
    for _ in range(count):
        if not (moves := moment.moves()):
            return
        weights = [0.3 if move.kind == "home" else 1 for move in moves]
        moment = moment.after(rng.choices(moves, weights)[0])
        yield moment


def starts(rules, rng, count):
    """In turn a fresh deal, a game under way, and one with a whole suit at home."""
    for number in range(count):
        position = deal(rng.randrange(1, 10**6))
        first = Moment.first(_with_clubs_home(position) if number % 3 == 2 else position, rules)
        *_, last = first, *wander(first, rng, number % 3 * rng.randrange(40))
        yield Moment.first(last.position, rules)


def _with_clubs_home(position):
    cards = [card for card in all_cards(position) if card.suit != "C"]
    piles = [cards[start:end] for start, end in pairwise([0, 1, 3, 6, 9, 12, 15, 18])]
    hidden, shown = [pile[:-1] for pile in piles], [pile[-1:] for pile in piles]
    return Position(hidden=hidden, shown=shown, stock=cards[18:], foundations=(13, 0, 0, 0))


def winning_line(moment):
    """The moments of a win from this one on, or nothing."""
    result = solve(moment.position, rules=moment.rules, shorten=False)
    line = [moment]
    for move in result.moves:
        line.append(line[-1].after(move))
    return line if line[-1].position.is_won else []


@cache
def small_positions(rules):
    """Late positions near the edge between won and lost, each with the exhaustive search's word."""
    states = edge_positions(rules, 28, 16, 40, (8, 16))
    verdicts = exhaust_smallest(states, 24, 1500)
    return [(decode(s), v == WON) for s, v in zip(states, verdicts, strict=True) if v != OPEN]
