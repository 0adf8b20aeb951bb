"""Files of many deals, packed for a study."""

import pytest

from solver import InvalidDealError, deal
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
        (str(DEALS[0].observe()), "klondike hint"),
        ("", "found no deal"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "deals").write_text(text)
    with pytest.raises(InvalidDealError, match=message):
        load_deals(tmp_path / "deals")
