"""A real game that is being guided: its record, the plan that the player was given, and its file.

This module imports no Numba.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from solver.advice.real_game import GameRecord, Way, as_plan
from solver.advice.results import in_words, undo_in_words
from solver.formats.reading import parse
from solver.formats.text import MAX_BYTES
from solver.formats.words import narrate
from solver.game.cards import Card
from solver.game.drawing import board_text
from solver.game.errors import IllegalMoveError, InvalidDealError, InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Observation, Position
from solver.game.rules import Rules, rule_fields

_FORMAT, _VERSION = "klondike guide", 1


@dataclass
class GuidedGame:
    """Each change is whole: one that raises a `KlondikeError` leaves the game as it was.

    Attributes:
        origin: The board as it was first given, by which the same game is known again.
        plan: What the player was told to do. It is not in the record until it is known to be done.
        is_over: Whether it is won, or the player has accepted that it is lost.
    """

    record: GameRecord
    can_undo: bool
    origin: str
    plan: Way | None = None
    is_over: bool = False

    @classmethod
    def begin(cls, start: Position | Observation, rules: Rules, can_undo: bool) -> Self:
        return cls(GameRecord(start, rules), can_undo, board_text(start))

    def steps(self) -> list[tuple[str, GameRecord]]:
        """The plan as a person does it: each step in words, and the record once it is done."""
        if self.plan is None:
            return []
        record, steps = self.record.copy(), []
        if undone := record.moves[self.plan.point :]:
            record.undo(len(undone))
            steps.append((undo_in_words(undone), record.copy()))
        for step in narrate(record.now, self.plan.moves, rules=record.rules):
            words = in_words(record.now, step.moves, record.rules)
            for move in step.moves:
                record.play(move)
            steps.append((words, record.copy()))
        return steps

    def follow(self, count: int | None = None) -> None:
        """Record the plan as done, or only its first steps."""
        steps = self.steps()
        if count is not None and not 1 <= count <= len(steps):
            raise InvalidOptionError(f"there is no step {count} in this plan")
        if steps:
            self._become(steps[(count or 0) - 1][1])

    def name(self, cards: Sequence[Card]) -> None:
        """Name the cards that turned up, in the order of the record's questions."""
        record = self.record.copy()
        unseen = set(record.unseen)
        for card in cards:
            if unseen != {card}:  # The last card has named itself.
                record.name(card)
            unseen.discard(card)
        self._become(record)

    def play(self, moves: Iterable[Move]) -> None:
        """Record moves that the player made in place of the plan."""
        record = self.record.copy()
        for move in moves:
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
        plan, names = self.plan, {old: new, new: old}
        record = self.record.copy()
        record.correct(old, new)
        self._become(record)
        if plan and plan.point <= len(record.moves):
            moves = [m._replace(card=m.card and names.get(m.card, m.card)) for m in plan.moves]
            with suppress(IllegalMoveError):
                self.plan = as_plan(record, plan.point, moves)

    def _become(self, record: GameRecord) -> None:
        self.record, self.plan = record, None

    def save(self, path: Path) -> None:
        """Write the file whole or not at all, whenever the process is killed."""
        plan = self.plan
        fields = {
            "format": _FORMAT,
            "version": _VERSION,
            "rules": rule_fields(self.record.rules),
            "undo": self.can_undo,
            "origin": self.origin,
            "start": board_text(self.record.start),
            "moves": list(map(str, self.record.moves)),
            "plan": plan and {"from": plan.point, "moves": list(map(str, plan.moves))},
            "over": self.is_over,
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
        try:
            with draft.open("w", encoding="utf-8") as file:
                print(json.dumps(fields, indent=1), file=file, flush=True)
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """The saved game, or `None` if the file is absent or empty."""
        if not path.exists() or not path.stat().st_size:
            return None
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ValueError("it is too large")
            fields = json.loads(path.read_bytes())
            if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
                raise ValueError("it is some other file")
            if fields["version"] != _VERSION:
                raise ValueError(f"its version is {fields['version']!r}, and not {_VERSION}")
            return cls._from_fields(fields)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InvalidDealError(f"{path} cannot be read as a saved game: {why}") from None

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Self:
        rules, plan = Rules(**fields["rules"]), fields["plan"]
        record = GameRecord(parse(fields["start"], rules=rules), rules, fields["moves"])
        way = as_plan(record, plan["from"], map(Move.parse, plan["moves"])) if plan else None
        return cls(record, bool(fields["undo"]), fields["origin"], way, bool(fields["over"]))
