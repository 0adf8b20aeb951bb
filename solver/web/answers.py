"""The API's three questions, each put to the part of the package that answers it."""

from collections.abc import Callable, Iterator, Sequence

from solver.formats.words import describe
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.position import Observation, Position
from solver.game.rules import Rules
from solver.play.hint import hint
from solver.play.review import review
from solver.search.limits import Limits
from solver.search.result import Result
from solver.search.solve import solve
from solver.search.summary import details, headline, result_fields
from solver.web.capacity import Capacity
from solver.web.reading import GAME_FIELDS, Json, object_in, read_game, read_limits, switch_in

_FIELDS = (*GAME_FIELDS, "timeout")


class Answers:
    """Answers requests, from any number of threads, each within `limits`."""

    def __init__(
        self, limits: Limits, capacity: Capacity, check_client: Callable[[], None]
    ) -> None:
        self._check_client = check_client
        self._limits = limits
        self._capacity = capacity

    def solve(self, request: object) -> Json:
        body = object_in(request, "the request", (*_FIELDS, "verdict_only"))
        game, limits = read_game(body), read_limits(body, self._limits)
        position, rules = _all_known(game.now, "solve"), game.rules_now
        verdict_only = switch_in(body, "verdict_only")
        with self._capacity.solving() as still_searching:

            def progress(so_far: Result) -> None:
                self._check_client()
                if so_far.verdict == "unknown":
                    still_searching()

            result = solve(
                position, rules=rules, limits=limits, shorten=not verdict_only, progress=progress
            )
        fields = result_fields(result, game.rules)
        if verdict_only:
            return {name: fields[name] for name in ("verdict", "limit", "nodes", "seconds")}
        return {
            **fields,
            "text": "\n".join([headline(result, game.rules), *details(result, rules)]),
            "words": list(_in_words(position, result.moves, rules)),
        }

    def hint(self, request: object) -> Json:
        body = object_in(request, "the request", _FIELDS)
        game, limits = read_game(body), read_limits(body, self._limits)
        layout = game.now
        with self._capacity.advice.place():
            return hint(layout, rules=game.rules_now, limits=limits).to_json()

    def review(self, request: object) -> Json:
        body = object_in(request, "the request", _FIELDS)
        game, limits = read_game(body), read_limits(body, self._limits)
        start = _all_known(game.start, "review")
        with self._capacity.advice.place():
            return review(start, game.moves, rules=game.rules, limits=limits).to_json()


def _all_known(layout: Position | Observation, question: str) -> Position:
    if isinstance(layout, Position):
        return layout
    raise InvalidDealError(f"some cards are unknown, and {question} needs all 52: ask for a hint")


def _in_words(position: Position, moves: Sequence[Move], rules: Rules) -> Iterator[str]:
    for move in moves:
        yield describe(position, move, rules=rules)
        position = position.play(move, rules=rules)
