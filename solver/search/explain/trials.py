"""Ask the prover about the relaxation of a position in which only some cards stay in place."""

from collections.abc import Iterable
from dataclasses import replace

from solver.engine.cards import CODES
from solver.engine.state import encode
from solver.game.cards import Card
from solver.game.position import Position
from solver.game.rules import Rules
from solver.search.limits import LimitReached, Meter
from solver.search.prove.prover import LOST, OPEN, WON, Prover


def bitboard(cards: Iterable[Card]) -> int:
    return sum(1 << CODES[card] for card in cards)


class Trials:
    """The searches of one position. A core is a bitboard, and every other card is free."""

    def __init__(self, position: Position, rules: Rules, meter: Meter) -> None:
        self.position, self.rules, self.meter = position, rules, meter
        columns = zip(position.hidden, position.shown, strict=True)
        self.columns = [(*down, *run) for down, run in columns]
        self.talon = (*position.waste, *position.stock)
        self.cards = (*(card for column in self.columns for card in column), *self.talon)
        self.everything = bitboard(self.cards)
        self.nodes = 0
        self._slots = [bitboard([card]) for card in self.talon]
        self._state = encode(position, rules)[None]
        self._prover = Prover(rules, meter.limits)
        self._winnable: list[int] = []

    def cards_of(self, cards: int) -> tuple[Card, ...]:
        """A bitboard's cards: each column from the bottom, and then the talon."""
        return tuple(card for card in self.cards if cards >> CODES[card] & 1)

    def loses(self, core: int, max_nodes: int) -> bool:
        """Whether these cards are proved to lose the game, however the others are exchanged."""
        if any(not core & ~larger for larger in self._winnable):
            return False
        verdict = self._search(core, 0, max_nodes)
        if verdict == WON:
            self._winnable.append(core)
        return verdict == LOST

    def traps(self, core: int, card: Card, max_nodes: int) -> bool:
        """Whether a card of the core is proved never to turn up, or never to leave the talon."""
        return self._search(core, bitboard([card]), max_nodes) == LOST

    def _search(self, core: int, goal: int, max_nodes: int) -> int:
        meter, limits = self.meter, self.meter.limits
        try:
            meter.allowance()
        except LimitReached:
            return OPEN
        if limits.max_nodes is not None:
            max_nodes = min(max_nodes, limits.max_nodes - meter.nodes)
        self._prover.limits = replace(limits, max_nodes=max_nodes)
        # Blanks after the core's last slot would hide nothing, and only multiply the nodes.
        ordered = max((slot for slot, card in enumerate(self._slots, 1) if card & core), default=0)
        proofs = self._prover.prove_relaxed(
            self._state, self.everything & ~core, ordered, goal=goal
        )
        self.nodes += int(proofs.nodes[0])
        meter.nodes += int(proofs.nodes[0])
        return int(proofs.verdicts[0])
