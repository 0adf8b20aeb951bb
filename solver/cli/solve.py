"""`klondike solve`."""

import sys
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import click

import solver
from solver.cli.options import (
    count,
    deal_arguments,
    is_vegas,
    json_option,
    limit_options,
    open_all,
    rule_options,
    rules_for,
    search_option,
)
from solver.cli.output import announce_compiling, say, say_board, say_deal, say_json
from solver.cli.progress import DELAY, Ticker
from solver.formats import move_lists
from solver.formats.entry import Entry
from solver.formats.words import narrate
from solver.formats.writing import entry_fields
from solver.game.drawing import picture
from solver.game.moves import DRAW, Move, length
from solver.game.replay import replay
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.result import (
    Interrupted,
    Result,
    count_moves,
    details,
    headline,
    result_fields,
    winnings,
)
from solver.search.tuning import Search, check_search


@dataclass(frozen=True)
class SolveFlags:
    """What was asked for, and how to show it."""

    verdict_only: bool
    steps: bool
    shortest: bool
    search: Search | None
    best: bool
    vegas: bool
    explain: bool
    chain: bool
    as_json: bool


@click.command()
@deal_arguments
@click.option("--verdict-only", is_flag=True, help="Spoil nothing: no moves, no face-down cards.")
@click.option("--steps", is_flag=True, help="Show the board after each step.")
@click.option("--shortest", is_flag=True, help="Improve the line until it is proved shortest.")
@click.option("--best", is_flag=True, help="On a lost deal, bring the most cards home.")
@click.option(
    "--explain/--no-explain",
    default=None,
    help="On a lost deal, give every card that loses it, and the whole chain of reasons."
    "  [default: the main cause, for one deal in a terminal]",
)
@search_option
@rule_options
@limit_options
@json_option
def solve(
    sources: tuple[str, ...],
    more_sources: tuple[str, ...],
    rules: Rules,
    limits: Limits,
    best: bool,
    explain: bool | None,
    search: Search | None,
    **given: bool,
) -> None:
    """Find a win for each deal, or prove that there is none.

    DEAL is a number (42, solvitaire:22), a range (1-100), a file in any format, - for standard
    input, or the cards themselves. It may be a part-played game, but every card must be known.
    """
    if given["steps"] and (given["verdict_only"] or given["as_json"]):
        raise click.UsageError("--steps does not go with --verdict-only or --json.")
    if explain and given["verdict_only"]:
        raise click.UsageError("--explain names hidden cards: it does not go with --verdict-only.")
    groups = open_all(sources + more_sources)
    for entry in chain(*(group for group in groups if isinstance(group, list))):
        _ = entry.position  # Refuse unknown cards before any deal is solved.
    total = count(groups)
    chain_asked = bool(explain)
    if explain is None:
        explain = total == 1 and not (given["verdict_only"] or given["as_json"]) and _is_terminal()
    verdicts: Counter[str] = Counter()
    with Ticker() as ticker:
        for number, entry in enumerate(chain(*groups), 1):
            if number > 1 and not given["as_json"]:
                say()
            place = f"Deal {number:,} of {total:,}" if total > 1 else ""
            in_force, vegas = rules_for(entry, rules), is_vegas()
            check_search(search, in_force)
            flags = SolveFlags(
                **given,
                search=search,
                best=best or vegas,
                vegas=vegas,
                explain=explain,
                chain=chain_asked,
            )
            report = DealReport(entry, in_force, flags, ticker, place)
            verdicts[report.run(limits).verdict] += 1
    if total > 1 and not given["as_json"]:
        counts = (f"{verdicts[name]:,} {name}" for name in ("winnable", "unwinnable", "unknown"))
        say(f"\n{total:,} deals: {', '.join(counts)}.")


@dataclass
class DealReport:
    """Solves one deal, and says each thing as soon as it is known."""

    entry: Entry
    rules: Rules
    flags: SolveFlags
    ticker: Ticker
    place: str
    is_announced: bool = False

    def run(self, limits: Limits) -> Result:
        flags = self.flags
        if not flags.as_json:
            say_deal(self.entry, self.rules, face_down=not flags.verdict_only)
        announce_compiling()
        try:
            result = solver.solve(
                self.entry.position,
                rules=self.rules,
                limits=limits,
                shorten=flags.shortest or not flags.verdict_only,
                shortest=flags.shortest,
                best=flags.best,
                explain=flags.explain,
                search=flags.search,
                progress=self._follow,
            )
        except Interrupted as interrupted:
            self._finish(interrupted.result)
            raise
        self._finish(result)
        return result

    def _follow(self, so_far: Result) -> None:
        if so_far.verdict != "unknown":
            self._announce(so_far)
        is_quick = so_far.seconds < DELAY
        self.ticker.show(": ".join(filter(None, [self.place, "" if is_quick else _status(so_far)])))

    def _announce(self, result: Result) -> None:
        if not self.is_announced and not self.flags.as_json:
            self.is_announced = True
            self.ticker.clear()
            say(headline(result, self.rules))

    def _finish(self, result: Result) -> None:
        self.ticker.clear()
        if self.flags.as_json:
            say_json(self._fields(result))
            return
        self._announce(result)
        if marked := result.core if self.flags.chain else result.cause_cards:
            say(f"\n{picture(self.entry.position, core=marked)}\n")
        for sentence in self._details(result):
            say(sentence)
        if result.moves and not self.flags.verdict_only:
            _say_line(self.entry, result.moves, self.rules, boards=self.flags.steps)

    def _details(self, result: Result) -> list[str]:
        if self.flags.verdict_only:
            if result.verdict == "winnable" and not self.flags.shortest:
                return [winnings(result)] if self.flags.vegas else []
            result = _unspoilt(result)
        flags = self.flags
        return details(result, self.rules, best=flags.best, money=flags.vegas, chain=flags.chain)

    def _fields(self, result: Result) -> dict[str, object]:
        shown = replace(_unspoilt(result), moves=()) if self.flags.verdict_only else result
        fields = result_fields(shown, self.rules, best=self.flags.best, explain=self.flags.explain)
        if self.flags.verdict_only:
            fields["length"] = result.length if self.flags.shortest else None
            fields["shortest"] = result.is_shortest
        return fields | entry_fields(self.entry)


def _unspoilt(result: Result) -> Result:
    """The result without what names hidden cards."""
    return replace(result, blockers=(), cause="", cause_cards=())


def _is_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())


def _status(so_far: Result) -> str:
    parts = [f"{so_far.nodes:,} positions searched in {so_far.seconds:.1f} s"]
    if so_far.verdict == "winnable":
        parts.append(f"best win {count_moves(length(so_far.moves))}")
    elif so_far.moves:
        parts.append(f"{so_far.cards_home} cards home")
    if so_far.lower_bound:
        parts.append(f"lower bound {so_far.lower_bound}")
    return ", ".join(parts)


def _say_line(entry: Entry, moves: tuple[Move, ...], rules: Rules, *, boards: bool) -> None:
    """A step that turns the stock is several moves, and has the numbers of its first and last."""
    say()
    position, made = entry.position, 0
    if entry.opening and DRAW in moves:
        # No move before the first turn can use the stock, so that turn may come first.
        first = moves.index(DRAW)
        moves = (DRAW, *moves[:first], *moves[first + 1 :])
        position, made = position.play(DRAW, rules=rules), 1
        say(f"{made:>7}. PySolFC has made this move for you: the first turn of the stock.")
    for step in narrate(position, moves[made:], rules=rules):
        first, made = made + 1, made + length(step.moves)
        say(f"{f'{first}-{made}' if first < made else made:>7}. {step.words}.")
        if boards:
            position = replay(position, step.moves, rules=rules)
            say()
            say_board(position)
            say()
    say(f"\n{move_lists.LABEL}: {' '.join(map(str, moves))}")
