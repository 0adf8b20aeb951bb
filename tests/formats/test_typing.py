"""Deals as people type and save them."""

import pytest

from solver import Card, InvalidDealError, Observation, deal, parse
from solver.formats.line import deal_line
from solver.formats.reading import read_entries
from solver.formats.spelling import read_cards
from solver.formats.text import MAX_BYTES

DEAL = deal(42)
LINE = deal_line(DEAL)
NAMES = LINE.split()
CARDS = [Card.parse(name) for name in NAMES]
POLISH_SUITS = {"C": "trefl", "D": "karo", "H": "kier", "S": "pik"}
POLISH = ", ".join(
    f"{card.symbol[:-1].replace('J', 'W').replace('Q', 'D')} {POLISH_SUITS[card.suit]}"
    for card in CARDS
)


def in_rows(*sizes):
    names = iter(NAMES)
    return "\n".join(" ".join(next(names) for _ in range(size)) for size in sizes)


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("10h Th tH 10♥ T♡ 10 ♥ ♥10", "TH " * 7),
        ("ten of hearts, Queen of Spades; 7 clubs A diamond", "TH QS 7C AD"),
        ("W pik D kier Dkaro 10 trefl", "JS QH QD TC"),
        ("as kier as AS pik Król karo dama trefl walet pik", "AH AS AS KD QC JS"),
        ("DD WH AD", "QD JH AD"),
        ("K♠D♦10♣", "KS QD TC"),
    ],
)
def test_spellings(text, cards):
    assert read_cards(text) == [Card.parse(name) for name in cards.split()]


@pytest.mark.parametrize(
    "text",
    [
        LINE.lower(),
        LINE.replace("T", "10"),
        LINE.replace(" ", ","),
        LINE.replace(" ", "; "),
        LINE.replace(" ", "\u00a0"),
        LINE.replace(" ", "\n"),
        ",".join(f'"{name}"' for name in NAMES) + "\n,,,\n",
        " ".join(card.symbol + "\ufe0f" for card in CARDS),
        POLISH,
        in_rows(1, 2, 3, 4, 5, 6, 7, 24),
        in_rows(28, 24),
        f"Hard as nails, 3 May\n\n# from the train\n{LINE}  # lost twice\n\n",
        f"Title: 2024\n{LINE}",
        LINE.replace("QD", "??"),
        "??" + LINE[2:],
        f"```text\n\x1b[32m{LINE}\x1b[0m\n```",
        "42",
        "My favourite\nown: 42 // at last",
    ],
)
def test_ways_to_type_one_deal(text):
    assert parse(text) == DEAL


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert parse(f"Mój pasjans{newline}{POLISH}{newline}".encode(encoding)) == DEAL


@pytest.mark.parametrize("first", ['"42"', ",".join(f'"{name}"' for name in NAMES)])
def test_a_quoted_first_row_is_a_deal_and_not_a_title(first):
    assert [entry.layout for entry in read_entries(f"{first}\n1")] == [DEAL, deal(1)]


def test_two_unknown_cards_make_an_observation():
    seen = parse(" ".join([*NAMES[:50], "??x2"]))
    assert isinstance(seen, Observation)
    assert seen.stock == (*DEAL.stock[:22], None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no deal"),
        ("# nothing\n", "found no deal"),
        (LINE.replace("7S", "AH").replace("KD", "8S"), "AH appears twice; 8S .*; missing KD 7S"),
        (LINE[:-3], "line 1: found 51 cards, not 52; missing TD"),
        (LINE + " AH", "found 53 cards, not 52; AH appears twice"),
        (f"{LINE}\n\n{LINE[:-3]}\n{LINE}", "line 3: found 51 cards"),
        (f"{LINE[:-3]}\n{LINE}", "line 1: found 51 cards"),
        (f"{LINE}\nand another\n{LINE}", "line 2: 'and' is not a card"),
        (f"{LINE.replace('7S', '7X')}\n{LINE}", "line 1: '7X' is not a card"),
        (f"{LINE.replace(' ', '')}\n{LINE}", "line 1: .* is not a card"),
        (f"my deal is {' and '.join(NAMES)}\n{LINE}", "line 1: 'my' is not a card"),
        (LINE.replace("7S", "7K"), "'7K' is ambiguous: K could be kier or karo"),
        (LINE.replace("KD", "DK"), "'DK' is ambiguous"),
        (LINE.replace("AH", "1H"), "the ranks are A, 2 to 10"),
        (LINE.replace("AH", "A H"), "needs a suit joined to it"),
        ("AH 8S TH 9D 2H 7D 3S", "found 7 cards.*visible cards do not fix a deal"),
        (in_rows(7, 6, 5, 4, 3, 2, 1, 24), "lines 1-8: .*rows or columns"),
        (in_rows(24, 1, 2, 3, 4, 5, 6, 7), "rows or columns"),
        (f"{LINE}\n{LINE}", "expected one deal, but found another: line 2"),
        (f"solvitare:22\n{LINE}", "line 1: 'solvitare' is not a family"),
        (f"solvitaire 22\n{LINE}", "line 1: 'solvitaire' is not a card"),
        (f"4x\n{LINE}", "line 1: '4x' is not a card"),
        (f"{NAMES}\n{LINE}", "line 1: .* is not a card"),
        ("1-10", "not one deal number"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        ("4x", "'4x' is not a card; nor is the line a deal number"),
        ("#\n" * 1_000_001, "limit of 1,000,000 lines"),
        ("A" * 20_001, "line 1: longer than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_deal_names_its_cause(text, message):
    with pytest.raises(InvalidDealError, match=message):
        parse(text)


def test_too_large_an_input_is_refused():
    with pytest.raises(InvalidDealError, match="limit of 64 MB"):
        parse(bytes(MAX_BYTES + 1))


BOARD = """
    1: AH
    2: ?? 8S
    column 3: ?? ?? TH 9C
    4:
    5: ??x4 | 2H
    6: ??x5 7D
    7: ??x6 3S

    Stock: 4H ??x20
    Waste: ?? ?? KD
    Foundations: 2C AS
    Passes used: 1
"""


def test_a_typed_board():
    seen = parse(BOARD)
    assert [len(down) for down in seen.hidden] == [0, 1, 2, 0, 4, 5, 6]
    assert seen.shown[2:4] == ((Card(10, "H"), Card(9, "C")), ())
    assert (seen.stock[0], seen.waste[-1]) == (Card(4, "H"), Card(13, "D"))
    assert (seen.foundations, seen.recycles) == ((2, 0, 0, 1), 1)


def test_a_fresh_board_needs_no_bars():
    assert parse(str(DEAL).replace("|", "")) == DEAL


def test_a_draw_above_a_board_belongs_to_that_board():
    entries = read_entries(f"{DEAL}\n\ndraw: 1\n{deal(1)}")
    assert [entry.draw for entry in entries] == [None, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TH 9C", "TH 9D", "column 3 has an impossible run: 9D cannot lie on TH"),
        ("    4:\n", "", "no line for column 4"),
        ("??x20", "??x19", "found 51 cards"),
        (" ??x20", "", "found 32 cards.*write \\?\\? for each card that you cannot see"),
        ("7D", "7Z", "line 7: '7Z' is not a card"),
        ("Waste", "Wast", "line 11: 'wast' is not a board's label"),
        ("6: ", "5: ", "line 7: '5' was already given on line 6"),
        ("2C AS", "2C 3C", "give a suit's top card"),
        ("used: 1", "used: one", "line 13: passes used must be a whole number"),
        ("| 2H", "| 2H | AC", "line 6: a column has one"),
    ],
)
def test_a_wrong_board_names_its_cause(old, new, message):
    with pytest.raises(InvalidDealError, match=message):
        parse(BOARD.replace(old, new))
