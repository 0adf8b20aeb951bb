"""Find the move that lost a game, and judge it on what its player could see."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import sqrt

import numpy as np

from solver.advice.intervals import Z
from solver.advice.results import Chance, Judgement, Review, check_options, in_words, is_late
from solver.advice.samples import Samples
from solver.engine.moves import decode_move, encode_move, play
from solver.engine.state import WASTE_SIZE, encode
from solver.formats.words import describe
from solver.game.errors import InvalidDealError
from solver.game.moves import Move, length
from solver.game.position import Observation, Position, rules_of
from solver.game.replay import replay
from solver.game.rules import Rules, with_moves_left
from solver.players.expert.choices import rank_choices
from solver.players.expert.planner import Planner
from solver.players.expert.route import unseen_slots
from solver.search.explain import explain
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.result import Result
from solver.search.solve import solve, tidy

Line = tuple[Move, ...]

_FEWEST_SAMPLES, _NODES_A_SAMPLE = 200, 10
_SMALLEST_MISTAKE = 0.05  # The share of the better move's wins that a mistake gives up.


def review(
    position: Position,
    moves: Iterable[Move | str] | str,
    *,
    rules: Rules | None = None,
    stock_known: bool = False,
    effort: int | None = None,
    seed: int = 0,
    limits: Limits = DEFAULT_LIMITS,
) -> Review:
    """Find the last winnable position of a game, the move that lost it, and a better one.

    Args:
        position: Where the game began, with every card known.
        moves: The moves played. A bad one raises `InvalidMoveError` or `IllegalMoveError`.
        rules: With a clock, a position is winnable only in the time that is left.
        stock_known: Whether the player knew the stock's order from the start.
        effort: Nodes of looking ahead. It also sets how many samples the judgement rests on.
        seed: The source of all chance.
        limits: The time and nodes are for the whole review.
    """
    if not isinstance(position, Position):
        given = type(position).__name__
        raise InvalidDealError(f"a review needs a Position, with every card known, not {given}")
    rules = rules_of(position, rules)
    effort, seed = check_options(rules, limits, effort, seed)
    given_moves = moves.split() if isinstance(moves, str) else list(moves)
    is_won = replay(position, given_moves, rules=rules).is_won
    line = tuple(Move.parse(str(move)) for move in given_moves)
    reviewer = _Reviewer(position, rules, effort, seed, limits)
    try:
        found = Review(status="won", text="The game was won.") if is_won else None
        found = found or reviewer.examine(line, stock_known)
    except LimitReached as reached:
        text = "Unknown: the search reached a limit before it found where the game was lost."
        found = Review(status="unknown", text=text, limit=reached.limit)
    meter = reviewer.meter
    return replace(found, nodes=meter.nodes + reviewer.expert.nodes, seconds=meter.seconds)


class _Reviewer:
    """One call of `review`. Lines run from the start of the game, unless they are said not to."""

    def __init__(
        self, start: Position, rules: Rules, effort: int, seed: int, limits: Limits
    ) -> None:
        self.meter = Meter(limits)
        self.start, self.rules, self.seed = start, rules, seed
        self.expert = Planner(replace(rules, clock=None), effort)
        self.samples = max(effort // _NODES_A_SAMPLE, _FEWEST_SAMPLES)

    def examine(self, line: Line, stock_known: bool) -> Review:
        """Winnable positions all come before lost ones, so halving finds the last."""
        lost = self._solve(line)
        if lost.verdict == "winnable":
            text = "The game is still winnable, for a player who knows every card."
            return Review(status="still winnable", text=text)
        won = self._solve(()) if line else lost
        if won.verdict != "winnable":
            text = "The game was never winnable, even for a player who knows every card."
            return Review(status="never winnable", text=text)
        low, high = 0, len(line)
        while high - low > 1:
            middle = (low + high) // 2
            result = self._solve(line[:middle])
            if result.verdict == "winnable":
                low, won = middle, result
            else:
                high, lost = middle, result
        return self._judge(line[:low], line[low], won, lost, stock_known)

    def _solve(self, line: Line) -> Result:
        """The verdict after a line. Raises `LimitReached` rather than give `unknown`."""
        rules, allowed = self.rules, self.rules.max_moves
        if allowed is not None:
            if length(line) > allowed:
                return Result(verdict="unwinnable", too_slow=True)
            rules = with_moves_left(rules, allowed - length(line))
        position = replay(self.start, line, rules=self.rules)
        result = solve(position, rules=rules, limits=self._limits_left(), shorten=False)
        self.meter.nodes += result.nodes
        if result.verdict == "unknown":
            raise LimitReached(result.limit or "nodes")
        return result

    def _limits_left(self) -> Limits:
        self.meter.allowance()
        limits = self.meter.limits
        timeout = limits.timeout and max(limits.timeout - self.meter.seconds, 1e-6)
        nodes = limits.max_nodes and limits.max_nodes - self.meter.nodes
        return replace(limits, timeout=timeout, max_nodes=nodes)

    def _judge(
        self, before: Line, played: Move, win: Result, loss: Result, stock_known: bool
    ) -> Review:
        position = replay(self.start, before, rules=self.rules)
        seen = position.observe(stock_known=stock_known)
        better, rest = next(self._keeping(before, played, seen), ((), win.moves))
        if not (better and better[-1].card):  # What follows is shown too, so it must make sense.
            after = replay(position, better, rules=self.rules)
            rest = tidy(after, rest, replace(self.rules, clock=None))
        if not better:
            better, rest = rest[:1], rest[1:]
        kept = in_words(position, _with_purpose(position, better, rest), self.rules)
        text = (
            f"Move {length(before) + 1}, {played}, lost the game: "
            f"{describe(position, played, rules=self.rules)}. This would have kept the win: {kept}"
        )
        found = Review(
            status="lost",
            text=text,
            last_winnable=len(before),
            position=position,
            losing_move=played,
            better_move=better[0],
        )
        if loss.too_slow:
            return replace(found, text=f"{text} After the move played, every win was too slow.")
        found = self._with_judgement(found, seen, (played,), better)
        if loss.lower_bound is not None:  # The proof leant on the clock.
            return found
        after = position.play(played, rules=self.rules)
        core, reasons = explain(after, self.rules, self.meter, moved=played.card)
        text = "\n".join([found.text, "", f"Why it lost, on the table after {played}:", *reasons])
        return replace(found, text=text, core=core, reasons=reasons)

    def _keeping(
        self, before: Line, played: Move, seen: Observation
    ) -> Iterator[tuple[Line, Line]]:
        """Lines from `seen` that keep the win, the best-looking first, and a win after each."""
        view = encode(seen, self.rules)
        lines = [self.expert.decide(view, self.seed).moves]
        lines += [choice.moves for choice in rank_choices(self.expert, view, self.seed)]
        for codes in lines:
            line = tuple(map(decode_move, codes))
            if line and line[0] != played:
                with suppress(LimitReached):
                    if (after := self._solve(before + line)).verdict == "winnable":
                        yield line, after.moves

    def _with_judgement(
        self, found: Review, seen: Observation, played: Line, better: Line
    ) -> Review:
        """Play both lines out on the same samples of the unseen cards."""
        samples, unseen = zip(*(self._after(seen, line) for line in (played, better)), strict=True)
        pairs: list[tuple[bool, bool]] = []
        limit = found.limit
        for batches in zip(*(each.batches() for each in samples), strict=True):
            wins = (self.expert.play_out(*game) for game in zip(batches, unseen, strict=True))
            self.meter.tick()
            pairs += zip(*(won.tolist() for won in wins), strict=True)
            if is_late(self.meter):
                limit = "timeout"
                break
        counts = np.sum(pairs, axis=0).tolist()
        chances = [samples[0].chance(wins, len(pairs) - wins) for wins in counts]
        judgement, words = _verdict(pairs, chances[0], chances[1], samples[0].count == 1)
        return replace(
            found,
            text=f"{found.text} {words}",
            judgement=judgement,
            played_chance=chances[0],
            better_chance=chances[1],
            limit=limit,
        )

    def _after(self, seen: Observation, line: Line) -> tuple[Samples, int]:
        """Samples of where a line from `seen` leads, and the talon's slots still unseen there."""
        view = encode(seen, self.rules)
        for move in line:
            play(view, encode_move(view, move))
        waste = int(view[WASTE_SIZE])
        return Samples(view, self.samples, self.seed), unseen_slots(view) >> waste << waste


def _with_purpose(position: Position, line: Line, rest: Line) -> Line:
    """A line that ends in turning the stock, continued by `rest` to the card that this is for."""
    if line[-1].card:
        return line
    talon = {*position.stock, *position.waste} - {move.card for move in line}
    ends = (end for end, move in enumerate(rest, 1) if move.card in talon)
    return line + rest[: next(ends)]


def _verdict(
    pairs: Sequence[tuple[bool, bool]], played: Chance, better: Chance, nothing_unseen: bool
) -> tuple[Judgement, str]:
    """A mistake gives up a real share of the wins, by a sign test unless the chances are exact."""
    if nothing_unseen:
        return "mistake", "That was a mistake: every card was known by then."
    gained, lost = pairs.count((False, True)), pairs.count((True, False))
    noise = 0 if better.low == better.high else Z * sqrt(gained + lost)
    odds = (
        f"expert wins {played.estimate:.0%} of such games after the move played, "
        f"and {better.estimate:.0%} after the other."
    )
    if gained - lost > max(noise, _SMALLEST_MISTAKE * better.estimate * len(pairs)):
        return "mistake", f"That was a mistake on what could be seen: {odds}"
    return "bad luck", f"That was bad luck. On what could be seen it was not clearly worse: {odds}"
