"""The tips as switches, and names such as `plain+3b` that set them."""

import re
from typing import NamedTuple

from solver.game.errors import InvalidOptionError

# A `b` marks a tip's second reading. Bit i of a player's switches is the i-th entry.
TIPS = {
    "1": "columns before the stock",
    "1b": "foundations, then columns, then stock",
    "2": "look first, then make room for the stock",
    "2b": "look first, then take only useful cards",
    "3": "uncover the most face-down cards",
    "3b": "uncover the rightmost column",
    "4": "keep the foundations level",
    "4b": "keep the columns level",
    "5": "leave a turn's last card if it is idle",
    "5b": "always leave a turn's last card",
}
_BASES = {"plain": frozenset[str](), "tips": frozenset("12345")}
_NAME = re.compile(r"(plain|tips)((?:[+-]\w*)*)")


class Ablation(NamedTuple):
    """Two pairs of players, each with a tip and without it: alone, and among the other four."""

    tip: str
    label: str
    alone: tuple[str, str]
    removed: tuple[str, str]


def ablations() -> list[Ablation]:
    """The players to compare for each reading of each tip."""
    found = []
    for tip, label in TIPS.items():
        others = f"tips-{tip[0]}"
        together = "tips" if tip in _BASES["tips"] else f"{others}+{tip}"
        found.append(Ablation(tip, label, (f"plain+{tip}", "plain"), (together, others)))
    return found


def read_switches(name: str) -> int | None:
    """The switches of a name such as `plain+3b` or `tips-2`, or `None` for any other name."""
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    tips = set(_BASES[match[1]])
    for sign, tip in re.findall(r"([+-])(\w*)", match[2]):
        if tip not in TIPS:
            raise InvalidOptionError(f"{name!r} names no tip {tip!r}: use {', '.join(TIPS)}")
        if (tip in tips) == (sign == "+"):
            raise InvalidOptionError(
                f"in {name!r}, tip {tip} is already {'on' if tip in tips else 'off'}"
            )
        tips ^= {tip}
    return sum(map(switch, tips))


def switch(tip: str) -> int:
    return 1 << list(TIPS).index(tip)
