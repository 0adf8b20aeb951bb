"""The ways into the searches: `solve` for a position, and two for the many deals of a study."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver.engine.cards import Cards, decode_cards
from solver.engine.moves import RECYCLE, Moves, decode_line, encode_line
from solver.engine.state import State, dealt_states, decode, encode
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.moves import length
from solver.game.position import Position, lay_out
from solver.game.replay import play_line
from solver.game.rules import Rules
from solver.game.values import check_type
from solver.jit import Words
from solver.search.blockers import blocking_cards
from solver.search.clock import no_win_fits
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.prover import LOST, NO_LINE, OPEN, WON, Progress, Proof, Proofs, Prover
from solver.search.result import Interrupted, Result
from solver.search.shorten import goals
from solver.search.shorten.beam import Line, LineSearch
from solver.search.shorten.node import SCOPE as SHORTENER_SCOPE
from solver.search.tuning import DEFAULT_TUNING, Search, Tuning, tuning_for_most_home

_GLANCE = 50_000  # When no win can fit the clock, the nodes spent on whether a slower one exists.
_UNKNOWN = Result(verdict="unknown")
_thread = threading.local()  # Keeps a prover between calls: making one takes longer than a verdict.


def solve(
    position: Position,
    *,
    rules: Rules | None = None,
    limits: Limits = DEFAULT_LIMITS,
    shorten: bool = True,
    shortest: bool = False,
    best: bool = False,
    explain: bool = False,
    search: Search | None = None,
    progress: Callable[[Result], object] | None = None,
) -> Result:
    """Find a win or prove that there is none, for a player who knows every card.

    Args:
        position: A fresh deal or a game under way.
        rules: By default the position's own. With a clock, only a win that fits it counts.
        limits: They cover all the searching. One reached after the verdict leaves that as it is.
        shorten: Spend a fixed number of nodes, a tenth of a second or so, on a shorter win.
            Without it a win is the first one found, pointless moves and all.
        shortest: Go on until it is proved that no win, or with `best` no best line, is shorter.
        best: If there is no win, find the line that brings most cards home.
        explain: If the game is lost, find a `core` of cards that lose it, and say why.
        search: Which search finds the verdict: `"table"` or `"learning"`. By default it is the
            learning search wherever that knows the rules. It changes the effort, never a verdict.
        progress: Called with the result so far: at once when the verdict or the line changes, and
            every twentieth of a second. It may raise to stop the search.

    Raises:
        Interrupted: On Ctrl-C. It is a `KeyboardInterrupt` that carries the result so far.
    """
    _check_arguments(position, rules, limits)
    rules = rules or position.rules
    solving = _Solving(position, rules, limits, progress, search)
    try:
        solving.settle()
        if best:
            solving.find_best()
        if shortest or (shorten and rules in SHORTENER_SCOPE):
            solving.shorten_win(shortest)
        if shortest:
            solving.shorten_best()
        if explain:
            solving.explain()
    except KeyboardInterrupt:
        raise Interrupted(solving.so_far()._but(limit="interrupt")) from None
    finally:
        vars(solving).pop("search", None)  # Else a cycle keeps its tables until it is collected.
    return solving.so_far()


def tidy(position: Position, win: Line, rules: Rules) -> Line:
    """A win that `shorten=False` gave, without its pointless moves."""
    solving = _Solving(position, rules, DEFAULT_LIMITS, None)
    return solving.with_win(goals.tidied(LineSearch(position, rules), win)).moves


def settle_states(
    states: State,
    rules: Rules,
    limits: Limits = DEFAULT_LIMITS,
    tuning: Tuning = DEFAULT_TUNING,
    *,
    search: Search | None = None,
    lines: bool = False,
    progress: Progress | None = None,
) -> Proofs:
    """Settle rows of engine states under any rules, a clock included. The limits hold for each."""
    prover, max_moves = Prover(rules, limits, tuning, search=search), rules.max_moves
    if max_moves is None:
        return prover.prove_states(states, lines, progress)
    verdicts, nodes, nanoseconds, found = prover.prove_states(states, True, progress)
    assert found is not None
    for row in np.flatnonzero(verdicts != LOST):
        if verdicts[row] == WON and np.count_nonzero(found[row] != RECYCLE) <= max_moves:
            continue
        slow_win = tuple(decode_line(found[row])) if verdicts[row] == WON else None
        meter, found[row] = _meter(limits, progress), NO_LINE
        meter.add(int(nodes[row]), nanoseconds[row] / 1e9)
        try:
            win = goals.win_within(
                LineSearch(decode(states[row]), rules), meter, max_moves, slow_win
            )
            verdicts[row] = LOST if win is None else WON
            if win and lines:
                found[row] = encode_line(states[row], win)
        except LimitReached:
            verdicts[row] = OPEN
        nodes[row], nanoseconds[row] = meter.nodes, round(meter.seconds * 1e9)
    return Proofs(verdicts, nodes, nanoseconds, found if lines else None)


class MostHome(NamedTuple):
    """For each deal, the cards that its best line found brings home, and what that took."""

    home: Words
    bound: Words  # No line brings more. It equals `home` when that is proved to be the most.
    nodes: Words
    nanoseconds: Words
    lines: list[Moves] | None


def most_home(
    deals: Cards,
    rules: Rules,
    limits: Limits = DEFAULT_LIMITS,
    lines: bool = False,
    progress: Progress | None = None,
) -> MostHome:
    """Bring most cards home in fresh deals, given as rows of 52. The limits hold for each one.

    It is right for any deal, but the prover settles one that can be won much sooner.
    """
    home, bound, nodes, nanoseconds = np.zeros((4, len(deals)), np.int64)
    is_proved = np.zeros(len(deals), bool)
    if rules.clock is None:  # The prover counts no moves, and writes no such line.
        states = dealt_states(deals, rules)
        home, proofs = Prover(rules, limits, tuning_for_most_home(rules)).most_home(
            states, progress
        )
        bound, is_proved = home.copy(), proofs.verdicts != OPEN
        nodes, nanoseconds = proofs.nodes, proofs.nanoseconds
    found = []
    for row in np.flatnonzero(~is_proved | lines):
        position, meter = Position.from_cards(decode_cards(deals[row])), _meter(limits, progress)
        meter.add(int(nodes[row]), nanoseconds[row] / 1e9)
        search = LineSearch(position, rules, cards_home=None)
        ending, least = goals.first_ending(search), len(PACK) - int(home[row])
        try:
            known = least if is_proved[row] else None
            for better in goals.better_endings(search, meter, ending.score, known):
                ending = better
            bound[row] = len(PACK) - ending.score
        except LimitReached:
            bound[row] = bound[row] if is_proved[row] else search.most_home()
        if lines:
            found.append(encode_line(encode(position, rules), goals.best_part(search, ending)))
        home[row] = len(PACK) - (ending.score if lines else min(ending.score, least))
        nodes[row], nanoseconds[row] = meter.nodes, round(meter.seconds * 1e9)
    return MostHome(home, bound, nodes, nanoseconds, found if lines else None)


def _meter(limits: Limits, progress: Progress | None) -> Meter:
    """The meter of one deal among many. It reports at once, since the search may be short."""
    if progress:
        progress(0)
    meter: Meter = Meter(limits, lambda: progress and progress(meter.nodes))
    return meter


def _check_arguments(position: object, rules: object, limits: object) -> None:
    if not isinstance(position, Position):
        given = type(position).__name__
        raise InvalidDealError(f"solving needs a Position, with every card known, not {given}")
    check_type("rules", rules, Rules, optional=True)
    check_type("limits", limits, Limits)


class _Solving:
    """One call of `solve`. `result` is true at every moment, so it can be stopped at any."""

    def __init__(
        self,
        position: Position,
        rules: Rules,
        limits: Limits,
        progress: Callable[[Result], object] | None,
        search: Search | None = None,
    ) -> None:
        self.chosen = search
        self.position, self.rules, self.progress = position, rules, progress
        self.meter = Meter(limits, self._report if progress else None)
        self.result = _UNKNOWN._but(cards_home=position.cards_home)
        self.is_lost_untimed = False

    @cached_property
    def search(self) -> LineSearch:
        return LineSearch(self.position, self.rules)

    def so_far(self) -> Result:
        return self.result._but(nodes=self.meter.nodes, seconds=self.meter.seconds)

    def settle(self) -> None:
        """Find the verdict."""
        proof, max_moves = self._prove(), self.rules.max_moves
        self.meter.nodes = proof.nodes
        win = tuple(decode_line(proof.line)) if proof.verdict == WON else None
        if proof.verdict == LOST:
            self.is_lost_untimed = True
            self._update(self._with_blockers(self.result._but(verdict="unwinnable")))
        elif win is not None and (max_moves is None or length(win) <= max_moves):
            self._update(self.with_win(win))
        elif max_moves is not None:
            self._settle_on_clock(win, max_moves)
        else:
            self.result = self.result._but(limit=proof.limit)

    def find_best(self) -> None:
        """Bring most cards home. That may settle a verdict that the prover had no memory for."""
        if self.result.verdict == "winnable":
            return
        search = LineSearch(self.position, self.rules, cards_home=None)
        first = self._with_line(goals.best_part(search, goals.first_ending(search)))
        self._update(first._but(_best_sought=True))
        with self._until_limit():
            self._follow(search, len(PACK) - self.result.cards_home, self._fewest_left_out())
            if self.result.cards_home < len(PACK):
                self._update(self.result._but(verdict="unwinnable", is_best=True, limit=None))

    def shorten_win(self, shortest: bool) -> None:
        """Cut a win's pointless moves, and look for shorter ones."""
        if self.result.verdict != "winnable":
            return
        improve = goals.shortest_wins if shortest else goals.shorter_wins
        with self._until_limit():
            for moves, lower_bound in improve(self.search, self.meter, self.result.moves):
                self._update(self.with_win(moves)._but(lower_bound=lower_bound))

    def shorten_best(self) -> None:
        """Find the shortest of the lines that bring most cards home in a lost game."""
        if self.result.verdict == "unwinnable" and self.result.is_best:
            search = LineSearch(self.position, self.rules, self.result.cards_home)
            with self._until_limit():
                self._follow(search, length(self.result.moves))
                self._update(self.result._but(lower_bound=self.result.length))

    def explain(self) -> None:
        """Find a core. It comes last, so that it takes no effort from what else was asked."""
        if self.is_lost_untimed:
            from solver.search.explain import explain

            found = explain(self.position, self.rules, self.meter)._asdict()
            self._update(self.result._but(**found, _explained=self.position))

    def with_win(self, moves: Line) -> Result:
        result = self._with_line(moves)
        if result.cards_home < len(PACK):
            raise RuntimeError("the search made a line that does not win")
        return result

    def _prove(self) -> Proof:
        rules, limits = self.rules, self.meter.limits
        # Taken away while it is in use, since `progress` may call `solve` too.
        made_for, prover = vars(_thread).pop("prover", (None, None))
        if made_for != (asked := (rules, limits.memory, self.chosen)):
            prover = Prover(rules, limits, search=self.chosen)
        if no_win_fits(rules, self.position.cards_home, len(self.position.stock)):
            limits = replace(limits, max_nodes=min(limits.max_nodes or _GLANCE, _GLANCE))
        prover.limits = limits
        proof: Proof = prover.prove(encode(self.position, rules), self._count)
        _thread.prover = asked, prover
        return proof

    def _with_blockers(self, lost: Result) -> Result:
        if not (blockers := blocking_cards(self.position, self.rules)):
            return lost
        from solver.search.explain.cause import deadlock  # Other verdicts start sooner without.

        cause, cards = deadlock(self.position, self.rules, blockers)
        return lost._but(blockers=blockers, cause=cause, cause_cards=cards)

    def _fewest_left_out(self) -> int | None:
        """How many cards the best line leaves out, if the prover can tell."""
        rules, meter, before = self.rules, self.meter, self.meter.nodes
        if rules.clock is not None:
            return None
        meter.allowance()
        left = meter.limits.max_nodes and meter.limits.max_nodes - before
        limits = replace(meter.limits, max_nodes=left, timeout=None)

        def count(nodes: int) -> None:
            meter.nodes = before + nodes
            meter.allowance()

        prover = Prover(rules, limits, tuning_for_most_home(rules))
        home, proofs = prover.most_home(encode(self.position, rules)[None], count)
        meter.nodes = before + int(proofs.nodes[0])
        return None if proofs.verdicts[0] == OPEN else len(PACK) - int(home[0])

    def _settle_on_clock(self, slow_win: Line | None, max_moves: int) -> None:
        with self._until_limit():
            win = goals.win_within(self.search, self.meter, max_moves, slow_win)
            if win is None:
                lost = self.result._but(verdict="unwinnable", lower_bound=max_moves + 1)
                self._update(lost._but(too_slow=slow_win is not None))
            else:
                self._update(self.with_win(win))

    @contextmanager
    def _until_limit(self) -> Iterator[None]:
        try:
            yield
        except LimitReached as reached:
            self.result = self.result._but(limit=reached.limit)

    def _follow(self, search: LineSearch, bound: int, least: int | None = None) -> None:
        for ending in goals.better_endings(search, self.meter, bound, least):
            self._update(self._with_line(goals.best_part(search, ending)))

    def _with_line(self, moves: Line) -> Result:
        """The result with another line, which the plain rules have replayed."""
        table = lay_out(self.position, self.rules)
        try:
            play_line(table, moves)
        except KlondikeError as error:
            raise RuntimeError(f"the search made an illegal line: {error}") from error
        cards_home = sum(table.home.values())
        if cards_home < len(PACK):
            return self.result._but(moves=moves, cards_home=cards_home)
        if self.result.verdict == "unwinnable":
            raise RuntimeError("one search proved a loss, and another found a win")
        bound = self.result.lower_bound
        return _UNKNOWN._but(
            verdict="winnable", moves=moves, lower_bound=bound, cards_home=cards_home, is_best=True
        )

    def _count(self, nodes: int) -> None:
        self.meter.nodes = nodes
        self.meter.tick()

    def _update(self, result: Result) -> None:
        before, self.result = self.result, result
        if self.progress and result != before:
            self._report()

    def _report(self) -> None:
        if self.progress:
            self.progress(self.so_far())
