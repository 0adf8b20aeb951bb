"""Searches of one position in which some cards are kept in place, and the others are free."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from solver.engine.cards import CODES
from solver.engine.state import encode
from solver.game.cards import Card
from solver.game.position import Position
from solver.game.rules import Rules
from solver.search.limits import LimitReached, Meter
from solver.search.prover import LOST, OPEN, WON, Prover

Trial = Callable[[int, int], int]  # The verdict for a bitboard of cards, within so many nodes.

_GLANCE = 300  # Nodes for a first look at each card alone.
_FIRST_TRIAL = 1000


def bitboard(cards: Iterable[Card]) -> int:
    return sum(1 << CODES[card] for card in cards)


class Trials:
    """Puts questions to the prover, and counts their `nodes`. Past a limit, all are `OPEN`.

    The `unseen` cards are free in every question. `cards` are the others that are not at home.
    """

    def __init__(
        self, position: Position, rules: Rules, meter: Meter, unseen: Collection[Card] = ()
    ) -> None:
        self.position, self.rules, self.meter = position, rules, meter
        columns = zip(position.hidden, position.shown, strict=True)
        self.talon = (*position.waste, *position.stock)
        cards = (*(card for down, run in columns for card in (*down, *run)), *self.talon)
        self.cards = tuple(card for card in cards if card not in unseen)
        self.unseen = bitboard(unseen)
        self.nodes = 0
        self._slots = [bitboard([card]) for card in self.talon]
        self._state = encode(position, rules)[None]
        self._prover = Prover(rules, meter.limits)
        self._winning: list[int] = []

    def without(self, free: int, max_nodes: int) -> int:
        """The verdict when these cards are free. What wins still wins with more of them."""
        if any(not fewer & ~free for fewer in self._winning):
            return WON
        verdict = self.search(free, 0, max_nodes)
        if verdict == WON:
            self._winning.append(free)
        return verdict

    def search(self, free: int, goal: int, max_nodes: int) -> int:
        """`LOST` if there is no win, and no card of `goal` turns up or is played from the talon."""
        meter, limits, free = self.meter, self.meter.limits, free | self.unseen
        # Blanks after the last slot that is kept would hide nothing, and only multiply the nodes.
        ordered = max((n for n, card in enumerate(self._slots, 1) if not card & free), default=0)
        try:
            meter.allowance()
            if limits.max_nodes is not None:
                max_nodes = min(max_nodes, limits.max_nodes - meter.nodes)
            self._prover.limits = replace(limits, max_nodes=max_nodes)
            proofs = self._prover.prove_relaxed(
                self._state, free, ordered, lambda _: meter.allowance(), goal=goal
            )
        except LimitReached:
            return OPEN
        meter.nodes += int(proofs.nodes[0])
        self.nodes += int(proofs.nodes[0])
        return int(proofs.verdicts[0])

    def promising(self, cards: Iterable[Card], trial: Trial) -> list[Card]:
        """The cards with which, taken alone, a trial is not soon won."""
        return [card for card in cards if trial(bitboard([card]), _GLANCE) != WON]

    def gather(self, cards: Sequence[Card], trial: Trial, budget: int) -> set[Card]:
        """As many of the cards as can be found with which, taken together, a trial is lost.

        It tries all of them, then halves, and so on down to single cards. A trial that stays open
        doubles the nodes of those after it.
        """
        blocks, max_nodes, end = deque([cards]), _FIRST_TRIAL, self.nodes + budget
        taken: set[Card] = set()
        while cards and blocks and self.nodes < end:
            block = blocks.popleft()
            verdict = trial(bitboard((*taken, *block)), min(max_nodes, end - self.nodes))
            if verdict == LOST:
                taken.update(block)
            elif half := len(block) // 2:
                blocks += block[:half], block[half:]
            elif verdict == OPEN and max_nodes < budget:
                blocks.append(block)
            if verdict == OPEN:
                max_nodes *= 2
        return taken
