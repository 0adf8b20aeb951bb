"""Draw a board: as text that parses back, as a picture for a terminal, and as HTML."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import zip_longest
from typing import Protocol

from solver.game.cards import SUITS, SYMBOLS, Card
from solver.game.rules import OPTIONS, Rules, unusual_fields
from solver.game.stated import Stated

Pile = Sequence[Card | None]


class Board(Protocol):
    """What is drawn: a `Position` or an `Observation`, which draw themselves with this module."""

    @property
    def hidden(self) -> Sequence[Pile]: ...
    @property
    def shown(self) -> Sequence[Pile]: ...
    @property
    def stock(self) -> Pile: ...
    @property
    def waste(self) -> Pile: ...
    @property
    def foundations(self) -> Sequence[int]: ...
    @property
    def recycles(self) -> int: ...
    @property
    def rules(self) -> Rules: ...


UNKNOWN = "??"
_OUTSIDE_CORE = ".."
_CELL = 7
_TALON_ROW = 12
_CARD_STYLE = (
    "display:inline-block;box-sizing:border-box;width:3.2em;margin:1px;padding:2px 0;"
    "border:1px solid #777;border-radius:4px;text-align:center;"
)
_CORE_STYLE = "font-weight:bold;border-color:#111;box-shadow:0 0 0 1px #111;"
_FADED_STYLE = "opacity:.25;"
_FACE_UP, _FACE_DOWN = "#fff", "#c9d3e0"


@cache
def _card_name(card: Card | None) -> str:
    return str(card or UNKNOWN)


def card_text(cards: Pile) -> str:
    """Cards as in a deal line: `TH ?? 4C`."""
    return " ".join(map(_card_name, cards))


def foundation_tops(layout: Board) -> list[Card]:
    return [Card(rank, suit) for rank, suit in zip(layout.foundations, SUITS, strict=True) if rank]


def board_text(layout: Board, stated: Stated | None = None) -> str:
    """Our board text, which `parse` reads back to the same value.

    It ends with the rules `stated`, or else with those of the layout's that are not the default.
    """
    rows = [
        f"{number}: {card_text(down)} | {card_text(run)}" if down else f"{number}: {card_text(run)}"
        for number, (down, run) in enumerate(zip(layout.hidden, layout.shown, strict=True), 1)
    ]
    rows += [
        f"stock: {card_text(layout.stock)}",
        f"waste: {card_text(layout.waste)}",
        f"foundations: {card_text(foundation_tops(layout))}",
        f"passes used: {layout.recycles}",
    ]
    stated = unusual_fields(layout.rules) if stated is None else stated
    rows += [
        f"{name.replace('_', ' ')}: {option.kind.write(stated[name])}"
        for name, option in OPTIONS.items()
        if name in stated
    ]
    rows += ["vegas: yes"] if stated.get("vegas") else []
    return "\n".join(row.rstrip() for row in rows)


def picture(layout: Board, *, face_down: bool = True, core: Collection[Card] = ()) -> str:
    """The board as it lies on the table, with face-down cards in brackets.

    Without `face_down`, it names no face-down card but the next one of the stock. With a `core`,
    every other card that is not at home is drawn as dots.
    """
    columns = [
        [f"({_symbol(card if face_down else None, core):>3})" for card in down]
        + [f" {_symbol(card, core):>3}" for card in run]
        for down, run in zip(layout.hidden, layout.shown, strict=True)
    ]
    heads = [f"{number:>4}" for number in range(1, len(columns) + 1)]
    grid = [heads, *zip_longest(*columns, fillvalue="")]
    rows = ["".join(cell.ljust(_CELL) for cell in row).rstrip() for row in grid]
    rows += ["", f"Foundations  {'  '.join(_foundation_symbols(layout))}"]
    rows += _pile_rows("Waste", _waste_note(layout, core), layout.waste, core)
    rows += _pile_rows("Stock", _stock_note(layout, core), layout.stock if face_down else (), core)
    if layout.recycles:
        rows.append(f"Passes used  {layout.recycles}")
    return "\n".join(rows)


def board_html(layout: Board, *, core: Collection[Card] = ()) -> str:
    """The board for a notebook, with face-down cards shaded. A `core` is framed, the rest faded."""
    columns = "".join(
        f'<div style="display:flex;flex-direction:column;width:3.6em;text-align:center">{number}'
        f"{_html_cards(down, _FACE_DOWN, core)}{_html_cards(run, _FACE_UP, core)}</div>"
        for number, (down, run) in enumerate(zip(layout.hidden, layout.shown, strict=True), 1)
    )
    piles = [
        f"Foundations: {_html_cards(foundation_tops(layout), _FACE_UP, core) or 'empty'}",
        f"Waste: {_waste_note(layout, core)}<br>{_html_cards(layout.waste, _FACE_UP, core)}",
        f"Stock: {_stock_note(layout, core)}<br>{_html_cards(layout.stock, _FACE_DOWN, core)}",
        f"Passes used: {layout.recycles}",
    ]
    return (
        f'<div style="max-width:42em;font-family:sans-serif"><div style="display:flex">{columns}'
        + "</div>"
        + "".join(f'<div style="margin-top:.5em">{pile}</div>' for pile in piles)
        + "</div>"
    )


def _symbol(card: Card | None, core: Collection[Card] = ()) -> str:
    if core and card not in core:
        return _OUTSIDE_CORE
    return card.symbol if card else UNKNOWN


def _foundation_symbols(layout: Board) -> list[str]:
    tops = {card.suit: card.symbol for card in foundation_tops(layout)}
    return [tops.get(suit, f"-{SYMBOLS[suit]}") for suit in SUITS]


def _count(cards: Pile) -> str:
    return "1 card" if len(cards) == 1 else f"{len(cards)} cards"


def _waste_note(layout: Board, core: Collection[Card]) -> str:
    if not layout.waste:
        return "empty"
    top = _symbol(layout.waste[-1], core)
    return _count(layout.waste) + ("" if top == _OUTSIDE_CORE else f", {top} on top")


def _stock_note(layout: Board, core: Collection[Card]) -> str:
    if not layout.stock:
        return "empty"
    first = _symbol(layout.stock[0], core)
    return _count(layout.stock) + ("" if first == _OUTSIDE_CORE else f", next card {first}")


def _pile_rows(name: str, note: str, cards: Pile, core: Collection[Card]) -> list[str]:
    rows = [f"{name:<13}{note}"]
    if len(cards) > 1 and any(card in core if core else card for card in cards):
        symbols = [_symbol(card, core) for card in cards]
        for start in range(0, len(cards), _TALON_ROW):
            rows.append(" " * 13 + " ".join(symbols[start : start + _TALON_ROW]))
    return rows


def _html_cards(cards: Pile, paper: str, core: Collection[Card]) -> str:
    def style(card: Card | None) -> str:
        ink = "#b00020" if card and card.is_red else "#111"
        emphasis = _CORE_STYLE if card in core else _FADED_STYLE if core else ""
        return f"{_CARD_STYLE}background:{paper};color:{ink};{emphasis}"

    return "".join(f'<span style="{style(card)}">{_symbol(card)}</span>' for card in cards)
