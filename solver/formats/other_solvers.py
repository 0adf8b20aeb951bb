"""Read and write the text formats of other solvers."""

import json
import re
from collections.abc import Iterable, Sequence

from solver.formats.board import barred_column, labelled_pile, peek_block, stated_rules, take_block
from solver.formats.entry import (
    OPENING_SIZES,
    Draft,
    Pile,
    Piles,
    by_columns,
    foundation_heights,
    is_opening,
    opening,
)
from solver.formats.families import ROWS, dealt
from solver.formats.spelling import read_card, read_cards
from solver.formats.text import Line, Lines, at
from solver.game import validate
from solver.game.cards import PACK, RANKS, SUITS, SYMBOLS, Card
from solver.game.drawing import UNKNOWN, card_text, foundation_tops
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Observation, Position, all_cards
from solver.game.rules import DEFAULT_RULES

# Klondike-Solver's `digits`: three a card, in row order. Rank 01 to 13, then suit 1 to 4.

_LENGTH = 3 * len(PACK)
_CODES = {card: f"{card.rank:02}{SUITS.index(card.suit) + 1}" for card in PACK}
_CARDS = {code: card for card, code in _CODES.items()}
_MICROSOFT_LENGTHS = range(60, 69)
_DIGITS = re.compile(r"[0-9][0-9 \t]*")
_DEALT_FROM = dealt(range(len(PACK)), ROWS)


def is_digits(text: str) -> bool:
    return _DIGITS.fullmatch(text) is not None


def is_wrapped_deal(lines: Lines) -> bool:
    """Whether the lines ahead join into most of a pack, and so are no list of deal numbers."""
    return len(_CARDS.keys() & _codes("".join(_digit_rows(lines)))) > len(PACK) // 2


def read_digits(lines: Lines) -> Draft:
    first = lines.peek()
    if first and len(first.text.split()) == len(PACK) and len(first.text) < 3 * len(PACK):
        raise InvalidDealError(
            "nothing says which of these numbers is which card: "
            "write each by rank and suit, as in AH 7S 10D"
        )
    rows = _digit_rows(lines)
    for _ in rows:
        lines.take()
    text = "".join(rows)
    if len(text) != _LENGTH:
        raise InvalidDealError(
            f"found {len(text)} digits, which is {len(text) // 3} cards: "
            f"a deal has {_LENGTH} digits for its {len(PACK)} cards"
            + (", or is a number such as microsoft:N" if len(text) in _MICROSOFT_LENGTHS else "")
        )
    cards: Pile = []
    for number, code in enumerate(_codes(text), 1):
        if code not in _CARDS:
            raise InvalidDealError(f"card {number} is {code}: not a rank 01-13 and a suit 1-4")
        cards.append(_CARDS[code])
    return Draft(by_columns(dealt(cards, ROWS)), "digits")


def write_digits(layout: Position | Observation) -> str:
    cards = dict(zip(_DEALT_FROM, filter(None, all_cards(layout)), strict=True))
    return "".join(_CODES[cards[turn]] for turn in range(len(PACK)))


def _digit_rows(lines: Lines) -> list[str]:
    """The lines of one deal, which may be wrapped, without their spaces."""
    rows: list[str] = []
    room = _LENGTH
    while room > 0 and (line := lines.peek(len(rows))) and is_digits(line.text):
        row = "".join(line.text.split())
        if rows and len(row) >= _LENGTH:
            break
        rows.append(row)
        room -= len(row)
    return rows


def _codes(text: str) -> list[str]:
    return [text[start : start + 3] for start in range(0, len(text), 3)]


# Klondike-Solver's `diagram` of an opening: piles `0:` to `12:`, with face-up cards first.

_STOCK_PILE = "8"
_EMPTY_PILES = ("0", "9", "10", "11", "12")
_DIAGRAM_KEYS = set(map(str, range(13)))


def _diagram_key(line: Line) -> str | None:
    return line.label if line.label in _DIAGRAM_KEYS else None


def is_diagram(lines: Lines) -> bool:
    """Our board numbers its columns alike, but has no piles 0 and 8."""
    block = peek_block(lines, _diagram_key)
    return "0" in block or (_STOCK_PILE in block and len(block[_STOCK_PILE].value.split()) > 7)


def read_diagram(lines: Lines) -> Draft:
    block = take_block(lines, _diagram_key)
    if any(block[key].value for key in _EMPTY_PILES if key in block):
        raise InvalidDealError("a diagram is read only as a fresh deal: piles 0 and 9-12 are empty")
    columns = [_diagram_column(block.get(str(number))) for number in OPENING_SIZES]
    piles = opening(columns, labelled_pile(block.get(_STOCK_PILE)))
    return Draft(piles, "diagram")


def write_diagram(layout: Position | Observation) -> str:
    columns = [
        f"{card_text(run)} {''.join(f'-{card}' for card in down[::-1])}"
        for down, run in zip(layout.hidden, layout.shown, strict=True)
    ]
    piles = ["", *columns, card_text(layout.stock), "", "", "", ""]
    return "\n".join(f"{number:2}: {pile}".rstrip() for number, pile in enumerate(piles))


def _diagram_column(line: Line | None) -> Pile:
    if line is None:
        return []
    with at(line):
        if len(read_cards(line.value.partition("-")[0])) != 1:
            raise InvalidDealError("a diagram's column has one face-up card, then - before each")
        return read_cards(line.value.replace("-", " "))[::-1]


# `pysol`, and KSolve's reversal of it, in which the face-up card comes first.

_REVERSED = ("nalot", "nolat")
_EMPTY_FOUNDATIONS = re.compile(r"(?:[CDHS]-0\s*)*", re.IGNORECASE)
_MARKS = re.compile(r"==>|<==|^:|[<>]")


def is_talon(line: Line | None) -> bool:
    return line is not None and line.label in ("talon", *_REVERSED)


def read_pysol(lines: Lines) -> Draft:
    heading = lines.take()
    if not is_talon(heading):
        if not _EMPTY_FOUNDATIONS.fullmatch(heading.value):
            raise InvalidDealError("PySol text is read only as a fresh deal, with no card home")
        heading = lines.take()
    is_reversed = heading.label in _REVERSED
    with at(heading):
        stock = _pysol_cards(heading.value)
    columns = []
    for number in OPENING_SIZES:
        line = lines.peek()
        if line is None or line.label:
            raise InvalidDealError(f"found {number - 1} columns, not {len(OPENING_SIZES)}")
        columns.append(_pysol_column(lines.take(), is_reversed))
    name = "reversed-pysol" if is_reversed else "pysol"
    return Draft(opening(columns, stock), name)


def write_pysol(layout: Position | Observation) -> str:
    rows = [
        " ".join([*(f"<{card or UNKNOWN}>" for card in down), card_text(run)])
        for down, run in zip(layout.hidden, layout.shown, strict=True)
    ]
    return "\n".join([f"Talon: {card_text(layout.stock)}", *rows])


def write_reversed_pysol(layout: Position | Observation) -> str:
    columns = zip(layout.hidden, layout.shown, strict=True)
    rows = [card_text((*down, *run)[::-1]) for down, run in columns]
    return "\n".join([f"naloT: {card_text(layout.stock)}", *rows])


def _pysol_column(line: Line, is_reversed: bool) -> Pile:
    with at(line):
        words = line.text.lstrip(":").split()
        if words and words[0 if is_reversed else -1].startswith("<"):
            end = "first" if is_reversed else "last"
            raise InvalidDealError(f"under this heading the face-up card comes {end}, without <>")
        cards = _pysol_cards(line.text)
    return cards[::-1] if is_reversed else cards


def _pysol_cards(text: str) -> Pile:
    return read_cards(_MARKS.sub(" ", text), suit_first=True)


# `sigoden`. Its stock is turned from the end, and it states its draw.

_FOUNDATIONS = [f"foundation{slot}" for slot in range(1, 5)]
_COLUMNS = [f"tableau{number}" for number in OPENING_SIZES]
_SHARED_KEYS = {"stock", "waste"}
_SIGODEN_KEYS = {key: key for key in (*_SHARED_KEYS, *_FOUNDATIONS, *_COLUMNS)} | {
    "drawcount": "draw"
}


def _sigoden_key(line: Line) -> str | None:
    return _SIGODEN_KEYS.get(line.label)


def is_sigoden(lines: Lines) -> bool:
    """Our board has a stock and a waste too, so it takes another label to tell."""
    return bool(peek_block(lines, _sigoden_key).keys() - _SHARED_KEYS)


def read_sigoden(lines: Lines) -> Draft:
    block = take_block(lines, _sigoden_key)
    columns = [barred_column(block.get(key)) for key in _COLUMNS]
    tops = [card for key in _FOUNDATIONS for card in labelled_pile(block.get(key))]
    piles = Piles(
        hidden=[down for down, _ in columns],
        shown=[up for _, up in columns],
        stock=labelled_pile(block.get("stock"))[::-1],
        waste=labelled_pile(block.get("waste")),
        foundations=foundation_heights(tops),
    )
    return Draft(piles, "sigoden", stated_rules(block))


def write_sigoden(layout: Position | Observation, draw: int | None = None) -> str:
    rows = {"Stock": _joined(layout.stock[::-1]), "Waste": _joined(layout.waste)}
    for slot, top in enumerate(foundation_tops(layout), 1):
        rows[f"Foundation{slot}"] = _joined([top])
    for number, down, run in zip(OPENING_SIZES, layout.hidden, layout.shown, strict=True):
        rows[f"Tableau{number}"] = f"{_joined(down)}|{_joined(run)}" if run else ""
    rows["DrawCount"] = str(draw or DEFAULT_RULES.draw)
    return "\n".join(f"{label}: {value}" for label, value in rows.items() if value)


def _joined(cards: Sequence[Card | None]) -> str:
    return "".join(RANKS[card.rank - 1] + SYMBOLS[card.suit] for card in filter(None, cards))


# The `json` of Solvitaire and lonelybot. Its stock is turned from the end.

TABLEAU = "tableau piles"


def read_json(fields: dict[str, object]) -> Draft:
    names = [_names(column, TABLEAU) for column in _listed(fields[TABLEAU], TABLEAU)]
    columns = [_json_cards(column) for column in names]
    stock = _json_cards(_names(fields.get("stock", []), "stock"))[::-1]
    waste = _json_cards(_names(fields.get("waste", []), "waste"))
    home = _cards_home(fields)
    if len(columns) != COLUMN_COUNT:
        count = sum(map(len, (*columns, stock, waste, home)))
        raise InvalidDealError(
            f"found {len(columns)} columns and {count} cards, not Klondike's 7 and 52"
        )
    depths = [_face_down_count(column, number) for number, column in enumerate(names, 1)]
    if is_opening(columns, stock) and not any(depths):
        piles = opening(columns, stock)
    else:
        hidden = [column[:depth] for column, depth in zip(columns, depths, strict=True)]
        shown = [column[depth:] for column, depth in zip(columns, depths, strict=True)]
        piles = Piles(hidden=hidden, shown=shown, stock=stock)
    piles.waste, piles.foundations = waste, foundation_heights(home)
    return Draft(piles, "json")


def write_json(layout: Position | Observation) -> str:
    fields: dict[str, object] = {
        TABLEAU: [
            [name[:-1] + name[-1].lower() for name in _spelled(down)] + _spelled(run)
            for down, run in zip(layout.hidden, layout.shown, strict=True)
        ],
        "stock": _spelled(layout.stock[::-1]),
    }
    if layout.waste:
        fields["waste"] = _spelled(layout.waste)
    if layout.cards_home:
        fields["foundations"] = _spelled(validate.cards_home(layout.foundations))
    return json.dumps(fields)


def _listed(value: object, key: str) -> list[object]:
    if not isinstance(value, list):
        raise InvalidDealError(f'"{key}" holds {value!r:.20} where a list belongs')
    return value


def _names(value: object, key: str) -> list[str]:
    names = []
    for name in _listed(value, key):
        if not isinstance(name, str):
            raise InvalidDealError(f'"{key}" holds {name!r:.20} where a card belongs')
        names.append(name.strip())
    return names


def _json_cards(names: list[str]) -> Pile:
    if "##" in names:
        raise InvalidDealError("'##' hides a card: Solvitaire's --deal-only prints no whole deal")
    return [read_card(name) for name in names]


def _cards_home(fields: dict[str, object]) -> Pile:
    cards: Pile = []
    for key in ("foundations", "foundation"):
        for slot in _listed(fields.get(key, []), key):
            cards += _json_cards(_names(slot if isinstance(slot, list) else [slot], key))
    return cards


def _face_down_count(names: list[str], number: int) -> int:
    are_down = [name.endswith("?") or name[-1].islower() for name in names]
    if are_down != sorted(are_down, reverse=True):
        raise InvalidDealError(
            f"column {number} has a face-down card (lower-case suit) on a face-up one"
        )
    return sum(are_down)


def _spelled(cards: Iterable[Card | None]) -> list[str]:
    return [card.symbol[:-1] + card.suit for card in filter(None, cards)]
