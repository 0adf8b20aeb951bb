"""The files of guided games, one for each. This module imports no Numba."""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from solver.advice.guide.guided_game import GuidedGame
from solver.advice.real_game import GameRecord, as_plan
from solver.formats.reading import parse
from solver.formats.text import MAX_BYTES
from solver.game.drawing import board_text
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.rules import Rules, rule_fields

_FORMAT, _VERSION = "klondike guide", 1
STEM = "guide"
_KINDS = {"rules": dict, "origin": str, "start": str, "moves": list, "held": list}
_SWITCHES = {"undo": bool, "over": bool, "vegas": bool}


class Save:
    """One game's file. It never overwrites what another guide has written there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known = _contents(path)

    @property
    def name(self) -> str:
        """What the player calls it: `2` for `guide-2.json`."""
        return self.path.stem.removeprefix(f"{STEM}-")

    def load(self) -> GuidedGame | None:
        """The saved game, or `None` if the file is absent or empty."""
        if not self._known:
            return None
        try:
            if len(self._known) > MAX_BYTES:
                raise ValueError("it is too large")
            return _game_from(json.loads(self._known))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InvalidDealError(f"{self.path} cannot be read as a saved game: {why}") from None

    def write(self, game: GuidedGame) -> None:
        """Write the game whole or not at all, whenever the process is killed.

        If the file has changed since it was last read or written here, `path` becomes a new one.
        """
        contents = json.dumps(_fields(game), indent=1).encode() + b"\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f"{self.path.name}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            if _contents(self.path) != self._known:
                self.path = claim_beside(self.path)
            draft.replace(self.path)
            self._known = contents
        finally:
            draft.unlink(missing_ok=True)


def saves_in(folder: Path) -> list[Save]:
    """The games of a folder, the last played first."""
    paths = (path for path in folder.glob(f"{STEM}*.json") if path.is_file())
    return list(map(Save, sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)))


def claim_beside(path: Path) -> Path:
    """Make an empty file like this one but for its number, which no other process will take."""
    stem, _, number = path.stem.rpartition("-")
    stem = stem if number.isdigit() and stem else path.stem
    path.parent.mkdir(parents=True, exist_ok=True)
    numbers = count(1)
    while True:
        with suppress(FileExistsError):
            (free := path.with_stem(f"{stem}-{next(numbers)}")).touch(exist_ok=False)
            return free


def _contents(path: Path) -> bytes:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
    return b""


def _fields(game: GuidedGame) -> dict[str, object]:
    record, plan = game.record, game.plan
    return {
        "format": _FORMAT,
        "version": _VERSION,
        "rules": rule_fields(record.rules),
        "undo": game.can_undo,
        "origin": game.origin,
        "start": board_text(record.start, {"build": record.rules.build}),
        "moves": list(map(str, record.moves)),
        "held": list(map(str, record.held)),
        "plan": plan and {"from": plan.point, "moves": list(map(str, plan.moves))},
        "over": game.is_over,
        "vegas": game.vegas,
    }


def _game_from(fields: Any) -> GuidedGame:
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
        raise ValueError("it is some other file")
    if fields["version"] != _VERSION:
        raise ValueError(f"its version is {fields['version']!r}, and not {_VERSION}")
    fields = {"held": [], "vegas": False} | fields
    for name, kind in (*_KINDS.items(), *_SWITCHES.items()):
        if not isinstance(fields[name], kind):
            raise ValueError(f"its field {name!r} is damaged")
    rules, plan = Rules(**fields["rules"]), fields["plan"]
    record = GameRecord(parse(fields["start"], rules=rules), rules, fields["moves"], fields["held"])
    if plan is not None:
        plan = as_plan(record, plan["from"], map(Move.parse, plan["moves"]))
    game = GuidedGame(
        record, fields["undo"], fields["origin"], plan, fields["over"], fields["vegas"]
    )
    game.steps()  # Which refuses a plan that starts where a card has no name.
    return game
