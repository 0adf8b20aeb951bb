"""All that the page needs to draw a game and to offer its moves. No part of the public API."""

from collections.abc import Iterable
from dataclasses import asdict

from solver.formats import board
from solver.game.cards import Card
from solver.game.moves import RECYCLE, length
from solver.game.position import lay_out
from solver.game.table import Table
from solver.web.reading import Json
from solver.web.record import Record


def view_of(game: Record) -> Json:
    entry, rules, question = game.entry, game.rules, game.question
    name = entry.name if entry.format == "number" else None
    moves = [] if question else list(game.table.legal_moves())
    return {
        "name": name,
        "deal": name or board.write(entry.layout),
        "stated_draw": entry.draw,
        "rules": asdict(rules),
        "rules_text": str(rules),
        "start": write_piles(lay_out(game.start, rules)),
        "played": [str(move) for move in game.moves],
        "length": length(game.moves),
        "moves_left": game.moves_left,
        "position": write_piles(game.table),
        "text": None if question else board.write(game.now, rules.draw),
        "won": game.table.is_won,
        "legal_moves": [str(move) for move in moves if game.moves_left != 0 or move == RECYCLE],
        "unseen": names(game.unseen),
        "ask": question and {"pile": str(question.column or "waste"), "index": question.height},
    }


def write_piles(table: Table) -> Json:
    return {
        "hidden": [names(pile) for pile in table.hidden],
        "shown": [names(pile) for pile in table.shown],
        "stock": names(table.stock[::-1]),
        "waste": names(table.waste),
        "foundations": table.home,
        "recycles": table.recycles,
    }


def names(cards: Iterable[Card | None]) -> list[str | None]:
    return [str(card) if card else None for card in cards]
