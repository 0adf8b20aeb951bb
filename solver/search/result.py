"""What `solve` returns, and that as JSON fields and as sentences, for the command and the page."""

from dataclasses import dataclass, field
from html import escape
from typing import Literal

from solver.game.cards import PACK, Card
from solver.game.drawing import board_html
from solver.game.moves import Move, length
from solver.game.position import Position
from solver.game.rules import Rules, rule_fields, vegas_score
from solver.search.limits import Limit

Verdict = Literal["winnable", "unwinnable", "unknown"]

_STOPS = {
    "timeout": "reached its time limit",
    "nodes": "reached its limit on positions",
    "memory": "reached its memory limit",
    "interrupt": "was interrupted",
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """What is known about a position, for a player who knows every card.

    Attributes:
        verdict: `winnable` comes with a line, `unwinnable` is proved, and `unknown` means that a
            limit came first.
        moves: A win, replayed by the plain rules. With `best=True` and no win, the line that
            brings `cards_home` cards home. Otherwise empty.
        nodes: Positions searched.
        seconds: Time spent, but for compiling.
        limit: The limit that stopped the search, if one did. A verdict can be settled before a
            limit stops the search for the shortest or the best line.
        blockers: Cards that block each other, when a loss has such a simple cause.
        lower_bound: No win has fewer moves than this. `None` if no bound was sought. With
            `best` and `shortest` it holds for every line that brings `cards_home` cards home.
        cards_home: Cards on the foundations after `moves`. More may go home, unless `is_best`.
        is_best: Whether it is proved that no line brings more cards home.
        too_slow: Whether the clock alone makes it unwinnable: there is a win, but none that fits.
        core: With `explain=True`, cards that are proved to lose the game where they lie, however
            the others are exchanged. Empty unless it is lost, and for a loss to the clock alone.
        reasons: Proved sentences that say what the core is, and what is stuck in it.
        cause: The one main cause of a loss, in two or three sentences, if one was found.
        cause_cards: The few cards that `cause` names. Empty if there is no short cause.
    """

    verdict: Verdict
    moves: tuple[Move, ...] = ()
    nodes: int = 0
    seconds: float = 0.0
    limit: Limit | None = None
    blockers: tuple[Card, ...] = ()
    lower_bound: int | None = None
    cards_home: int = 0
    is_best: bool = False
    too_slow: bool = False
    core: tuple[Card, ...] = ()
    reasons: tuple[str, ...] = ()
    cause: str = ""
    cause_cards: tuple[Card, ...] = ()
    _best_sought: bool = field(default=False, repr=False, compare=False)
    _explained: Position | None = field(default=None, repr=False, compare=False)

    @property
    def length(self) -> int | None:
        """How many moves the line takes, or `None` if there is no win and no best line was sought.

        Each draw and each card move counts one, and a recycle none.
        """
        return length(self.moves) if self._has_line else None

    @property
    def _has_line(self) -> bool:
        return self.verdict == "winnable" or self.is_best or self._best_sought or bool(self.moves)

    @property
    def is_shortest(self) -> bool:
        """Whether it is proved that no line brings more cards home, or as many in fewer moves."""
        is_most = self.is_best or self.cards_home == len(PACK)
        return is_most and self.lower_bound == length(self.moves)

    @property
    def vegas_score(self) -> int | None:
        """What the line scores in Vegas, or `None` without one. See `best_score` for the deal's."""
        return int(vegas_score(self.cards_home)) if self._has_line else None

    @property
    def best_score(self) -> int | None:
        """The highest Vegas score that any line reaches, or `None` unless that is proved."""
        return self.vegas_score if self.is_best else None

    def _but(self, **fields: object) -> "Result":
        """As `dataclasses.replace`, which takes as long as a typical verdict."""
        changed = object.__new__(Result)
        vars(changed).update(vars(self), **fields)
        return changed

    def _repr_html_(self) -> str | None:
        """In a notebook, an explained loss is drawn on its board. Any other prints as text."""
        if self._explained is None:
            return None
        return board_html(self._explained, core=self.cause_cards) + f"<p>{escape(self.cause)}</p>"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `solve`. `result` is what was known by then, with the best line so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def result_fields(
    result: Result, rules: Rules, *, best: bool = False, explain: bool = False
) -> dict[str, object]:
    """The fields of `solve --json`. `best` and `explain` say what else was asked for."""
    fields: dict[str, object] = {
        "verdict": result.verdict,
        "moves": [str(move) for move in result.moves],
        "length": result.length,
        "nodes": result.nodes,
        "seconds": round(result.seconds, 6),
        "limit": result.limit,
        "blockers": [str(card) for card in result.blockers],
        "lower_bound": result.lower_bound,
        "shortest": result.is_shortest,
    }
    if best:
        fields["best"] = {
            "cards_home": result.cards_home,
            "vegas_score": result.vegas_score,
            "proved": result.is_best,
        }
    if explain:
        fields |= {"core": [str(card) for card in result.core], "reasons": list(result.reasons)}
        fields |= {"cause": result.cause, "cause_cards": [str(card) for card in result.cause_cards]}
    if rules.clock is not None:
        fields["too_slow"] = result.too_slow
    return fields | rule_fields(rules)


def headline(result: Result, rules: Rules) -> str:
    """The verdict in one sentence."""
    if result.verdict == "unknown":
        return f"Unknown: the search {_stop(result)} before it found a win or a proof."
    clock = ""
    if rules.clock is not None:
        clock = f" in {rules.clock:g} s at an assumed {rules.pace:g} s a move"
    if result.verdict == "winnable":
        return f"Winnable{clock}, for a player who knows every card."
    return f"Unwinnable{clock}: proved, even for a player who knows every card."


def details(
    result: Result, rules: Rules, *, best: bool = False, money: bool = False, chain: bool = False
) -> list[str]:
    """What is known besides the verdict.

    `money` shows the Vegas score in dollars, and `chain` every reason for a loss after its cause.
    """
    if result.verdict == "winnable":
        return [_win(result), *([winnings(result)] if money else [])]
    lines = []
    if result.too_slow:
        lines.append(too_slow(rules))
    if result.cause:
        lines += [result.cause, *(result.reasons if chain else ())]
    if best:
        lines.append(_most_home(result, money))
    return lines


def too_slow(rules: Rules) -> str:
    """What to say of a game that is lost to the clock alone."""
    allowed = count_moves(rules.max_moves or 0)
    return f"Only the clock prevents a win: it can be won, but not in the {allowed} that fit."


def winnings(result: Result) -> str:
    """What a win pays."""
    return f"Every card can go home, for a Vegas score of {_dollars(vegas_score(len(PACK)))}."


def _dollars(score: int) -> str:
    return f"{'-' if score < 0 else '+'}${abs(score)}"


def _win(result: Result) -> str:
    if not result.length:
        return "Every card is home already."
    moves = count_moves(result.length)
    if result.is_shortest:
        return f"The shortest win takes {moves} (proved)."
    bound = f", but none has fewer than {result.lower_bound}" if result.lower_bound else ""
    subject = "The best win found" if result.limit else "This win"
    sentences = f"{subject} takes {moves}. A shorter one may exist{bound}."
    return f"{sentences} The search {_stop(result)}." if result.limit else sentences


def _most_home(result: Result, money: bool) -> str:
    cards = f"{result.cards_home} of the {len(PACK)} cards"
    moves = count_moves(length(result.moves))
    points = vegas_score(result.cards_home)
    score = _dollars(points) if money else f"{points:+}"
    if not result.is_best:
        return (
            f"The best line found brings {cards} home in {moves}, and scores {score} in Vegas. "
            f"A better one may exist: the search {_stop(result)}."
        )
    most = f"At most {cards} can go home (proved), for a Vegas score of {score}."
    if not result.length:
        return most
    if result.is_shortest:
        return f"{most} The shortest such line takes {moves} (proved)."
    stop = f": the search {_stop(result)}" if result.limit else ""
    return f"{most} This line takes {moves}. A shorter one may exist{stop}."


def count_moves(count: int) -> str:
    return "1 move" if count == 1 else f"{count} moves"


def _stop(result: Result) -> str:
    return _STOPS.get(result.limit or "", "stopped")
