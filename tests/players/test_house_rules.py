"""Every player under all nine combinations of `spaces` and `build`."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from benchmarks.players import in_python
from solver import InvalidOptionError, Position, Rules
from solver.engine.cards import decode_cards
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states
from solver.game.cards import KING
from solver.game.position import lay_out
from solver.game.rules import OPTIONS, USUAL_GAME, fits
from solver.players.expert.planner import Planner
from solver.players.strategies import STRATEGIES, find_strategy

NINE = [
    Rules(spaces=spaces, build=build)
    for spaces, build in product(OPTIONS["spaces"].kind.choices, OPTIONS["build"].kind.choices)
]
OTHER_RULES = [{}, {"draw": 1}, {"passes": 3, "take_back": False}]
RULE_BASED = [name for name in STRATEGIES if name != "expert"]
DEALS = own_deals(np.arange(1, 1001))


def new_moves(cards, line, home, rules):
    """Replay a game by the plain rules, and name its moves that the usual game does not have."""
    table, found = lay_out(Position.from_cards(decode_cards(cards)), rules), set()
    for move in decode_line(line):
        if move.column:
            run = table.shown[move.column - 1]
            if not run and move.card.rank != KING:
                found.add("space")
            if run and not fits(move.card, run[-1], "alternate"):
                found.add("colour")
        table.play(move)
    assert sum(table.home.values()) == home
    return found


@pytest.mark.parametrize("rules", NINE, ids=str)
@pytest.mark.parametrize("spec", [*STRATEGIES, in_python])
def test_a_player_plays_legally_and_uses_the_new_moves(spec, rules):
    strategy, used = find_strategy(spec, effort=200), set()
    deals = DEALS[: 2 if spec == "expert" else 8]
    for other in OTHER_RULES:
        variant = replace(rules, **other)
        games = strategy.play(deals, variant, lines=True)
        for game in zip(deals, games.lines, games.home, strict=True):
            used |= new_moves(*game, variant)
    assert ("space" in used) == (rules.spaces == "any")
    assert ("colour" in used) == (rules.build != "alternate")


@pytest.mark.parametrize("name", RULE_BASED)
def test_every_game_ends_by_itself(name):
    for rules, other in product(NINE, OTHER_RULES):
        assert find_strategy(name).play(DEALS[:200], replace(rules, **other)).moves.max() < 2000


@pytest.mark.parametrize("name", [*RULE_BASED, "expert"])
def test_looser_rules_bring_more_wins(name):
    def wins(**options):
        rules = Rules(**options)
        if name == "expert":
            return Planner(rules, 0).play_out(dealt_states(DEALS[:200], rules), 0).sum()
        return find_strategy(name).play(DEALS, rules).won.sum()

    assert wins(spaces="none") < wins() < wins(spaces="any")
    assert wins(build="same-suit") < wins() < wins(build="any-suit")


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_player_that_was_fitted_on_the_usual_game_says_so(name):
    strategy = find_strategy(name)
    assert strategy.note(Rules(draw=1, passes=2)) is None
    note = strategy.note(Rules(spaces="any"))
    if name == "tuned":
        assert note.startswith(f"{name} was fitted on the usual game")
        assert "any card fills a space" in note
    else:
        assert note is None


def test_rules_outside_a_players_scope_are_refused_by_name(monkeypatch):
    strategy = find_strategy("greedy")
    monkeypatch.setattr(type(strategy), "scope", USUAL_GAME)
    with pytest.raises(InvalidOptionError, match="greedy cannot play these rules: build by suit"):
        strategy.play(DEALS[:1], Rules(build="same-suit"))


def test_the_expert_keeps_an_empty_column_that_the_rest_of_its_plan_needs():
    """In these games a plan's first move can be made too early, and would then fill that column."""
    deals, rules = own_deals([90, 147, 150]), Rules(spaces="any")
    games = find_strategy("expert", effort=0).play(deals, rules, stock_known=True, lines=True)
    for game in zip(deals, games.lines, games.home, strict=True):
        assert "space" in new_moves(*game, rules)
