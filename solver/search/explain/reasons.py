"""Say what is stuck."""

from itertools import pairwise

from solver.game.cards import Card
from solver.search.explain.trials import Trials

_TRIAL_NODES = 20_000


def reasons_for(trials: Trials, core: int) -> tuple[str, ...]:
    cards = trials.cards_of(core)
    others = len(trials.cards) - len(cards)
    rest = f", however the other {others} are exchanged" if others > 1 else ""
    reasons = [f"These {len(cards)} cards lose the game where they lie{rest}."]
    stuck = []
    for column, down in zip(trials.columns, trials.position.hidden, strict=True):
        kept = [card for card in column[: len(down) + 1] if card in cards]
        for cover, under in pairwise(reversed(kept)):
            if trials.traps(core, under, _TRIAL_NODES):
                stuck.append(cover)
                break
    if stuck:
        reasons.append(f"{_listed(stuck)} can never move.")
    if unplayed := [c for c in trials.talon if c in cards and trials.traps(core, c, _TRIAL_NODES)]:
        reasons.append(f"{_listed(unplayed)} can never be played from the waste.")
    return tuple(reasons)


def _listed(cards: list[Card]) -> str:
    *others, last = (card.symbol for card in cards)
    return f"{', '.join(others)} and {last}" if others else last
