"""KPatience's saved games, the Microsoft Solitaire Collection's log, Green Felt's addresses."""

import pytest

from solver import InvalidDealError, Rules, deal, parse, replay
from solver.formats.apps import MAX_XML_LENGTH
from solver.formats.reading import read_entries
from solver.formats.sources import load_deals, open_deal
from solver.game.validate import cards_home

DEAL = deal(42)
RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king"
RANKS = RANK_NAMES.split()
SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}


def move(pile, position, cards, turn=None):
    turned = f' turn="face-{turn}"' if turn else ""
    inside = "".join(
        f'<card suit="{SUITS[c.suit]}" rank="{RANKS[c.rank - 1]}"{turned}/>' for c in cards
    )
    return f'<move pile="{pile}" position="{position}">{inside}</move>'


def save(*states, draw=3):
    dealt = move("talon", 0, DEAL.stock[::-1], "down")
    for index, (down, run) in enumerate(zip(DEAL.hidden, DEAL.shown, strict=True)):
        dealt += move(f"play{index}", 0, down, "down") + move(f"play{index}", index, run, "up")
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<kpat-game game-type="klondike" game-type-options="{draw}" deal-number="1">'
        f"<state>{dealt}</state>{''.join(states)}</kpat-game>"
    )


ACE_HOME = f"<state>{move('target2', 0, DEAL.shown[0])}</state>"
SEVEN_ON_EIGHT = (
    f'<state current="true">{move("play1", 2, DEAL.shown[5])}'
    f"{move('play5', 4, DEAL.hidden[5][-1:], 'up')}</state>"
)
DRAWN = [f"<state>{move('pile', n, DEAL.stock[n : n + 3], 'up')}</state>" for n in range(0, 24, 3)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_save_is_replayed_up_to_its_current_state(encoding):
    text = save(ACE_HOME, DRAWN[0], SEVEN_ON_EIGHT, DRAWN[1])
    assert parse(text.encode(encoding)) == replay(DEAL, "AH-F draw 7D-2")


def test_a_save_counts_its_passes():
    recycled = f"<state>{move('talon', 0, DEAL.stock[::-1], 'down')}</state>"
    assert parse(save(*DRAWN, recycled, DRAWN[0])) == replay(DEAL, "draw " * 8 + "recycle draw")


@pytest.mark.parametrize("draw", [1, 3])
def test_a_save_states_the_rules_of_its_game(draw):
    (entry,) = read_entries(save(draw=draw))
    assert (entry.layout, entry.layout.rules) == (DEAL, Rules(draw=draw, take_back=draw == 1))


def older_save(position):
    piles = {
        0: (position.stock[::-1], ()),
        3: ((), cards_home(position.foundations)),
        **dict(enumerate(zip(position.hidden, position.shown, strict=True), 5)),
        13: ((), position.waste),
    }
    text = '<!DOCTYPE kpat>\n<dealer id="18" options="3" number="1">\n'
    for index, (down, up) in piles.items():
        text += f'<pile index="{index}">'
        for card in (*down, *up):
            suit = "CDHS".index(card.suit)
            text += f'<card suit="{suit}" value="{card.rank}" faceup="{int(card in up)}"/>'
        text += "</pile>\n"
    return text + "</dealer>"


def test_the_older_save():
    position = replay(DEAL, "AH-F 2H-F 7D-2 draw")
    assert parse(older_save(position)) == position


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (save()[:-5], "broken XML"),
        (save().replace("klondike", "spider"), "not a game of Klondike"),
        (save().replace("play6", "play7"), "no place '0' in a pile 'play7'"),
        (save().replace("queen", "knave"), "'knave' is not a card"),
        (save(draw=0), "draw must be a whole number"),
        (save(f"<state>{move('play0', 1, DEAL.hidden[1])}</state>"), "face-down card on a face-up"),
        (older_save(DEAL).replace('value="13"', 'value="14"'), "holds what is not a card"),
        ('<!DOCTYPE dealer [<!ENTITY a "aa">]><dealer id="&a;"/>', "declares entities"),
        ("<dealer>" + " " * MAX_XML_LENGTH, "limit of 4 MB"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_save_names_its_cause(text, message):
    with pytest.raises(InvalidDealError, match=message):
        parse(text)


def test_a_log_gives_its_last_deal_and_asks_for_a_check():
    old, new = 10**60, 3 * 10**66 + 1
    log = (
        f"SolvableDeckAppComponent: seed {old}\r\n"
        f"12:00:01 SolitaireGameLogic::TryLoadGame was {old}, is {new} at 1700000000000\r\n"
        f"Telemetry {old} {'x' * 30_000}\r\n"
    )
    (entry,) = read_entries(log.encode("utf-16"))
    assert (entry.name, entry.layout) == (f"microsoft:{new}", deal(new, family="microsoft"))
    assert "Compare the board with your screen" in entry.notice
    with pytest.raises(InvalidDealError, match="has no deal number"):
        parse("SolitaireGameLogic::TryLoadGame failed after 20 ms")


@pytest.mark.parametrize(
    ("address", "draw"),
    [
        ("https://greenfelt.net/klondike?game=815", 1),
        ("http://www.GreenFelt.net/klondike3?from=mail&game=815#top", 3),
        (" greenfelt.net/klondike3/?game=815 ", 3),
    ],
)
def test_an_address_is_a_deal_with_its_draw(address, draw):
    entry, deals = open_deal(address), load_deals(address)
    assert (entry.name, entry.layout) == ("greenfelt:815", deal("greenfelt:815"))
    assert entry.rules() == deals.rules() == Rules(draw=draw)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("https://greenfelt.net/freecell?game=1", "'freecell' is not klondike"),
        ("https://greenfelt.net/klondike", "needs one game number"),
        ("https://greenfelt.net/klondike?game=0", "run from 1 to"),
    ],
)
def test_another_address_is_refused(address, message):
    with pytest.raises(InvalidDealError, match=message):
        open_deal(address)


def test_a_save_with_no_options_is_at_draw_1():
    assert parse(older_save(DEAL).replace('options="3"', "")).rules == Rules(draw=1)
