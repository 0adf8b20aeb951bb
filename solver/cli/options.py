"""The options and arguments that commands share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from solver.formats.entry import Entry
from solver.formats.families import DealRange
from solver.formats.sources import open_deals
from solver.formats.spelling import is_mostly_cards
from solver.game.cards import PACK
from solver.game.rules import DEFAULT_RULES, Rules
from solver.search.limits import Limits

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

_SIZE = re.compile(r"(\d{1,15}(?:\.\d{1,9})?) ?(?:([KMGT])I?)?B?", re.IGNORECASE)


def read_size(text: str) -> int:
    """Bytes, from text such as `512MB` or `8GB`. A kilobyte is 1,024 bytes."""
    match = _SIZE.fullmatch(text.strip())
    if not match:
        raise click.BadParameter(f"{text!r} is not a size such as 512MB or 8GB")
    return int(float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper()))


def read_passes(text: str) -> int | None:
    """A number of passes, or `None` for `unlimited`."""
    if text.strip().lower() == "unlimited":
        return None
    try:
        return int(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a whole number nor 'unlimited'") from None


draw_option = click.option(
    "--draw",
    type=int,
    default=DEFAULT_RULES.draw,
    metavar="N",
    help="Cards turned at a time, 1 to 24.  [default: the file's own, or 3]",
)
passes_option = click.option(
    "--passes",
    type=read_passes,
    metavar="N",
    help="Times through the stock, 1 to 99.  [default: unlimited]",
)
take_back_option = click.option(
    "--take-back/--no-take-back",
    default=True,
    help="Whether a foundation's top card may return to a column.  [default: it may]",
)
clock_option = click.option(
    "--clock", type=float, metavar="S", help="The game must be won within S seconds."
)
pace_option = click.option(
    "--pace",
    type=float,
    default=DEFAULT_RULES.pace,
    metavar="S",
    help="Seconds that a move is assumed to take on that clock.  [default: 2]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    default=0,
    metavar="N",
    help="The source of all chance.  [default: 0]",
)


def _gathered(name: str, kind: type[Rules] | type[Limits], *options: Decorator) -> Decorator:
    """A decorator that adds options, and passes them on as one argument of type `kind`."""

    def decorate(callback: Callback) -> Callback:
        @wraps(callback)
        def gather(**given: Any) -> Any:
            chosen = {f.name: given.pop(f.name) for f in fields(kind) if f.name in given}
            return callback(**given, **{name: kind(**chosen)})

        decorated: Callback = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


_PLAY = (draw_option, passes_option, take_back_option)
rule_options = _gathered("rules", Rules, *_PLAY, clock_option, pace_option)
untimed_rule_options = _gathered("rules", Rules, *_PLAY)
limit_options = _gathered(
    "limits",
    Limits,
    click.option("--timeout", type=float, metavar="S", help="Give up a deal after S seconds."),
    click.option("--max-nodes", type=int, metavar="N", help="Give up a deal after N positions."),
    click.option(
        "--memory",
        type=read_size,
        default="2GB",
        metavar="SIZE",
        help="Give up a deal whose search needs more memory.  [default: 2GB]",
    ),
)


def is_given(name: str) -> bool:
    """Whether the running command's option of this name was typed."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def rules_for(entry: Entry, rules: Rules) -> Rules:
    """The rules for one deal: the draw that its file states, unless `--draw` overrides it."""
    return rules if entry.draw is None or is_given("draw") else replace(rules, draw=entry.draw)


Deals = DealRange | list[Entry]


def deal_arguments(callback: Callback) -> Callback:
    """Add DEAL... as `sources`, and `--deals` as `more_sources`."""
    option = click.option(
        "--deals",
        "more_sources",
        multiple=True,
        metavar="DEALS",
        help="A file, or a range such as 1-1000. The same as giving it as DEAL.",
    )
    return click.argument("sources", nargs=-1, metavar="DEAL...")(option(callback))


def open_all(sources: Sequence[str]) -> list[Deals]:
    """Read and check every source. Cards typed without quotes are one deal."""
    if not sources:
        raise click.UsageError("Give a deal: a number such as 42, a file, or - for standard input.")
    text = " ".join(sources)
    if len(sources) > 1 and is_mostly_cards(text) and _are_fragments(sources):
        sources = [text]
    return [open_deals(source) for source in sources]


def count(groups: Sequence[Deals]) -> int:
    return sum(group.size if isinstance(group, DealRange) else len(group) for group in groups)


def _are_fragments(sources: Sequence[str]) -> bool:
    return all(len(source) < len(PACK) for source in sources)
