"""Deals as people type and save them."""

import pytest

from solver import Card, InvalidDealError, InvalidOptionError, Observation, Rules, deal, parse
from solver.formats.line import deal_line
from solver.formats.reading import read_entries
from solver.formats.spelling import read_cards
from solver.formats.text import MAX_BYTES
from solver.game.drawing import board_text
from solver.game.position import all_cards
from solver.game.rules import OPTIONS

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
        "４２",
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
        ("AH 8S TH 9D 2H 7D 3S 4S", "found 8 cards.*visible cards do not fix a deal"),
        ("AH 8S TH 9D 2H 7D AH", "AH appears twice"),
        (in_rows(7, 6, 5, 4, 3, 2, 1, 24), "lines 1-8: .*rows or columns"),
        (in_rows(24, 1, 2, 3, 4, 5, 6, 7), "rows or columns"),
        (f"{LINE}\n{LINE}", "expected one deal, but found another: line 2"),
        (f"solvitare:22\n{LINE}", "line 1: 'solvitare' is not a family"),
        (f"solvitaire 22\n{LINE}", "line 1: 'solvitaire' is not a card"),
        (f"4x\n{LINE}", "line 1: '4x' is not a card"),
        (f"{NAMES}\n{LINE}", "line 1: .* is not a card"),
        (f"{LINE}\ndraw: 1", "line 2: a rule needs board text"),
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
    assert [entry.stated for entry in entries] == [{}, {"draw": 1}]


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
        ("used: 1", "used: 5\npasses: 3", "on pass 6, but the rules allow only 3"),
        ("used: 1", "used: 1\nclock: soon", "line 14: clock: 'soon' is neither"),
        ("used: 1", "used: 1\nbuild: up", "line 14: build must be one of alternate"),
        ("used: 1", "used: 1\npases: 3", "line 14: 'pases' is not a board's label"),
        ("| 2H", "| 2H | AC", "line 6: a column has one"),
    ],
)
def test_a_wrong_board_names_its_cause(old, new, message):
    with pytest.raises(InvalidDealError, match=message):
        parse(BOARD.replace(old, new))


FACE_UP = [str(run[0]) for run in DEAL.shown]


def columns(spell):
    return "".join(f"{n}: {spell(n - 1)} {card}\n" for n, card in enumerate(FACE_UP, 1))


@pytest.mark.parametrize(
    "text",
    [
        " ".join(FACE_UP),
        "\n".join(FACE_UP),
        columns(lambda down: ""),
        columns(lambda down: "") + "stock: 24",
        columns(lambda down: "?? " * down),
        columns(lambda down: "??" * down) + "stock: 24 cards\nwaste: 0",
        columns(lambda down: "?" * down) + "stock: " + "?" * 24,
        columns(lambda down: "?" * down),
        columns(lambda down: "?" * down if down > 2 else "?? " * down) + "stock: 24",
        columns(lambda down: f"{down} |") + "stock: ??x24",
        columns(lambda down: "??" * down).replace("? ", "?"),
    ],
)
def test_ways_to_type_what_a_new_game_shows(text):
    assert parse(text) == DEAL.observe()


def test_a_game_under_way_may_count_its_unknown_cards():
    counted = BOARD.replace("4H ??x20", "21").replace("??x6", "??????")
    assert parse(counted) == parse(BOARD.replace("4H ??x20", "??x21"))


def test_a_missing_card_is_not_made_up_from_a_pair_of_question_marks():
    with pytest.raises(InvalidDealError, match="found 51 cards"):
        parse(str(DEAL).replace("7S", "??").replace(" TD", ""))


def test_numbers_padded_with_zeros_are_numbers():
    names = [entry.name for entry in read_entries("\n".join(f"{n:03}" for n in range(1, 140)))]
    assert names == [str(number) for number in range(1, 140)]


def test_a_number_after_a_hash_is_never_dropped_from_a_list_of_numbers():
    assert [entry.name for entry in read_entries("#7\n#8")] == ["7", "8"]
    assert parse(f"#7\n{LINE}") == DEAL
    with pytest.raises(InvalidDealError, match="line 2: a number after # may be a deal"):
        parse("8\n#7")


def test_line_orders():
    table = [[*down, *run] for down, run in zip(DEAL.hidden, DEAL.shown, strict=True)]
    rows = [" ".join(str(column[row]) for column in table[row:]) for row in range(7)]
    for gap in " \n":
        assert parse(gap.join([*rows, " ".join(NAMES[28:])]), line_order="dealt") == DEAL
    assert parse(" ".join(NAMES[:28] + NAMES[:27:-1]), line_order="stock-reversed") == DEAL
    assert parse(str(DEAL), line_order="dealt") == DEAL
    with pytest.raises(InvalidOptionError, match="line_order must be one of columns, dealt"):
        parse(LINE, line_order="rows")


HOUSE = Rules(draw=2, passes=3, take_back=False, clock=90.5, pace=1, spaces="any", build="any-suit")


@pytest.mark.parametrize("rules", [Rules(), HOUSE])
def test_board_text_states_every_rule(rules):
    (entry,) = read_entries(board_text(DEAL.play("draw", rules=rules), vars(rules)))
    assert entry.layout == DEAL.play("draw", rules=rules)
    assert entry.stated.keys() == OPTIONS.keys()
    assert Rules(**entry.stated) == rules


def test_rules_as_people_type_them():
    (entry,) = read_entries(f"{DEAL}\nClock: 5:00\nTake-backs: No\nBuild: same suit\npasses: 1")
    assert entry.stated == {"clock": 300, "take_back": False, "build": "same-suit", "passes": 1}


def test_runs_are_checked_by_the_build_in_force():
    by_suit = Rules(build="same-suit")
    text = BOARD.replace("TH 9C", "5C 4C")
    with pytest.raises(InvalidDealError, match="4C cannot lie on 5C"):
        parse(text)
    seen = parse(text, rules=by_suit)
    assert seen == parse(f"{text}build: same-suit") == parse(str(seen))
    with pytest.raises(InvalidDealError, match="4C cannot lie on 5C"):
        parse(str(seen), rules=Rules())
    with pytest.raises(InvalidDealError, match="9C cannot lie on TH"):
        parse(BOARD, rules=by_suit)


def test_the_suit_may_come_first_in_words():
    suits = {"C": "Clubs", "D": "Diamonds", "H": "Hearts", "S": "Spades"}
    ranks = "Ace Two Three Four Five Six Seven Eight Nine Ten Jack Queen King"
    words = [f"{suits[card.suit]} {ranks.split()[card.rank - 1]}" for card in CARDS]
    assert parse("\n".join(words)) == parse(" ".join(words)) == DEAL


def test_a_half_hidden_card_is_unknown():
    assert read_cards("4? ?H 10? ?♠ 4H") == [None, None, None, None, Card(4, "H")]


@pytest.mark.parametrize("text", ["Deal 42", "deal #42", "Game 42", "deal: 42", "Deal own:42"])
def test_a_number_may_be_called_a_deal(text):
    assert parse(text) == DEAL
    assert parse(f"Deal 7\n{LINE}") == DEAL


@pytest.mark.parametrize("text", ["90", "90 s", "1:30", "1.5 min", "1 min 30 s", "90 seconds"])
def test_a_time_as_people_type_it(text):
    assert OPTIONS["clock"].read(text) == 90


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_texts_and_suit_symbols_in_each_unicode_encoding(encoding):
    for number in range(60):
        symbols = [card.symbol for card in all_cards(deal(number))]
        for text in (f"{number}\n", " ".join(symbols), "".join(symbols), "\r\n".join(symbols)):
            assert parse(text.encode(encoding)) == deal(number)
