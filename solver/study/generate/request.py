"""What a set of deals is to hold, and how far it has come."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from solver.formats.families import OWN, DealRange
from solver.game.cards import Card
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.game.values import whole_number
from solver.search.clock import fewest_moves, no_win_fits
from solver.search.limits import Limits
from solver.study.deals import LAST_NUMBER, Deals, find_deals
from solver.study.generate.grading import verdict_limits
from solver.study.generate.records import LEVELS, LISTED, GradedDeal, field_names

# Each seed has its own stretch of deal numbers, all below 2⁵³ so that JavaScript reads them.
_DEALS_A_SEED, MAX_SEED = 10**9, 9_000_000

MAX_GAP = 100_000  # With no end to the deals, a level that is rarer than this is given up.


@dataclass(frozen=True, kw_only=True)
class SetRequest:
    """The first `shares[level]` deals of each level that are found to be winnable."""

    shares: dict[str, int]
    deals: Deals
    rules: Rules
    limits: Limits

    @property
    def family(self) -> str:
        return LISTED if self.deals.source.listed else self.deals.source.name

    @property
    def is_endless(self) -> bool:
        return self.deals.last == LAST_NUMBER

    @property
    def field_names(self) -> tuple[str, ...]:
        return field_names(self.rules, labelled=bool(self.deals.source.labels))

    @property
    def count(self) -> int:
        return sum(self.shares.values())


@dataclass
class SetProgress:
    """The deals kept at each level, those skipped as unknown, and the next one to look at."""

    next_number: int
    kept: Counter[str] = field(default_factory=Counter)
    unknown: list[int] = field(default_factory=list)
    _listed: set[tuple[Card, ...]] = field(default_factory=set)

    def is_new(self, deal: GradedDeal) -> bool:
        """False for a deal that a file lists a second time."""
        return deal.cards not in self._listed

    def add(self, deal: GradedDeal) -> None:
        if deal.family == LISTED:
            self._listed.add(deal.cards)
        self.kept[deal.level] += 1
        self.next_number = deal.number + 1

    def lacking(self, request: SetRequest) -> dict[str, int]:
        """How many more deals each level needs, if it needs any."""
        return dict(Counter(request.shares) - self.kept)


def make_request(
    count: int, levels: str | Iterable[str], deals: Deals, rules: Rules, limits: Limits
) -> SetRequest:
    """Share `count` evenly between levels; the easier ones take what is left over."""
    count = whole_number("count", count, 1)
    levels = levels if isinstance(levels, Iterable) else [levels]
    levels = levels.split(",") if isinstance(levels, str) else levels
    levels = [str(level).strip().lower() for level in levels]
    for level in levels or [""]:
        if level not in LEVELS:
            raise InvalidOptionError(f"{level[:20]!r} is not a level: use {', '.join(LEVELS)}")
    if count > deals.size:
        raise InvalidOptionError(f"count is {count:,}, but there are only {deals.size:,} deals")
    if no_win_fits(rules):
        raise InvalidOptionError(
            f"no deal can be won at {rules}: the clock allows {rules.max_moves} moves, and a win "
            f"takes at least {fewest_moves(rules)}. Give a longer clock or a quicker pace"
        )
    chosen = [level for level in LEVELS if level in levels]
    shares = {level: len(range(i, count, len(chosen))) for i, level in enumerate(chosen)}
    return SetRequest(shares=shares, deals=deals, rules=rules, limits=verdict_limits(limits, rules))


def seeded_deals(seed: int) -> Deals:
    """Our own deals without end, from a start that the seed sets."""
    first = 1 + _DEALS_A_SEED * whole_number("seed", seed, 0, MAX_SEED)
    return find_deals(DealRange(OWN, first, LAST_NUMBER))
