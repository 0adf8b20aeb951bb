"""The choices that change how much the search does, and never its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Literal, get_args

from solver.game.errors import InvalidOptionError
from solver.game.rules import HOUSE_RULES, Rules

Search = Literal["table", "learning"]
SEARCHES: tuple[Search, ...] = get_args(Search)

# A move's score is the sum of weight × feature, and the highest is tried first.
FEATURES = {
    "column": "moves a column's lowest face-up card, not a stock card",
    "depth": "face-down cards under the card",
    "empties": "empties a column",
    "column_home": "sends a column's card home",
    "stock_home": "sends a stock card home",
    "stock_rank": "rank of a stock card sent home, from 0",
    "lead": "ranks by which a card sent home leads the lowest foundation",
    "makes_room": "lays a stock card that another move is waiting for",
    "frees": "sends home a stock card that a column's lowest face-up card can follow",
    "position": "place of a card in a stock whose order matters, from 0",
    "ends_turn": "plays the last card of a turn, so that the next pass shows the same cards",
    "skips": "cards turned past to reach the card, if passes are limited; at draw 1, three times",
    "contested": "takes the one parent that a peer of the card, still in its column, could use",
    "king_waits": "empties a column while a king covers face-down cards",
    "fills_space": "puts a card other than a king in an empty column",
    "noise": "a random number from 0 to 1",
}
MAX_WEIGHT = 10_000

ORDERS: dict[str, dict[str, int]] = {
    "default": {
        "column": 245,
        "depth": 37,
        "empties": -180,
        "column_home": 30,
        "stock_home": 120,
        "stock_rank": -13,
        "makes_room": 150,
        "frees": 120,
        "position": 7,
        "skips": -35,
        "contested": -80,
        "king_waits": 70,
        "fills_space": -250,
    },
    "random": {"noise": 100},
    "tip1": {"column": 300, "noise": 100},
    "tip3": {"depth": 100, "noise": 100},
    "tip4": {"lead": -100, "noise": 100},
    "tip5": {"ends_turn": -300, "noise": 100},
}

SCOPE = HOUSE_RULES  # The rules that the provers' nodes can express.

# Each pruning, and the rules for which docs/how-it-works/table-search.md argues it.
# Under any other it is off.
PRUNINGS = {
    "normal_form": HOUSE_RULES,
    "wanted_take_backs": HOUSE_RULES,
    "loose_cards": HOUSE_RULES,
    "lazy_stock": HOUSE_RULES,
    "linked_plays": HOUSE_RULES,
    "safe_cards": HOUSE_RULES,
    "safe_stock": HOUSE_RULES,
    "early_win": HOUSE_RULES,
    "shared_reach": HOUSE_RULES,
    "dead_ends": HOUSE_RULES,
    "stock_order": HOUSE_RULES,
    "patterns": HOUSE_RULES,
    "sleep_sets": HOUSE_RULES,
    "idle_moves": HOUSE_RULES.but(spaces=["none"]),
    "nogoods": HOUSE_RULES.but(spaces=["king"], build=["alternate"], passes=[None]),
    "deadlines": HOUSE_RULES.but(spaces=["king"], build=["alternate"], draw=[1]),
}
(
    NORMAL_FORM,
    WANTED_TAKE_BACKS,
    LOOSE_CARDS,
    LAZY_STOCK,
    LINKED_PLAYS,
    SAFE_CARDS,
    SAFE_STOCK,
    EARLY_WIN,
    SHARED_REACH,
    DEAD_ENDS,
    STOCK_ORDER,
    PATTERNS,
    SLEEP_SETS,
    IDLE_MOVES,
    NOGOODS,
    DEADLINES,
) = (1 << bit for bit in range(len(PRUNINGS)))
LEARNING = NOGOODS | DEADLINES  # These switch the learning search on.


@dataclass(frozen=True)
class Tuning:
    """A move order as weights of `FEATURES`, whether to restart, and the `PRUNINGS` left out.

    `first_round` is the nodes searched before the first restart and the first pattern. `dives`
    lets `dive.py` have a try before the learning search. It has its own order of moves.
    """

    order: Mapping[str, int] = field(default_factory=lambda: ORDERS["default"])
    restarts: bool = True
    off: frozenset[str] = frozenset()
    first_round: int = 140
    dives: bool = True

    def __post_init__(self) -> None:
        for name, weight in self.order.items():
            if name not in FEATURES:
                raise InvalidOptionError(
                    f"{name!r} is not a move feature: choose from {', '.join(FEATURES)}"
                )
            if not isinstance(weight, Integral) or abs(int(weight)) > MAX_WEIGHT:
                raise InvalidOptionError(
                    f"the weight of {name} must be a whole number "
                    f"from -{MAX_WEIGHT} to {MAX_WEIGHT}, not {weight!r}"
                )
        for name in self.off - set(PRUNINGS):
            raise InvalidOptionError(
                f"{name!r} is not a pruning: choose from {', '.join(PRUNINGS)}"
            )

    @property
    def weights(self) -> list[int]:
        """Of each of the `FEATURES`, in order."""
        return [self.order.get(name, 0) for name in FEATURES]

    def prunings(self, rules: Rules) -> int:
        """The prunings in use under these rules, as a mask."""
        holds = (name not in self.off and rules in scope for name, scope in PRUNINGS.items())
        return sum(on << bit for bit, on in enumerate(holds))


DEFAULT_TUNING = Tuning()


def tuning_for_most_home(rules: Rules) -> Tuning:
    """With one pass at draw 1, patterns cost the search for the most cards more than they save."""
    return Tuning(off=frozenset({"patterns"} if rules.draw == rules.passes == 1 else ()))


def check_search(search: object, rules: Rules) -> None:
    """Raise `InvalidOptionError` unless this is `None`, or a search that knows these rules."""
    if search is not None and search not in SEARCHES:
        raise InvalidOptionError(f"search must be {' or '.join(SEARCHES)}, not {search!r}")
    if search == "learning" and not DEFAULT_TUNING.prunings(rules) & LEARNING:
        raise InvalidOptionError(
            f"the learning search cannot play {rules}: it needs alternate colours, kings in "
            "spaces, and either unlimited passes or draw 1. The table search plays any rules"
        )
