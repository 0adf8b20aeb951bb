"""Draw a board: as text that parses back, as a picture for a terminal, and as HTML."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, TypeAlias

from solver.game.cards import SUITS, SYMBOLS, Card
from solver.game.rules import DEFAULT_RULES

if TYPE_CHECKING:
    from solver.game.position import Layout

Board: TypeAlias = "Layout[Card | None]"

UNKNOWN = "??"
_CELL = 7
_TALON_ROW = 12
_CARD_STYLE = (
    "display:inline-block;box-sizing:border-box;width:3.2em;margin:1px;padding:2px 0;"
    "border:1px solid #777;border-radius:4px;text-align:center;"
)


def spell(cards: Sequence[Card | None]) -> str:
    """Cards as in a deal line: `TH ?? 4C`."""
    return " ".join(str(card or UNKNOWN) for card in cards)


def foundation_tops(layout: Board) -> list[Card]:
    return [Card(rank, suit) for rank, suit in zip(layout.foundations, SUITS, strict=True) if rank]


def board_text(layout: Board) -> str:
    """Our board text, which `parse` reads back to the same value."""
    rows = [
        f"{number}: {spell(down)} | {spell(run)}" if down else f"{number}: {spell(run)}"
        for number, (down, run) in enumerate(zip(layout.hidden, layout.shown, strict=True), 1)
    ]
    rows += [
        f"stock: {spell(layout.stock)}",
        f"waste: {spell(layout.waste)}",
        f"foundations: {spell(foundation_tops(layout))}",
        f"passes used: {layout.recycles}",
    ]
    if layout.build != DEFAULT_RULES.build:
        rows.append(f"build: {layout.build}")
    return "\n".join(row.rstrip() for row in rows)


def picture(layout: Board, *, face_down: bool = True) -> str:
    """The board as it lies on the table, with face-down cards in brackets.

    Without `face_down`, it names no face-down card but the next one of the stock.
    """
    columns = [
        [f"({_symbol(card if face_down else None):>3})" for card in down]
        + [f" {card.symbol:>3}" for card in run]
        for down, run in zip(layout.hidden, layout.shown, strict=True)
    ]
    heads = [f"{number:>4}" for number in range(1, len(columns) + 1)]
    grid = [heads, *zip_longest(*columns, fillvalue="")]
    rows = ["".join(cell.ljust(_CELL) for cell in row).rstrip() for row in grid]
    rows += ["", f"Foundations  {'  '.join(_foundation_symbols(layout))}"]
    rows += _pile_rows("Waste", _waste_note(layout), layout.waste)
    rows += _pile_rows("Stock", _stock_note(layout), layout.stock if face_down else ())
    if layout.recycles:
        rows.append(f"Passes used  {layout.recycles}")
    return "\n".join(rows)


def board_html(layout: Board) -> str:
    """The board for a notebook, with face-down cards shaded."""
    columns = "".join(
        f'<div style="display:flex;flex-direction:column;width:3.6em;text-align:center">{number}'
        f"{_html_cards(down, face_up=False)}{_html_cards(run, face_up=True)}</div>"
        for number, (down, run) in enumerate(zip(layout.hidden, layout.shown, strict=True), 1)
    )
    piles = [
        f"Foundations: {_html_cards(foundation_tops(layout), face_up=True) or 'empty'}",
        f"Waste: {_waste_note(layout)}<br>{_html_cards(layout.waste, face_up=True)}",
        f"Stock: {_stock_note(layout)}<br>{_html_cards(layout.stock, face_up=False)}",
        f"Passes used: {layout.recycles}",
    ]
    return (
        f'<div style="max-width:42em;font-family:sans-serif"><div style="display:flex">{columns}'
        + "</div>"
        + "".join(f'<div style="margin-top:.5em">{pile}</div>' for pile in piles)
        + "</div>"
    )


def _symbol(card: Card | None) -> str:
    return card.symbol if card else UNKNOWN


def _foundation_symbols(layout: Board) -> list[str]:
    tops = {card.suit: card.symbol for card in foundation_tops(layout)}
    return [tops.get(suit, f"-{SYMBOLS[suit]}") for suit in SUITS]


def _count(cards: Sequence[Card | None]) -> str:
    return "1 card" if len(cards) == 1 else f"{len(cards)} cards"


def _waste_note(layout: Board) -> str:
    waste = layout.waste
    return f"{_count(waste)}, {_symbol(waste[-1])} on top" if waste else "empty"


def _stock_note(layout: Board) -> str:
    stock = layout.stock
    return f"{_count(stock)}, next card {_symbol(stock[0])}" if stock else "empty"


def _pile_rows(name: str, note: str, cards: Sequence[Card | None]) -> list[str]:
    rows = [f"{name:<13}{note}"]
    if len(cards) > 1 and any(cards):
        for start in range(0, len(cards), _TALON_ROW):
            rows.append(" " * 13 + " ".join(map(_symbol, cards[start : start + _TALON_ROW])))
    return rows


def _html_cards(cards: Sequence[Card | None], *, face_up: bool) -> str:
    paper = "#fff" if face_up else "#c9d3e0"
    return "".join(
        f'<span style="{_CARD_STYLE}background:{paper};'
        f'color:{"#b00020" if card and card.is_red else "#111"}">{_symbol(card)}</span>'
        for card in cards
    )
