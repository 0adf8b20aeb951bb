import re

from solver import Card, deal
from solver.game.drawing import board_html, picture

CARD = r"(?:10|[2-9AJQK])[♣♦♥♠]"
DEAL = deal(14)
CORE = (DEAL.hidden[6][0], DEAL.shown[5][0], DEAL.stock[4])


def test_a_picture_names_only_the_core_and_keeps_every_place():
    drawn = picture(DEAL, core=CORE)
    assert set(map(Card.parse, re.findall(CARD, drawn))) == set(CORE)
    assert drawn.count("..") == 52 - len(CORE)
    for row, whole in zip(drawn.splitlines()[:8], picture(DEAL).splitlines(), strict=False):
        assert all(whole[at.start() : at.end()] == at[0] for at in re.finditer(CARD, row))


def test_a_notebook_fades_every_card_but_the_core():
    spans = re.findall(rf'<span style="([^"]*)">({CARD})<', board_html(DEAL, core=CORE))
    assert len(spans) == 52
    assert {Card.parse(name) for style, name in spans if "opacity" not in style} == set(CORE)
    assert "opacity" not in board_html(DEAL)
