"""From a request's JSON to a game and the limits of its search."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from solver.advice.real_game import GameRecord
from solver.formats.entry import Entry, Pile, Piles, check_passes, only
from solver.formats.reading import read_entries
from solver.game.cards import KING, SUITS, Card
from solver.game.errors import InvalidDealError, InvalidMoveError, KlondikeError
from solver.game.moves import Move
from solver.game.position import Observation, Position
from solver.game.rules import OPTIONS, Build, Rules
from solver.game.values import seconds, whole_number
from solver.search.limits import Limits
from solver.web.settings import MAX_MOVES

Json = dict[str, Any]

GAME_FIELDS = ("deal", "line_order", "rules", "moves")
_PILE_FIELDS = ("hidden", "shown", "stock", "waste", "foundations", "recycles")
# A deal is read before its rules are settled. Its runs are checked when it is laid out.
_LOOSEST_BUILD: Build = "any-suit"


class InvalidRequestError(KlondikeError):
    """A request whose JSON does not have the documented shape."""


def read_entry(body: Json) -> Entry:
    """The request's deal. Text is only ever parsed: it never names a file."""
    deal = body.get("deal")
    if isinstance(deal, dict):
        return Entry(layout=read_piles(deal), format="piles")
    if isinstance(deal, str | int) and not isinstance(deal, bool):
        return only(read_entries(str(deal), body.get("line_order", "columns"), _LOOSEST_BUILD))
    raise InvalidRequestError("deal must be a deal number, a deal as text, or an object of piles")


def read_rule_fields(body: Json) -> Json:
    """The rules that the request gives. `null` lifts a limit, and otherwise counts as left out."""
    given = body.get("rules", {})
    fields = object_in(given, "rules", OPTIONS)
    return {name: None for name in given if OPTIONS[name].default is None} | fields


def read_record(body: Json, entry: Entry, rules: Rules) -> GameRecord:
    """The game after the request's moves, among which stand the names of cards that turned up."""
    record = GameRecord(entry.layout, rules)
    for item in moves_in(body, "moves"):
        # A card on the waste may be passed over: it is asked for when it next turns up.
        question = record.question
        if question is None or (question.column is None and _is_move(item)):
            record.play(item)
            continue
        try:
            record.name(Card.parse(item.strip()))
        except InvalidDealError as error:
            where = f"after move {len(record.moves)}"
            raise InvalidMoveError(f"{where}: name {question} ({error})") from None
    return record


def read_limits(body: Json, most: Limits, usual: float | None) -> Limits:
    """The time that the request asks for, or else the `usual`; but no more than the server's."""
    if (timeout := body.get("timeout", usual)) is None:
        return most
    asked = seconds("timeout", timeout)
    return replace(most, timeout=min(asked, most.timeout or asked))


def _is_move(item: str) -> bool:
    try:
        Move.parse(item)
    except InvalidMoveError:
        return False
    return True


def moves_in(body: Json, name: str) -> list[str]:
    moves = body.get(name, [])
    items = moves.split() if isinstance(moves, str) else list_in(moves, name)
    if len(items) > MAX_MOVES:
        raise InvalidRequestError(f"{len(items):,} moves are over the limit of {MAX_MOVES:,}")
    if not all(isinstance(item, str) for item in items):
        raise InvalidRequestError(f'{name} must hold only strings such as "draw" and "7H-4"')
    return items


def read_piles(value: object) -> Position | Observation:
    fields = object_in(value, "deal", _PILE_FIELDS)
    home = object_in(fields.get("foundations", {}), "foundations", SUITS)
    return Piles(
        hidden=[cards_in(pile, "a column") for pile in list_in(fields.get("hidden"), "hidden")],
        shown=[cards_in(pile, "a column") for pile in list_in(fields.get("shown"), "shown")],
        stock=cards_in(fields.get("stock", []), "stock"),
        waste=cards_in(fields.get("waste", []), "waste"),
        foundations=tuple(
            whole_number(f"foundation {suit}", home.get(suit, 0), 0, KING) for suit in SUITS
        ),
        recycles=whole_number("recycles", fields.get("recycles", 0), 0),
    ).layout(Rules(build=_LOOSEST_BUILD))


def cards_in(value: object, name: str) -> Pile:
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


def switch_in(fields: Json, name: str, usual: bool = False) -> bool:
    value = fields.get(name, usual)
    if not isinstance(value, bool):
        raise InvalidRequestError(f"{name} must be true or false")
    return value


def notices_for(entry: Entry, rules: Rules) -> list[str]:
    """What was assumed in reading a deal, and what its sender may not have meant."""
    notices = [entry.notice] if entry.notice else []
    try:
        check_passes(entry.layout, rules)
    except InvalidDealError as error:
        notices.append(f"{str(error).capitalize()}, so this pass is taken as the last.")
    return notices
