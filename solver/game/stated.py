"""Which rules hold for a game. Its text, its app, Vegas and the caller each have a say.

From the weakest to the strongest: our defaults, the app's own game, the text, and the caller.
"""

from collections.abc import Callable, Mapping
from typing import Any

from solver.game.errors import InvalidOptionError
from solver.game.rules import DEFAULT_RULES, OPTIONS, RuleOption, Rules
from solver.game.values import Switch

# Some fields of `Rules`. A deal's source may also state its "app", and "vegas" scoring.
Stated = Mapping[str, Any]
NOTHING_STATED: Stated = {}

# The rules of each app at a given draw. Both draw one card unless their player chooses otherwise.
_APP_DRAW = 1
_APPS: dict[str, Callable[[int], Stated]] = {
    "kpat": lambda draw: {"passes": None, "take_back": draw == 1},
    "pysol": lambda draw: {},
}
_VEGAS_PASSES = {1: 1, 3: 3}

# What a text or a form may state. To them Vegas is one rule more.
RULES_AND_VEGAS = OPTIONS | {
    "vegas": RuleOption(
        name="vegas",
        default=False,
        kind=Switch(),
        label="Vegas",
        help="Score in money, with Vegas's usual passes unless others are given.",
        words=lambda vegas: "Vegas" if vegas else "no score",
    )
}


def resolve_rules(stated: Stated, given: Stated = NOTHING_STATED, vegas: bool = False) -> Rules:
    """The rules in force, from those that a source `stated` and those `given` by the caller.

    The caller's `vegas` overrides stated passes, but not given ones.
    """
    return Rules(**chosen_rules(stated, given, vegas))


def chosen_rules(
    stated: Stated, given: Stated = NOTHING_STATED, vegas: bool = False
) -> dict[str, Any]:
    """Only those fields of `resolve_rules` that somebody chose."""
    chosen = {name: value for name, value in stated.items() if name in OPTIONS} | dict(given)
    if (vegas and "passes" not in given) or (stated.get("vegas") and "passes" not in chosen):
        draw = _draw(stated, chosen)
        chosen |= {"draw": draw, "passes": vegas_passes(draw)}
    if app := stated.get("app"):
        draw = _draw(stated, chosen)
        chosen = {"draw": draw, **_APPS[app](draw), **chosen}
    return chosen


def vegas_passes(draw: int) -> int:
    """The passes that Vegas usually allows at this draw."""
    if draw not in _VEGAS_PASSES:
        raise InvalidOptionError(f"Vegas has usual passes at draw 1 and 3, not {draw}: give them")
    return _VEGAS_PASSES[draw]


def _draw(stated: Stated, chosen: Stated) -> int:
    usual = _APP_DRAW if stated.get("app") else DEFAULT_RULES.draw
    return int(OPTIONS["draw"].kind.check("draw", chosen.get("draw", usual)))
