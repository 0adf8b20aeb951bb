"""A real game that is being guided: its record, and the plan that the player was given.

This module imports no Numba.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

from solver.advice.guide import wording
from solver.advice.real_game import GameRecord, Plan, as_plan
from solver.advice.recount import resize
from solver.game.cards import PACK, Card
from solver.game.drawing import board_text
from solver.game.errors import IllegalMoveError, InvalidDealError, InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Observation, Position
from solver.game.rules import DEFAULT_RULES, Rules


@dataclass
class GuidedGame:
    """A change replaces the record and never alters it, so a shallow copy keeps a game as it was.

    A change that raises a `KlondikeError` changes nothing.

    Attributes:
        origin: The board as it was first given, by which the same game is known again.
        plan: What the player was told to do. It is not in the record until it is known to be done.
        is_over: Whether it is won, or the player has accepted that it is lost.
        vegas: Whether, without undo, it is played for the score.
    """

    record: GameRecord
    can_undo: bool
    origin: str
    plan: Plan | None = None
    is_over: bool = False
    vegas: bool = False

    @classmethod
    def begin(
        cls, start: Position | Observation, rules: Rules, can_undo: bool, moves: Iterable[Move] = ()
    ) -> Self:
        stated = {} if rules.build == DEFAULT_RULES.build else {"build": rules.build}
        return cls(GameRecord(start, rules, moves), can_undo, board_text(start, stated))

    def steps(self) -> list[wording.Step]:
        return wording.steps(self.record, self.plan) if self.plan else []

    def after(self, count: int | None = None) -> GameRecord:
        """The record once the plan is done, or only its first steps."""
        steps = self.steps()
        if count is not None and not 0 <= count <= len(steps):
            raise InvalidOptionError(f"there is no step {count} in this plan")
        if done := steps[:count]:
            return GameRecord(self.record.start, self.record.rules, done[-1].moves)
        return self.record.copy()

    def follow(self, count: int | None = None) -> None:
        """Record the plan as done, or only its first steps."""
        self._become(self.after(count))

    def name(self, cards: Sequence[Card]) -> None:
        """Name the cards that turned up, in the order of the record's questions."""
        record = self.record.copy()
        unseen = set(record.unseen)
        for card in cards:
            if unseen != {card}:  # The last card has named itself.
                record.name(card)
            unseen.discard(card)
        self._become(record)

    def play(self, moves: Sequence[Move]) -> None:
        """Record moves that the player made in place of the plan.

        An unseen card that goes home is the one that was to turn up: some apps send it at once.
        """
        first = moves[0]
        is_sent = first.kind == "home" and first.card in self.record.unseen
        record = self.after() if is_sent else self.record.copy()
        for move in moves:
            if record.question and move.kind == "home" and move.card in record.unseen:
                record.name(move.card)
            if question := record.question:
                raise IllegalMoveError(f"before {move}, name {question}")
            record.play(move)
        self._become(record)

    def undo(self, count: int) -> None:
        """Record moves that the player took back."""
        record = self.record.copy()
        record.undo(count)
        self._become(record)

    def correct(self, old: Card, new: Card) -> None:
        """Correct a name. The plan, which the player may have begun, stays if it can."""
        plan, names, made = self.plan, {old: new, new: old}, len(self.record.moves)
        record = self.record.copy()
        record.correct(old, new)
        self._become(record)
        if plan and len(record.moves) == made:
            moves = [m._replace(card=m.card and names.get(m.card, m.card)) for m in plan.moves]
            with suppress(IllegalMoveError):
                self.plan = as_plan(record, plan.point, moves)

    def recount(self, sizes: Mapping[int | str, int], home: Mapping[str, int]) -> bool:
        """Correct how many cards some piles hold now. Returns whether the moves still stand.

        Args:
            sizes: By a column's number, "stock" or "waste". A player cannot count the waste in
                most apps, so that takes up the difference; or else the stock does.
            home: By suit.
        """
        record, table = self.record.copy(), deepcopy(self.record.table)
        for suit, height in home.items():
            for card in (Card(rank + 1, suit) for rank in range(table.home[suit], height)):
                if place := record.where(card):
                    raise InvalidDealError(f"{card} lies {place}. If it went home, give that move")
        spare = sum(table.home[suit] - height for suit, height in home.items())
        table.home.update(home)
        talon = {"waste": table.waste, "stock": table.stock}
        for name, size in sizes.items():
            if isinstance(name, int):
                down, run = table.hidden[name - 1], table.shown[name - 1]
                pile, change = down if run else run, size - len(down + run)
            else:
                pile, change = talon[name], size - len(talon[name])
            if not resize(pile, change):
                raise InvalidDealError(f"more cards than {size} have been seen in that pile")
            spare -= change
        others = (pile for name, pile in talon.items() if name not in sizes and pile)
        if spare and not any(resize(pile, spare) for pile in others):
            raise InvalidDealError(
                f"that makes {len(PACK) - spare} cards in all, so another pile must be wrong too. "
                "Correct both in one answer"
            )
        is_whole = record.correct_table(table)
        self._become(record)
        return is_whole

    def _become(self, record: GameRecord) -> None:
        self.record, self.plan = record, None
