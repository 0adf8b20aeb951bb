"""Rules that a text or an app states travel with the position, unless the caller gives others."""

import pytest

import solver
from solver import IllegalMoveError, Rules, deal, parse, replay, solve
from solver.game.stated import resolve_rules

ONE_PASS = Rules(draw=1, passes=1)
TEXT = f"{deal(42)}\ndraw: 1\npasses: 1"


def test_solve_heeds_the_rules_in_the_text():
    assert solve(parse(TEXT), shorten=False).verdict == "unwinnable"
    assert solve(parse(TEXT), rules=Rules(), shorten=False).verdict == "winnable"
    assert solve(parse(TEXT, rules=Rules()), shorten=False).verdict == "winnable"


def test_the_rules_go_wherever_the_position_goes():
    start = parse(TEXT)
    later = replay(start.play("draw"), "draw")
    assert len(later.waste) == 2
    assert later.observe().rules == parse(str(later)).rules == ONE_PASS
    assert solver.Move.parse("recycle") not in replay(start, "draw " * 24).legal_moves()


def test_the_clock_runs_down():
    later = replay(parse(f"{deal(42)}\nclock: 7"), "AH-F draw")
    assert later.rules == Rules(clock=3)
    with pytest.raises(IllegalMoveError, match="the clock has run out"):
        later.play("draw").play("draw")


@pytest.mark.parametrize(
    ("stated", "given", "vegas", "rules"),
    [
        ({"draw": 1, "passes": 2}, {"passes": 3}, False, Rules(draw=1, passes=3)),
        ({"draw": 1, "passes": 2}, {}, True, ONE_PASS),
        ({"draw": 1}, {"passes": None}, True, Rules(draw=1)),
        ({"vegas": True}, {}, False, Rules(passes=3)),
        ({"vegas": True, "passes": 2}, {}, False, Rules(passes=2)),
        ({"app": "kpat"}, {}, False, Rules(draw=1)),
        ({"app": "kpat"}, {}, True, ONE_PASS),
        ({"app": "kpat", "draw": 1}, {"draw": 3}, False, Rules(take_back=False)),
        ({"app": "kpat"}, {"draw": 3, "take_back": True}, False, Rules()),
        ({"app": "pysol"}, {"draw": 3}, False, Rules()),
    ],
)
def test_who_has_the_last_word(stated, given, vegas, rules):
    assert resolve_rules(stated, given, vegas) == rules


@pytest.mark.parametrize("name", ["kpat:756", "pysol:24", "pysol:ms24"])
def test_an_apps_number_brings_its_rules(name):
    assert deal(name).rules == parse(name).rules == Rules(draw=1)
