"""The rule options: what they are, how they are written down, and which are looser than which.

A field of `Rules` is the only description of its option. The command's flags, the store, the JSON,
the board text and the page are all made from `OPTIONS`.
"""

import math
import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, Literal

from solver.game.cards import KING, Card
from solver.game.errors import InvalidOptionError
from solver.game.values import Choice, Count, Kind, Seconds, Switch, Unlimited

STOCK_SIZE = 24
MAX_PASSES = 99
VEGAS_STAKE, VEGAS_PRIZE = 52, 5
_ENDLESS = 10**9

Spaces = Literal["king", "any", "none"]
Build = Literal["alternate", "same-suit", "any-suit"]

# Whether a card may enter an empty column.
_SPACES: dict[str, Callable[[Card], bool]] = {
    "king": lambda card: card.rank == KING,
    "any": lambda card: True,
    "none": lambda card: False,
}
# Whether a card may lie on a given card of the next rank.
_BUILDS: dict[str, Callable[[Card, Card], bool]] = {
    "alternate": lambda card, parent: card.is_red != parent.is_red,
    "same-suit": lambda card, parent: card.suit == parent.suit,
    "any-suit": lambda card, parent: True,
}


def fits(card: Card, parent: Card, build: Build) -> bool:
    """Whether a card may lie on `parent` in a column."""
    return card.rank + 1 == parent.rank and _BUILDS[build](card, parent)


def fills(card: Card, spaces: Spaces) -> bool:
    """Whether a card, with its run, may enter an empty column."""
    return _SPACES[spaces](card)


@dataclass(frozen=True, kw_only=True)
class RuleOption:
    """One field of `Rules`.

    Attributes:
        kind: Checks a value, reads one from text and writes one as text.
        label: Its name in a form.
        help: One sentence about it.
        words: A value as it stands in a description of the rules, such as `3 passes`.
        carries: Whether every line that is legal with the first value is legal with the second.
        needs: Another option, without which this one means nothing.
        always_stated: Whether it is printed and stored even when it has its default.
    """

    name: str
    default: Any
    kind: Kind
    label: str
    help: str
    words: Callable[[Any], str]
    carries: Callable[[Any, Any], bool] = operator.eq
    needs: str | None = None
    always_stated: bool = False

    def read(self, text: str) -> Any:
        """The checked value of text as a person types it: `3`, `unlimited`, `5:00`, `no`."""
        return self.kind.check(self.name, self.kind.read(text.strip().lower()))


def _option(default: Any, **description: Any) -> Any:
    return field(default=default, metadata=description)


def _bound(limit: float | None) -> float:
    return math.inf if limit is None else limit


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A variant of Klondike.

    Attributes:
        draw: Cards turned from the stock at a time, 1 to 24.
        passes: Times through the stock, 1 to 99, or `None` for no limit.
        take_back: Whether a foundation's top card may return to a column.
        clock: Seconds within which the game must be won, or `None`.
        pace: Seconds that a move is assumed to take on that clock.
        spaces: What may enter an empty column: a `"king"`, `"any"` card or `"none"`.
        build: How columns build down: `"alternate"` colours, `"same-suit"` or `"any-suit"`.
    """

    draw: int = _option(
        3,
        kind=Count(1, STOCK_SIZE),
        label="Draw",
        help=f"Cards turned at a time, 1 to {STOCK_SIZE}.",
        words="draw {}".format,
        always_stated=True,
    )
    passes: int | None = _option(
        None,
        kind=Unlimited(Count(1, MAX_PASSES), "unlimited"),
        label="Passes",
        help=f"Times through the stock, 1 to {MAX_PASSES}.",
        words=lambda passes: "1 pass" if passes == 1 else f"{passes or 'unlimited'} passes",
        carries=lambda strict, loose: _bound(strict) <= _bound(loose),
        always_stated=True,
    )
    take_back: bool = _option(
        True,
        kind=Switch(),
        label="Take-backs",
        help="Whether a foundation's top card may return to a column.",
        words=lambda allowed: "take-backs" if allowed else "no take-backs",
        carries=operator.le,
        always_stated=True,
    )
    clock: float | None = _option(
        None,
        kind=Unlimited(Seconds(), "none"),
        label="Clock",
        help="Seconds within which the game must be won.",
        words=lambda clock: "no clock" if clock is None else f"{clock:g} s clock",
    )
    pace: float = _option(
        2.0,
        kind=Seconds(),
        label="Seconds a move",
        help="Seconds that a move is assumed to take on that clock.",
        words="at an assumed {:g} s a move".format,
        needs="clock",
    )
    spaces: Spaces = _option(  # noqa: RUF009
        "king",
        kind=Choice(tuple(_SPACES)),
        label="Empty columns take",
        help="What may enter an empty column.",
        words={
            "king": "kings fill spaces",
            "any": "any card fills a space",
            "none": "spaces stay empty",
        }.__getitem__,
        carries=lambda strict, loose: strict in (loose, "none") or loose == "any",
    )
    build: Build = _option(  # noqa: RUF009
        "alternate",
        kind=Choice(tuple(_BUILDS)),
        label="Build",
        help="Which cards of the next rank a card may lie on.",
        words={
            "alternate": "build by alternate colours",
            "same-suit": "build by suit",
            "any-suit": "build by any suit",
        }.__getitem__,
        carries=lambda strict, loose: loose in (strict, "any-suit"),
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option.kind.check(name, getattr(self, name)))

    @property
    def max_moves(self) -> int | None:
        """How many moves fit on the clock, or `None` without one."""
        if self.clock is None:
            return None
        # Decimal fractions, so that 0.3 s at 0.1 s a move is three moves and not two.
        return min(Fraction(str(self.clock)) // Fraction(str(self.pace)), _ENDLESS)

    def __str__(self) -> str:
        text = ""
        for name, value in rule_fields(self).items():
            if value is not True:  # A switch that is on goes without saying.
                text += (" " if OPTIONS[name].needs else ", ") + OPTIONS[name].words(value)
        return text.removeprefix(", ")


OPTIONS = {f.name: RuleOption(name=f.name, default=f.default, **f.metadata) for f in fields(Rules)}
DEFAULT_RULES = Rules()


def rule_fields(rules: Rules) -> dict[str, Any]:
    """The rules as they are stored and printed. `Rules(**fields)` reads them back.

    An option at its default is left out, so that a new one changes nothing already stored.
    """
    return {
        name: getattr(rules, name)
        for name, option in OPTIONS.items()
        if option.always_stated or not _is_default(rules, option.needs or name)
    }


def canonical(rules: Rules) -> Rules:
    """The same game, with each option that means nothing in it at its default."""
    return Rules(**rule_fields(rules))


def with_moves_left(rules: Rules, moves: int) -> Rules:
    """The rules with a clock that allows this many moves."""
    # Half a move to spare, which no rounding can lose and no move can use.
    return replace(rules, clock=(moves + 0.5) * rules.pace)


def after_moves(rules: Rules, made: int) -> Rules:
    """The rules for the rest of a game: the clock has run for `made` moves."""
    if rules.clock is None or not made:
        return rules
    left = Fraction(str(rules.clock)) - made * Fraction(str(rules.pace))
    return replace(rules, clock=float(left)) if left > 0 else with_moves_left(rules, 0)


def unusual_fields(rules: Rules) -> dict[str, Any]:
    """The fields that differ from the default."""
    return {name: getattr(rules, name) for name in OPTIONS if not _is_default(rules, name)}


def _is_default(rules: Rules, name: str) -> bool:
    return bool(getattr(rules, name) == OPTIONS[name].default)


def win_carries(strict: Rules, loose: Rules) -> bool:
    """Whether every win under `strict` is a win under `loose`, so that a loss carries back.

    A draw that divides another imitates it by turning several times over, which costs moves: so
    not on a clock. An option that does not say when it `carries` must be the same in both.
    """
    untimed = strict.clock is None and loose.clock is None
    together = {
        "draw": strict.draw == loose.draw or (untimed and strict.draw % loose.draw == 0),
        **dict.fromkeys(("clock", "pace"), _bound(strict.max_moves) <= _bound(loose.max_moves)),
    }
    return all(
        together.get(name, option.carries(getattr(strict, name), getattr(loose, name)))
        for name, option in OPTIONS.items()
    )


def strictest_first(rules: Rules) -> tuple[float, ...]:
    """A sort key that puts a rule set before all those that its wins carry to."""
    stricter_choices = (
        sum(option.carries(other, getattr(rules, name)) for other in option.kind.choices)
        for name, option in OPTIONS.items()
    )
    return _bound(rules.max_moves), -rules.draw, _bound(rules.passes), *stricter_choices


def vegas_score(cards_home: Any) -> Any:
    """Pay 52, and win 5 for each card home. Takes a count, a mean or an array of them."""
    return VEGAS_PRIZE * cards_home - VEGAS_STAKE


class Scope:
    """The rules under which something holds: `rules in scope`.

    Each keyword names an option and the values allowed, or `None` for every value. An option that
    is not named must have its default, so a new one is outside every scope until it is argued.
    """

    def __init__(self, **allowed: Collection[object] | None) -> None:
        self._allowed = {name: (option.default,) for name, option in OPTIONS.items()} | {
            OPTIONS[name].name: values for name, values in allowed.items()
        }

    def but(self, **allowed: Collection[object] | None) -> "Scope":
        """This scope with other values for some options."""
        return Scope(**self._allowed | allowed)

    def outside(self, rules: Rules) -> list[str]:
        """In words, each of these rules that lies outside the scope."""
        return [
            OPTIONS[name].words(getattr(rules, name))
            for name, values in self._allowed.items()
            if values is not None and getattr(rules, name) not in values
        ]

    def require(self, rules: Rules, who: str) -> None:
        """Raise `InvalidOptionError`, naming the rules that lie outside the scope, if any do."""
        if outside := self.outside(rules):
            raise InvalidOptionError(f"{who} cannot play these rules: {', '.join(outside)}")

    def __contains__(self, rules: Rules) -> bool:
        return not self.outside(rules)


# Kings and alternate colours, with any stock, take-backs and clock; and that with the house rules.
USUAL_GAME = Scope(draw=None, passes=None, take_back=None, clock=None, pace=None)
HOUSE_RULES = USUAL_GAME.but(
    spaces=("king", "any", "none"), build=("alternate", "same-suit", "any-suit")
)
