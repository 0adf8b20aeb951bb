"""Each bitboard function against the plain rules and plain counting."""

import random

import pytest

from solver.engine import bitboard
from solver.engine.cards import CARDS
from solver.engine.state import blank_state, build_of
from solver.game.rules import OPTIONS, Rules, fits

BUILDS = OPTIONS["build"].kind.choices


def cards_of(mask):
    return [card for code, card in enumerate(CARDS) if mask >> code & 1]


@pytest.mark.parametrize("name", BUILDS)
def test_parents_and_children_are_those_of_the_plain_rules(name):
    build = build_of(blank_state(Rules(build=name)))
    for code, card in enumerate(CARDS):
        assert cards_of(bitboard.parents(1 << code, build)) == [
            other for other in CARDS if fits(card, other, name)
        ]
        assert cards_of(bitboard.children(1 << code, build)) == [
            other for other in CARDS if fits(other, card, name)
        ]


@pytest.mark.parametrize("name", BUILDS)
def test_open_classes_and_surplus_are_counts(name):
    build, rng = build_of(blank_state(Rules(build=name))), random.Random(1)
    for _ in range(300):
        up, riders = rng.getrandbits(52), rng.getrandbits(48)
        open_, extra = bitboard.open_classes(up, riders, build), bitboard.surplus(up, riders, build)
        for code in range(52):
            peers, below = bitboard.classes(1 << code, build), bitboard.children(1 << code, build)
            spare = (up & peers).bit_count() - (riders & below).bit_count()
            assert open_ >> code & 1 == (spare > 0)
            assert (extra & below).bit_count() == max(-spare, 0)
