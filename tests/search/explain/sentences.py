"""Read a sentence as a player would, and check it against every line that the plain rules allow."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from solver.game.cards import PACK, SUITS, Card
from solver.game.position import lay_out
from solver.game.rules import fills, fits
from solver.game.table import Table

CARD = r"(?:10|[2-9AJQK])[♣♦♥♠]"


@dataclass
class Reached:
    """All that happens in any line, if `is_complete`; otherwise in the lines that were tried."""

    face_up: set = field(default_factory=set)
    on_top: set = field(default_factory=set)  # Of the waste.
    in_play: list = field(default_factory=list)  # For each position: face up or at home.
    moved: set = field(default_factory=set)
    has_space: bool = False
    is_complete: bool = False


def explore(position, rules, max_positions):
    reached, tables = Reached(), [lay_out(position, rules)]
    seen = {_key(tables[0])}
    for table in tables:  # The list grows.
        face_up = {card for run in table.shown for card in run}
        reached.face_up |= face_up
        reached.on_top.update(table.waste[-1:])
        reached.in_play.append(face_up | {c for c in PACK if c.rank <= table.home[c.suit]})
        reached.has_space |= not all(table.shown)
        if len(tables) > max_positions:
            continue
        for move in table.legal_moves():
            reached.moved.add(move.card)
            after = _copy(table)
            after.play(move)
            if (key := _key(after)) not in seen:
                seen.add(key)
                tables.append(after)
    reached.is_complete = len(tables) <= max_positions
    return reached


def _copy(table):
    piles = {name: getattr(table, name) for name in ("hidden", "shown", "stock", "waste")}
    return Table(table.rules, **piles, foundations=table.home.values(), recycles=table.recycles)


def _key(table):
    columns = frozenset(zip(map(tuple, table.hidden), map(tuple, table.shown), strict=True))
    return columns, tuple(table.stock), tuple(table.waste), table.rules.passes and table.recycles


def cards_in(text):
    return [Card.parse(name) for name in re.findall(CARD, text)]


class Checker:
    """`holds(sentence)` for one position, which may be an exchange of the one explained."""

    def __init__(self, position, rules, core, reached):
        self.position, self.rules, self.core, self.reached = position, rules, set(core), reached
        self.columns = [(*d, *r) for d, r in zip(position.hidden, position.shown, strict=True)]
        self.talon = {*position.stock, *position.waste}
        self.within_reach = reached.face_up | reached.on_top
        self.at_home = {c for c in PACK if c.rank <= position.foundations[SUITS.index(c.suit)]}

    def holds(self, sentence):
        for pattern, check in self.kinds().items():
            if found := re.fullmatch(pattern + r"\.", sentence):
                return check(*found.groups())
        raise AssertionError(f"a sentence of no known kind: {sentence}")

    def kinds(self):
        reached = self.reached
        return {
            r"(?:These (\d+) cards lose|This card loses) the game where (?:they lie|it lies)"
            r"(?:, however the other (\d+) are exchanged)?"
            r"(: no other card ever comes within reach)?": self.opening,
            r"(.+) can never move, so nothing under (?:it|them) ever turns up": self.unmoved,
            r"No column can ever be emptied": lambda: not reached.has_space,
            r"(.+) can never be played from the waste": lambda c: self.never(c, reached.moved),
            r"(.+) can never come to the top of the waste": lambda c: self.never(c, reached.on_top),
            r"In every order of play, at least one of them (.+)": self.conflict,
            rf"(To move to a column, )?({CARD}) needs (.+): (.+)": self.needs,
        }

    def opening(self, count, others, hides_the_rest):
        rest = set(PACK) - self.core - self.at_home
        counted = int(count or 1) == len(self.core) and int(others or len(rest)) == len(rest)
        return counted and not (hides_the_rest and rest & self.within_reach)

    def unmoved(self, text):
        under = {lower for card in cards_in(text) for lower in self.under(card)}
        return not (set(cards_in(text)) & self.reached.moved or under & self.reached.face_up)

    def never(self, text, happens):
        more = re.search(r"(\d+) more", text)
        true_of = self.core & self.talon - happens
        named = set(cards_in(text))
        return named <= true_of and len(true_of) >= len(named) + int(more[1] if more else 0)

    def conflict(self, fates):
        face_down = {card for down in self.position.hidden for card in down}
        cards = face_down if "face down" in fates else set()
        cards |= self.talon if "waste" in fates else set()
        return not any(self.core & cards <= in_play for in_play in self.reached.in_play)

    def needs(self, to_a_column, name, ways, places):
        card, rules = Card.parse(name), self.rules
        parents, _, rest = ways.rpartition(" to go on")
        lower = {Card(rank, card.suit) for rank in range(1, card.rank)} - self.at_home
        return (
            set(cards_in(parents)) == {parent for parent in PACK if fits(card, parent, rules.build)}
            and ("an empty column" in rest) == fills(card, rules.spaces)
            and (not cards_in(rest) if to_a_column else cards_in(rest)[0] in lower)
            and all(self.lies(card, place) for place in places.split("; "))
        )

    def lies(self, card, place):
        subject, where = re.fullmatch(
            r"(.+?) ((?:lies?|is|are|never|competes?|takes?) .+)", place
        ).groups()
        position, cards = self.position, set(cards_in(subject))
        if "stuck" in where and cards & self.reached.moved:
            return False
        if "compete" in where:
            parents = [parent for parent in PACK if fits(card, parent, self.rules.build)]
            return all(any(fits(c, p, self.rules.build) for p in parents) for c in cards)
        if "its places" in where:
            pairs = [pair for run in position.shown for pair in pairwise(run)]
            return cards <= {c for parent, c in pairs if fits(card, parent, self.rules.build)}
        if "under" in where:
            return cards <= set(self.under((*cards_in(where), card)[0]))
        last_word = where.split()[-1]
        if last_word.isdigit():
            return cards <= set(self.columns[int(last_word) - 1])
        piles = {"home": self.at_home, "stock": position.stock, "waste": position.waste}
        return cards <= set((piles | {"reach": set(PACK) - self.within_reach})[last_word])

    def under(self, card):
        return next((c[: c.index(card)] for c in self.columns if card in c), ())
