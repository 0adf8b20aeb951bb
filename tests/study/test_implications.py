from itertools import permutations, product

import numpy as np
import pytest

from solver import Limits, Rules, rate
from solver.game.rules import strictest_first, win_carries
from solver.study import follow_ups

LIMITS = Limits(max_nodes=2000)
GRID = [
    Rules(draw=draw, passes=passes, take_back=take_back)
    for draw, passes, take_back in product((1, 2, 3, 4, 6), (1, 3, None), (True, False))
]


def verdicts(study):
    frame = study.deals.to_pandas()
    return {label: rows["verdict"].to_numpy() for label, rows in frame.groupby("label")}


@pytest.fixture(scope="module")
def searched():
    study = rate("1-120", rules=GRID, limits=LIMITS, imply=False)
    assert not any(row["implied"] for row in study.summary)
    return verdicts(study)


def exceptions(searched, strict, loose):
    return ((searched[str(strict)] == "winnable") & (searched[str(loose)] == "unwinnable")).sum()


def test_every_implication_holds_with_the_shortcut_off(searched):
    carried = [pair for pair in permutations(GRID, 2) if win_carries(*pair)]
    assert len(carried) == 12 * 6 * 3 - len(GRID)  # Dividing draws, rising passes, take-backs.
    assert sum(exceptions(searched, *pair) for pair in carried) == 0


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        (Rules(draw=3, passes=1), Rules(draw=2, passes=1)),
        (Rules(draw=6), Rules(draw=4)),
        (Rules(draw=1), Rules(draw=3)),
        (Rules(passes=3), Rules(passes=1)),
    ],
    ids=str,
)
def test_what_is_not_implied_has_exceptions(searched, strict, loose):
    assert not win_carries(strict, loose)
    assert exceptions(searched, strict, loose) > 0


def test_the_shortcut_changes_no_verdict_and_its_wins_replay(searched, monkeypatch):
    monkeypatch.setattr(follow_ups, "certify", lambda *_: "unconfirmed")  # Only wins matter here.
    study = rate("1-120", rules=GRID, limits=LIMITS, verify=True)
    for label, implied in verdicts(study).items():
        settled = searched[label] != "unknown"
        assert np.array_equal(implied[settled], searched[label][settled])
    assert all(row["verified"] == row["won"] for row in study.summary)
    assert sum(row["implied"] for row in study.summary) > 1000
    assert all(row["nodes"] == 0 for row in study.deals if row["implied"])


def test_a_win_never_carries_across_draws_on_a_clock():
    assert not win_carries(Rules(draw=3, clock=300), Rules(draw=1, clock=300))
    assert not win_carries(Rules(draw=3), Rules(draw=3, clock=300))
    assert not win_carries(Rules(clock=300, pace=2), Rules(clock=300, pace=3))
    assert win_carries(Rules(clock=300, pace=3), Rules(clock=300, pace=2))
    assert win_carries(Rules(clock=300), Rules())


def test_stricter_rules_are_searched_first():
    for strict, loose in permutations([*GRID, Rules(clock=300), Rules(clock=200)], 2):
        assert not win_carries(strict, loose) or strictest_first(strict) < strictest_first(loose)
