"""What `klondike solve` says of one deal."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import solver
from solver.cli.output import announce_compiling, say, say_board, say_deal, say_json
from solver.cli.progress import DELAY, Ticker
from solver.formats import move_lists
from solver.formats.entry import Entry
from solver.formats.line import entry_fields
from solver.formats.words import narrate
from solver.game.drawing import picture
from solver.game.moves import Move, length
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
from solver.search.tuning import Search


@dataclass(frozen=True)
class SolveFlags:
    """What was asked for, and how to show it."""

    verdict_only: bool
    steps: bool
    shortest: bool
    search: Search | None
    proof: Path | None
    best: bool
    vegas: bool
    explain: bool
    chain: bool
    as_json: bool


@dataclass
class DealReport:
    """Solves one deal, and says each thing as soon as it is known."""

    entry: Entry
    rules: Rules
    flags: SolveFlags
    ticker: Ticker
    place: str
    is_announced: bool = False
    proof_fields: dict[str, str | None] = field(default_factory=dict)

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
        if flags.proof:
            self._announce(result)
            reason = self._write_proof(flags.proof, result, limits)
            self.proof_fields = {"proof": None if reason else str(flags.proof), "no_proof": reason}
        self._finish(result)
        return result

    def _write_proof(self, path: Path, result: Result, limits: Limits) -> str | None:
        """Write the proof of a loss, or else return why there is none."""
        if result.verdict == "winnable":
            return "the game can be won"
        if result.verdict == "unknown":
            return "the game is not known to be lost"
        try:
            text = solver.prove_loss(self.entry.position, rules=self.rules, limits=limits)
        except solver.NoProofError as error:
            return str(error)
        path.write_text(text, "ascii", newline="\n")
        return None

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
        if self.flags.verdict_only:  # These name hidden cards.
            result = replace(result, blockers=(), cause="", cause_cards=())
        if self.flags.as_json:
            say_json(self._fields(result))
            return
        self._announce(result)
        marked = result.core if self.flags.chain else result.cause_cards
        if marked and self.flags.explain:
            say(f"\n{picture(self.entry.position, core=marked)}\n")
        for sentence in self._details(result):
            say(sentence)
        if reason := self.proof_fields.get("no_proof"):
            say(f"There is no proof, and {self.flags.proof} was not written: {reason}.")
        elif self.proof_fields:
            say(f"A proof is in {self.flags.proof}. Check it with `klondike verify`.")
        if result.moves and not self.flags.verdict_only:
            _say_line(self.entry, result.moves, self.rules, boards=self.flags.steps)

    def _details(self, result: Result) -> list[str]:
        flags = self.flags
        if flags.verdict_only and result.verdict == "winnable" and not flags.shortest:
            return [winnings(result)] if flags.vegas else []
        return details(result, self.rules, best=flags.best, money=flags.vegas, chain=flags.chain)

    def _fields(self, result: Result) -> dict[str, object]:
        shown = replace(result, moves=()) if self.flags.verdict_only else result
        fields = result_fields(shown, self.rules, best=self.flags.best, explain=self.flags.explain)
        if self.flags.verdict_only:
            fields["length"] = result.length if self.flags.shortest else None
            fields["shortest"] = result.is_shortest
        return fields | self.proof_fields | entry_fields(self.entry)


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
    line, made = entry.opening_first(moves)
    position = replay(entry.position, line[:made], rules=rules)
    if made:
        say(f"{made:>7}. PySolFC has made this move for you: the first turn of the stock.")
    for step in narrate(position, line[made:], rules=rules):
        first, made = made + 1, made + length(step.moves)
        say(f"{f'{first}-{made}' if first < made else made:>7}. {step.words}.")
        if boards:
            position = replay(position, step.moves, rules=rules)
            say()
            say_board(position)
            say()
    say(f"\n{move_lists.LABEL}: {' '.join(map(str, line))}")
