"""From a request's JSON to a game and the limits of its search."""

from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

from solver.formats.entry import Entry, Pile, Piles
from solver.formats.reading import only, read_entries
from solver.game.cards import KING, SUITS, Card
from solver.game.errors import KlondikeError
from solver.game.position import Observation, Position
from solver.game.rules import DEFAULT_RULES, Rules, seconds, whole_number
from solver.search.limits import Limits
from solver.web.record import Record
from solver.web.settings import MAX_MOVES

GAME_FIELDS = ("deal", "rules", "moves")
_PILE_FIELDS = ("hidden", "shown", "stock", "waste", "foundations", "recycles")
Json = dict[str, Any]
_RULE_FIELDS = [field.name for field in fields(Rules)]


def read_game(body: Json) -> Record:
    entry = _entry(body.get("deal"))
    chosen = object_in(body.get("rules", {}), "rules", _RULE_FIELDS)
    rules = Rules(**{"draw": entry.draw or DEFAULT_RULES.draw, **chosen})
    return Record(entry, rules, _items(body.get("moves", [])))


def read_limits(body: Json, most: Limits) -> Limits:
    """A request may lower the server's time limit, but not raise it."""
    if "timeout" not in body:
        return most
    asked = seconds("timeout", body["timeout"])
    return replace(most, timeout=min(asked, most.timeout or asked))


def _entry(deal: object) -> Entry:
    """Text is only ever parsed: it never names a file."""
    if isinstance(deal, dict):
        return Entry(layout=read_piles(deal), format="piles")
    if isinstance(deal, str | int) and not isinstance(deal, bool):
        return only(read_entries(str(deal)))
    raise InvalidRequestError("deal must be a deal number, a deal as text, or an object of piles")


def _items(moves: object) -> list[str]:
    items = moves.split() if isinstance(moves, str) else list_in(moves, "moves")
    if len(items) > MAX_MOVES:
        raise InvalidRequestError(f"{len(items):,} moves are over the limit of {MAX_MOVES:,}")
    if not all(isinstance(item, str) for item in items):
        raise InvalidRequestError('moves must hold only strings such as "draw" and "7H-4"')
    return items


class InvalidRequestError(KlondikeError):
    """A request whose JSON does not have the documented shape."""


def read_piles(value: object) -> Position | Observation:
    fields = object_in(value, "deal", _PILE_FIELDS)
    home = object_in(fields.get("foundations", {}), "foundations", SUITS)
    return Piles(
        hidden=[_pile(pile, "a column") for pile in list_in(fields.get("hidden"), "hidden")],
        shown=[_pile(pile, "a column") for pile in list_in(fields.get("shown"), "shown")],
        stock=_pile(fields.get("stock", []), "stock"),
        waste=_pile(fields.get("waste", []), "waste"),
        foundations=tuple(
            whole_number(f"foundation {suit}", home.get(suit, 0), 0, KING) for suit in SUITS
        ),
        recycles=whole_number("recycles", fields.get("recycles", 0), 0),
    ).layout()


def _pile(value: object, name: str) -> Pile:
    cards = list_in(value, name)
    if not all(card is None or isinstance(card, str) for card in cards):
        raise InvalidRequestError(f'{name} must hold only cards such as "TH", and null')
    return [None if card is None else Card.parse(card) for card in cards]


def object_in(value: object, name: str, fields: Collection[str]) -> Json:
    """An object with no other fields than these. One that is `null` counts as left out."""
    if not isinstance(value, dict):
        raise InvalidRequestError(f"{name} must be a JSON object")
    for field in value:
        if field not in tuple(fields):
            raise InvalidRequestError(
                f"{name} has no field {field[:40]!r}: its fields are {', '.join(fields)}"
            )
    return {field: item for field, item in value.items() if item is not None}


def list_in(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InvalidRequestError(f"{name} must be a JSON array")
    return value


def switch_in(fields: Json, name: str) -> bool:
    value = fields.get(name, False)
    if not isinstance(value, bool):
        raise InvalidRequestError(f"{name} must be true or false")
    return value
