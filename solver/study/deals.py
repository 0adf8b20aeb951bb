"""The deals of a study, dealt a batch at a time."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards, encode_cards
from solver.formats.families import FAMILIES, DealRange, deal_name, read_range
from solver.formats.sources import DealList, load_deals
from solver.game.cards import PACK, Card
from solver.game.errors import InvalidDealError, InvalidOptionError, KlondikeError
from solver.game.position import Position, all_cards
from solver.game.rules import DEFAULT_RULES, OPTIONS, Rules, canonical
from solver.game.stated import NOTHING_STATED, Stated, chosen_rules
from solver.game.values import whole_number
from solver.study.jobs import Numbers

DealsLike = str | os.PathLike[str] | Iterable[int | str | Position] | DealRange | DealList
RulesLike = Rules | Stated | Iterable[Rules | Stated]

DEFAULT_DEALS = "1-1000"
LAST_NUMBER = 2**63 - 1
MAX_LISTED = 10_000_000
_INDEX = {card: index for index, card in enumerate(PACK)}
PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,18}")


class DealSource(NamedTuple):
    """A family of numbered deals, or a named list of deals, which are numbered from 1.

    Attributes:
        labels: What the user calls each listed deal, if anything: all numbers, or all text.
    """

    name: str
    listed: bool = False
    labels: Mapping[int, int | str] = {}

    def label(self, number: int) -> str:
        if self.labels:
            return str(self.labels[number])
        return f"{self.name}#{number}" if self.listed else deal_name(self.name, number)

    def ids(self, numbers: Numbers) -> NDArray[Any]:
        """What stands for each deal in a table."""
        if not self.labels:
            return numbers
        labels = [self.labels[number] for number in numbers.tolist()]
        return np.array(labels, object if isinstance(labels[0], str) else np.int64)

    def only(self, numbers: Numbers) -> "DealSource":
        """The source without the labels of other deals, which a worker need not be sent."""
        kept = numbers.tolist() if self.labels else ()
        return self._replace(labels={number: self.labels[number] for number in kept})

    def describe(self, spans: Iterable[tuple[int, int]]) -> str:
        """Such as `solvitaire:1-1000`."""
        if self.labels:
            return f"{self.name} ({max(last for _, last in spans):,} listed)"
        if self.listed:
            return f"{self.name} ({', '.join(f'{first}-{last}' for first, last in spans)})"
        return ", ".join(f"{self.label(first)}-{last}" for first, last in spans)


class Deals(NamedTuple):
    """Deals `first` to `last` of a source. `listing` has what they state, and a list's cards."""

    source: DealSource
    first: int
    last: int
    listing: DealList

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    def head(self, size: int) -> "Deals":
        return self._replace(last=self.first + size - 1)

    @property
    def states_vegas(self) -> bool:
        return all(stated.get("vegas") for stated in self.listing.statements)

    def rule_sets(
        self, rules: RulesLike | None, vegas: bool, draws: Sequence[int] = ()
    ) -> list[Rules]:
        """Each rule set given, once, over the rules that the deals state.

        Where neither chooses a draw, there is a set for each of `draws`.
        """
        choices = _choices(NOTHING_STATED if rules is None else rules, vegas)
        if draws and not any("draw" in chosen_rules(each) for each in self.listing.statements):
            choices = [{"draw": draw, **given} for draw in draws for given in choices]
        return list(dict.fromkeys(canonical(self.listing.rules(each, vegas)) for each in choices))

    def digest(self, size: int) -> str:
        """A hash of the first `size` listed deals."""
        return hashlib.sha256(memoryview(self.listing.packs)[: size * len(PACK)]).hexdigest()

    def cards(self, numbers: Numbers) -> Cards:
        """One row of 52 card codes for each deal."""
        if self.source.listed:
            packs = np.frombuffer(self.listing.packs, np.uint8).reshape(-1, len(PACK))
            return encode_cards(PACK)[packs[numbers - 1]]
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
        family = self.source.name
        return np.concatenate([DealRange(family, int(r[0]), int(r[-1])).codes() for r in runs])


def find_deals(given: DealsLike | None) -> Deals:
    """Read whatever a caller may give for deals."""
    if given is None:
        given = DEFAULT_DEALS
    if isinstance(given, Position):
        given = [given]
    if isinstance(given, range) and given.step == 1 and given:
        given = f"{given[0]}-{given[-1]}"
    if isinstance(given, str | os.PathLike):
        given = load_deals(given)
    if isinstance(given, DealRange):
        if given.last > LAST_NUMBER:
            raise InvalidOptionError(f"a study takes deal numbers up to {LAST_NUMBER}")
        no_cards = DealList("", b"", statements=(given.stated,))
        return Deals(DealSource(given.family), given.first, given.last, no_cards)
    listed = given if isinstance(given, DealList) else _list_deals(given)
    source = DealSource(listed.name or "list", True, _labels(listed.names))
    return Deals(source, 1, listed.size, listed)


def _choices(rules: RulesLike, vegas: bool) -> list[Stated]:
    """The fields that each rule set chooses. A `Rules` without a limit leaves passes to Vegas."""
    is_several = isinstance(rules, Iterable) and not isinstance(rules, Mapping)
    choices: list[Any] = list(rules) if is_several else [rules]  # type: ignore[arg-type]
    for place, each in enumerate(choices):
        if isinstance(each, Rules):
            choices[place] = asdict(each)
            if vegas and each.passes is None:
                del choices[place]["passes"]
    if not choices or not all(isinstance(c, Mapping) and set(c) <= set(OPTIONS) for c in choices):
        raise InvalidOptionError(
            f"rules must be one or more Rules, or mappings of {', '.join(OPTIONS)}, not {rules!r}"
        )
    return choices


def _list_deals(given: object) -> DealList:
    """From deal numbers, names and positions, in a list, an array or a column of a data frame."""
    if (
        not isinstance(given, Iterable)
        or isinstance(given, bytes)
        or getattr(given, "ndim", 1) != 1
    ):
        raise InvalidOptionError(
            "deals must be a range such as '1-1000', a file, or a list of deal numbers or "
            f"positions, not {given!r:.60}"
        )
    items = list(islice(given, MAX_LISTED + 1))
    if not items:
        raise InvalidOptionError("deals is empty")
    if len(items) > MAX_LISTED:
        raise InvalidOptionError(f"a list holds up to {MAX_LISTED:,} deals: give a range")
    packs, names, statements = bytearray(), [], []
    for place, item in enumerate(items, 1):
        try:
            name, cards, stated = _named_deal(item)
        except KlondikeError as error:
            raise InvalidDealError(f"item {place} of deals: {error}") from None
        packs += bytes(_INDEX[card] for card in cards)
        names.append(name)
        if stated not in statements:
            statements.append(stated)
    return DealList("", bytes(packs), names=tuple(names), statements=tuple(statements))


def _named_deal(item: object) -> tuple[str, Sequence[Card], Stated]:
    if isinstance(item, Position):
        cards = list(filter(None, all_cards(item)))
        if item != Position.from_cards(cards):
            raise InvalidDealError("it is part-played, but a study takes fresh deals")
        return "", cards, NOTHING_STATED if item.rules == DEFAULT_RULES else asdict(item.rules)
    text = item if isinstance(item, str) else str(whole_number("a deal number", item, 0))
    if (named := read_range(text)) is None or named.size > 1:
        raise InvalidDealError(f"{text!r:.40} is not a deal number such as 42 or 'solvitaire:22'")
    return str(named), FAMILIES[named.family].shuffle(named.first), named.stated


def _labels(names: Sequence[str]) -> dict[int, int | str]:
    """Numbers if all of the names are. A deal without a name among others is known by its place."""
    if all(PLAIN_NUMBER.fullmatch(name) and int(name) <= LAST_NUMBER for name in names):
        return dict(enumerate(map(int, names), 1))
    places = enumerate(names, 1) if any(names) else ()
    return {place: name or f"place {place}" for place, name in places}
