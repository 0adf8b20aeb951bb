"""Test the prover on many positions near the edge between won and lost.

    python -m benchmarks.soundness            set it against the exhaustive search
    python -m benchmarks.soundness --breaks   break each pruning, and keep a position that shows it

Each takes some minutes.
`--breaks` adds to `tests/search/prove/witnesses.json` the breaks that have no witness there.
"""

import json
import multiprocessing
from pathlib import Path

import click
import numpy as np
from numba.core.caching import NullCache

from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, decode
from solver.search.limits import Limits
from solver.search.prove import rounds
from solver.search.prove.prover import LOST, OPEN, WON, Prover
from solver.search.prove.tuning import PRUNINGS, Tuning
from tests.search.prove.breaks import BREAKS, WITNESSES, broken, tuning_for
from tests.search.prove.positions import RULES, count_replayed, edge_positions, exhaust

LIMITS = Limits(max_nodes=2000)


def against_exhaustive(chains: int) -> None:
    print("rules | positions | wins replayed | losses exhausted | too large | wrong")
    for seed, rules in enumerate(RULES):
        states = edge_positions(rules, 1000 + seed, chains, 100, (10, 24))
        proofs = Prover(rules).prove_states(states, lines=True)
        truth = exhaust(states[proofs.verdicts == LOST], 10_000)
        wrong = int((truth == WON).sum())
        for off in PRUNINGS:
            tuning = Tuning(off=frozenset([off]), first_round=1)
            verdicts = Prover(rules, LIMITS, tuning).prove_states(states).verdicts
            wrong += int(((verdicts != proofs.verdicts) & (verdicts != OPEN)).sum())
        replayed = count_replayed(states, proofs, rules)
        counts = len(states), replayed, (truth == LOST).sum(), (truth == OPEN).sum(), wrong
        print(rules, *counts, sep=" | ", flush=True)
        if wrong:
            raise SystemExit(1)


def broken_proofs(name: str, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compile the prover with one break, and run it. This spoils the process."""
    rounds.prove_rows._cache = NullCache()
    with broken(name):
        proofs = Prover(BREAKS[name].rules, LIMITS, tuning_for(name)).prove_states(states)
    return proofs.verdicts, proofs.nodes


def find_witnesses(chains: int, path: Path = WITNESSES) -> None:
    witnesses = json.loads(path.read_text()) if path.exists() else {}
    pools = {}
    for name, edit in BREAKS.items():
        if name in witnesses:
            continue
        if edit.rules not in pools:
            fresh = dealt_states(own_deals(np.arange(chains)), edit.rules)
            states = np.concatenate([edge_positions(edit.rules, 0, chains, 100, (10, 26)), fresh])
            pools[edit.rules] = states, Prover(edit.rules).prove_states(states).verdicts
        states, truth = pools[edit.rules]
        with multiprocessing.get_context("spawn").Pool(1) as process:
            verdicts, nodes = process.apply(broken_proofs, (name, states))
        caught = np.flatnonzero((verdicts != truth) & (verdicts != OPEN))
        print(f"{name}: wrong on {len(caught)} of {len(states)}", flush=True)
        if len(caught):
            quickest = caught[nodes[caught].argmin()]
            witnesses[name] = str(decode(states[quickest])).splitlines()
            path.write_text(json.dumps(witnesses, indent=1) + "\n")


@click.command(help=__doc__)
@click.option("--breaks", is_flag=True)
@click.option("--chains", default=2000, help="Random walks for each rule set.")
def main(breaks: bool, chains: int) -> None:
    (find_witnesses if breaks else against_exhaustive)(chains)


if __name__ == "__main__":
    main()
