"""Set the exported module, in Node, beside the native search: verdicts, nodes and CPU time.

The module's time includes reading each deal, replaying each win and writing out its moves.
"""

import json
import subprocess
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np

from solver.engine.cards import decode_cards
from solver.engine.shuffle import own_deals
from solver.export.module import export_module
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import LOST, OPEN, WON, Prover

RULE_SETS = [
    Rules(draw=1),
    Rules(draw=3),
    Rules(draw=3, take_back=False),
    Rules(draw=1, passes=1),
    Rules(draw=3, passes=3),
    Rules(spaces="any", build="same-suit"),
]
VERDICTS = {WON: "winnable", LOST: "unwinnable", OPEN: "unknown"}


def options_for(rules: Rules, limits: Limits) -> dict[str, object]:
    same = {name: asdict(rules)[name] for name in ("draw", "passes", "spaces", "build")}
    return same | {
        "takeBack": rules.take_back,
        "maxNodes": limits.max_nodes,
        "memory": limits.memory,
    }


def ask(folder: Path, questions: list[object]) -> tuple[list[dict[str, object]], float]:
    """The module's answers to some pairs of a deal and options, and their CPU seconds."""
    command = ["node", str(Path(__file__).with_suffix(".js")), str(folder)]
    printed = json.loads(subprocess.check_output(command, input=json.dumps(questions).encode()))
    return printed["answers"], printed["seconds"]


@click.command(help=__doc__)
@click.option("--count", default=10_000, help="Deals under each rule set.")
@click.option("--max-nodes", default=1_000_000)
def main(count: int, max_nodes: int) -> None:
    deals, limits = own_deals(np.arange(count) + 9_000_001), Limits(max_nodes=max_nodes)
    lines = [" ".join(map(str, decode_cards(deal))) for deal in deals]
    with tempfile.TemporaryDirectory() as name:
        export_module(folder := Path(name))
        print(f"{sum(path.stat().st_size for path in folder.iterdir()) / 1000:.0f} KB in all\n")
        print("| Rules | Native | Module | Ratio | Unknown | Differ |\n" + "|---" * 6 + "|")
        for rules in RULE_SETS:
            prover = Prover(rules, limits)
            prover.prove_deals(deals[:1])
            started = time.process_time()
            proofs = prover.prove_deals(deals, lines=True)
            native = time.process_time() - started
            answers, seconds = ask(folder, [[line, options_for(rules, limits)] for line in lines])
            differ = sum(
                (answer["verdict"], answer["nodes"]) != (VERDICTS[verdict], nodes)
                for answer, verdict, nodes in zip(answers, *proofs[:2], strict=True)
            )
            cells = rules, f"{native:.2f} s", f"{seconds:.2f} s", f"{seconds / native:.1f}"
            print("", *cells, (proofs.verdicts == OPEN).sum(), differ, "", sep=" | ", flush=True)
            if differ:
                raise click.ClickException("the module and the native search differ")


if __name__ == "__main__":
    main()
