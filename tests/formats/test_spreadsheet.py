"""Deals in CSV files."""

import pytest

from solver import InvalidDealError, deal, parse
from solver.formats.line import deal_line
from solver.formats.other_solvers import write_digits
from solver.formats.reading import read_entries

NUMBERS = (10, 20, 30)
LINE = deal_line(deal(10))
CARD_COLUMNS = ",".join(f"card {n}" for n in range(1, 53))


def sheet(header, row):
    rows = [
        row.format(
            id=index,
            number=number,
            line=deal_line(deal(number)),
            cells=deal_line(deal(number)).replace(" ", ","),
            digits=write_digits(deal(number)),
        )
        for index, number in enumerate(NUMBERS, 7)
    ]
    return "\r\n".join([header, *rows, ""])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,deal", "{id},{line}"),
        ('"ID";"Cards";"Won"', '"{id}";"{line}";"yes"'),
        ("deal\tid", "{line}\t{id}"),
        ("\tdeal", "{id}\t{line}"),
        (",deal,note", '{id},{line},"lost, as ever"'),
        ("deal,cards", "{id},{line}"),
        ("id,deal", '{id},"{cells}"'),
        ("id,deal,won", "{id},{cells},no"),
        (f"id,{CARD_COLUMNS}", "{id},{cells}"),
        ("," + ",".join(map(str, range(52))), "{id},{cells}"),
        ("id,deck", "{id},{digits}"),
        ("id,deal", "{id},{number}"),
        ("game,seed", "{id}.0,{number}.0"),
        ("My deals,,\nSaved on 3 May,,\n,,\nid,deal,", "{id},{line},"),
        ("id,note,seed", '{id},"two lines,\n1,2,3",{number}'),
        ("#,deal", "{id},{line}"),
    ],
)
def test_a_header_and_an_id_column(header, row):
    entries = list(read_entries(sheet(header, row)))
    assert [entry.layout for entry in entries] == list(map(deal, NUMBERS))
    assert [entry.id for entry in entries] == ["7", "8", "9"]


def test_a_row_is_named_by_its_line_and_its_id():
    assert next(read_entries(sheet("id,deal", "{id},{line}"))).name == "line 2 (id 7)"


def test_a_header_over_cards_alone_and_a_repeated_one():
    assert len(list(read_entries(2 * sheet(CARD_COLUMNS, "{cells}")))) == 6


def test_columns_may_state_the_family_and_the_rules():
    (entry,) = read_entries("family,number,draw,passes,Take back\nsolvitaire,22,1.0,,FALSE")
    assert (entry.layout, entry.id) == (deal("solvitaire:22"), "solvitaire:22")
    assert entry.stated == {"draw": 1, "passes": None, "take_back": False}


def test_a_studys_rows_name_their_family_as_the_source():
    entries = read_entries("source,deal,verdict\nkpat,1,winnable\nown,1,winnable")
    assert [entry.id for entry in entries] == ["kpat:1", "1"]


def test_numbers_as_a_spreadsheet_shows_them():
    entries = read_entries('id;deal\n1;"1,234"\n2;1.234.000\n3;12 345\nTotal;1247579')
    assert [entry.name for entry in entries] == ["1234", "1234000", "12345"]


def test_numbered_columns_count_in_any_order():
    cards = dict(sorted((f"c{n}", card) for n, card in enumerate(LINE.split(), 1)))
    assert parse(f"id,{','.join(cards)}\n1,{','.join(cards.values())}") == deal(10)


def test_a_title_with_a_comma_is_no_header():
    for first_row in (12, 27, 51):
        wrapped = LINE.replace(" ", ",", first_row).replace(" ", "\n", 1)
        assert parse(f"Deal, 3 May\n{wrapped}") == deal(10)


def test_a_deal_above_a_header_is_not_passed_over():
    with pytest.raises(InvalidDealError, match="line 2"):
        list(read_entries(sheet("42\nid,deal", "{id},{line}")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"id,deal\n1,{LINE[:-3]}", "line 2: found 51 cards"),
        (f"id,deal\n1,{LINE}\n2,{LINE[:-1]}X", "line 3: '.X' is not a card"),
        (f"id,deal\n1,{LINE}\n2,", "line 3: this row has no deal in its cell 2"),
        (sheet(f"id,{CARD_COLUMNS}", "{id},{cells}").strip() + ",AH", "line 4: found 53 cards"),
        (f"id,deal,draw\n1,{LINE},0", "line 2: draw must be a whole number"),
        ("id,deal\n1,4.2E+17", r"line 2: '4.2E\+17' may have lost digits"),
        ("id,deal\n1,42\n2,1,234", "line 3: this row has 3 cells, the header 2"),
        ('id,deal,note\n1,42,"open\n2,43,', "lines 2-3: a cell's quotes are never closed"),
        (f"stock,tableau\n{LINE[84:]},{LINE[:83]}", "put the stock after the seven columns"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_row_names_its_cause(text, message):
    with pytest.raises(InvalidDealError, match=message):
        list(read_entries(text))
