"""Why a position is lost: a few cards that lose it wherever the others lie, and what is stuck."""

from typing import NamedTuple

from solver.game.cards import Card
from solver.game.position import Position
from solver.game.rules import HOUSE_RULES, Rules
from solver.search.explain.core import find_core
from solver.search.explain.reasons import reasons_for
from solver.search.explain.trials import Trials
from solver.search.limits import DEFAULT_LIMITS, Meter


class Explanation(NamedTuple):
    """A core, in the order of the table, and sentences that hold for every exchange of the rest."""

    core: tuple[Card, ...]
    reasons: tuple[str, ...]


def explain(
    position: Position, rules: Rules, meter: Meter | None = None, *, moved: Card | None = None
) -> Explanation:
    """Explain a position that has been proved lost without a clock.

    The meter counts the nodes. If it reaches a limit, the core is larger and less is said.
    `moved` is the card of the move that lost the game: a card that it deprived is spoken of first.
    """
    HOUSE_RULES.require(rules, "the search for a core")
    core = find_core(Trials(position, rules, meter or Meter(DEFAULT_LIMITS)))
    return Explanation(core.cards, reasons_for(core, position, rules, moved))
