"""Find the move that lost a game, and judge it on what its player could see."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import sqrt

import numpy as np

from solver.advice.budget import Progress, is_late, prepare, solve_within, time_left, with_nodes
from solver.advice.chances import chance_from
from solver.advice.intervals import Z
from solver.advice.losses import VERDICTS, Verdicts, bisect_games, move_kind
from solver.advice.results import Chance, Judgement, Review, in_words
from solver.engine.moves import decode_move, encode_move, play
from solver.engine.samples import Samples
from solver.engine.state import WASTE_SIZE, encode
from solver.formats.entry import is_fresh
from solver.formats.words import describe
from solver.game.cards import Card
from solver.game.errors import IllegalMoveError, InvalidDealError
from solver.game.moves import Move, length
from solver.game.position import Observation, Position, rules_of
from solver.game.replay import replay
from solver.game.rules import Rules
from solver.jit import Words
from solver.players.expert.choices import rank_choices
from solver.players.expert.planner import Planner
from solver.players.expert.route import unseen_slots
from solver.search.explain import explain
from solver.search.limits import DEFAULT_LIMITS, Limits, Meter
from solver.search.result import Result, count_moves, too_slow
from solver.search.solve import tidy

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
    progress: Progress | None = None,
) -> Review:
    """Find the last winnable position of a game, the move that lost it, and a better one.

    Args:
        position: Where the game began, with every card known.
        moves: The moves played. A bad one raises `InvalidMoveError` or `IllegalMoveError`.
        rules: By default the position's own. With a clock, a position is winnable only in the
            time that is left.
        stock_known: Whether the player knew the stock's order from the start.
        effort: Nodes of looking ahead. It also sets how many samples the judgement rests on.
        seed: The source of all chance.
        limits: The time and nodes are for the whole review. With neither, it has three seconds,
            and more in step with an effort above the default.
        progress: Called with the seconds so far, many times a second. It may raise to stop.
    """
    if not isinstance(position, Position):
        given = type(position).__name__
        raise InvalidDealError(f"a review needs a Position, with every card known, not {given}")
    rules = rules_of(position, rules)
    meter, effort, seed = prepare(rules, limits, effort, seed, progress)
    given_moves = moves.split() if isinstance(moves, str) else list(moves)
    if replay(position, given_moves, rules=rules).is_won:
        return Review(status="won", text="The game was won.")
    line = tuple(Move.parse(str(move)) for move in given_moves)
    reviewer = _Reviewer(position.with_rules(rules), meter, effort, seed)
    found = reviewer.examine(line, stock_known)
    return replace(found, nodes=meter.nodes + reviewer.expert.nodes, seconds=meter.seconds)


class _Reviewer:
    """One call of `review`. Lines run from the start of the game, unless they are said not to."""

    def __init__(self, start: Position, meter: Meter, effort: int, seed: int) -> None:
        self.start, self.meter, self.seed = start, meter, seed
        self.untimed = replace(start.rules, clock=None)
        self.expert = Planner(self.untimed, effort)
        self.samples = max(effort // _NODES_A_SAMPLE, _FEWEST_SAMPLES)

    def examine(self, line: Line, stock_known: bool) -> Review:
        end = self._solve(line, share=0.5 if line else 1)
        if end.verdict == "winnable":
            text = "The game is still winnable, for a player who knows every card."
            return Review(status="still winnable", text=text)
        results = {len(line): end, 0: self._solve(()) if line else end}
        if results[0].verdict == "unwinnable":
            return self._never_winnable(results[0])
        if "unknown" in (results[0].verdict, end.verdict):
            return _unsettled(line, results)

        def judge(_: Words, points: Words) -> Verdicts:
            result = results[int(points[0])] = self._solve(line[: points[0]])
            return np.array([VERDICTS[result.verdict]], np.int8)

        won, lost = (int(at[0]) for at in bisect_games(judge, np.array([0]), np.array([len(line)])))
        if lost - won > 1:
            return _unsettled(line, results)
        return self._judge(line[:won], line[won], results[won], results[lost], stock_known)

    def _solve(self, line: Line, share: float = 1) -> Result:
        """The verdict after a line, within a share of the time that is left."""
        limits, position = time_left(self.meter, share), replay(self.start, line)
        if limits.max_nodes:
            limits = with_nodes(limits, max(limits.max_nodes - self.meter.nodes, 1))
        return solve_within(self.meter, position, position.rules, limits, shorten=False)

    def _never_winnable(self, loss: Result) -> Review:
        if loss.too_slow:
            return Review(status="too slow", text=f"No move lost it. {too_slow(self.start.rules)}")
        clock = " on this clock" * (loss.lower_bound is not None)
        text = f"The game was never winnable{clock}, even for a player who knows every card."
        if not is_fresh(self.start):
            text = (
                f"The game was already lost{clock} at the position at which it was entered, even "
                "for a player who knows every card. The deal itself may be winnable."
            )
        found = Review(status="never winnable", text=text)
        return found if clock else self._with_cause(found, self.start)

    def _with_cause(self, found: Review, position: Position, moved: Card | None = None) -> Review:
        why = explain(position, self.untimed, self.meter, moved=moved)
        cause = f"After that move: {why.cause}" if found.losing_move else why.cause
        limit = found.limit or ("timeout" if is_late(self.meter) else None)
        fields = why._replace(cause=cause)._asdict()
        return replace(found, text=f"{found.text}\n{cause}", limit=limit, **fields)

    def _judge(
        self, before: Line, played: Move, win: Result, loss: Result, stock_known: bool
    ) -> Review:
        position = replay(self.start, before)
        seen = position.observe(stock_known=stock_known)
        better, rest = next(self._keeping(before, played, seen), ((), win.moves))
        # What follows is shown too, so it must make sense. On a clock it is short already.
        if not (better and better[-1].card) and position.rules.clock is None:
            rest = tidy(replay(position, better), rest, self.untimed)
        if not better:
            better, rest = rest[:1], rest[1:]
        advised = _with_purpose(position, better, rest)
        text = (
            f"Move {length(before) + 1} lost the game: {describe(position, played)}.\n"
            f"This would have kept the win: {in_words(position, advised, self.untimed)}"
        )
        found = Review(
            status="lost",
            text=text,
            last_winnable=len(before),
            position=position,
            losing_move=played,
            kind=move_kind(encode_move(encode(position, self.untimed), played)),
            better_move=better[0],
            better_moves=advised,
        )
        if loss.too_slow:
            return replace(found, text=f"{text}\nAfter the move played, every win was too slow.")
        found = self._with_judgement(found, seen, (played,), better)
        if loss.lower_bound is not None:  # The proof leant on the clock.
            return found
        return self._with_cause(found, position.play(played), played.card)

    def _keeping(
        self, before: Line, played: Move, seen: Observation
    ) -> Iterator[tuple[Line, Line]]:
        """Lines from `seen` that keep the win, the best-looking first, and a win after each."""
        view = encode(seen, self.untimed)
        lines = [self.expert.decide(view, self.seed).moves]
        lines += [choice.moves for choice in rank_choices(self.expert, view, self.seed)]
        for codes in lines:
            line = tuple(map(decode_move, codes))
            if line and line[0] != played:
                with suppress(IllegalMoveError):  # The clock runs out in the line.
                    if (after := self._solve(before + line, share=0.2)).verdict == "winnable":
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
        chances = [chance_from(samples[0], wins, len(pairs) - wins) for wins in counts]
        judgement, words = _verdict(pairs, chances[0], chances[1], samples[0].count == 1)
        return replace(
            found,
            text=f"{found.text}\n{words}",
            judgement=judgement,
            played_chance=chances[0],
            better_chance=chances[1],
            limit=limit,
        )

    def _after(self, seen: Observation, line: Line) -> tuple[Samples, int]:
        """Samples of where a line from `seen` leads, and the talon's slots still unseen there."""
        view = encode(seen, self.untimed)
        for move in line:
            play(view, encode_move(view, move))
        waste = int(view[WASTE_SIZE])
        return Samples(view, self.samples, self.seed), unseen_slots(view) >> waste << waste


def _unsettled(line: Line, results: Mapping[int, Result]) -> Review:
    """What is known of a game whose losing move was not found, from the verdicts at some points."""
    text = "Not settled: the search stopped before it found where the game was lost."
    points = {
        verdict: [p for p in results if results[p].verdict == verdict] for verdict in VERDICTS
    }
    if won := points["winnable"]:
        made = length(line[: max(won)])
        text += (
            f" It could still be won {f'after {count_moves(made)}' if made else 'at the start'}."
        )
    if lost := points["unwinnable"]:
        text += f" It could not be won after {count_moves(length(line[: min(lost)]))}."
    return Review(status="unknown", text=text, limit=results[points["unknown"][0]].limit)


def _with_purpose(position: Position, line: Line, rest: Line) -> Line:
    """A line that ends in turning the stock, continued by `rest` to the card that this is for."""
    if line[-1].card:
        return line
    talon = {*position.stock, *position.waste} - {move.card for move in line}
    ends = (end for end, move in enumerate(rest, 1) if move.card in talon)
    return line + rest[: next(ends, 0)]


def _verdict(
    pairs: Sequence[tuple[bool, bool]], played: Chance, better: Chance, nothing_unseen: bool
) -> tuple[Judgement, str]:
    """A mistake gives up a real share of the wins, by a sign test unless the chances are exact."""
    if nothing_unseen:
        return "mistake", "That was a mistake: every card was known by then."
    gained, lost = pairs.count((False, True)), pairs.count((True, False))
    noise = 0 if better.low == better.high else Z * sqrt(gained + lost)
    odds = (
        f"without its look-ahead, the expert wins {played.estimate:.0%} of such games after the "
        f"move played, and {better.estimate:.0%} after the other."
    )
    if gained - lost > max(noise, _SMALLEST_MISTAKE * better.estimate * len(pairs)):
        return "mistake", f"That was a mistake on what could be seen: {odds}"
    return "bad luck", f"That was bad luck. On what could be seen it was not clearly worse: {odds}"
