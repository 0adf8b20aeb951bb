"""Each tip does what the manual says, judged on whole games by the plain rules."""

from typing import NamedTuple

import numpy as np
import pytest

from solver.engine.cards import decode_cards
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.game.cards import KING
from solver.game.moves import DRAW, RECYCLE, Move
from solver.game.position import Position, lay_out
from solver.game.rules import Rules, fits
from solver.game.table import WASTE, Table
from solver.players.strategies import find_strategy

RULES = Rules()


class Turn(NamedTuple):
    """A table, the move chosen on it, and the moves before."""

    table: Table
    move: Move
    past: list[Move]

    @property
    def source(self):
        return self.move.card and self.table.source(self.move.card)

    @property
    def is_forced(self):
        """Whether it ends a split, or nothing has been playable for a pass."""
        before = self.past[-1] if self.past else DRAW
        idle = list(reversed(self.past))
        idle = idle[: next((i for i, move in enumerate(idle) if move.card), len(idle))]
        split = before.kind == "column" and self.move.kind == "home"
        return split or idle.count(RECYCLE) >= 2 or not (self.table.stock or self.table.waste)


def turns(name, count=30):
    deals = own_deals(np.arange(1, count + 1))
    games = find_strategy(name).play(deals, RULES, lines=True)
    for deal, line in zip(deals, games.lines, strict=True):
        table, moves = lay_out(Position.from_cards(decode_cards(deal)), RULES), decode_line(line)
        for made, move in enumerate(moves):
            yield Turn(table, move, moves[:made])
            table.play(move)


def progress(table):
    """The legal moves that make progress in one step."""
    bases = {run[0]: down for run, down in zip(table.shown, table.hidden, strict=True) if run}
    runs = [card for card, down in bases.items() if down or card.rank != KING]
    movable = [*runs, *table.waste[-1:]]
    return [move for move in table.legal_moves() if move.kind == "home" or move.card in movable]


def covering(table):
    return [run[0] for run, down in zip(table.shown, table.hidden, strict=True) if down]


def uncovered(table, move):
    """The column whose face-down card a move turns up, or `None`."""
    for column, run in enumerate(table.shown):
        if table.hidden[column] and run[0] == move.card:
            return column
    return None


def stock_before_columns(turn):
    sources = [turn.table.source(move.card) for move in progress(turn.table)]
    return turn.source == WASTE and any(source != WASTE for source in sources)


def column_before_home(turn):
    is_whole = turn.move.kind == "column" and turn.move in progress(turn.table)
    return is_whole and any(move.kind == "home" for move in progress(turn.table))


def plays_before_looking(turn):
    return turn.move.card is not None and turn.table.recycles == 0


def takes_useless_card(turn):
    if turn.source != WASTE or turn.move.kind == "home" or turn.is_forced:
        return False
    table, links = turn.table, [turn.move.card]
    for link in links:
        links += [card for card in table.stock + table.waste if fits(card, link, "alternate")]
    return not any(fits(card, link, "alternate") for card in covering(table) for link in links)


def uncovers_lesser(rank):
    def breaks(turn):
        chosen = uncovered(turn.table, turn.move)
        if chosen is None or turn.is_forced:
            return False
        others = {uncovered(turn.table, move) for move in progress(turn.table)} - {None}
        return any(rank(turn.table, other) > rank(turn.table, chosen) for other in others)

    return breaks


def runs_ahead(turn):
    if turn.move.kind != "home" or turn.is_forced:
        return False
    return turn.move.card.rank > min(turn.table.home.values()) + 2


def builds_on_longer(turn):
    def size(move):
        return len(turn.table.hidden[move.column - 1]) + len(turn.table.shown[move.column - 1])

    builds = [move for move in progress(turn.table) if move.column]
    return turn.move in builds and size(turn.move) > min(map(size, builds))


def plays_third_card(turn):
    table = turn.table
    if turn.source != WASTE or turn.is_forced or not table.stock:
        return False
    # Only a game's first turn of the stock can be counted from the piles alone.
    return turn.past.count(DRAW) == 1 and len(table.waste) == 1


def plays_idle_third_card(turn):
    if not plays_third_card(turn) or turn.move.kind == "home":
        return False
    return not any(fits(card, turn.move.card, "alternate") for card in covering(turn.table))


@pytest.mark.parametrize(
    ("tip", "breaks"),
    [
        ("1", stock_before_columns),
        ("1b", column_before_home),
        ("2", plays_before_looking),
        ("2b", takes_useless_card),
        ("3", uncovers_lesser(lambda table, column: len(table.hidden[column]))),
        ("3b", uncovers_lesser(lambda table, column: column)),
        ("4", runs_ahead),
        ("4b", builds_on_longer),
        ("5", plays_idle_third_card),
        ("5b", plays_third_card),
    ],
)
def test_a_tip_is_never_broken_with_its_switch_and_is_without(tip, breaks):
    count = 300 if tip.startswith("5") else 20
    assert not any(map(breaks, turns(f"plain+{tip}", count)))
    assert any(map(breaks, turns("plain", count)))


@pytest.mark.parametrize("name", ["plain", "tips", "plain+2b+4+5b", "tuned", "greedy"])
def test_a_game_is_not_given_up_while_a_stock_card_can_be_played(name):
    deals = own_deals(np.arange(1, 41))
    games = find_strategy(name).play(deals, RULES, lines=True)
    assert not games.won.all()
    for deal, line in zip(deals, games.lines, strict=True):
        table = lay_out(Position.from_cards(decode_cards(deal)), RULES)
        for move in decode_line(line):
            table.play(move)
        for _ in range(20 if table.stock or table.waste else 0):
            assert not [move for move in table.legal_moves() if [move.card] == table.waste[-1:]]
            table.play(DRAW if table.stock else RECYCLE)
