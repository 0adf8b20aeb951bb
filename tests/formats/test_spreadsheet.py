"""Deals in CSV files."""

import json
import re

import pytest

from solver import InvalidDealError, Rules, deal, parse
from solver.formats.line import deal_line
from solver.formats.other_solvers import write_digits, write_sigoden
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


def names_and_rules(text):
    return [(entry.name, entry.layout.rules) for entry in read_entries(text)]


SHUFFLE = [(7 * n + 3) % 52 for n in range(52)]
INTEGERS = " ".join(map(str, SHUFFLE))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (f"seed,cards\n1,{INTEGERS}", "cards"),
        (f'seed,x\n1,"{SHUFFLE}"', "x"),
        (f"seed;x\n1;{'-'.join(map(str, SHUFFLE))}", "x"),
        (f"seed,x\n1,{''.join(f'{n:02}' for n in SHUFFLE)}", "x"),
        (f"seed,x\n1,{' '.join(f'kaart_{n}' for n in SHUFFLE)}", "x"),
        (f"seed,cards\n1,{INTEGERS[:40]}", "cards"),
        (f"seed,cards\n1,\n2,{LINE}", "cards"),
        ("seed,seen\n1,AH 8S TH 9D 2H 7D 3S", "seen"),
        (f"id,deal\n1,{INTEGERS}", "deal"),
        (f"id,cards\n1,{INTEGERS}", "cards"),
        (f"seed,{CARD_COLUMNS}\n1,{INTEGERS.replace(' ', ',')}", "card_1"),
    ],
    ids=lambda value: value[:20],
)
def test_cards_that_cannot_be_read_are_refused_and_no_seed_stands_in_for_them(text, column):
    with pytest.raises(InvalidDealError, match=f"'{column}' seems to hold cards.*AH 7S"):
        list(read_entries(text))


def test_other_columns_beside_a_number_are_no_cards():
    note = "a long note on how I lost this one on the train to work and then won it at last at home"
    text = f"seed,cards home,cards,moves,note\n42,52,52,{'AH-F draw ' * 40},{note}"
    assert parse(text) == deal(42)


@pytest.mark.parametrize(
    "text",
    [
        "name,seed\n#1 best,42\n#2,14\nthird,7",
        '# from my app\nname,seed\n"two\n\n# lines",42\n# a comment,\n// x,14\nSum 1,7',
        "name,seed\nTotal,42\nSum,14\nb,7",
        "seed,name\n#42,a\n#14,b\n7,c",
        "seed\n#42\n#14\n7",
        "#,seed\n1,42\n2,14\n3,7",
        "# seed,draw\n42,3\n14,3\n7,3",
        'seed,"my\nname"\n42,x\n14,y\n7,z',
        'Game, 3 May\n"my name";seed\nx;42\ny;14\nz;7\nTotal;63\n;\n',
    ],
)
def test_no_row_is_dropped(text):
    assert [entry.name for entry in read_entries(text)] == ["42", "14", "7"]


def test_a_quoted_line_break_in_the_first_row():
    (entry,) = read_entries(f'name,deal\n"my\nbest",{LINE}')
    assert (entry.layout, entry.id) == (deal(10), "my best")


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NAME?"])
@pytest.mark.parametrize(
    "text",
    [
        "seed,name\n1,a\n{},b",
        "name,seed\na,1\nb,{}",
        "seed,x\n1,\n{},",
        "seed\n1\n{}",
        "2\n1\n{}\n3",
    ],
)
def test_a_failed_formula_is_an_error(text, error):
    with pytest.raises(InvalidDealError, match=f"line 3: '{re.escape(error)}'"):
        list(read_entries(text.format(error)))


def test_a_stray_quote_swallows_no_row():
    with pytest.raises(InvalidDealError, match="lines 2-3: a cell's quotes are never closed"):
        list(read_entries('seed,note\n42,"open\n43,"shut"'))


@pytest.mark.parametrize(
    ("header", "cells", "rules"),
    [
        ("draws,passes allowed", "1,2", Rules(draw=1, passes=2)),
        ("DrawCount,maxPasses", "Draw 1,1 pass", Rules(draw=1, passes=1)),
        ("cards per turn,Take-backs allowed", "1,0", Rules(draw=1, take_back=False)),
        ("time limit,number of passes", "5:00,unlimited", Rules(clock=300)),
        ("scoring,draw", "Vegas,1", Rules(draw=1, passes=1)),
        ("Vegas scoring,empty columns", "Y,any", Rules(passes=3, spaces="any")),
        ("mode,passed,seconds", "easy,yes,61", Rules()),
    ],
)
def test_a_column_that_plainly_names_a_rule_is_read(header, cells, rules):
    assert names_and_rules(f"seed,{header}\n42,{cells}") == [("42", rules)]
    assert names_and_rules(f"{header},seed\n{cells},42") == [("42", rules)]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("redeals", 2),
        ("passes_used", 2),
        ("draws_made", 3),
        ("max_draws", 3),
        ("no_take_back", "yes"),
        ("draw3", "yes"),
        ("mode", "turn one"),
        ("game", "Draw One"),
        ("cycles", 1),
    ],
)
def test_a_column_that_may_name_a_rule_is_refused(name, cell):
    for text in (f"seed,{name}\n42,{cell}", json.dumps({"deal": LINE, name: cell})):
        with pytest.raises(InvalidDealError, match=f"'{name}' may state a rule"):
            parse(text)


@pytest.mark.parametrize(
    ("header", "message"), [("draw,draws", "stated twice"), ("draw,draw", "2 columns named")]
)
def test_a_rule_stated_twice_is_refused(header, message):
    with pytest.raises(InvalidDealError, match=message):
        parse(f"seed,{header}\n42,1,3")


def test_the_line_order_is_for_lines_that_we_did_not_write():
    ours = [json.dumps({"deal": LINE}), f"family,number,level,grade,deal\nown,10,easy,1,{LINE}"]
    assert [parse(text, line_order="dealt") for text in ours] == [deal(10)] * 2
    assert parse(f"id,cards\n1,{deal_line(deal(10), 'dealt')}", line_order="dealt") == deal(10)


@pytest.mark.parametrize("first", ["1,lost it,1", "-,text,cards drawn", "zoe,,1"])
def test_a_wrong_first_row_is_not_taken_for_a_title(first):
    with pytest.raises(InvalidDealError, match="line 2"):
        list(read_entries(f"id,x,draw\n{first}\n2,{LINE},1"))


def test_board_text_is_no_sheet():
    columns = ["| KC", "| JH", "| JD", "| 9H", "| 9D", "| JS", "QH QD QS TS 8D 8H | KH"]
    text = "".join(f"{number}: {cards}\n" for number, cards in enumerate(columns, 1))
    position = parse(f"{text}stock: TH TD KS KD\nfoundations: QC 7D 7H 9S")
    assert position.cards_home == 35
    assert parse(write_sigoden(position)) == position


def test_rows_with_no_header_may_start_with_a_hash():
    entries = read_entries(f"#1,{LINE}\n#2,{LINE}\n3,{LINE}")
    assert [entry.id for entry in entries] == ["#1", "#2", "3"]


@pytest.mark.parametrize("column", ["app", "source", "family"])
def test_a_number_is_dealt_as_its_app_deals_it_or_is_refused(column):
    assert parse(f"{column},seed\nKPatience,756") == deal("kpat:756")
    assert parse(f"{column},seed\nGreen Felt,815") == deal("greenfelt:815")
    with pytest.raises(InvalidDealError, match="cannot deal the numbers of 'My app'"):
        parse(f"{column},seed\nMy app,756")


@pytest.mark.parametrize("body", [LINE, "id,seed\n1,10"])
def test_a_title_that_names_another_rule_is_refused(body):
    assert parse(f"Draw 3 deals\n{body}") == parse(f"# Draw 1\n{body}") == deal(10)
    for title in ("Draw 1", "My Vegas games", "With 3 passes"):
        with pytest.raises(InvalidDealError, match=r"line 1: the title .* names a rule"):
            parse(f"{title}\n{body}")
