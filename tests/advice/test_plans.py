"""Hints for a game under way: plans are legal and end where they should, and losses are proofs."""

import json
import random
import re
from dataclasses import replace
from itertools import product

import pytest

from solver import (
    Card,
    IllegalMoveError,
    InvalidDealError,
    Limits,
    Observation,
    Rules,
    deal,
    hint,
    parse,
    replay,
    solve,
)
from solver.advice import budget
from solver.advice.guide import fewest_taps
from solver.advice.guide.beam import PlanSearch
from solver.advice.guide.fewest_taps import PlanChoice
from solver.advice.real_game import GameRecord, seen_in_play
from solver.game.drawing import board_text
from solver.game.moves import length
from solver.game.position import lay_out
from solver.search.limits import LimitReached, Meter
from tests.advice.boards import KINGS
from tests.search.explain.sentences import explore

HOUSE_RULES = [
    Rules(spaces=spaces, build=build)
    for spaces, build in product(("king", "any", "none"), ("alternate", "same-suit", "any-suit"))
]
LOST_BY_THE_LAST = "AH-F JC-7 2H-F 9D-5 draw draw draw draw 3D-6 draw TH-7 8S-4 9C-7"  # Deal 7.
BLOCKED = """
    1: AC
    2: ?? | 2C
    3: ?? ?? | 3C
    4: ?? ?? ?? | 4C
    5: KS 5D TS TC | 9D
    6: ?? ?? ?? ?? ?? | 6C
    7: ?? ?? ?? ?? ?? ?? | 7C
    stock: ??x24
"""


def follow(position, rules, undo=True, record=None):
    """Follow the plans as a referee would. Returns whether the game is won, and the undos."""
    record, undos = record or GameRecord(position.observe(), rules), 0
    while not record.table.is_won:
        advice = hint(record.start, moves=record.moves, undo=undo, rules=rules, effort=0)
        if advice.certainly_lost:
            assert (advice.plan, advice.undo, advice.unlikely) == ((), 0, True)
            return False, undos
        assert advice.move == advice.plan[0]
        undos += advice.undo
        record.undo(advice.undo)
        for made, move in enumerate(advice.plan, 1):
            record.play(move)
            assert bool(record.question or record.table.is_won) == (made == len(advice.plan))
        record.name_from(position)
    assert replay(position, record.moves, rules=rules).is_won
    return True, undos


def is_winnable(position, rules):
    return solve(position, rules=rules, shorten=False).verdict == "winnable"


@pytest.mark.parametrize(
    ("number", "rules"),
    [
        *((number, Rules()) for number in (0, 8, 14)),
        (3, Rules(draw=1)),
        (3, Rules(passes=3)),
        (5, Rules(passes=1)),
        (7, Rules(take_back=False)),
        (1, Rules(clock=220)),
        (1, Rules(clock=120)),
        *((2, rules) for rules in HOUSE_RULES[1:]),
    ],
    ids=str,
)
def test_with_undo_a_deal_is_won_if_it_can_be(number, rules):
    assert follow(deal(number), rules)[0] == is_winnable(deal(number), rules)


@pytest.mark.parametrize("rules", [Rules(), Rules(passes=1), *HOUSE_RULES[3::4]], ids=str)
def test_without_undo_nothing_is_taken_back(rules):
    assert follow(deal(3), rules, undo=False)[1] == 0


def has_plan(start, rules):
    """By the plain rules, with no pruning: whether any line shows an unknown card or wins."""
    layer, met, made = [start], {start}, 0
    while layer:
        following = []
        for layout in layer:  # A recycle takes no time, so it stays in its layer.
            for move in layout.legal_moves(rules=rules):
                record = GameRecord(layout, replace(rules, clock=None), [move])
                if made + length([move]) > (rules.max_moves or 10**9):
                    continue
                if record.question or record.table.is_won:
                    return True
                after = record.now if rules.passes else replace(record.now, recycles=0)
                if after not in met:
                    met.add(after)
                    (following if length([move]) else layer).append(after)
        layer, made = following, made + 1
    return False


def dead_end(number, rules, chance):
    """A view after random play, in which some cards of the waste may be forgotten."""
    table = lay_out(deal(number), rules)
    record = seen_in_play(deal(number), rules)
    for _ in range(chance.randrange(20, 60)):
        if moves := list(table.legal_moves()):
            table.play(move := chance.choice(moves))
            record.play(move)
            record.name_from(deal(number))
    now = record.now
    waste = [card if chance.random() < 0.8 else None for card in now.waste[:-1]]
    forgets = rules.passes and isinstance(now, Observation)
    return replace(now, waste=(*waste, *now.waste[-1:])) if forgets else now


@pytest.mark.parametrize("narrow", [False, True], ids=["by the beam", "by the prover"])
def test_the_exact_search_agrees_with_the_plain_rules(narrow, monkeypatch):
    if narrow:
        monkeypatch.setattr(fewest_taps, "_WIDTHS", (0, 0))
    chance, outcomes = random.Random(narrow), []
    for number in range(90):
        rules = replace(chance.choice(HOUSE_RULES), passes=chance.choice([1, 2, None]))
        start = dead_end(number, rules, chance)
        way = PlanChoice(GameRecord(start, rules), Meter(Limits()), 0, 0)._any_plan()
        assert (way is not None) == has_plan(start, rules), board_text(start)
        outcomes.append(way is not None and len(way.moves) > 2)
        outcomes.append(None if way else "lost")
    assert outcomes.count(True) > 5 < outcomes.count("lost")


@pytest.mark.parametrize(
    ("talon", "made", "point", "plan"),
    [
        ("waste: ?? 7C", "", 0, "7C-F"),  # It bares a forgotten card.
        ("stock: 8H TC 5S", "draw draw draw", 1, "8H-6 7S-6"),
        ("stock: 5S 8H TC", "draw", 1, "draw 8H-6 7S-6"),
    ],
)
def test_the_provers_plan_starts_at_the_last_point_with_one(talon, made, point, plan, monkeypatch):
    monkeypatch.setattr(fewest_taps, "_WIDTHS", (0, 0))
    home = "6C 6D 6H 4S" if "waste" in talon else "6C 6D 6H 3S"
    record = GameRecord(
        parse(f"{KINGS}{talon}\nfoundations: {home}"), Rules(draw=1, passes=1), made
    )
    way = PlanChoice(record, Meter(Limits()), 0, 0)._any_plan()
    assert way.point == point
    assert list(map(str, way.moves)) == plan.split()


def test_a_beam_that_can_only_move_cards_to_and_fro_gives_up(monkeypatch):
    searched, plans = [], PlanSearch.plans

    def counted(search, points, width, margin):
        before = search._meter.nodes
        yield from plans(search, points, width, margin)
        searched.append((search._meter.nodes - before) / width)

    monkeypatch.setattr(PlanSearch, "plans", counted)
    follow(deal(2), Rules(spaces="none", build="any-suit"))
    assert 0 < max(searched) < 110


def test_a_wide_search_stops_at_a_limit():
    search = PlanSearch(GameRecord(deal(1), Rules()), Meter(Limits(max_nodes=100)))
    with pytest.raises(LimitReached):
        list(search.plans([0], 512, 0))


def test_it_goes_back_no_further_than_it_must():
    lost = LOST_BY_THE_LAST.split()
    advice = hint(deal(7), moves=lost, undo=True)
    assert advice.undo == 1
    assert advice.text.startswith("Undo 1 move. Then: ")
    assert replay(deal(7), [*lost[:-1], *advice.plan]).is_won
    assert hint(deal(7), moves=lost[:-1], undo=True).undo == 0
    assert hint(deal(7), moves=lost).certainly_lost


@pytest.mark.parametrize("undo", [False, True])
def test_known_cards_that_block_the_game_are_a_certain_loss(undo):
    advice = hint(parse(BLOCKED), undo=undo)
    assert (advice.certainly_lost, advice.blockers) == (True, (Card.parse("9D"),))
    assert advice.text.startswith("The game is certainly lost.\n9♦ in column 5 can never move.")
    assert set(map(str, advice.cause_cards)) == {"9D", "TS", "TC", "5D"}
    assert advice.winnable.high == 0


def test_a_stock_that_locks_the_game_is_a_certain_loss_with_every_column_unseen():
    advice = hint(deal(1).observe(stock_known=True), rules=Rules(draw=24), undo=True)
    assert (advice.certainly_lost, advice.blockers) == (True, ())


def test_a_game_entered_under_way_is_lost_only_from_there():
    start = replay(deal(7), LOST_BY_THE_LAST)
    advice = hint(start, undo=True)
    assert (advice.certainly_lost, advice.lost_since_entered) == (True, True)
    assert "from the position at which it was entered" in advice.text
    assert "Undo further in your game, or restart" in advice.text
    assert advice.cause in advice.text
    assert not hint(deal(14), undo=True).lost_since_entered
    assert "certainly lost from here" in hint(start, effort=0).text


@pytest.mark.parametrize("number", [14, 20, 22, 36, 37, 38, 43, 98])
def test_a_guided_loss_says_why_and_names_only_cards_that_were_seen(number):
    record = GameRecord(deal(number).observe(), Rules())
    assert not follow(deal(number), Rules(), record=record)[0]
    advice = hint(record.start, moves=record.moves, undo=True, effort=0)
    assert advice.cause_cards or "No short cause" in advice.cause
    stuck = re.findall(r"(\w+[♣♦♥♠]) in column (\d)", advice.cause)
    reached = explore(deal(number), Rules(), 300)
    for name, column in stuck:
        assert Card.parse(name) in (
            *record.start.hidden[int(column) - 1],
            record.start.shown[int(column) - 1][0],
        )
        assert Card.parse(name) not in reached.moved
    assert stuck or "No short cause" in advice.cause


def test_a_loss_to_the_clock_alone_says_so():
    advice = hint(deal(42), rules=Rules(clock=120), undo=True)
    assert advice.cause.startswith("Only the clock prevents a win")


def test_a_hard_clock_gets_an_unsettled_move_when_the_time_is_up(monkeypatch):
    monkeypatch.setattr(budget, "PATIENCE", 0.2)
    seconds = []
    rules = Rules(build="any-suit", clock=180)
    advice = hint(deal(5), rules=rules, undo=True, progress=seconds.append)
    assert (advice.limit, advice.plan, advice.certainly_lost) == ("timeout", (), False)
    assert advice.text.startswith("Not settled")
    assert advice.move in deal(5).legal_moves(rules=rules)
    assert seconds == sorted(seconds) != []


def test_a_clock_that_is_too_short_is_a_certain_loss():
    advice = hint(deal(1).observe(), rules=Rules(clock=60))
    assert "The clock allows 30 moves, and a win takes at least 60." in advice.text


def test_an_unlikely_win_is_announced_while_there_is_still_a_plan():
    advice = hint(deal(1).observe(), rules=Rules(draw=5, passes=1), undo=True)
    assert (advice.unlikely, advice.certainly_lost, bool(advice.plan)) == (True, False, True)
    assert advice.text.endswith("you may want to stop.")
    assert not hint(deal(1).observe(), undo=True).unlikely


def test_a_plan_ends_at_the_one_unknown_card_though_it_could_be_worked_out():
    piles = vars(deal(1)) | {"stock": (*deal(1).stock[:-1], None)}
    record = GameRecord(Observation(**piles), Rules(), hint(Observation(**piles), undo=True).plan)
    assert record.question is not None


def test_a_covered_card_that_was_drawn_may_stay_unknown():
    record = seen_in_play(deal(1), Rules(), ["draw"])
    record.correct(deal(1).stock[0], None)
    assert hint(record.start, moves=record.moves, undo=True).plan


def test_bad_moves_are_named():
    with pytest.raises(IllegalMoveError, match=r"move 1 \(KS-F\)"):
        hint(deal(1).observe(), moves="KS-F", undo=True)
    with pytest.raises(InvalidDealError, match="turned up in column 5 is face up after move 1"):
        hint(deal(1).observe(), moves="AH-F", undo=True)


def test_the_command(klondike):
    lost = LOST_BY_THE_LAST
    assert "Undo: 1\nMove: " in klondike("hint", 7, "--moves", lost, "--undo").stdout
    start = board_text(seen_in_play(deal(7), Rules(), lost.split()).start)
    seen = klondike("hint", "-", "--moves", lost, "--undo", "--json", stdin=start).stdout
    peeking_not = klondike("hint", 7, "--no-peek", "--moves", lost, "--undo", "--json").stdout
    assert json.loads(seen)["plan"] == json.loads(peeking_not)["plan"] != []


@pytest.mark.parametrize("flags", [[], ["--no-peek"]])
@pytest.mark.parametrize("board", [BLOCKED, BLOCKED.replace("stock: ??x24", "")])
def test_inside_hint_no_error_says_to_use_hint(klondike, board, flags):
    assert "klondike hint" not in klondike("hint", "-", "--effort", 0, *flags, stdin=board).stderr
