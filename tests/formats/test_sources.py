"""Files of many deals, packed for a study."""

import pytest

from solver import InvalidDealError, Rules, deal, parse
from solver.formats.line import deal_line
from solver.formats.sources import load_deals
from solver.game.cards import PACK
from solver.game.position import all_cards

DEALS = [deal(number) for number in range(3)]
TEXT = "".join(deal_line(position) + "\n" for position in DEALS)


@pytest.mark.parametrize("text", [TEXT, TEXT.rstrip(), TEXT.lower(), "0\n1\n2\n"])
def test_plain_and_other_files_pack_alike(tmp_path, text):
    (tmp_path / "deals").write_text(text)
    packs = load_deals(tmp_path / "deals").packs
    assert [PACK[index] for index in packs] == [c for one in DEALS for c in all_cards(one)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + deal_line(DEALS[0]).replace("AH", "AS"), "deals, line 4: AS appears twice"),
        (TEXT + str(DEALS[0].play("draw")), "line 4: this needs fresh deals"),
        (str(DEALS[0].observe()), "line 1: some cards are unknown"),
        ("", "found no deal"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "deals").write_text(text)
    with pytest.raises(InvalidDealError, match=message):
        load_deals(tmp_path / "deals")


@pytest.mark.parametrize("order", ["columns", "dealt", "stock-reversed"])
@pytest.mark.parametrize("text", [TEXT, TEXT.lower()])
def test_a_line_order_holds_for_every_line(tmp_path, order, text):
    (tmp_path / "deals").write_text(text)
    deals = load_deals(tmp_path / "deals", order)
    expected = [all_cards(parse(line, line_order=order)) for line in TEXT.splitlines()]
    assert [PACK[index] for index in deals.packs] == [card for cards in expected for card in cards]
    assert len(deals.notices) == 1


def test_a_list_keeps_its_deals_numbers():
    deals = load_deals(f"10\nsolvitaire:22\n{deal_line(DEALS[0])}")
    assert deals.names == ("10", "solvitaire:22", "")
    assert load_deals(TEXT).names == ()


def test_numbers_too_long_for_a_study_become_a_list():
    deals = load_deals(f"microsoft:{10**60}-{10**60 + 1}")
    assert deals.names == (f"microsoft:{10**60}", f"microsoft:{10**60 + 1}")
    assert [PACK[index] for index in deals.packs[52:]] == all_cards(deal(deals.names[1]))


def test_deals_that_state_different_rules_are_refused_unless_that_rule_is_given():
    deals = load_deals(f"{DEALS[0]}\ndraw: 1\npasses: 1\n\n{DEALS[1]}\ndraw: 1\npasses: 2")
    assert deals.rules({"passes": 3}) == Rules(draw=1, passes=3)
    with pytest.raises(InvalidDealError, match="some state 1 pass and others 2 passes"):
        deals.rules()
