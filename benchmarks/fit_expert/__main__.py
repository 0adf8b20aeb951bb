"""Fit the expert's network from nothing, and write it into the package.

    python -m benchmarks.fit_expert CHECKPOINT

It needs the extra `fit`. Each step plays some games of every kind with the weights so far, and
learns from them once. A run goes on from its checkpoint, and ends in the same weights however often
it was stopped and however many cores it had.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np
import torch

from benchmarks.fit_expert.model import Model
from benchmarks.fit_expert.practice import KINDS, Practice
from solver.players.expert.network import NETWORK, blank_network, write_network

STEPS = 16_000
_WARM_UP, _SAVE_EVERY = 30, 200  # Steps.
# The learning rates at their highest. They fall evenly to 0.
_RATES = {"own": 0.0017, "shared": 0.0005, "own_heads": 0.0006, "shared_head": 0.0004}


class Fit:
    def __init__(self, steps: int, seed: int) -> None:
        torch.set_num_threads(1)  # More would add in another order.
        torch.manual_seed(seed)
        self.step, self.terms = 0, {"steps": steps, "seed": seed}
        self.model, self.network = Model(), blank_network()
        self.practices = [Practice(kind, self.network, seed) for kind in KINDS]
        groups = [{"params": getattr(self.model, name)} for name in _RATES]
        groups[0]["weight_decay"] = 0.05
        # The large `eps` keeps the steps of rare patterns small.
        self.adam = torch.optim.AdamW(
            groups, betas=(0.9, 0.99), eps=0.12, weight_decay=0, fused=True
        )

    def take_step(self, pool: ThreadPoolExecutor) -> list[float]:
        """Play and learn. Returns the mean result of each kind of game."""
        patterns = self.model.patterns()
        self.model.copy_into(self.network, patterns)
        results = [*pool.map(lambda practice: practice.play(self.step), self.practices)]
        share = min((self.step + 1) / _WARM_UP, 1 - self.step / self.terms["steps"])
        for group, rate in zip(self.adam.param_groups, _RATES.values(), strict=True):
            group["lr"] = rate * share
        self.adam.zero_grad()
        batch = [practice.lessons for practice in self.practices if practice.lessons.tally.rows]
        self.model.loss(patterns, batch).backward()
        self.adam.step()
        self.step += 1
        return results

    def save(self, path: Path) -> None:
        saved = {"terms": self.terms, "step": self.step}
        saved |= {"model": self.model.state_dict(), "adam": self.adam.state_dict()}
        torch.save(saved, partial := path.with_name(f"{path.name}.partial"))
        partial.replace(path)

    def resume(self, path: Path) -> None:
        saved = torch.load(path)
        if saved["terms"] != self.terms:
            raise click.UsageError(f"{path} is of another fit: {saved['terms']}")
        self.step = saved["step"]
        self.model.load_state_dict(saved["model"])
        self.adam.load_state_dict(saved["adam"])

    def write(self, path: Path) -> None:
        """The rarer a pattern is, the more coarsely it is rounded, which keeps the file small."""
        self.model.copy_into(self.network, self.model.patterns())
        uses, patterns = self.model.uses.numpy()[:, None], self.network.patterns
        steps = np.select([uses >= 1_000_000, uses >= 30_000], [2, 8], 16)
        patterns[:] = np.rint(patterns / steps) * steps * (uses > 0)
        write_network(path, self.network)


@click.command(help=__doc__.splitlines()[0])
@click.argument("checkpoint", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--steps", default=STEPS, type=click.IntRange(1), help="Fewer give a weaker player.")
@click.option("--seed", default=0, help="Chooses the deals and all other chance.")
@click.option("--out", default=NETWORK, type=Path, help="Where to write, if not into the package.")
def main(checkpoint: Path, steps: int, seed: int, out: Path) -> None:
    fit, results = Fit(steps, seed), []
    if checkpoint.exists():
        fit.resume(checkpoint)
    click.echo("Per cent of games won while exploring, or of cards home if playing for the score")
    click.echo("".join(f"{name:>10}" for name in ("step", "CPU s", *(k.name for k in KINDS))))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while fit.step < steps:
            results.append(fit.take_step(pool))
            if fit.step % _SAVE_EVERY == 0 or fit.step == steps:
                fit.save(checkpoint)
                means = "".join(f"{100 * mean:10.1f}" for mean in np.mean(results, axis=0))
                click.echo(f"{fit.step:10,}{time.process_time():10.0f}{means}")
                results = []
    fit.write(out)


if __name__ == "__main__":
    main()
