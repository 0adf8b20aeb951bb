"""All that the page needs to draw a game. No part of the public API."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import takewhile

from solver.advice.real_game import GameRecord
from solver.advice.results import Hint
from solver.formats.entry import Entry, check_passes
from solver.formats.words import narrate
from solver.game.cards import Card
from solver.game.drawing import board_text
from solver.game.errors import IllegalMoveError, InvalidDealError
from solver.game.moves import RECYCLE, Move, length
from solver.game.position import lay_out
from solver.game.rules import after_moves, vegas_score
from solver.game.table import WASTE, Table
from solver.search.result import count_moves
from solver.web import reading
from solver.web.form import Form, chosen_in
from solver.web.form import form_of as form_of
from solver.web.reading import InvalidRequestError, Json, object_in

_VIEW_FIELDS = (*reading.GAME_FIELDS, "form_rules", "play", "correct")


def view_of(request: object) -> Json:
    """A game, after the move or the correction that the request may ask for."""
    body = object_in(request, "the request", _VIEW_FIELDS)
    entry = reading.read_entry(body)
    form, notices = _rules_of(body, entry)
    if "form_rules" in body or entry.format == "piles":  # A stored game opens in any case.
        check_passes(entry.layout, form.rules)
    opening = {"moves": _notation(entry.opening)}
    game = reading.read_record(opening | body, entry, form.rules)
    if "play" in body:
        _play(game, Move.parse(str(body["play"])))
    if "correct" in body:
        _correct(game, reading.cards_in(body["correct"], "correct"))
    notices += reading.notices_for(entry, form.rules)
    return _describe(game, entry, form) | {"notices": notices}


def plan_of(game: GameRecord, hint: Hint) -> Json:
    """A hint as steps to show on the table."""
    then = game.copy()
    then.undo(hint.undo)
    undone = game.moves[len(then.moves) :]
    aside = " Turning the waste over counts as one here." * (RECYCLE in undone)
    back = undone and {
        "at": _notation(game.moves),
        "words": f"Undo {count_moves(hint.undo)}, until the table looks like this.{aside}",
        "position": _piles(then.table),
    }
    return {
        "from": _notation(then.moves),
        "back": back or None,
        "moves": _notation(hint.plan),
        "steps": list(_steps(then, hint.plan)),
        "text": hint.text,
        "chance": hint.expert_wins.estimate,
        "unlikely": hint.unlikely,
        "certainly_lost": hint.certainly_lost,
        "blockers": _notation(hint.blockers),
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


def _correct(game: GameRecord, cards: Sequence[Card | None]) -> None:
    if len(cards) != 2 or cards[0] is None:
        raise InvalidRequestError("correct must hold a card, and then its right name or null")
    wrong, right = cards[0], cards[1]
    if right is None and any(move.card == wrong for move in game.moves):
        raise InvalidDealError(f"that card has been played as {wrong.symbol}, so it needs a name")
    if right is None and any(wrong in run for run in game.table.shown):
        raise InvalidDealError("that card is face up, so it needs a name")
    game.correct(wrong, right)


def _describe(game: GameRecord, entry: Entry, form: Form) -> Json:
    rules, vegas, question, table = game.rules, form.vegas, game.question, game.table
    left = after_moves(rules, length(game.moves))
    name = entry.name if entry.format == "number" else None
    told = {"deal": name or board_text(game.start, {}), "moves": _notation(game.moves)}
    legal = [] if question else list(table.legal_moves())
    return {
        "game": told
        | {
            "rules": form.texts(),
            "name": name,
            "summary": _summary(game, name),
        },
        "request": told | {"rules": asdict(rules), "vegas": vegas},
        "caption": _caption(game, name, vegas),
        "start": _piles(lay_out(game.start, rules)),
        "position": _piles(table),
        "length": length(game.moves),
        "moves_left": game.moves_left,
        "rules_left": form._replace(rules=left).texts(),
        "text": None if question else board_text(game.now, asdict(left) | {"vegas": vegas}),
        "won": table.is_won,
        "legal_moves": _notation(move for move in legal if game.moves_left != 0 or move == RECYCLE),
        "unseen": _notation(game.unseen),
        "ask": question and {"pile": str(question.column or "waste"), "index": question.height},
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


def _summary(game: GameRecord, name: str | None) -> str:
    tops = " ".join(run[-1].symbol for run in game.start.shown if run)
    return f"{f'Deal {name}' if name else tops} · {game.rules} · {count_moves(length(game.moves))}"


def _steps(game: GameRecord, plan: Sequence[Move]) -> Iterator[Json]:
    """For each move of a plan, the step that starts with it: a card's move, or a run of turns."""
    for at, move in enumerate(plan):
        turns = list(takewhile(lambda each: each.card is None, plan[at:]))
        end = at + max(len(turns), 1)
        words = narrate(game.now, plan[at:end], rules=game.rules)[0].words
        if turns and end < len(plan) and (card := plan[end].card):
            ahead = lay_out(game.now, game.rules)
            for turn in turns:
                ahead.play(turn)
            words += f", until {card.symbol} is on top" * (ahead.source(card) == WASTE)
        yield {"words": f"{words}.", "end": end}
        game.play(move)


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
