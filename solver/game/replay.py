"""Replay a line of moves by the plain rules."""

from collections.abc import Iterable

from solver.game.errors import IllegalMoveError, InvalidMoveError
from solver.game.moves import RECYCLE, Move
from solver.game.position import Position, lay_out, snapshot
from solver.game.rules import Rules
from solver.game.table import Table


def replay(
    position: Position, moves: Iterable[Move | str] | str, *, rules: Rules | None = None
) -> Position:
    """Play moves from a position and return where they lead; see its `is_won`.

    One string is read as moves separated by spaces. The first bad move raises `InvalidMoveError`
    or `IllegalMoveError`, with its number and the reason. A move past the clock is illegal.
    The rules are the position's own unless others are given, and the result carries them.
    """
    table = lay_out(position, rules or position.rules)
    return snapshot(table, play_line(table, moves.split() if isinstance(moves, str) else moves))


def play_line(table: Table, moves: Iterable[Move | str]) -> int:
    """Play moves on a table, as `replay` does, and return the length of the line."""
    allowed, play, recycles = table.rules.max_moves, table.play, table.recycles
    number = 0
    try:
        for number, item in enumerate(moves, 1):
            move = Move.parse(item) if isinstance(item, str) else item
            is_late = allowed is not None and number - (table.recycles - recycles) > allowed
            if is_late and move != RECYCLE:
                raise IllegalMoveError(f"the clock allows only {allowed} moves")
            play(move)
    except InvalidMoveError as error:
        raise InvalidMoveError(f"move {number}: {error}") from None
    except IllegalMoveError as error:
        raise IllegalMoveError(f"move {number} ({move}): {error}") from None
    return number - (table.recycles - recycles)
