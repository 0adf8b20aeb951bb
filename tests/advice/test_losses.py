"""The losing moves of many games at once, against solving after every move."""

import numpy as np
import pytest

from solver import Limits, Rules, deal, replay, solve
from solver.advice.losses import find_losses
from solver.advice.results import CAUSES
from solver.engine.moves import decode_line, encode_line
from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, encode
from solver.game.moves import length
from solver.players.strategies import find_strategy


def plain_loss(position, line):
    """The cause, the point and the number, by the plain rules and a verdict for every position."""
    if solve(position, shorten=False).verdict == "unwinnable":
        return "never winnable", -1, 0
    for point, move in enumerate(line):
        before, position = position, position.play(move)
        if solve(position, shorten=False).verdict == "unwinnable":
            source = "waste" if move.card in before.waste else "column"
            kind = f"{source} {'home' if move.kind == 'home' else 'to column'}"
            if position.cards_home < before.cards_home:
                kind = "take-back"
            return kind if move.card else "turning the stock", point, length(line[:point]) + 1
    return "gave up", -1, 0


def rows(losses):
    causes = [CAUSES[cause] for cause in losses.causes]
    return list(zip(causes, losses.points.tolist(), losses.numbers.tolist(), strict=True))


@pytest.mark.parametrize(("name", "rules"), [("greedy", Rules()), ("random", Rules(passes=3))])
def test_it_agrees_with_a_verdict_after_every_move(name, rules):
    deals = own_deals(np.arange(30))
    games = find_strategy(name).play(deals, rules, stock_known=False, lines=True)
    lost = np.flatnonzero(~games.won.astype(bool)).tolist()
    lines = [games.lines[number] for number in lost]
    found = rows(find_losses(dealt_states(deals[lost], rules), lines, rules, Limits()))
    assert found == [
        plain_loss(deal(number).with_rules(rules), decode_line(line))
        for number, line in zip(lost, lines, strict=True)
    ]
    assert len({cause for cause, _, _ in found}) >= 4


def one_game(position, moves, rules, limits=Limits()):  # noqa: B008
    state = encode(position, rules)
    return rows(find_losses(state[None], [encode_line(state, moves)], rules, limits))[0]


def test_a_game_left_winnable_was_given_up_and_a_limit_gives_unknown():
    moves = solve(deal(1), shorten=False).moves[:9]
    assert one_game(deal(1), moves, Rules()) == ("gave up", -1, 0)
    assert one_game(deal(1), moves, Rules(), Limits(max_nodes=1)) == ("unknown", -1, 0)


def test_on_a_clock_a_wasted_move_loses():
    start = replay(deal(1), solve(deal(1), shorten=False).moves[:-3])
    wasted = next(move for move in start.legal_moves() if move.kind == "column")
    assert one_game(start, [wasted], Rules(clock=3, pace=1))[1:] == (0, 1)
    assert one_game(start, [wasted], Rules())[0] == "gave up"


def test_no_games():
    assert (
        rows(find_losses(dealt_states(own_deals(np.arange(0)), Rules()), [], Rules(), Limits()))
        == []
    )
