"""What `hint` and `review` return, and what else they share. This module imports no Numba."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from solver.formats.words import narrate
from solver.game.cards import Card
from solver.game.drawing import board_text
from solver.game.errors import InvalidOptionError
from solver.game.moves import RECYCLE, Move
from solver.game.position import Layout, Position
from solver.game.rules import Rules
from solver.game.values import whole_number
from solver.players.strategies import DEFAULT_EFFORT, MAX_EFFORT
from solver.search.limits import Limit, Limits, Meter

HintStatus = Literal["move", "won", "no passes left", "no useful move"]
ReviewStatus = Literal["won", "still winnable", "never winnable", "lost", "unknown"]
Judgement = Literal["mistake", "bad luck"]


@dataclass(frozen=True, kw_only=True)
class Chance:
    """A probability over the ways in which the unseen cards may lie.

    Attributes:
        estimate: The share of the settled samples that win, or 0.5 if none was settled.
        low, high: Its 95% interval. They are equal if every way was tried and settled.
        samples: How many ways were tried.
        unsettled: How many of them the search gave up on. The interval allows for any result.
    """

    estimate: float
    low: float
    high: float
    samples: int
    unsettled: int = 0

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{_percent(self.estimate)} (exact)"
        if self.unsettled == self.samples:
            return "unknown (the search settled no sample)"
        detail = f"95% interval {self.low:.0%} to {self.high:.0%}"
        if self.unsettled:
            detail += f"; {self.unsettled} of {self.samples} samples unsettled and left out"
        return f"{_percent(self.estimate)} ({detail})"


@dataclass(frozen=True, kw_only=True)
class Option:
    """One thing to do.

    Attributes:
        moves: Its moves, with the turns of the stock that they need.
        text: The same in words.
        cost: An estimate of the chance of winning that it gives up against the best option.
            In Vegas it is the share of the pack that it keeps from home.
    """

    moves: tuple[Move, ...]
    text: str
    cost: float


@dataclass(frozen=True, kw_only=True)
class Hint:
    """Advice on one position.

    Attributes:
        status: `move` comes with one. Otherwise the game is `won`, or it is over, with `no passes
            left` or `no useful move`.
        undo: How many of the game's moves to take back first, recycles included.
        move: The very next move after that, which may be `draw` or `recycle`.
        plan: That move and those after it. They are legal whatever the unknown cards are, and end
            with the first that shows one, or with the win. Empty if the game is won or certainly
            lost, if a `limit` came first, or if in Vegas it is best to stop short of either.
        text: The advice in words, and why; or why there is none.
        options: The best line, which starts with `move`, then the other useful moves, best first.
        winnable: The chance that a player who knew every card could win. With undo, from the start.
        expert_wins: The chance of winning by following the hints. With undo it is `winnable`.
        unlikely: Whether a win is so unlikely, under 5% at best, that the player may want to stop.
        blockers: Cards that block each other, when a certain loss has such a simple cause.
        certainly_lost: Whether it is proved that no way for the unseen cards to lie allows a win.
        nodes: Positions searched.
        seconds: Time spent.
        limit: The limit that cut the samples short, or a proof on which the advice rests.
    """

    status: HintStatus
    move: Move | None
    text: str
    options: tuple[Option, ...]
    winnable: Chance
    expert_wins: Chance
    certainly_lost: bool
    nodes: int
    seconds: float
    limit: Limit | None
    undo: int = 0
    plan: tuple[Move, ...] = ()
    unlikely: bool = False
    blockers: tuple[Card, ...] = ()

    def to_json(self) -> dict[str, object]:
        """The fields, in types that JSON has."""
        options = [asdict(o) | {"moves": list(map(str, o.moves))} for o in self.options]
        return asdict(self) | {
            "move": _notation(self.move),
            "options": options,
            "plan": list(map(str, self.plan)),
            "blockers": list(map(str, self.blockers)),
        }


@dataclass(frozen=True, kw_only=True)
class Review:
    """Where a game was lost, and whether its player could have known.

    Attributes:
        status: `lost` means that a win was thrown away; only then are the findings below set.
            `unknown` means that a limit came first.
        text: The findings in words.
        last_winnable: How many moves were played before the losing one. Recycles count here.
        position: The last winnable position.
        losing_move: The move played there.
        better_move: A move that kept the win.
        judgement: `mistake` if the better move was clearly better on what could be seen too, and
            otherwise `bad luck`. `None` if it was the clock that lost the game.
        played_chance, better_chance: The chance that `expert`, at effort 0, wins after each move.
        core, reasons: Cards that lose the game where they lie after the losing move, and what is
            stuck, in sentences. Empty if the clock lost it.
        nodes: Positions searched.
        seconds: Time spent.
        limit: The limit that cut the review short, if one did.
    """

    status: ReviewStatus
    text: str
    last_winnable: int | None = None
    position: Position | None = None
    losing_move: Move | None = None
    better_move: Move | None = None
    judgement: Judgement | None = None
    played_chance: Chance | None = None
    better_chance: Chance | None = None
    nodes: int = 0
    seconds: float = 0.0
    limit: Limit | None = None
    core: tuple[Card, ...] = ()
    reasons: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        """The fields, in types that JSON has. The position is board text."""
        return asdict(self) | {
            "position": board_text(self.position) if self.position else None,
            "losing_move": _notation(self.losing_move),
            "better_move": _notation(self.better_move),
            "core": list(map(str, self.core)),
            "reasons": list(self.reasons),
        }


def check_options(rules: object, limits: object, effort: object, seed: object) -> tuple[int, int]:
    """Raise `InvalidOptionError` for a bad option. Returns the effort, and a seed for kernels."""
    for name, value, kind in (("rules", rules, Rules), ("limits", limits, Limits)):
        if not isinstance(value, kind):
            raise InvalidOptionError(f"{name} must be a {kind.__name__}, not {value!r}")
    nodes = DEFAULT_EFFORT if effort is None else whole_number("effort", effort, 0, MAX_EFFORT)
    return nodes, whole_number("seed", seed, 0, 2**64 - 1) % 2**62


def is_late(meter: Meter) -> bool:
    return meter.limits.timeout is not None and meter.seconds >= meter.limits.timeout


def with_nodes(limits: Limits, nodes: int) -> Limits:
    """The limits, with at most so many nodes."""
    return replace(limits, max_nodes=min(limits.max_nodes or nodes, nodes))


def in_words(layout: Layout[Card | None], moves: Iterable[Move], rules: Rules) -> str:
    """A line of advice as sentences. Turning that leads to no known card says what it is for."""
    return " ".join(
        f"{step.words}." if step.moves[-1].card else f"{step.words}, to see what comes up."
        for step in narrate(layout, moves, rules=rules)
    )


def undo_in_words(undone: Sequence[Move]) -> str:
    """The taking back of these moves, as a sentence."""
    if len(undone) == 1:
        return f"Undo the last move ({undone[0]})."
    aside = " Turning the waste over counts as a move here." if RECYCLE in undone else ""
    return f"Undo the last {len(undone)} moves, of which the earliest is {undone[0]}.{aside}"


def _notation(move: Move | None) -> str | None:
    return None if move is None else str(move)


def _percent(chance: float) -> str:
    """Only certainties are rounded to 0% or 100%."""
    return f"{chance:.0%}" if chance in (0, 1) or 0.01 <= chance <= 0.99 else f"{chance:.1%}"
