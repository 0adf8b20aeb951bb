"""Prove a real game lost from its start whatever the unseen cards are, and say why."""

from dataclasses import replace

from solver.advice.budget import solve_within, time_left, with_nodes
from solver.advice.real_game import GameRecord
from solver.engine.samples import Samples
from solver.engine.state import decode, encode
from solver.game.position import Position
from solver.search.blockers import blocking_cards
from solver.search.clock import fewest_moves, no_win_fits
from solver.search.explain import explain
from solver.search.explain.cause import Cause, deadlock
from solver.search.explain.obstacles import joined
from solver.search.explain.trials import bitboard
from solver.search.limits import Meter
from solver.search.prover import LOST, Prover
from solver.search.result import count_moves, too_slow

_RELAXED_NODES = 10_000
_FEW = 9  # More unseen cards than this can lie in more ways than any hint takes samples.


def quick_proof(record: GameRecord, meter: Meter) -> Cause | None:
    """Why the known cards or the clock alone lose the game, if that is quickly proved."""
    start, rules = record.start, record.rules
    if blockers := blocking_cards(start, rules):
        return deadlock(start, rules, blockers)
    if no_win_fits(rules, start.cards_home, len(start.stock)):
        allowed, needed = (
            rules.max_moves or 0,
            fewest_moves(rules, start.cards_home, len(start.stock)),
        )
        return Cause(f"The clock allows {count_moves(allowed)}, and a win takes at least {needed}.")
    if unseen := record.unseen:
        states = next(Samples(encode(start, rules), 1, 0).batches())
        prover = Prover(replace(rules, clock=None), with_nodes(meter.limits, _RELAXED_NODES))
        proofs = prover.prove_relaxed(states, bitboard(unseen))
        meter.nodes += int(proofs.nodes[0])
        if proofs.verdicts[0] == LOST:
            return _explained(record, replace(decode(states[0]), recycles=start.recycles), meter)
    return None


def cause_of_loss(record: GameRecord, meter: Meter) -> Cause:
    """The cause of a loss that a search has proved.

    Either every way for the unseen cards to lie was tried as a sample, or none can be turned up.
    """
    start, rules = record.start, record.rules
    if isinstance(start, Position):
        untimed = solve_within(
            meter, start, replace(rules, clock=None), time_left(meter), shorten=False
        )
        if untimed.verdict == "unwinnable":
            return _explained(record, start, meter)
        return Cause(too_slow(rules) if untimed.moves else "Every order of play fails.")
    if len(record.unseen) <= _FEW:
        return Cause(
            "No short cause was found: every order of play fails, wherever the unseen cards lie."
        )
    if rules.clock is not None:
        return Cause("No order of play shows a card that is still unseen, and leaves time to win.")
    text = "No order of play shows a card that is still unseen."
    covers = {}
    for number, (down, run) in enumerate(zip(start.hidden, start.shown, strict=True), 1):
        if None in down:
            column = (*down, *run)
            covers[number] = column[max(at for at, card in enumerate(down) if card is None) + 1]
    if places := [f"{card.symbol} in column {n}" for n, card in covers.items() if card]:
        text += f" Such cards lie under {joined(places)}, which can never move."
    return Cause(text, tuple(filter(None, covers.values())))


def _explained(record: GameRecord, position: Position, meter: Meter) -> Cause:
    own = Meter(time_left(meter), meter.tick)
    found = explain(position, replace(record.rules, clock=None), own, unseen=record.unseen)
    meter.nodes += own.nodes
    return Cause(found.cause, found.cause_cards)
