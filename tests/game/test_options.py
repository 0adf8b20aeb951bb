"""The rule options: their values, their text, which are looser than which, and scopes."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from solver import Card, IllegalMoveError, InvalidDealError, InvalidOptionError, Rules, replay
from solver.game.cards import PACK
from solver.game.rules import (
    HOUSE_RULES,
    OPTIONS,
    USUAL_GAME,
    Scope,
    canonical,
    fits,
    rule_fields,
    strictest_first,
    win_carries,
)
from tests.game.test_rules import cards, late

GRID = [
    Rules(draw=draw, passes=passes, take_back=back, clock=clock, spaces=spaces, build=build)
    for draw, passes, back, clock, spaces, build in product(
        (1, 3),
        (2, None),
        (False, True),
        (100, None),
        *(OPTIONS[n].kind.choices for n in ("spaces", "build")),
    )
]


def test_values_are_taken_as_a_data_frame_gives_them():
    assert repr(Rules(passes=3.0, draw=np.float64(1))) == repr(Rules(passes=3, draw=1))
    assert Rules(take_back=np.False_).take_back is False
    for missing in (float("inf"), np.nan, pd.NA):
        assert Rules(passes=missing).passes is None
    frame = pd.DataFrame({"passes": [3, None], "take_back": [True, False], "clock": [np.inf, 60]})
    assert [Rules(**row) for _, row in frame.iterrows()] == [
        Rules(passes=3),
        Rules(take_back=False, clock=60),
    ]


@pytest.mark.parametrize(
    "options", [{"passes": 2.5}, {"passes": -np.inf}, {"take_back": "no"}, {"spaces": "queen"}]
)
def test_other_values_are_refused_by_name(options):
    with pytest.raises(InvalidOptionError, match=next(iter(options))):
        Rules(**options)


def test_every_option_reads_back_from_its_text_and_its_fields():
    for rules in GRID:
        assert Rules(**rule_fields(rules)) == rules
        for name, option in OPTIONS.items():
            assert option.read(option.kind.write(getattr(rules, name))) == getattr(rules, name)


def test_text_is_read_as_people_type_it():
    assert OPTIONS["clock"].read("5:00") == 300
    assert OPTIONS["build"].read(" Same suit") == "same-suit"
    with pytest.raises(InvalidOptionError, match="clock"):
        OPTIONS["clock"].read("nan")


def test_options_at_their_default_are_neither_stored_nor_printed():
    assert rule_fields(Rules(pace=1)) == {"draw": 3, "passes": None, "take_back": True}
    assert canonical(Rules(pace=1, spaces="any")) == Rules(spaces="any")
    assert str(Rules(passes=1, take_back=False, clock=60, build="same-suit")) == (
        "draw 3, 1 pass, no take-backs, 60 s clock at an assumed 2 s a move, build by suit"
    )


def test_wins_carry_only_to_looser_house_rules():
    carried = {
        (getattr(strict, name), getattr(loose, name))
        for name in ("spaces", "build")
        for strict, loose in product(
            [Rules(**{name: c}) for c in OPTIONS[name].kind.choices], repeat=2
        )
        if strict != loose and win_carries(strict, loose)
    }
    assert carried == {
        *[("none", "king"), ("none", "any"), ("king", "any")],
        *[("alternate", "any-suit"), ("same-suit", "any-suit")],
    }


def test_strict_rules_sort_before_loose_ones():
    for strict, loose in product(GRID, repeat=2):
        if strict != loose and win_carries(strict, loose):
            assert strictest_first(strict) < strictest_first(loose)


def test_a_scope_leaves_out_every_option_that_it_does_not_name():
    assert Rules(draw=1) not in Scope(passes=None)
    assert USUAL_GAME.outside(Rules(draw=1, spaces="none")) == ["spaces stay empty"]
    assert all(rules in HOUSE_RULES for rules in GRID)


@pytest.mark.parametrize(
    ("build", "parents"), [("alternate", "8C 8S"), ("same-suit", "8H"), ("any-suit", "8C 8D 8H 8S")]
)
def test_what_a_card_fits_on(build, parents):
    assert tuple(card for card in PACK if fits(Card.parse("7H"), card, build)) == cards(parents)


def test_what_may_enter_an_empty_column():
    assert late().play("QH-1", rules=Rules(spaces="any")).shown[0] == cards("QH")
    with pytest.raises(IllegalMoveError, match="no card may enter empty column 1"):
        late().play("KS-1", rules=Rules(spaces="none"))


def test_runs_are_checked_by_the_build_in_force():
    by_any = replay(late(), "QC-3", rules=Rules(build="any-suit"))
    assert replace(by_any, recycles=1).shown[2] == cards("KC QC")
    with pytest.raises(InvalidDealError, match="QC cannot lie on KC when columns build by alt"):
        by_any.legal_moves(rules=Rules())
