import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from solver import Card, Limits, Rules, deal, parse, review
from solver.engine.shuffle import own_deals
from solver.engine.state import TAKE_BACK, decode, encode
from solver.players.strategies import find_strategy
from solver.search.blockers import blocking_cards
from solver.search.explain import explain
from solver.search.explain.cause import deadlock
from solver.search.explain.core import find_core
from solver.search.explain.trials import Trials, bitboard
from solver.search.limits import Meter
from solver.search.prover import LOST, WON, Prover
from tests.search.explain.exchanges import exchanged, exchanged_states
from tests.search.explain.sentences import CARD, Checker, cards_in, explore
from tests.search.plain import search_plainly
from tests.search.positions import HOUSE, RULES, STOCKS, edge_positions, exhaust

HOUSES = [{}, *HOUSE]
NEEDS = "Q♣ can only be put on K♦ or K♥, or go home after 4♣, but"
QUICK = Limits(max_nodes=10_000)


@cache
def losses_under(rules):
    """Late losses, each one small change from a win, that an exhaustive search can settle."""
    # Without take-backs there are more of them to choose from.
    strict, is_lenient = replace(rules, take_back=False), rules.spaces == "any"
    sizes = (18, 30) if is_lenient else (9, 20)
    states = edge_positions(
        strict, 0, 150 if is_lenient or rules.build == "any-suit" else 30, 20, sizes
    )
    states[:, TAKE_BACK] = rules.take_back
    lost = states[Prover(rules, Limits(max_nodes=300)).prove_states(states).verdicts == LOST]
    lost = np.random.default_rng(0).permutation(lost)[:12]
    return [decode(state) for state in lost[exhaust(lost, 1000) == LOST][:6]]


def late_losses(house):
    """Pairs of a position and its rules, with these house rules and each kind of stock."""
    every = [Rules(**house, **stock) for stock in STOCKS] if house else RULES
    return [(position, rules) for rules in every for position in losses_under(rules)]


def after_random_moves(position, rules, count, chance):
    for _ in range(count):
        if moves := position.legal_moves(rules=rules):
            position = position.play(moves[chance.integers(len(moves))], rules=rules)
    return position


def cards(text):
    return tuple(map(Card.parse, text.split()))


def test_a_card_that_covers_all_it_needs():
    needs = "Q♣ can only be put on K♦ or K♥, or go home after 4♣, but K♦, K♥ and 4♣ lie under Q♣."
    assert explain(deal(85), Rules()) == (
        cards("KH 4C KD QC"),
        (
            "These 4 cards lose the game where they lie, however the other 48 are exchanged.",
            "Q♣ in column 7 can never move, so no card under Q♣ ever turns up.",
            needs,
        ),
        f"Q♣ in column 7 can never move. {needs}",
        cards("QC KD KH 4C"),
    )


def test_a_jammed_stock_has_the_cards_within_reach_as_its_core():
    position = deal(751)
    core, reasons, *_ = explain(position, Rules())
    assert set(core) == {*(run[0] for run in position.shown), *position.stock[2::3]}
    assert reasons[0].endswith("no other card ever comes within reach.")


def test_the_cause_names_every_card_that_it_speaks_of():
    found = explain(deal(22), Rules())
    assert found.cause == (
        "Q♦ in column 7 can never move. Q♦ can only be put on K♣ or K♠, or go home after 2♦, but "
        "K♠ and 2♦ lie under Q♦, and K♣ lies under J♠, which is stuck too."
    )
    assert set(found.cause_cards) == set(cards_in(found.cause))


@pytest.mark.parametrize("number", [51, 242])
def test_where_no_short_cause_is_found_no_card_is_blamed(number):
    found = explain(deal(number), Rules())
    assert found.cause.startswith("No short cause was found.")
    assert found.cause_cards == ()
    assert not any("in the stock" in reason for reason in found.reasons)


def test_a_card_that_can_never_reach_a_column_is_no_place_to_go():
    cause = explain(deal(198), Rules()).cause
    assert "Q♦ and Q♥ can never get from the waste to a column, as K♣ and K♠ lie under J♣" in cause


def test_when_columns_build_by_suit_a_card_has_one_place_to_go():
    rules = Rules(build="same-suit")
    position = next(deal(n) for n in range(99) if len(blocking_cards(deal(n), rules)) == 1)
    cause = deadlock(position, rules, blocking_cards(position, rules))
    assert re.search(rf"can only be put on {CARD}, or go home after", cause.text)


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (5, "9♥ is taken by 8♣, which can never go home"),
        (23, "Q♥ in column 5 never moves, and Q♦ has taken K♣, on which Q♥ fits."),
    ],
)
def test_the_card_that_a_losing_move_deprived_is_named(number, words):
    line = find_strategy("tips").play_deal(deal(number))
    found = review(deal(number), line, effort=0, limits=Limits(timeout=600))
    assert words in found.cause
    check_sentences(found.position.play(found.losing_move), Rules(), 200)


def test_a_column_can_be_emptied_while_a_stuck_king_is_still_face_down():
    position, rules = deal(1358), Rules(draw=1)
    _, reasons, *_ = explain(position, rules)
    assert "K♦" in reasons[1]
    assert explore(position, rules, 300).has_space
    assert "No column can ever be emptied." not in reasons


def test_a_core_of_one_card():
    rules = Rules(passes=1, spaces="none")
    position = parse("1:\n2:\n3:\n4:\n5:\n6:\n7:\nwaste: JH QH KH\nfoundations: KC KD TH KS")
    core, reasons, *_ = explain(position, rules)
    assert core == cards("KH")
    assert reasons[0].startswith("This card loses the game where it lies, however the other 2")


@pytest.mark.parametrize("house", HOUSES, ids=str)
def test_an_exhaustive_search_wins_no_exchange_of_a_late_position(house):
    verdicts = Counter()
    for position, rules in late_losses(house):
        core, *_ = explain(position, rules)
        verdicts.update(exhaust(exchanged_states(position, core, rules, 5), 3000).tolist())
    assert verdicts[WON] == 0
    assert verdicts[LOST] >= 5


def test_that_search_catches_a_core_with_a_card_left_out():
    caught = Counter()
    for position, rules in late_losses({}):
        core, *_ = explain(position, rules)
        caught[WON in exhaust(exchanged_states(position, core[:-1], rules, 5), 3000)] += 1
    assert caught[True] > caught[False]


@pytest.mark.parametrize("left_out", range(4))
def test_exchanges_win_when_any_card_of_a_tight_core_is_left_out(left_out):
    core = list(explain(deal(85), Rules()).core)
    del core[left_out]
    states = exchanged_states(deal(85), core, Rules(), 100)
    assert WON in Prover(Rules(), QUICK).prove_states(states).verdicts


@pytest.mark.parametrize("house", HOUSES, ids=str)
def test_no_exchange_of_a_whole_deal_or_of_a_game_under_way_is_won(house):
    chance, verdicts = np.random.default_rng(0), Counter()
    for stock in ({}, {"draw": 1, "take_back": False}, {"passes": 1}, {"draw": 12, "passes": 2}):
        rules, numbers = Rules(**house, **stock), np.arange(1, 100)
        prover = Prover(rules, Limits(max_nodes=500))
        lost = numbers[prover.prove_deals(own_deals(numbers)).verdicts == LOST].tolist()
        for number, played in zip(lost, (0, 10, 25), strict=False):
            position = after_random_moves(deal(number), rules, played, chance)
            core, *_ = explain(position, rules, Meter(QUICK))
            states = exchanged_states(position, core, rules, 5)
            verdicts.update(prover.prove_states(states).verdicts.tolist())
    assert verdicts[WON] == 0
    assert verdicts[LOST] >= 5


@pytest.mark.parametrize("house", HOUSES, ids=str)
def test_an_exhaustive_search_frees_no_stuck_card(house):
    verdicts = Counter()
    for position, rules in late_losses(house):
        core = find_core(Trials(position, rules, Meter(QUICK)))
        goal = bitboard((core.stuck.buried | core.stuck.unplayed).intersection(core.cards))
        for state in exchanged_states(position, core.cards, rules, 3):
            verdicts[search_plainly(state, Limits(max_nodes=3000), goal=goal).verdict] += 1
    assert verdicts[WON] == 0
    assert verdicts[LOST] >= 5


def check_sentences(position, rules, max_positions):
    """Check each sentence in one exchange. Returns whether every line was tried."""
    core, reasons, cause, blamed = explain(position, rules)
    here = Checker(position, rules, core, explore(position, rules, max_positions))
    assert here.holds(cause), f"{cause}\n{rules}\n{position}"
    assert cause.count(".") <= 3
    assert set(blamed) <= set(cards_in(cause))
    assert not re.search(r"\bit\b|to go on", cause)
    other = exchanged(position, core, np.random.default_rng(0))
    reached = explore(other, rules, max_positions)
    checker = Checker(other, rules, core, reached)
    assert [reason for reason in reasons if not checker.holds(reason)] == [], f"{rules}\n{other}"
    return reached.is_complete


def test_the_plain_rules_bear_out_each_sentence():
    late = [loss for house in HOUSES for loss in late_losses(house)[::2]]
    exhausted = sum(check_sentences(position, rules, 150) for position, rules in late)
    assert exhausted > len(late) / 3
    for number in (14, 20, 22, 37, 43, 67, 90, 98, 131, 149, 246, 751, 2089):
        check_sentences(deal(number), Rules(), 300)


@pytest.mark.parametrize("rules", [Rules(), Rules(passes=1), Rules(draw=4, passes=2)], ids=str)
def test_the_plain_rules_bear_out_the_sentences_of_a_game_under_way(rules):
    chance = np.random.default_rng(0)
    for number in (20, 38, 43, 92, 131, 363, 453, 660, 743, 867):
        position = after_random_moves(deal(number), rules, 12, chance)
        if Prover(rules, QUICK).prove(encode(position, rules)).verdict == LOST:
            check_sentences(position, rules, 200)


@pytest.mark.parametrize(
    "sentence",
    [
        "These 4 cards lose the game where they lie: no other card ever comes within reach.",
        "K♦ and Q♣ can never be played from the waste.",
        "Q♣ in column 6 can never move.",
        f"{NEEDS} K♦, K♥ and 4♣ never come to the top of the waste.",
        f"{NEEDS} K♦ and 4♣ lie under Q♣.",
        f"{NEEDS} K♦ and 4♣ lie under Q♣, and K♥ is home and cannot come back.",
        "Q♣ can only be put on K♦, or go home after 4♣, but K♦ and 4♣ lie under Q♣.",
    ],
)
def test_the_check_of_sentences_refuses_a_false_one(sentence):
    core, *_ = explain(deal(85), Rules())
    assert not Checker(deal(85), Rules(), core, explore(deal(85), Rules(), 100)).holds(sentence)


@pytest.mark.parametrize("max_nodes", [1, 40, 2000])
def test_a_limit_leaves_a_larger_core_that_is_still_true(max_nodes):
    position, meter = deal(22), Meter(Limits(max_nodes=max_nodes))
    core, reasons, *_ = explain(position, Rules(), meter)
    assert meter.nodes == max_nodes
    assert len(core) > len(explain(position, Rules()).core)
    assert reasons[0].startswith(f"These {len(core)} cards")
    states = exchanged_states(position, core, Rules(), 5)
    assert set(Prover(Rules()).prove_states(states).verdicts) == {LOST}


def test_a_report_of_progress_can_stop_it():
    class StoppingMeter(Meter):
        def tick(self):
            if self.nodes > 1000:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explain(deal(22), Rules(), StoppingMeter(Limits()))
