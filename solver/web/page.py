"""All that the page needs to draw a game. No part of the public API."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from solver.advice.guide import wording
from solver.advice.real_game import GameRecord, Plan
from solver.advice.results import EXPERT_WINS, Hint
from solver.formats.entry import Entry, check_passes
from solver.game.cards import Card
from solver.game.drawing import board_text
from solver.game.errors import IllegalMoveError
from solver.game.moves import RECYCLE, Move, length
from solver.game.position import Observation, Position, lay_out
from solver.game.rules import vegas_score
from solver.game.table import Table
from solver.search.result import count_moves
from solver.web import reading
from solver.web.form import Form, chosen_in
from solver.web.reading import InvalidRequestError, Json, object_in

_VIEW_FIELDS = (*reading.GAME_FIELDS, "form_rules", "held", "play", "correct", "table", "clash")


def view_of(request: object) -> Json:
    """A game, after the move or the correction that the request may ask for."""
    body = object_in(request, "the request", _VIEW_FIELDS)
    entry = reading.read_entry(body)
    form, notices = _rules_of(body, entry)
    if "form_rules" in body or entry.format == "piles":  # A stored game opens in any case.
        check_passes(entry.layout, form.rules)
    game = reading.read_record({"moves": _notation(entry.opening)} | body, entry, form.rules)
    game.held = [Move.parse(move) for move in reading.moves_in(body, "held")]
    more: Json = {"notices": notices + reading.notices_for(entry, form.rules)}
    if "play" in body:
        _play(game, Move.parse(str(body["play"])))
    if "correct" in body:
        more = _correct_card(game, reading.cards_in(body["correct"], "correct"))
    if "table" in body:
        more = _correct_table(game, reading.read_piles(body["table"]))
    if "clash" in body:
        more["clash"] = wording.clash(game, Card.parse(str(body["clash"])))
    name = entry.name if entry.format == "number" and game.start == entry.layout else None
    return _describe(game, name, form._replace(rules=game.rules)) | more


def plan_of(game: GameRecord, hint: Hint, vegas: bool) -> Json:
    """A hint as steps to show on the table. In Vegas they go on while any card may score."""
    line = hint.plan or (hint.options[0].moves if vegas and hint.options else ())
    point = len(game.moves) - hint.undo
    steps = wording.steps(game, Plan(point, line))
    back = None
    if hint.undo:
        words, position = steps.pop(0).words, _piles(game.at(point).table)
        back = {"at": _notation(game.moves), "words": words, "position": position}
    by_move: list[Json | None] = []
    for step in steps:
        end = len(step.moves) - point
        by_move += [{"words": step.words, "end": end}, *[None] * (end - len(by_move) - 1)]
    notes = {
        f"{wording.ending(hint)}. {hint.cause}": line and hint.certainly_lost,
        wording.UNLIKELY: line and hint.unlikely and not vegas,
        wording.UNSETTLED: line and hint.limit,
        wording.TRUSTS_NAMES: not line and hint.certainly_lost and game.unseen,
    }
    return {
        "from": _notation(game.moves[:point]),
        "back": back,
        "moves": _notation(line),
        "steps": by_move,
        "notes": [note for note, applies in notes.items() if applies],
        "chance": hint.expert_wins.estimate,
        "ending": None if line else wording.ending(hint),
        "text": hint.text,
        "unsettled": bool(hint.limit) and not hint.certainly_lost,
        "blockers": _notation(hint.cause_cards),
    }


def _rules_of(body: Json, entry: Entry) -> tuple[Form, list[str]]:
    """The rules of a game, and a notice if its deal has brought others than the form showed.

    `rules` outrank those of the deal, and those outrank `form_rules`. An app's rules are whole.
    """
    own, stated = chosen_in(body, "rules"), dict(entry.stated)
    if "form_rules" not in body:
        if "draw" in own:  # The page wrote these, so any that it left out has its default.
            stated.pop("app", None)
        return Form.of(stated | own), []
    shown = chosen_in(body, "form_rules")
    form = Form.of(({} if "app" in stated else shown) | stated | own)
    if stated and form.rules != Form.of(shown | own).rules:
        whose = "This deal number brings its app's" if "app" in stated else "The text has its own"
        return form, [f"{whose} rules: {form.rules}."]
    return form, []


def _play(game: GameRecord, move: Move) -> None:
    if game.moves_left == 0 and move != RECYCLE:
        raise IllegalMoveError("the clock has run out")
    if fault := game.table.fault(move):
        raise IllegalMoveError(fault)
    game.play(move)


def _correct_card(game: GameRecord, cards: Sequence[Card | None]) -> Json:
    if len(cards) != 2 or cards[0] is None:
        raise InvalidRequestError("correct must hold a card, and then its right name or null")
    before = game.copy()
    game.correct(cards[0], cards[1])
    outcome = wording.corrected(before, game, cards[0], cards[1])
    return {"notices": [outcome], "cost": wording.would_drop(before, game)}


def _correct_table(game: GameRecord, now: Position | Observation) -> Json:
    check_passes(now, game.rules)
    return {"notices": [] if game.correct_table(now) else [wording.STARTED_AFRESH]}


def _describe(game: GameRecord, name: str | None, form: Form) -> Json:
    question, table, left = game.question, game.table, game.rules_now
    told = {"deal": name or board_text(game.start, {}), "moves": _notation(game.moves)}
    legal = [] if question else list(table.legal_moves())
    ask = question and {
        "pile": str(question.column or "waste"),
        "index": question.height,
        "question": wording.question(game),
    }
    return {
        "game": {
            **told,
            "rules": form.texts(),
            "held": _notation(game.held),
            "name": name,
            "summary": _summary(game, name, form.vegas),
            "won": table.is_won,
        },
        "request": told | {"rules": asdict(game.rules), "vegas": form.vegas},
        "caption": _caption(game, name, form.vegas),
        "start": _piles(lay_out(game.start, game.rules)),
        "under_way": game.is_under_way,
        "position": _piles(table),
        "length": length(game.moves),
        "moves_left": game.moves_left,
        "rules_left": form._replace(rules=left).texts(),
        "text": None if question else board_text(game.now, asdict(left) | {"vegas": form.vegas}),
        "won": table.is_won,
        "legal_moves": _notation(move for move in legal if game.moves_left != 0 or move == RECYCLE),
        "unseen": _notation(game.unseen),
        "ask": ask,
        "words": {"won": wording.WON, "expert_wins": EXPERT_WINS},
    }


def _caption(game: GameRecord, name: str | None, vegas: bool) -> str:
    table = game.table
    parts = [
        name and f"Deal {name}",
        str(game.rules),
        vegas and f"Vegas score {vegas_score(sum(table.home.values())):+}",
        table.recycles and f"pass {table.recycles + 1}",
        f"move {length(game.moves)}",
    ]
    return " · ".join(str(part) for part in parts if part)


def _summary(game: GameRecord, name: str | None, vegas: bool) -> str:
    """Enough to tell the game from any other in a list."""
    tops = " ".join(run[-1].symbol for run in game.start.shown if run)
    parts = [
        f"Deal {name}" if name else tops,
        f"{game.rules}{', Vegas' * vegas}",
        count_moves(length(game.moves)),
        "won" if game.table.is_won else f"{sum(game.table.home.values())} home",
        game.unseen and f"{len(game.unseen)} unseen",
    ]
    return " · ".join(str(part) for part in parts if part)


def _piles(table: Table) -> Json:
    def names(cards: Iterable[Card | None]) -> list[str | None]:
        return [str(card) if card else None for card in cards]

    return {
        "hidden": [names(pile) for pile in table.hidden],
        "shown": [names(pile) for pile in table.shown],
        "stock": names(table.stock[::-1]),
        "waste": names(table.waste),
        "foundations": dict(table.home),
        "recycles": table.recycles,
    }


def _notation(items: Iterable[Move | Card]) -> list[str]:
    return [str(item) for item in items]
