"""A leg becomes exact moves, or is refused."""

import numpy as np
import pytest

from solver import Card, Rules, replay
from solver.engine.cards import CODES
from solver.engine.moves import decode_line
from solver.engine.route import TO_COLUMN, TO_FOUNDATION, TO_SPACE, carry
from solver.engine.state import decode, encode
from tests.game.test_rules import late

ANY = Rules(spaces="any")


def carried(position, card, onto, rules):
    state, line = encode(position, rules), np.zeros(99, np.int16)
    count = carry(state, line, 0, CODES[Card.parse(card)], onto)
    if count < 0:
        return None
    assert decode(state) == replay(position, decode_line(line[:count]), rules=rules)
    return " ".join(map(str, decode_line(line[:count])))


@pytest.mark.parametrize(
    ("card", "onto", "rules", "line"),
    [
        ("QD", TO_COLUMN, Rules(), "draw QD-3"),
        ("KD", TO_COLUMN, Rules(), None),
        ("JC", TO_FOUNDATION, Rules(), None),
        ("QH", TO_FOUNDATION, Rules(), None),
        ("9H", TO_COLUMN, ANY, None),
        ("TC", TO_COLUMN, Rules(take_back=False), None),
        ("JD", TO_COLUMN, ANY, "JD-4"),
        ("JD", TO_SPACE, ANY, "JD-1"),
    ],
)
def test_a_leg(card, onto, rules, line):
    assert carried(late(), card, onto, rules) == line


def test_a_column_is_emptied_for_a_card_that_needs_one():
    full = replay(late(), "JD-1 TC-6 TS-7", rules=ANY)
    assert carried(full, "QC", TO_COLUMN, ANY) == "JD-4 QC-1"
