"""Solve a position: the one checked way into the searches."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from solver.engine.moves import decode_line
from solver.engine.state import encode
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError, InvalidOptionError, KlondikeError
from solver.game.moves import length
from solver.game.position import Position
from solver.game.replay import replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.prove.blockers import blocking_cards
from solver.search.prove.prover import LOST, WON, Prover
from solver.search.result import Interrupted, Result
from solver.search.shorten import goals
from solver.search.shorten.beam import Line, LineSearch


def solve(
    position: Position,
    *,
    rules: Rules = DEFAULT_RULES,
    limits: Limits = DEFAULT_LIMITS,
    shorten: bool = True,
    shortest: bool = False,
    best: bool = False,
    progress: Callable[[Result], object] | None = None,
) -> Result:
    """Find a win or prove that there is none, for a player who knows every card.

    Args:
        position: A fresh deal or a game under way.
        rules: With a clock, only a win that fits it counts.
        limits: They cover all the searching. One reached after the verdict leaves that as it is.
        shorten: Spend a fixed number of nodes, a tenth of a second or so, on a shorter win.
        shortest: Go on until it is proved that no win, or with `best` no best line, is shorter.
        best: If there is no win, find the line that brings most cards home.
        progress: Called with the result so far: at once when the verdict or the line changes, and
            every twentieth of a second. It may raise to stop the search.

    Raises:
        Interrupted: On Ctrl-C. It is a `KeyboardInterrupt` that carries the result so far.
    """
    _check_arguments(position, rules, limits)
    solving = _Solving(position, rules, limits, progress)
    try:
        solving.settle()
        if best:
            solving.find_best()
        solving.improve(shorten, shortest)
        if shortest:
            solving.shorten_best()
    except KeyboardInterrupt:
        raise Interrupted(replace(solving.so_far(), limit="interrupt")) from None
    finally:
        vars(solving).pop("search", None)  # Else a cycle keeps its tables until it is collected.
    return solving.so_far()


def _check_arguments(position: object, rules: object, limits: object) -> None:
    if not isinstance(position, Position):
        given = type(position).__name__
        raise InvalidDealError(f"solving needs a Position, with every card known, not {given}")
    for name, value, kind in (("rules", rules, Rules), ("limits", limits, Limits)):
        if not isinstance(value, kind):
            raise InvalidOptionError(f"{name} must be a {kind.__name__}, not {value!r}")


class _Solving:
    """One call of `solve`. `result` is true at every moment, so it can be stopped at any."""

    def __init__(
        self,
        position: Position,
        rules: Rules,
        limits: Limits,
        progress: Callable[[Result], object] | None,
    ) -> None:
        self.position, self.rules, self.progress = position, rules, progress
        self.meter = Meter(limits, self._report)
        self.result = Result(verdict="unknown", cards_home=position.cards_home)

    @cached_property
    def search(self) -> LineSearch:
        return LineSearch(self.position, self.rules)

    def so_far(self) -> Result:
        return replace(self.result, nodes=self.meter.nodes, seconds=self.meter.seconds)

    def settle(self) -> None:
        """Find the verdict."""
        prover = Prover(self.rules, self.meter.limits)
        proof = prover.prove(encode(self.position, self.rules), self._count)
        del prover  # Its table must not share the memory with the next search's.
        self.meter.nodes = proof.nodes
        win = tuple(decode_line(proof.line)) if proof.verdict == WON else None
        max_moves = self.rules.max_moves
        if proof.verdict == LOST:
            blockers = blocking_cards(self.position, self.rules)
            self._update(replace(self.result, verdict="unwinnable", blockers=blockers))
        elif win is not None and (max_moves is None or length(win) <= max_moves):
            self._update(self._with_win(win))
        elif max_moves is not None:
            self._settle_on_clock(win, max_moves)
        else:
            self.result = replace(self.result, limit=proof.limit)

    def find_best(self) -> None:
        """Bring most cards home. That may settle a verdict that the prover had no memory for."""
        if self.result.verdict == "winnable":
            return
        search = LineSearch(self.position, self.rules, cards_home=None)
        self._update(self._with_line(goals.best_part(search, goals.first_ending(search))))
        try:
            self._follow_endings(search, len(PACK) - self.result.cards_home)
        except LimitReached as reached:
            self.result = replace(self.result, limit=reached.limit)
            return
        if self.result.verdict != "winnable":
            self._update(replace(self.result, verdict="unwinnable", is_best=True, limit=None))

    def improve(self, shorten: bool, shortest: bool) -> None:
        """Cut a win's pointless moves, and look for shorter ones."""
        if self.result.verdict != "winnable":
            return
        win = goals.tidied(self.search, self.result.moves)
        self._update(self._with_win(win))
        if shortest:
            self._follow(goals.shortest_wins(self.search, self.meter, win))
        elif shorten:
            self._follow(goals.shorter_wins(self.search, self.meter, win))

    def shorten_best(self) -> None:
        """Find the shortest of the lines that bring most cards home in a lost game."""
        if self.result.verdict != "unwinnable" or not self.result.is_best:
            return
        search = LineSearch(self.position, self.rules, cards_home=self.result.cards_home)
        try:
            self._follow_endings(search, self.result.length)
        except LimitReached as reached:
            self.result = replace(self.result, limit=reached.limit)
        else:
            self._update(replace(self.result, lower_bound=self.result.length))

    def _settle_on_clock(self, slow_win: Line | None, max_moves: int) -> None:
        try:
            win = goals.win_within(self.search, self.meter, max_moves, slow_win)
        except LimitReached as reached:
            self.result = replace(self.result, limit=reached.limit)
            return
        if win is None:
            lost = replace(self.result, verdict="unwinnable", lower_bound=max_moves + 1)
            self._update(replace(lost, too_slow=slow_win is not None))
        else:
            self._update(self._with_win(win))

    def _follow(self, standings: Iterable[goals.Standing]) -> None:
        try:
            for moves, lower_bound in standings:
                self._update(replace(self._with_win(moves), lower_bound=lower_bound))
        except LimitReached as reached:
            self.result = replace(self.result, limit=reached.limit)

    def _follow_endings(self, search: LineSearch, bound: int) -> None:
        for ending in goals.better_endings(search, self.meter, bound):
            self._update(self._with_line(goals.best_part(search, ending)))

    def _with_line(self, moves: Line) -> Result:
        """The result with another line, which the plain rules have replayed."""
        try:
            end = replay(self.position, moves, rules=self.rules)
        except KlondikeError as error:
            raise RuntimeError(f"the search made an illegal line: {error}") from error
        result = replace(self.result, moves=moves, cards_home=end.cards_home)
        if not end.is_won:
            return result
        if result.verdict == "unwinnable":
            raise RuntimeError("one search proved a loss, and another found a win")
        return replace(result, verdict="winnable", is_best=True, limit=None)

    def _with_win(self, moves: Line) -> Result:
        result = self._with_line(moves)
        if result.cards_home < len(PACK):
            raise RuntimeError("the search made a line that does not win")
        return result

    def _count(self, nodes: int) -> None:
        self.meter.nodes = nodes
        self.meter.tick()

    def _update(self, result: Result) -> None:
        if result != self.result:
            self.result = result
            self._report()

    def _report(self) -> None:
        if self.progress:
            self.progress(self.so_far())
