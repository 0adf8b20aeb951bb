"""The options and arguments that commands share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from solver.cli.output import note
from solver.formats.entry import Entry, check_passes
from solver.formats.families import DealRange
from solver.formats.line import LINE_ORDERS, LineOrder
from solver.formats.sources import DealList, load_deals, open_deal, open_deals
from solver.formats.spelling import is_mostly_cards
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError
from solver.game.rules import OPTIONS, Rules
from solver.game.stated import Stated, resolve_rules
from solver.game.values import Seconds, Switch
from solver.search.limits import Limits
from solver.search.tuning import SEARCHES

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]
Opened = DealRange | list[Entry]

_SIZE = re.compile(r"(\d{1,15}(?:\.\d{1,9})?) ?(?:([KMGT])I?)?B?", re.IGNORECASE)


def read_size(text: str) -> int:
    """Bytes, from text such as `512MB` or `8GB`. A kilobyte is 1,024 bytes."""
    match = _SIZE.fullmatch(text.strip())
    if not match:
        raise click.BadParameter(f"{text!r} is not a size such as 512MB or 8GB")
    return int(float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper()))


def is_given(name: str) -> bool:
    """Whether the running command's option of this name was typed."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def _remembered(*names: str, **settings: Any) -> Decorator:
    """An option that this module consults, and that its command is not passed."""

    def remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
        ctx.meta[f"klondike.{option.name}"] = value

    return click.option(*names, expose_value=False, callback=remember, **settings)


def _recalled(name: str, default: Any) -> Any:
    return click.get_current_context().meta.get(f"klondike.{name}", default)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
search_option = click.option(
    "--search",
    type=click.Choice(SEARCHES),
    help="Use only the table search, or insist on the learning search."
    "  [default: learning, wherever it knows the rules]",
)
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


# The rules


def rule_option(name: str, several: bool = False) -> Decorator:
    """The flag for one field of `Rules`. In a study it takes `several` values, with commas."""
    option, flag = OPTIONS[name], name.replace("_", "-")
    kind, usual = option.kind, option.kind.write(option.default)
    # Each study has its own usual draws.
    described = option.help + ("" if several and name == "draw" else f"  [default: {usual}]")
    if isinstance(kind, Switch):
        return click.option(f"--{flag}/--no-{flag}", default=option.default, help=described)
    is_time = isinstance(getattr(kind, "limit", kind), Seconds)
    return click.option(
        f"--{flag}",
        default=usual,
        callback=lambda _context, _parameter, text: (
            list(map(option.read, text.split(","))) if several else option.read(text)
        ),
        metavar=("|".join(kind.choices) or ("S" if is_time else "N")) + ",..." * several,
        help=described,
    )


vegas_option = _remembered(
    "--vegas", is_flag=True, help="Score as in Vegas: one pass at draw 1, three at draw 3."
)
# It passes `rules` as they were typed: `rules_for` adds what `--vegas` and the deal's text say.
rule_options = _gathered("rules", Rules, *map(rule_option, OPTIONS), vegas_option)


def is_vegas() -> bool:
    """Whether to score as in Vegas: by the flag, or by the text of the deal in hand."""
    return bool(_recalled("vegas", False) or _recalled("stated_vegas", False))


def typed_rules(rules: Rules) -> Stated:
    """Those of the flags' rules that were typed."""
    return {name: getattr(rules, name) for name in OPTIONS if is_given(name)}


def rules_in_force(stated: Stated, rules: Rules) -> Rules:
    """What is `stated`, with the flags that were typed."""
    return resolve_rules(stated, typed_rules(rules), _recalled("vegas", False))


def rules_for(entry: Entry, rules: Rules) -> Rules:
    """The rules in force for this deal, which becomes the deal in hand."""
    rules = entry.rules(typed_rules(rules), _recalled("vegas", False))
    click.get_current_context().meta["klondike.stated_vegas"] = entry.stated.get("vegas")
    try:
        check_passes(entry.layout, rules)
    except InvalidDealError as error:
        _notice(f"Note: {error}, so this pass is taken as the last.")
    return rules


# The deals

line_order_option = _remembered(
    "--line-order",
    type=click.Choice(list(LINE_ORDERS), case_sensitive=False),
    default="columns",
    metavar="ORDER",
    help="How a bare line of 52 cards is written: by columns, dealt (row by row) or "
    "stock-reversed."
    "  [default: columns]",
)


def deal_arguments(callback: Callback) -> Callback:
    """Add DEAL... as `sources`, `--deals` as `more_sources`, and `--line-order`."""
    option = click.option(
        "--deals",
        "more_sources",
        multiple=True,
        metavar="DEALS",
        help="A file, or a range such as 1-1000. The same as giving it as DEAL.",
    )
    argument = click.argument("sources", nargs=-1, metavar="DEAL...")
    return argument(option(line_order_option(callback)))


def open_game(source: str, rules: Rules) -> tuple[Entry, Rules]:
    """The one deal that an argument names, and the rules in force for it."""
    entry = open_deal(source, line_order(), _typed_build())
    _notice(entry.notice)
    return entry, rules_for(entry, rules)


def open_all(sources: Sequence[str]) -> list[Opened]:
    """Read and check every source. Cards typed without quotes are one deal."""
    if not sources:
        raise click.UsageError("Give a deal: a number such as 42, a file, or - for standard input.")
    text = " ".join(sources)
    if len(sources) > 1 and is_mostly_cards(text) and max(map(len, sources)) < len(PACK):
        sources = [text]
    groups = [open_deals(source, line_order(), _typed_build()) for source in sources]
    for group in groups:
        for entry in group if isinstance(group, list) else ():
            _notice(entry.notice)
    return groups


def open_batch(source: str) -> DealRange | DealList:
    """The fresh deals of a study."""
    deals = load_deals(source, line_order())
    for notice in deals.notices if isinstance(deals, DealList) else ():
        _notice(notice)
    return deals


def count(groups: Sequence[Opened]) -> int:
    return sum(group.size if isinstance(group, DealRange) else len(group) for group in groups)


def line_order() -> LineOrder:
    order: LineOrder = _recalled("line_order", "columns")
    return order


def _typed_build() -> Any:
    return click.get_current_context().params["build"] if is_given("build") else None


def _notice(text: str) -> None:
    """Print a notice, once in a command."""
    said = click.get_current_context().meta.setdefault("klondike.notices", {""})
    if text not in said:
        said.add(text)
        is_assumed = text == LINE_ORDERS["columns"].notice and not is_given("line_order")
        note(text + " If not so, add --line-order dealt or stock-reversed." * is_assumed)
