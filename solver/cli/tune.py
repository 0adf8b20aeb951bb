"""`klondike tune`: fit the points of a points file."""

import sys
from pathlib import Path

import click

import solver
from solver.cli.options import is_vegas, json_option, rule_options, rules_in_force, seed_option
from solver.cli.output import announce_compiling, say, say_json, say_utf8
from solver.game.rules import Rules


@click.command()
@click.argument("start", metavar="FILE|tuned|none")
@click.option(
    "--free",
    multiple=True,
    metavar="NAME,...",
    help="The points to fit: a question, QUESTION.KIND, or all.  [default: those in FILE]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the fitted points to this .toml file, instead of printing them.",
)
@rule_options
@click.option("--stock-known", is_flag=True, help="Show the player the stock's order at the start.")
@click.option("--steps", default=300, metavar="N", help="Rounds of 1,200 games.  [default: 300]")
@click.option(
    "--test-deals",
    default=20_000,
    metavar="N",
    help="Measure the gain on deals 1 to N.  [default: 20000]",
)
@seed_option
@json_option
def tune(
    start: str,
    free: tuple[str, ...],
    output: Path | None,
    rules: Rules,
    stock_known: bool,
    steps: int,
    test_deals: int,
    seed: int,
    as_json: bool,
) -> None:
    """Fit a strategy's points by self-play, and measure the gain on other deals.

    With --vegas the aim is the mean score, and not the win rate.

    \b
    klondike tune mine.toml -o fitted.toml
    klondike tune tuned --free all --spaces any -o any-space.toml
    """
    if output and not (output.suffix.lower() == ".toml" and output.parent.is_dir()):
        raise click.UsageError(f"--output must be a .toml file in a folder that exists: {output}")
    announce_compiling()
    result = solver.tune(
        start,
        free=",".join(free) if free else None,
        rules=rules_in_force({}, rules),
        vegas=is_vegas(),
        stock_known=stock_known,
        steps=steps,
        test_deals=test_deals,
        seed=seed,
        progress=bool(sys.stderr and sys.stderr.isatty()),
    )
    if output:
        result.save(output)
    if as_json:
        say_json(result.to_json())
    elif output:
        say(f"{result}\nSaved as {output}.")
    else:
        say_utf8(result.text().removesuffix("\n"))
