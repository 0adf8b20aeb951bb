"""Check the verdicts against other solvers', replaying every win.

    python -m benchmarks.reference FOLDER [--quick]

It fails if a verdict differs, or stays unknown at 30 s a deal.
"""

from pathlib import Path

import click
import numpy as np

from benchmarks import known
from solver.engine.shuffle import solvitaire_deals
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.study.solving import check_win

# Blake and Gent's wins among Solvitaire's seeds 1 to 10,000.
PUBLISHED = {Rules(): 8131, Rules(take_back=False): 8094}


def check(case: known.Known) -> bool:
    proofs = Prover(case.rules, Limits(timeout=30)).prove_deals(case.deals, lines=True)
    for row in np.flatnonzero(proofs.verdicts == WON):
        check_win(case.deals[row], proofs.lines[row], case.rules, case.rules)
    won, lost, unknown = ((proofs.verdicts == verdict).sum() for verdict in (WON, LOST, OPEN))
    differing = np.flatnonzero((proofs.verdicts != case.verdicts) & (case.verdicts != OPEN))
    expected = PUBLISHED[case.rules] if case.name == "published" else won
    print(
        f"{case.name}, {case.rules}: {won} won, {lost} lost, {unknown} unknown; "
        f"slowest {proofs.nanoseconds.max() / 1e9:.2f} s; rows that differ: {differing.tolist()}"
        + (f"; {expected} wins are published" if expected != won else ""),
        flush=True,
    )
    return not unknown and not len(differing) and won == expected


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--quick", is_flag=True, help="Leave out the hard seeds.")
def main(folder: Path, quick: bool) -> None:
    cases = [*known.random_deals(folder), *known.solvitaire_seeds(folder)]
    seeds = solvitaire_deals(np.arange(1, 10_001))
    cases += [known.Known("published", rules, seeds, np.full(10_000, OPEN)) for rules in PUBLISHED]
    cases += known.limited_passes(folder)
    if not quick:
        cases += known.hard_seeds(folder)
    passed = [check(case) for case in cases]
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
