"""Explain lost deals: the cores' sizes, the CPU time, and whether random exchanges stay lost.

    python -m benchmarks.cores cores.jsonl

Each deal is added to the file when it is done, and a second run goes on from there.
"""

import json
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import click
import numpy as np

from solver import Limits, Rules, deal
from solver.engine.shuffle import own_deals
from solver.search.explain import explain
from solver.search.prover import LOST, OPEN, WON, Prover
from tests.search.explain.exchanges import exchanged_states

FIRST_DEAL = 1_000_001  # The budgets and orders were chosen on deals below 3,000.
EXCHANGE_LIMITS = Limits(max_nodes=1_000_000)


def lost_deals(rules: Rules) -> Iterator[int]:
    prover = Prover(rules)
    for start in count(FIRST_DEAL, 100):
        numbers = np.arange(start, start + 100)
        yield from numbers[prover.prove_deals(own_deals(numbers)).verdicts == LOST].tolist()


def measure(number: int, rules: Rules, exchanges: int) -> dict[str, object]:
    position, started = deal(number), time.process_time()
    core, reasons, _, cause_cards = explain(position, rules)
    seconds = time.process_time() - started
    states = exchanged_states(position, core, rules, exchanges, number)
    verdicts = Counter(Prover(rules, EXCHANGE_LIMITS).prove_states(states).verdicts.tolist())
    return {
        "draw": rules.draw,
        "deal": number,
        "cards": len(core),
        "seconds": seconds,
        "names_stuck_cards": "can never" in reasons[1],
        "has_short_cause": bool(cause_cards),
        "lost": verdicts[LOST],
        "open": verdicts[OPEN],
        "won": verdicts[WON],
    }


def summary(rows: list[dict]) -> str:
    column = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    cards, seconds = column["cards"], column["seconds"]
    median, ninth = np.percentile(cards, [50, 90], method="inverted_cdf")
    return (
        f"draw {rows[0]['draw']}, {len(rows):,} lost deals up to {rows[-1]['deal']:,}\n"
        f"  cards: median {median}, nine in ten at most {ninth}, largest {cards.max()}; "
        f"{(cards <= 32).mean():.1%} at most 32\n"
        f"  CPU seconds: mean {seconds.mean():.3f}, median {np.median(seconds):.3f}, "
        f"longest {seconds.max():.2f}\n"
        f"  a stuck card is named for {column['names_stuck_cards'].mean():.1%}, "
        f"and a short cause for {column['has_short_cause'].mean():.1%}\n"
        f"  exchanges: " + ", ".join(f"{column[v].sum():,} {v}" for v in ("lost", "open", "won"))
    )


@click.command(help=__doc__)
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--deals", default=1000, help="Lost deals at each draw.")
@click.option("--exchanges", default=10, help="Random exchanges for each core.")
def main(path: Path, deals: int, exchanges: int) -> None:
    lines = path.read_text().splitlines() if path.exists() else []
    done = {(row["draw"], row["deal"]): row for row in map(json.loads, lines)}
    for rules in (Rules(draw=3), Rules(draw=1)):
        rows = []
        for number in islice(lost_deals(rules), deals):
            if (row := done.get((rules.draw, number))) is None:
                row = measure(number, rules, exchanges)
                with path.open("a") as file:
                    print(json.dumps(row), file=file)
            rows.append(row)
        print(summary(rows), flush=True)
        if any(row["won"] for row in rows):
            raise SystemExit("a core is wrong")


if __name__ == "__main__":
    main()
