"""`klondike deal`."""

import json

import pytest

from solver import deal, parse
from solver.formats.line import deal_line
from solver.formats.writing import WRITERS

LINES = "".join(deal_line(deal(number)) + "\n" for number in (1, 2, 3))


def test_it_prints_deal_lines(klondike):
    assert klondike("deal", "1-3").stdout == klondike("deal", "--deals", "1-3").stdout == LINES


@pytest.mark.parametrize("flags", [["--json"], *(["--format", name] for name in WRITERS)])
def test_whatever_it_prints_converts_back(klondike, flags):
    assert klondike("deal", "-", stdin=klondike("deal", "1-3", *flags).stdout).stdout == LINES


def test_hide_writes_what_a_player_sees(klondike):
    assert parse(klondike("deal", 7, "--hide", "--format", "board").stdout) == deal(7).observe()


def test_a_part_played_game_keeps_its_draw(klondike):
    position = deal(42).play("AH-F")
    text = klondike("deal", str(position), "--format", "sigoden", "--draw", 1).stdout
    assert klondike("deal", text).stdout == f"{position}\ndraw: 1\n"
    assert json.loads(klondike("deal", text, "--json").stdout)["draw"] == 1


def test_a_format_that_cannot_hold_the_game_is_refused(klondike):
    result = klondike("deal", str(deal(42).play("draw")), "--format", "digits")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "cannot hold a part-played game" in result.stderr


def test_board_text_states_the_rules_typed(klondike):
    text = klondike("deal", 42, "--format", "board", "--vegas", "--spaces", "any").stdout
    assert text == f"{deal(42)}\ndraw: 3\npasses: 3\nspaces: any\nvegas: yes\n"
    assert klondike("deal", text, "--format", "board").stdout == text
