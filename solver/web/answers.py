"""The questions that need a search, each put to the part of the package that answers it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solver.advice.budget import PATIENCE
from solver.advice.hint import hint
from solver.advice.real_game import GameRecord
from solver.advice.results import Hint
from solver.advice.review import review
from solver.formats.words import describe
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.position import Observation, Position
from solver.game.stated import resolve_rules
from solver.search.limits import Limits
from solver.search.result import Result, details, headline, result_fields
from solver.search.solve import solve
from solver.web import page, reading
from solver.web.capacity import Capacity
from solver.web.reading import Json, switch_in

_FIELDS = (*reading.GAME_FIELDS, "vegas", "timeout")
_VERDICT_FIELDS = ("verdict", "limit", "nodes", "seconds", "notices")
_OPENING = "This deal's app turns the stock once by itself. Here that is the first draw."


class _Request(NamedTuple):
    body: Json
    game: GameRecord
    vegas: bool
    opening: Sequence[Move]  # What the deal's app has done for its player, and `game` has not.
    limits: Limits
    notices: list[str]


class Answers:
    """Answers requests, from any number of threads, each within `limits`."""

    def __init__(self, limits: Limits, capacity: Capacity) -> None:
        self._limits = limits
        self._capacity = capacity

    def solve(self, request: object) -> Json:
        asked = self._read(request, "verdict_only", "best", "explain", timeout=None)
        body, game, vegas, opening, limits, notices = asked
        position, rules = _all_known(_now(game), "solve"), game.rules_now
        in_full = not switch_in(body, "verdict_only")
        best = in_full and (switch_in(body, "best") or vegas)
        explain = in_full and switch_in(body, "explain")
        with self._capacity.solving() as still_searching:

            def progress(so_far: Result) -> None:
                if so_far.verdict == "unknown" or (best and not so_far.is_best):
                    still_searching()

            result = solve(
                position,
                rules=rules,
                limits=limits,
                shorten=in_full,
                progress=progress,
                best=best,
                explain=explain,
            )
        fields = result_fields(result, game.rules, best=best, explain=explain)
        fields["notices"] = notices
        if not in_full:
            return {name: fields[name] for name in _VERDICT_FIELDS}
        lines = [headline(result, game.rules), *details(result, rules, best=best, chain=True)]
        words = list(_in_words(position.with_rules(rules), result.moves, opening))
        return fields | {"text": "\n".join(lines), "words": words}

    def hint(self, request: object) -> Json:
        asked = self._read(request, "undo")
        return self._hint(asked).to_json() | {"notices": asked.notices}

    def plan(self, request: object) -> Json:
        """A hint as the page's guide shows it."""
        asked = self._read(request, "undo")
        return page.plan_of(asked.game, self._hint(asked), asked.vegas)

    def review(self, request: object) -> Json:
        asked = self._read(request)
        game = asked.game
        start = _all_known(game.start, "review")
        with self._capacity.advice.place():
            found = review(start, game.moves, rules=game.rules, limits=asked.limits)
        return found.to_json() | {"notices": asked.notices}

    def _hint(self, asked: _Request) -> Hint:
        game, undo = asked.game, switch_in(asked.body, "undo")
        _now(game)
        with self._capacity.advice.place():
            return hint(
                game.start,
                moves=game.moves,
                undo=undo,
                rules=game.rules,
                vegas=asked.vegas,
                limits=asked.limits,
            )

    def _read(
        self, request: object, *more_fields: str, timeout: float | None = PATIENCE
    ) -> _Request:
        body = reading.object_in(request, "the request", (*_FIELDS, *more_fields))
        entry = reading.read_entry(body)
        vegas = switch_in(body, "vegas", entry.stated.get("vegas", False))
        given = reading.read_rule_fields(body)
        rules = resolve_rules({**entry.stated, "vegas": vegas}, given, switch_in(body, "vegas"))
        game = reading.read_record(body, entry, rules)
        opening = [move for move in entry.opening if move not in game.moves]
        notices = reading.notices_for(entry, rules) + [_OPENING] * bool(opening)
        limits = reading.read_limits(body, self._limits, timeout)
        return _Request(body, game, vegas, opening, limits, notices)


def _now(game: GameRecord) -> Position | Observation:
    if question := game.question:
        raise InvalidDealError(f"name {question}, as the last of the moves")
    return game.now


def _all_known(layout: Position | Observation, question: str) -> Position:
    if isinstance(layout, Position):
        return layout
    raise InvalidDealError(f"some cards are unknown, and {question} needs all 52: ask for a hint")


def _in_words(position: Position, moves: Sequence[Move], opening: Sequence[Move]) -> Iterator[str]:
    made = [moves.index(move) for move in opening if move in moves]
    for at, move in enumerate(moves):
        yield "The app has made this turn of the stock" if at in made else describe(position, move)
        position = position.play(move)
