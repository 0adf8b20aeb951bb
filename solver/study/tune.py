"""Fit the points of a points file, and measure the gain on deals that took no part in the fit."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from solver.engine.shuffle import own_deals
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules, vegas_score
from solver.game.stated import resolve_rules
from solver.game.values import check_type, whole_number
from solver.players.interface import new_terms
from solver.players.rule_based.fitting import DEALS_A_STEP, PLAYS_A_DEAL, fit
from solver.players.rule_based.points import STARTS, Points, find_weights, read_points
from solver.players.strategies import points_strategy
from solver.study import stats

_MAX_STEPS = _MAX_TEST_DEALS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class TuneResult:
    """Fitted points, and how they did on our deals 1 to `test_deals`.

    Attributes:
        vegas: Whether the five figures are mean Vegas scores in dollars, and not win rates.
        freed, games: How many points were fitted, and on how many games.
        before, after: The figure of the points at the start, and of the fitted ones.
        gain, low, high: The second less the first, and its 95% interval, paired by deal.
        points: The text of the fitted points file.
    """

    rules: Rules
    vegas: bool
    stock_known: bool
    seed: int
    freed: int
    games: int
    test_deals: int
    before: float
    after: float
    gain: float
    low: float
    high: float
    points: str = field(repr=False)

    def __str__(self) -> str:
        stock = "known from the start" if self.stock_known else "unseen until turned"
        if self.vegas:
            change = f"the mean Vegas score went from {self.before:+.2f} to {self.after:+.2f}"
            scale, unit = 1, "dollars"
        else:
            change = f"the win rate went from {self.before:.2%} to {self.after:.2%}"
            scale, unit = 100, "percentage points"
        gain, low, high = (f"{scale * each:+.2f}" for each in (self.gain, self.low, self.high))
        verdict = "better" if self.low > 0 else "worse" if self.high < 0 else "not clearly better"
        return (
            f"Fitted {self.freed} of the points on {self.games:,} games ({self.rules}; "
            f"the stock is {stock}).\n"
            f"On deals 1-{self.test_deals}, which took no part in that, {change}.\n"
            f"The fitted points are {verdict}: {gain} {unit} (95% interval {low} to {high})."
        )

    def text(self) -> str:
        """The fitted points file, with the finding as a comment."""
        return "".join(f"# {line}\n" for line in str(self).splitlines()) + self.points

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the points file, whose name `compare` then takes as a strategy."""
        Path(path).write_text(self.text(), "utf-8")

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return {**fields.pop("rules"), **fields}


def tune(
    start: str | os.PathLike[str],
    *,
    free: str | Iterable[str] | None = None,
    rules: Rules | None = None,
    vegas: bool = False,
    stock_known: bool = False,
    steps: int = 300,
    test_deals: int = 20_000,
    seed: int = 0,
    progress: bool = False,
) -> TuneResult:
    """Fit points by self-play, and measure the gain on other deals.

    Args:
        start: A points file, `"tuned"` or `"none"`.
        free: The points to fit: questions such as `"uncovers"`, or `"uncovers.column_home"` for
            one kind of move, or `"all"`. By default those that the file gives.
        rules: By default the usual ones, with Vegas's passes if `vegas`.
        vegas: Fit for the mean Vegas score, and not for wins.
        steps: Rounds of fitting, of 1,200 games each.
        test_deals: The gain is measured on our deals from 1 to this.
    """
    if not isinstance(start, str | os.PathLike):
        raise InvalidOptionError(f"start must be a points file, 'tuned' or 'none', not {start!r}")
    check_type("rules", rules, Rules, optional=True)
    points = Points(str(start)) if start in STARTS else read_points(start)
    names = free.split(",") if isinstance(free, str) else free or ()
    weights = find_weights(str(name).strip() for name in names)
    if not (weights := list(dict(points.given)) if free is None else weights):
        raise InvalidOptionError("no points are free to fit: free some questions, or all")
    steps = whole_number("steps", steps, 0, _MAX_STEPS)
    count = whole_number("test_deals", test_deals, 2, _MAX_TEST_DEALS)
    terms = new_terms(rules or resolve_rules({}, vegas=vegas), stock_known, seed)
    with tqdm(desc="fitting", total=steps, disable=not progress, leave=False, delay=1) as bar:
        fitted = fit(points, weights, terms, steps, for_score=vegas, on_step=bar.update)
    deals = own_deals(np.arange(1, count + 1))
    games = (
        points_strategy("", each).play(deals, terms.rules, stock_known=stock_known)
        for each in (points, fitted)
    )
    before, after = (vegas_score(each.home) if vegas else each.won.astype(int) for each in games)
    gains = after - before
    discord = stats.DiscordantPairs(int((gains > 0).sum()), int((gains < 0).sum()), count)
    of_score = stats.mean_interval(count, int(gains.sum()), int(gains @ gains))
    low, high = of_score if vegas and of_score else stats.paired_interval(discord, discord)
    return TuneResult(
        rules=terms.rules,
        vegas=bool(vegas),
        stock_known=terms.stock_known,
        seed=int(seed),
        freed=len(weights),
        games=steps * DEALS_A_STEP * PLAYS_A_DEAL,
        test_deals=count,
        before=float(before.mean()),
        after=float(after.mean()),
        gain=float(gains.mean()),
        low=float(low),
        high=float(high),
        points=fitted.text(),
    )
