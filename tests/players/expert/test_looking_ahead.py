"""Looking ahead and hindsight, against plain sums and against endgames that are solved exactly."""

import random
from contextlib import suppress
from itertools import islice

import numpy as np
import pytest

from benchmarks.expert_regret import Endgame, TooLarge, choice_at, decisions, new_game
from solver import Rules, deal
from solver.engine.moves import decode_move
from solver.engine.samples import Samples
from solver.engine.state import encode
from solver.players.expert.hindsight import Hindsight
from solver.players.expert.lookahead import open_node
from solver.players.expert.network import SURE
from solver.players.expert.node import SCORE, VALUE, load, turn_up, unknown_cards
from solver.players.expert.planner import Planner, Reason
from solver.players.expert.plans import QUICK_BREADTH, QUICK_NODES
from solver.players.expert.route import each_card, rearrangements
from solver.players.referee import RefereedGame
from solver.search.prover import WON, Prover


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1), Rules(passes=2)], ids=str)
def test_a_plan_is_worth_the_mean_of_the_best_replies_to_its_cards(rules):
    expert = Planner(rules, 0)
    for number in range(1, 6):
        view = encode(deal(number).observe(stock_known=True), rules)
        for end in [*map(load, expert.search(expert.route(view).node())[:1])]:
            best = []
            for card in each_card(unknown_cards(end)):
                seen = turn_up(expert.work, end, card)
                replies = open_node(expert.work, seen, QUICK_NODES, QUICK_BREADTH)
                best.append(replies[:, SCORE].max(initial=0) / SURE)
            assert len(best) == 21
            assert expert.worth(end, 0) == pytest.approx(np.mean(best))


def test_a_look_ahead_that_runs_out_of_rows_still_chooses():
    expert, view = Planner(Rules(), 100_000), encode(deal(2).observe(stock_known=True), Rules())
    rows = np.full((400, expert.work.ahead.shape[1]), -1)
    expert.work = expert.work._replace(ahead=rows[:300])
    assert expert.decide(view, 0).reason == Reason.PLAN
    assert 100 < expert.work.status.rows_ahead <= 300
    assert (rows[300:] == -1).all()


def endgames(name):
    """Decisions that are still open with at most four cards unseen, and their exact values.

    Each has the regret of the expert's plan, and that of the last of its rivals.
    """
    for number in range(1, 300):
        expert, game = new_game(name, number)
        for view in decisions(expert, game, random.Random(number)):
            value = expert.work.ahead[expert.work.ranking[0], VALUE] / SURE
            if unknown_cards(expert.route(view).node()).bit_count() <= 4 and value < 0.99:
                choice, endgame = choice_at(expert, view), Endgame(expert.work)
                with suppress(TooLarge):
                    backwards = choice._replace(plans=choice.plans[::-1])
                    regrets = endgame.regret(choice)[1], endgame.regret(backwards)[1]
                    yield expert, view, endgame.best_from(choice.node), regrets


def test_the_exact_value_lies_between_quick_play_and_hindsight_and_the_expert_nears_it():
    regrets, prover, between = [], Prover(Rules()), 0
    for expert, view, exact, regret in islice(endgames("draw3"), 8):
        (states,) = Samples(view, 24, 0).batches()
        winnable = (prover.prove_states(states).verdicts == WON).mean()
        assert expert.play_out(states, 0).mean() - 1e-6 <= exact <= winnable + 1e-6
        between += 0 < exact < 1
        regrets.append(regret)
    assert between >= 3
    own, last = np.mean(regrets, axis=0)
    assert own < 0.01 < last


def test_only_close_plans_that_differ_get_samples():
    assert Hindsight(Rules(), 10_000).contenders([0.5, 0.5, 0.49, 0.4]) == [0, 2]
    assert Hindsight(Rules(), 10_000).contenders([0.5, 0.5, 0.4]) == []
    assert Hindsight(Rules(), 10_000).contenders([1.0, 0.999]) == []
    assert Hindsight(Rules(), 3000).contenders([0.5, 0.49]) == []


def test_a_plan_that_loses_every_sample_gives_way_to_one_that_wins_them():
    views = np.array([encode(deal(number), Rules()) for number in range(1, 30)])
    proofs, hindsight = Prover(Rules()).prove_states(views), Hindsight(Rules(), 10_000)
    quick = proofs.nodes < 100
    won, lost = (views[quick & ((proofs.verdicts == WON) == wins)][0] for wins in (True, False))
    assert hindsight.worth(won, 0.48, 0) > hindsight.worth(lost, 0.5, 0) > 0


def test_hindsight_changes_some_choices():
    expert, plain, changed = Planner(Rules(), 10_000), Planner(Rules(), 10_000), 0
    plain._hindsight = Hindsight(Rules(), 0)
    for number in range(1, 41):
        view = encode(deal(number).observe(stock_known=True), Rules())
        changed += expert.decide(view, 0).moves != plain.decide(view, 0).moves
    assert 0 < changed < 15


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1), Rules(spaces="any")], ids=str)
def test_views_that_reversible_moves_join_get_one_steady_plan(rules):
    expert, compared = Planner(rules, 10_000), 0
    for number in range(1, 5):
        game = RefereedGame(deal(number), rules, stock_known=True)
        while not game.is_over and (moves := expert.decide(encode(game.seen, rules), 0).moves):
            view, plans = encode(game.seen, rules), []
            for _, moved in [*islice(rearrangements(expert.work, expert.route(view).node()), 3)]:
                (route := expert.route(view)).rearrange(moved)
                if (decision := expert.decide(route.view, 0, steady=True)).reason == Reason.PLAN:
                    plans.append(decision.openings)
            assert len(set(plans)) <= 1
            compared += len(plans) > 1
            for move in moves:
                game.play(decode_move(move))
    assert compared > 5
