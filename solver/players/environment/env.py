"""The Gymnasium environment. It plays under the same referee as a strategy in `compare`."""

from dataclasses import asdict
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces

from solver.formats.families import deal
from solver.game.cards import KING, SUITS
from solver.game.drawing import picture
from solver.game.errors import InvalidDealError, InvalidOptionError
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Position
from solver.game.rules import MAX_PASSES, OPTIONS, STOCK_SIZE, Rules
from solver.game.stated import resolve_rules
from solver.players.environment.arrays import (
    MAX_COLUMN,
    TURN,
    UNLIMITED,
    UNSEEN,
    Arrays,
    to_arrays,
    to_move,
)
from solver.players.referee import PATIENCE, RefereedGame

# Deals drawn at random lie far from those that studies usually measure on.
_FIRST_RANDOM_DEAL, _DEAL_COUNT = 2**62, 2**63


class KlondikeEnv(gymnasium.Env[Arrays, SupportsIndex]):
    """Klondike for a player who sees no hidden card. The reward is the change in cards home.

    Args:
        stock_known: Show the stock's order from the start.
        render_mode: `"ansi"` makes `render` return the board as text.
        rules: The fields of `Rules`, such as `draw=1, passes=3`. The rest are the deal's own.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self, *, stock_known: bool = False, render_mode: str | None = None, **rules: Any
    ) -> None:
        if unknown := [name for name in rules if name not in OPTIONS]:
            raise InvalidOptionError(f"no rule is called {unknown[0]!r}: use {', '.join(OPTIONS)}")
        if render_mode not in (None, "ansi"):
            raise InvalidOptionError(f"render_mode must be 'ansi' or None, not {render_mode!r}")
        self._given, self.stock_known, self.render_mode = rules, stock_known, render_mode
        self._most_moves = Rules(**rules).max_moves
        self.action_space = spaces.Discrete(TURN + 1)
        bounds = {
            "columns": (0, UNSEEN, (COLUMN_COUNT, MAX_COLUMN)),
            "stock": (0, UNSEEN, (STOCK_SIZE,)),
            "waste": (0, UNSEEN, (STOCK_SIZE,)),
            "foundations": (0, KING, (len(SUITS),)),
            "recycles_left": (UNLIMITED, MAX_PASSES - 1, (1,)),
            "moves_left": (UNLIMITED, self._most_moves or 0, (1,)),
        }
        boxes = {name: spaces.Box(*bound, dtype=np.int32) for name, bound in bounds.items()}
        self.observation_space = spaces.Dict(boxes)  # type: ignore[arg-type, assignment]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        """Start a random deal, or `options["deal"]`: a deal number or a `Position`."""
        super().reset(seed=seed)
        options = dict(options or {})
        given = options.pop("deal", None)
        if options:
            raise InvalidOptionError(f"reset's only option is 'deal', not {next(iter(options))!r}")
        if given is None:
            given = int(self.np_random.integers(_FIRST_RANDOM_DEAL, _DEAL_COUNT))
        if hasattr(given, "legal_moves") and not isinstance(given, Position):
            raise InvalidDealError("the environment needs a Position, with every card known")
        position = given if isinstance(given, Position) else deal(given)
        rules = resolve_rules(asdict(position.rules), self._given)
        if (rules.max_moves or 0) > (self._most_moves or 0):
            raise InvalidOptionError(
                f"this deal's clock ({rules}) is beyond the observation space: "
                "give make() a clock and a pace, or clock=None"
            )
        self._game = RefereedGame(position, rules, self.stock_known)
        return to_arrays(self._game.seen)

    def step(self, action: SupportsIndex) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        """An action outside the mask changes nothing, but counts towards truncation."""
        game = self._game
        move, before = to_move(action, game.seen), game.seen.cards_home
        if move in game.legal and not game.is_over:
            game.play(move)
        else:
            game.idle += 1
        arrays, info = to_arrays(game.seen)
        truncated = game.idle >= PATIENCE and not game.is_over
        return arrays, float(game.seen.cards_home - before), game.is_over, truncated, info

    def render(self) -> str | None:
        return picture(self._game.seen) if self.render_mode else None
