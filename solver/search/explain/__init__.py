"""Why a position is lost: its main cause, and a few cards that lose it wherever the others lie."""

from collections.abc import Collection
from typing import NamedTuple

from solver.game.cards import Card
from solver.game.position import Position
from solver.game.rules import HOUSE_RULES, Rules
from solver.search.blockers import blocking_cards
from solver.search.explain.cause import deadlock, early_stop, main_cause, no_short_cause
from solver.search.explain.core import find_core
from solver.search.explain.obstacles import Obstacles
from solver.search.explain.reasons import reasons_for
from solver.search.explain.trials import Trials
from solver.search.limits import DEFAULT_LIMITS, Meter


class Explanation(NamedTuple):
    """The fields of a `Result` that say why it is lost."""

    core: tuple[Card, ...]
    reasons: tuple[str, ...]
    cause: str
    cause_cards: tuple[Card, ...]


def explain(
    position: Position,
    rules: Rules,
    meter: Meter | None = None,
    *,
    moved: Card | None = None,
    unseen: Collection[Card] = (),
) -> Explanation:
    """Explain a position that has been proved lost without a clock.

    Args:
        meter: It counts the nodes. If it reaches a limit, the core is larger and less is said.
        moved: The card of the move that lost the game.
        unseen: Cards whose places are a guess. The position must be lost with all of them free.
    """
    HOUSE_RULES.require(rules, "the search for a core")
    core = find_core(Trials(position, rules, meter or Meter(DEFAULT_LIMITS), unseen))
    table = Obstacles(position, rules, core.stuck, core.cards)
    cause = main_cause(table, moved)
    if not unseen and (blockers := blocking_cards(position, rules)):
        cause = deadlock(position, rules, blockers)
    elif core.hides_the_rest:
        cause = early_stop(table, core.cards)
    cause = cause or no_short_cause(table, moved)
    return Explanation(core.cards, reasons_for(core, table, cause.cards), *cause)
