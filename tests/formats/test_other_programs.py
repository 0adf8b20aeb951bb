"""Other programs' formats and deal numbers, against deals that those programs printed."""

import json
import textwrap

import pytest

from solver import Card, InvalidDealError, Rules, deal, parse
from solver.engine.cards import decode_cards
from solver.formats.families import FAMILIES, DealRange, read_range
from solver.formats.line import deal_line
from solver.formats.reading import read_entries
from solver.game.position import all_cards

# PySolFC's deal 24, spelled out independently in each format.
DEAL = deal("pysol:24")
STOCK = "TC TS AD 4D QS 3H 3S JH TD KC 8H 8S 4S 4H KS 6D 8D 7C JD 9D 2H QD 3D AS"
COLUMNS = [
    column.split()
    for column in (
        "5C",
        "7H 9H",
        "2D 9S AC",
        "5D QH 5S 8C",
        "QC 2C JS 3C 7D",
        "5H 7S KD 9C JC 6S",
        "4C AH 2S 6C 6H TH KH",
    )
]
PYSOL_ROWS = ["".join(f"<{card}> " for card in column[:-1]) + column[-1] for column in COLUMNS]
PYSOL = "\n".join([f"Talon: {STOCK}", *PYSOL_ROWS])
ROW_ORDER = [column[row] for row in range(7) for column in COLUMNS[row:]] + STOCK.split()
DIGITS = "".join(f"{Card.parse(c).rank:02}{'CDHS'.index(c[1]) + 1}" for c in ROW_ORDER)
DIAGRAM = "\n".join(
    [" 0:"]
    + [f" {n}: {c[-1]} {''.join('-' + x for x in c[-2::-1])}" for n, c in enumerate(COLUMNS, 1)]
    + [f" 8: {STOCK}", " 9:", "10:", "11:", "12:", "Minimum Moves Needed:  85"]
)


def as_json(**changes):
    piles = [[card.lower() for card in column[:-1]] + column[-1:] for column in COLUMNS]
    fields = {"tableau piles": piles, "stock": STOCK.split()[::-1]} | changes
    return json.dumps(fields, indent=1)


def symbols(names):
    return "".join(Card.parse(name).symbol for name in names).replace("10", "T")


@pytest.mark.parametrize(
    "text",
    [
        DIGITS,
        textwrap.fill(DIGITS, 56),
        textwrap.fill(DIGITS, 3),
        PYSOL,
        PYSOL.replace("<", "").replace(">", "").replace("TH", "10H"),
        PYSOL.replace("<KD>", "?"),
        f"Foundations: H-0 C-0 D-0 S-0\nTalon: ==> {STOCK} <==\n: " + "\n: ".join(PYSOL_ROWS),
        f"nolaT: {STOCK}\n" + "\n".join(" ".join(c)[::-1].lower() for c in COLUMNS),
        DIAGRAM,
        f"{DIAGRAM}\n\nSolved in 99 moves. Took 20 ms.\n3C F3 DR3 W4\nNEW 47-4",
        f"{PYSOL}\nMinimum Moves Needed: 85\nImpossible. Max cards in foundation 3.",
        as_json(),
        as_json().replace(",", "\n,"),
        as_json(foundation=[[], [], [], []]),
        as_json(**{"tableau piles": COLUMNS}),
        f"Stock: {symbols(STOCK.split()[::-1])}\n"
        + "\n".join(f"Tableau{len(c)}: {symbols(c[:-1])}|{symbols(c[-1:])}" for c in COLUMNS),
    ],
    ids=lambda text: text[:12],
)
def test_each_format_is_read_in_its_own_order(text):
    assert parse(text) == DEAL


def test_json_has_the_top_of_the_waste_last_and_foundations_in_any_slot():
    text = as_json(stock=STOCK.split()[:2:-1], waste=["10C", "10S"], foundations=[["AD"], []])
    assert parse(text) == DEAL.play("draw", rules=Rules(draw=3)).play("AD-F")


def test_a_game_line_is_a_klondike_solver_number():
    assert parse("#a comment\nGAME: 37547") == deal(37547, family="klondike-solver")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DIGITS[:93], "93 digits, which is 31 cards"),
        (f"{DIGITS[:-3]}\n{DIGITS}", "line 1: found 153 digits"),
        (textwrap.fill(DIGITS[:-3], 3), "lines 1-51: found 153 digits"),
        ("7" * 68, "or is a number such as microsoft:N"),
        (DIGITS[:-1] + "5", "card 52 is 015"),
        ("Ran: 12", "KSolve's 'Ran:' numbers"),
        (f"R 12\n{DIGITS}", "KSolve's 'Ran:' numbers"),
        (PYSOL.replace("Talon", "naloT"), "line 3: .*face-up card comes first"),
        (PYSOL.rpartition("\n")[0], "found 6 columns"),
        (f"Foundations: H-A C-0 D-0 S-0\n{PYSOL}", "only as a fresh deal"),
        (DIAGRAM.replace(" 9:", " 9: AH"), "only as a fresh deal"),
        (as_json().replace('"7h"', '"##"'), "--deal-only"),
        (as_json().replace('"2d"', '"2D"'), "column 3 has a face-down card .* on a face-up one"),
        (as_json(**{"tableau piles": COLUMNS[:4]}), "4 columns and 34 cards"),
        (as_json(stock=7), '"stock" holds 7 where a list belongs'),
        (as_json().replace('"7h",', '"7h"'), "line 8: broken JSON"),
        ('{"stock": [], "stock": []}', "appears more than once"),
        ('{"cards": []}', 'needs the key "tableau piles"'),
        ("[" * 5000, "nested too deeply|broken JSON"),  # How deep json can go depends on Python.
        ('{"stock": [\n' + '"AH",\n' * 20_000, "over the limit of 50,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_names_its_cause(text, message):
    with pytest.raises(InvalidDealError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("42", "AH 7S 8S 3H 6C TH QH", "QC 5S 9S TD"),
        ("solvitaire:22", "8D QH 3D 8S 5S 9H 6H", "KS 7C 9D 3S"),
        ("greenfelt:815", "JD TD 8D 8S 5H 3H 3S", "QS 8C 9C 6D"),
        ("klondike-solver:37547", "AH 7D 4H 2H AC QH 9S", "5C QS KH 3C"),
        ("pysol:32001", "2C 6S QC 5S 7H TS 8H", "3S 8C 9H 7C"),
        ("pysol:ms100000", "QH TD 4C 7D TH QD AD", "3C AS QC 4H"),
        ("kpat:88783540", "7H 7C 4C QS QD 4D 9D", "6C 2D 3H 8H"),
        (
            "microsoft:37529377358585594134454298882350599254635682470701937210952436445911",
            "6C QH AC 4H KS 3H",
            "AH 7C 3S QS 2D",
        ),
    ],
)
def test_deal_numbers_never_change(name, start, end):
    line = deal_line(deal(name))
    assert (line[: len(start)], line[-len(end) :]) == (start, end)
    (entry,) = read_entries(name)
    assert (entry.layout, entry.name) == (deal(name), name)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("pysol:#32000", "pysol:32000"),
        ("PySol: #32000", "pysol:32000"),
        ("pysol: MS24", "pysol:24"),
        ("#42", "42"),
        ("042", "42"),
    ],
)
def test_numbers_as_games_show_them(typed, name):
    assert parse(typed) == parse(f"{typed}\r\n".encode()) == deal(typed) == deal(name)


@pytest.mark.parametrize("family", FAMILIES)
def test_dealing_in_bulk_agrees_at_both_ends_of_a_family(family):
    _, lowest, highest, _ = FAMILIES[family]
    for deals in (DealRange(family, lowest, lowest + 20), DealRange(family, highest - 2, highest)):
        in_bulk = [decode_cards(row) for row in deals.codes()]
        assert in_bulk == [all_cards(entry.layout) for entry in deals]


@pytest.mark.parametrize(
    "number", [-1, 2**63, "greenfelt:0", "kpat:0", "ms5", "chess:1", "1-2", "x", 1.5, True]
)
def test_a_bad_deal_number_is_refused(number):
    with pytest.raises(InvalidDealError):
        deal(number)


def test_ranges():
    assert read_range("Solvitaire:5-7") == DealRange("solvitaire", 5, 7)
    assert [entry.name for entry in read_range("9-10")] == ["9", "10"]
    assert read_range("deals.txt") is None
    with pytest.raises(InvalidDealError, match="lower number first"):
        read_range("10-9")
