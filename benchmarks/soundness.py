"""Test the prover on many positions near the edge between won and lost.

    python -m benchmarks.soundness            set it against the exhaustive search
    python -m benchmarks.soundness --breaks   break each pruning, and keep a position that shows it

Each takes some minutes.
`--breaks` adds to `tests/search/witnesses.json` the breaks that have no witness there.
"""

import json
import multiprocessing
from dataclasses import replace
from functools import cache

import click
import numpy as np

from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, decode
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import LOST, OPEN, WON, Proofs, Prover
from solver.search.tuning import PRUNINGS
from tests.search.breaks import BREAKS, WITNESSES, broken, tuning_for
from tests.search.positions import (
    HOUSE,
    HOUSE_RULES,
    RULES,
    count_replayed,
    edge_positions,
    exhaust,
    exhaust_smallest,
    tuning_without,
)

LIMITS = Limits(max_nodes=300)


def against_exhaustive(chains: int, rule_sets: list[Rules], losses: int) -> None:
    print("rules | positions | wins replayed | losses exhausted | other losses | wrong")
    for seed, rules in enumerate(rule_sets):
        states = edge_positions(rules, 1000 + seed, chains, 100)
        proofs = Prover(rules).prove_states(states, lines=True)
        truth = exhaust_smallest(states[proofs.verdicts == LOST], losses, 10_000)
        wrong = int((truth == WON).sum())
        for off in PRUNINGS:
            tuning = tuning_without(off, first_round=1)
            verdicts = Prover(rules, Limits(max_nodes=200), tuning).prove_states(states).verdicts
            wrong += int(((verdicts != proofs.verdicts) & (verdicts != OPEN)).sum())
        replayed = count_replayed(states, proofs, rules)
        counts = len(states), replayed, (truth == LOST).sum(), (truth == OPEN).sum(), wrong
        print(rules, *counts, sep=" | ", flush=True)
        if wrong:
            raise SystemExit(1)


@cache
def judged(rules: Rules, chains: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions at the edge and fresh deals, with their verdicts."""
    fresh = dealt_states(own_deals(np.arange(20 * chains)), rules)
    states = np.concatenate([edge_positions(rules, 0, chains, 100), fresh])
    return states, Prover(rules, LIMITS).prove_states(states).verdicts


def broken_proofs(name: str, pools: dict[Rules, np.ndarray]) -> list[Proofs]:
    """Compile the prover with one break, and run it. This spoils the process."""
    with broken(name):
        return [Prover(r, LIMITS, tuning_for(name)).prove_states(pools[r]) for r in pools]


def find_witnesses(chains: int) -> None:
    witnesses = json.loads(WITNESSES.read_text())
    for name, edit in BREAKS.items():
        if witnesses.get(name):
            continue
        houses = [replace(edit.rules, **house) for house in HOUSE]
        pools = {r: judged(r, chains)[0] for r in houses if r in PRUNINGS[edit.pruning]}
        with multiprocessing.get_context("spawn").Pool(1) as process:
            found = process.apply(broken_proofs, (name, pools))
        witnesses[name], counts = {}, []
        for rules, proofs in zip(pools, found, strict=True):
            states, truth = judged(rules, chains)
            caught = np.flatnonzero(proofs.verdicts + truth == WON + LOST)
            counts.append(len(caught))
            for row in caught[proofs.nodes[caught].argsort(kind="stable")][:10]:
                if truth[row] == WON or exhaust(states[row, None]) == LOST:
                    witnesses[name][f"{rules.spaces} {rules.build}"] = str(decode(states[row]))
                    break
        print(f"{name}: wrong verdicts under each house rule: {counts}", flush=True)
        WITNESSES.write_text(json.dumps(witnesses, indent=1) + "\n")


@click.command(help=__doc__)
@click.option("--breaks", is_flag=True)
@click.option("--house-rules", is_flag=True, help="Test the house rules, and not the usual game.")
@click.option("--chains", default=1000, help="Random walks for each rule set.")
@click.option("--losses", default=500, help="Losses to search exhaustively for each rule set.")
def main(breaks: bool, house_rules: bool, chains: int, losses: int) -> None:
    if breaks:
        find_witnesses(chains)
    else:
        against_exhaustive(chains, HOUSE_RULES if house_rules else RULES, losses)


if __name__ == "__main__":
    main()
