"""Features of a deal, by which a study splits its rates."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import CARDS, Cards, decode_cards
from solver.game.cards import ACE, KING
from solver.game.errors import InvalidOptionError
from solver.game.position import DEAL_STARTS, Position
from solver.game.rules import OPTIONS, STOCK_SIZE, Build, Rules, fits
from solver.players.loading import name_of
from solver.study.jobs import Mask

Value = bool | int | float | str
FeatureFunction = Callable[[Position], Any]
FeaturesLike = (
    str | FeatureFunction | Iterable[str | FeatureFunction] | Mapping[str, str | FeatureFunction]
)
# Each feature's key in a store, with a user's function. The key of a function ends in `OWN`.
Features = Mapping[str, FeatureFunction | None]

OWN = "()"
MAX_VALUES = 255
# The other columns of the table of deals.
_TAKEN = {
    *OPTIONS,
    *("source", "deal", "strategy", "stock_known", "seed", "label", "verdict", "nodes", "implied"),
    *("verified", "proof", "won", "moves", "cards_home", "cards_home_bound", "length"),
    *("length_bound", "cause", "losing_move", "seconds"),
}

# By card code.
_RANK = np.array([card.rank for card in CARDS], np.int8)
_SUIT = np.array([ord(card.suit) for card in CARDS], np.int8)
_IS_RED = np.array([card.is_red for card in CARDS])

# Places in a deal line: the face-up cards, the face-down ones, and where each one's column ends.
_UP = np.array(DEAL_STARTS[1:]) - 1
_STOCK = DEAL_STARTS[-1]
_DOWN = np.setdiff1d(np.arange(_STOCK), _UP)
_TOP = _UP[np.searchsorted(_UP, _DOWN)]


class Feature(NamedTuple):
    """`visible` says that a player sees it before the first move."""

    help: str
    visible: bool
    measure: Callable[[Cards, Rules], NDArray[Any]]


class Column(NamedTuple):
    """A feature of some deals: `values[codes]`. `None` stands where it was not measured."""

    values: list[Value | None]
    codes: NDArray[Any]


def _ranks_at(places: NDArray[np.int64], low: int, high: int) -> Callable[..., NDArray[Any]]:
    is_counted = (low <= _RANK) & (high >= _RANK)
    return lambda cards, _rules: is_counted[cards[:, places]].sum(axis=1)


@cache
def _parents(build: Build) -> NDArray[np.int64]:
    """For each card, a bit for every card that it fits on."""
    return np.array(
        [sum(fits(c, top, build) << n for n, top in enumerate(CARDS)) for c in CARDS], np.int64
    )


def _can_move(cards: Cards, places: NDArray[np.int64], rules: Rules) -> Mask:
    """Whether the card in each place could go home or onto a face-up card of the fresh deal."""
    face_up = (1 << cards[:, _UP].astype(np.int64)).sum(axis=1, keepdims=True)
    movers = cards[:, places]
    can_move: Mask = (_RANK[movers] == ACE) | (_parents(rules.build)[movers] & face_up != 0)
    return can_move


def _first_moves(cards: Cards, rules: Rules) -> Any:
    return _can_move(cards, _UP, rules).sum(axis=1)


def _stock_moves(cards: Cards, rules: Rules) -> Any:
    turned_up = np.array([*range(rules.draw, STOCK_SIZE, rules.draw), STOCK_SIZE]) - 1
    return _can_move(cards, _STOCK + turned_up, rules).sum(axis=1)


def _pairs_up(cards: Cards, _rules: Rules) -> Any:
    ranks, (first, second) = _RANK[cards[:, _UP]], np.triu_indices(len(_UP), 1)
    return (ranks[:, first] == ranks[:, second]).sum(axis=1)


def _ace_depth(cards: Cards, _rules: Rules) -> Any:
    return ((_RANK[cards[:, _DOWN]] == ACE) * (_TOP - _DOWN)).max(axis=1)


def _blocked(cards: Cards, _rules: Rules) -> Any:
    ranks, suits = _RANK[cards.T[:_STOCK]], _SUIT[cards.T[:_STOCK]]
    covers = [(place, slice(place + 1, top + 1)) for place, top in zip(_DOWN, _TOP, strict=True)]
    return sum(((suits[on] == suits[at]) & (ranks[on] > ranks[at])).any(0) for at, on in covers)


FEATURES = {
    "first_moves": Feature("Face-up cards that can move at once", True, _first_moves),
    "aces_up": Feature("Face-up aces", True, _ranks_at(_UP, ACE, ACE)),
    "kings_up": Feature("Face-up kings", True, _ranks_at(_UP, KING, KING)),
    "low_cards_up": Feature("Face-up twos, threes and fours", True, _ranks_at(_UP, 2, 4)),
    "reds_up": Feature(
        "Face-up red cards", True, lambda cards, _: _IS_RED[cards[:, _UP]].sum(axis=1)
    ),
    "pairs_up": Feature("Pairs of face-up cards of one rank", True, _pairs_up),
    "aces_down": Feature("Face-down aces in the columns", False, _ranks_at(_DOWN, ACE, ACE)),
    "kings_down": Feature("Face-down kings in the columns", False, _ranks_at(_DOWN, KING, KING)),
    "ace_depth": Feature("The most cards that lie on an ace in a column", False, _ace_depth),
    "blocked": Feature("Face-down cards under a higher card of their own suit", False, _blocked),
    "stock_moves": Feature(
        "Cards that turning the stock shows, and that can move before any other has",
        False,
        _stock_moves,
    ),
    "no_move": Feature(
        "Whether no card can ever move",
        False,
        lambda cards, rules: _first_moves(cards, rules) + _stock_moves(cards, rules) == 0,
    ),
}
_GROUPS = {"all": list(FEATURES), "visible": [n for n, each in FEATURES.items() if each.visible]}


def find_features(given: FeaturesLike | None) -> Features:
    """From names, text such as `first_moves,aces_up`, functions, or names mapped to functions."""
    named: Iterable[tuple[object, object]]
    if isinstance(given, Mapping):
        named = given.items()
    else:
        is_several = isinstance(given, Iterable) and not isinstance(given, str)
        specs: Any = () if given is None else given if is_several else [given]
        named = [(name_of(spec), spec) for spec in specs]
    found: dict[str, FeatureFunction | None] = {}
    for name, spec in named:
        if isinstance(spec, str):
            found |= dict.fromkeys(_built_in(spec))
        elif not callable(spec):
            raise InvalidOptionError(f"a feature is a name or a function, not {spec!r}")
        elif str(name) in _TAKEN or found.setdefault(f"{name}{OWN}", spec) is not spec:
            raise _name_taken(name)
    for name in found.keys() & {key.removesuffix(OWN) for key in found if key.endswith(OWN)}:
        raise _name_taken(name)
    return found


def _built_in(text: str) -> list[str]:
    words = [word.strip() for word in text.split(",")]
    names = [name for word in words for name in _GROUPS.get(word, [word])]
    for name in names:
        if name not in FEATURES:
            raise InvalidOptionError(
                f"no feature of a deal is called {name[:40]!r}: use {', '.join(FEATURES)}, "
                f"or {' or '.join(_GROUPS)}"
            )
    return names


def _name_taken(name: object) -> InvalidOptionError:
    return InvalidOptionError(
        f"two columns would be called {name!r}: name your feature, as in {{'mine': function}}"
    )


def measure_built_in(name: str, cards: Cards, rules: Rules) -> Column:
    counts = FEATURES[name].measure(cards, rules)
    return Column(
        np.arange(counts.max() + 1).astype(counts.dtype).tolist(), counts.astype(np.uint8)
    )


def measure_own(
    key: str, function: FeatureFunction, deals: Iterable[tuple[str, Cards]], rules: Rules
) -> Column:
    """Ask a user's function about each named deal."""
    seen: dict[Value, int] = {}
    codes = []
    for deal, cards in deals:
        fault = f"the feature {key.removesuffix(OWN)!r}, on deal {deal},"
        try:
            value = function(Position.from_cards(decode_cards(cards), rules=rules))
        except Exception as error:
            raise InvalidOptionError(f"{fault} raised {type(error).__name__}: {error}") from error
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, Value) or (isinstance(value, float) and not np.isfinite(value)):
            raise InvalidOptionError(f"{fault} gave {value!r:.40}, not a number, a bool or text")
        codes.append(seen.setdefault(value, len(seen)))
        if len(seen) > MAX_VALUES:
            raise InvalidOptionError(
                f"{fault} has had over {MAX_VALUES} values: round or group them"
            )
    return Column([*seen], np.array(codes, np.uint8))
