"""Make a core small: free its cards in blocks and then singly, while the game stays lost."""

from solver.search.explain.trials import Trials, bitboard

MAX_NODES = 400_000
_TRIAL_NODES = (3000, 50_000)


def smallest_core(trials: Trials) -> int:
    """The smallest core found within the budget. All the cards of a lost position are one."""
    core = trials.everything
    tails = [trials.talon[start:] for start in range(0, len(trials.talon), 3)]
    singles = [[card] for card in reversed(trials.cards)]
    for nodes in _TRIAL_NODES:
        for block in map(bitboard, [*trials.columns, *tails, *singles]):
            if core & block and trials.nodes < MAX_NODES and trials.loses(core & ~block, nodes):
                core &= ~block
    return core
