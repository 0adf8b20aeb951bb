"""All that the page needs to draw a game, its rules and the guide. No part of the public API.

The page holds rules as text, as its form and its links do, and so needs to know none of them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import takewhile

from solver.advice.real_game import GameRecord
from solver.advice.results import Hint
from solver.formats import board
from solver.formats.entry import Entry, check_passes
from solver.formats.words import narrate
from solver.game.cards import Card
from solver.game.errors import IllegalMoveError, InvalidDealError, InvalidOptionError
from solver.game.moves import RECYCLE, Move, length
from solver.game.position import lay_out
from solver.game.rules import OPTIONS, RuleOption, Rules, vegas_score
from solver.game.stated import chosen_rules, vegas_passes
from solver.game.table import WASTE, Table
from solver.game.values import Switch
from solver.search.result import count_moves
from solver.web import reading
from solver.web.reading import InvalidRequestError, Json, object_in

_VIEW_FIELDS = (*reading.GAME_FIELDS, "form_rules", "play", "correct")
_FORM = OPTIONS | {
    "vegas": RuleOption(
        name="vegas",
        default=False,
        kind=Switch(),
        label="Vegas",
        help="Score in money, with Vegas's usual passes unless others are given.",
        words=lambda vegas: "Vegas" if vegas else "no score",
    )
}


def form_of(request: object) -> Json:
    """The fields of the form of rules, filled in with the request's; and those rules, checked."""
    body = object_in(request, "the request", ["rules"])
    texts = _write_rules(*_read_rules(_texts_in(body, "rules")))
    return {"rules": texts, "fields": [_field(option, texts) for option in _FORM.values()]}


def view_of(request: object) -> Json:
    """A game, after the move or the correction that the request may ask for."""
    body = object_in(request, "the request", _VIEW_FIELDS)
    entry = reading.read_entry(body)
    form, own = _texts_in(body, "form_rules"), _texts_in(body, "rules")
    stated = {
        name: OPTIONS[name].kind.write(value) for name, value in chosen_rules(entry.stated).items()
    }
    rules, vegas = _read_rules(form | stated | own)
    if form or entry.format == "piles":  # Just entered. A stored game opens in any case.
        check_passes(entry.layout, rules)
    game = reading.read_record(body, entry, rules)
    if "play" in body:
        _play(game, Move.parse(str(body["play"])))
    if "correct" in body:
        _correct(game, reading.cards_in(body["correct"], "correct"))
    notices = reading.notices_for(entry, rules, draw_given="draw" in stated | own)
    if form and stated and rules != _read_rules(form | own)[0]:
        notices.append(f"The text has its own rules: {rules}.")
    return _describe(game, entry, vegas) | {"notices": notices}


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


def _texts_in(body: Json, name: str) -> dict[str, str]:
    """The first version of the page kept numbers and switches, where this one keeps text."""
    fields = object_in(body.get(name, {}), name, _FORM)
    return {name: str(value).strip() for name, value in fields.items()}


def _read_rules(texts: Mapping[str, str]) -> tuple[Rules, bool]:
    """The rules, and whether they are Vegas. An empty text is the usual value."""
    fields = {name: _FORM[name].read(text) for name, text in texts.items() if text}
    vegas = fields.pop("vegas", False)
    return reading.rules_from(fields, vegas=vegas), vegas


def _write_rules(rules: Rules, vegas: bool) -> dict[str, str]:
    """The draw, and each other rule that is not the usual one."""
    usual = {name: option.default for name, option in _FORM.items()} | {"draw": None}
    if vegas:
        usual["passes"] = 0  # No value, so that any is written if this draw has none that is usual.
        with suppress(InvalidOptionError):
            usual["passes"] = vegas_passes(rules.draw)
    values = asdict(rules) | {"vegas": vegas}
    unusual = {name: value for name, value in values.items() if value != usual[name]}
    return {name: _FORM[name].kind.write(value) for name, value in unusual.items()}


def _field(option: RuleOption, texts: Mapping[str, str]) -> Json:
    kind = option.kind
    return {
        "name": option.name,
        "label": option.label,
        "help": option.help,
        "choices": [kind.write(choice) for choice in kind.choices],
        "value": texts.get(option.name),
        "usual": kind.write(option.default),
    }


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


def _describe(game: GameRecord, entry: Entry, vegas: bool) -> Json:
    rules, question, table = game.rules, game.question, game.table
    name = entry.name if entry.format == "number" else None
    told = {"deal": name or board.write(game.start), "moves": _notation(game.moves)}
    legal = [] if question else list(table.legal_moves())
    return {
        "game": told
        | {
            "rules": _write_rules(rules, vegas),
            "name": name,
            "summary": _summary(game, name),
        },
        "request": told | {"rules": asdict(rules), "vegas": vegas},
        "caption": _caption(game, name, vegas),
        "start": _piles(lay_out(game.start, rules)),
        "position": _piles(table),
        "length": length(game.moves),
        "moves_left": game.moves_left,
        "rules_left": _write_rules(_rules_left(game), vegas),
        "text": None if question else board.write(game.now, _rules_left(game)),
        "won": table.is_won,
        "legal_moves": _notation(move for move in legal if game.moves_left != 0 or move == RECYCLE),
        "unseen": _notation(game.unseen),
        "ask": question and {"pile": str(question.column or "waste"), "index": question.height},
    }


def _rules_left(game: GameRecord) -> Rules:
    """The rules of a game that starts here: its clock has only the time that is left."""
    rules = game.rules
    if rules.clock is None:
        return rules
    left = round(rules.clock - rules.pace * length(game.moves), 6)
    plain = replace(rules, clock=left) if left > 0 else None
    return plain if plain and plain.max_moves == game.moves_left else game.rules_now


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
