"""What `hint` and `review` return, and what else they share. This module imports no Numba."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from solver.formats.words import narrate
from solver.game.cards import PACK, Card
from solver.game.drawing import board_text
from solver.game.moves import RECYCLE, Move
from solver.game.position import Layout, Position
from solver.game.rules import Rules
from solver.search.limits import Limit
from solver.search.result import count_moves

HintStatus = Literal["move", "won", "no passes left", "no useful move"]
ReviewStatus = Literal["won", "still winnable", "never winnable", "too slow", "lost", "unknown"]
Judgement = Literal["mistake", "bad luck"]

# Why a game was lost: by no move, by one that a limit kept from being found, or by a kind of move.
CAUSES = (
    "never winnable",
    "gave up",
    "unknown",
    "waste to column",
    "column to column",
    "waste home",
    "column home",
    "take-back",
    "turning the stock",
)
EXPERT_WINS = "Won by the expert without its look-ahead"  # What `Hint.expert_wins` measures.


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
        expert_wins: The share of the samples that the expert won without its look-ahead. The
            hints, which look ahead, do a little better. With undo it is `winnable`.
        unlikely: Whether a win is so unlikely, under 5% at best, that the player may want to stop.
        blockers: Cards that block each other, when a certain loss has such a simple cause.
        certainly_lost: Whether it is proved that no way for the unseen cards to lie allows a win.
        cause, cause_cards: Why a certain loss is one, and the cards to blame, if a few are.
        lost_since_entered: Whether, with undo, the loss is proved only back to a start that was
            already under way. An earlier point of the real game may still be winnable.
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
    cause: str = ""
    cause_cards: tuple[Card, ...] = ()
    lost_since_entered: bool = False

    def to_json(self) -> dict[str, object]:
        """The fields, in types that JSON has."""
        options = [asdict(o) | {"moves": list(map(str, o.moves))} for o in self.options]
        return asdict(self) | {
            "move": _notation(self.move),
            "options": options,
            "plan": list(map(str, self.plan)),
            "blockers": list(map(str, self.blockers)),
            "cause_cards": list(map(str, self.cause_cards)),
        }


@dataclass(frozen=True, kw_only=True)
class Review:
    """Where a game was lost, and whether its player could have known.

    Attributes:
        status: `lost` means that a win was thrown away; only then are the findings below set.
            `too slow` means that only the clock kept it from ever being winnable, and `unknown`
            that a limit came first.
        text: The findings in words, a paragraph a line. The last is the `cause`, if there is one.
        last_winnable: How many moves were played before the losing one. Recycles count here.
        position: The last winnable position.
        losing_move, kind: The move played there, and its kind, such as `waste to column`.
        better_move, better_moves: A move that kept the win; and that with any others that `text`
            advises, such as the card for which the stock is turned.
        judgement: `mistake` if the better move was clearly better on what could be seen too, and
            otherwise `bad luck`. `None` if it was the clock that lost the game.
        played_chance, better_chance: The chance that `expert`, at effort 0, wins after each move.
        cause, cause_cards, core, reasons: As in a `Result`, for the position after the losing
            move, or the first one of a game that was never winnable. Empty if the clock lost it.
        marked: Every card that `text` names.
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
    cause: str = ""
    cause_cards: tuple[Card, ...] = ()
    better_moves: tuple[Move, ...] = ()
    kind: str | None = None

    @property
    def marked(self) -> tuple[Card, ...]:
        return tuple(card for card in PACK if card.symbol in self.text)

    def to_json(self) -> dict[str, object]:
        """The fields, in types that JSON has. The position is board text."""
        lists = "better_moves", "core", "reasons", "cause_cards", "marked"
        return asdict(self) | {
            "position": board_text(self.position) if self.position else None,
            "losing_move": _notation(self.losing_move),
            "better_move": _notation(self.better_move),
            **{name: list(map(str, getattr(self, name))) for name in lists},
        }


def in_words(layout: Layout[Card | None], moves: Iterable[Move], rules: Rules) -> str:
    """A line of advice as sentences. Turning that leads to no known card says what it is for."""
    return " ".join(
        f"{step.words}." if step.moves[-1].card else f"{step.words}, to see what comes up."
        for step in narrate(layout, moves, rules=rules)
    )


def undo_in_words(undone: Sequence[Move], until: str = "") -> str:
    """The taking back of these moves, as a sentence."""
    aside = " Turning the waste over counts as a move here." * (RECYCLE in undone)
    return f"Undo {count_moves(len(undone))}{until}.{aside}"


def _notation(move: Move | None) -> str | None:
    return None if move is None else str(move)


def _percent(chance: float) -> str:
    """Only certainties are rounded to 0% or 100%."""
    return f"{chance:.0%}" if chance in (0, 1) or 0.01 <= chance <= 0.99 else f"{chance:.1%}"
