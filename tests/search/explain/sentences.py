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
    home: set = field(default_factory=set)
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
        home = {card for card in PACK if card.rank <= table.home[card.suit]}
        reached.home |= home
        reached.in_play.append(face_up | home)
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

    def holds(self, text):
        return all(map(self.is_true, re.split(r"(?<=\.) ", text)))

    def is_true(self, sentence):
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
            rf"(?:For example, )?({CARD}) can only (.+?), but (.+)": self.needs,
            r"(.+) can never move(?:, so no card under .+ ever turns up)?": self.unmoved,
            r"(.+) block each other(?:, so that none can be the first to move)?": self.unmoved,
            r"Whatever is played, (.+) never moves": self.unmoved,
            r"(.+) can never be played": self.unmoved,
            r"No column can ever be emptied": lambda: not reached.has_space,
            r"(.+) can never be played from the waste": lambda c: self.never(c, reached.moved),
            r"(.+) can never come to the top of the waste": lambda c: self.never(c, reached.on_top),
            r"In every order of play, at least one of these cards (.+)": self.conflict,
            r"Play comes to a stop: .* the same (\d+) cards can come within reach": self.few,
            r"(\d+) others stay face down or .* waste, and (.+) among them": self.unreached,
            r"No short cause was found": lambda: True,
            r"The search proved .* where (\d+) cards lie": lambda n: int(n) == len(self.core),
        }

    def few(self, count):
        return len(self.within_reach - self.at_home) <= int(count)

    def unreached(self, count, named):
        never = set(PACK) - self.at_home - self.within_reach
        return len(never) >= int(count) and never.issuperset(cards_in(named))

    def opening(self, count, others, hides_the_rest):
        rest = set(PACK) - self.core - self.at_home
        counted = int(count or 1) == len(self.core) and int(others or len(rest)) == len(rest)
        return counted and not (hides_the_rest and rest & self.within_reach)

    def unmoved(self, text):
        under = {lower for card in cards_in(text) for lower in self.under(card)}
        piles = {"the stock": self.position.stock, "the waste": self.position.waste}
        piles |= {f"column {number}": pile for number, pile in enumerate(self.columns, 1)}
        places = re.findall(rf"({CARD}) in (column \d|the \w+)", text)
        return all(Card.parse(name) in piles[pile] for name, pile in places) and not (
            set(cards_in(text)) & self.reached.moved or under & self.reached.face_up
        )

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

    def needs(self, name, ways, closed):
        """The ways are all that the rules give, and each has a true clause against it."""
        card, rules = Card.parse(name), self.rules
        *parents, lower = cards_in(ways)
        ends = rf"; |, and (?={CARD}|no column)"
        clauses = re.split(ends, closed)
        return (
            card not in self.reached.moved
            and set(parents) == {parent for parent in PACK if fits(card, parent, rules.build)}
            and ("an empty column" in ways) == fills(card, rules.spaces) == ("no column" in closed)
            and lower.suit == card.suit
            and lower.rank < card.rank
            and lower not in self.at_home
            and set(cards_in(closed)) >= {*parents, lower}
            and all(self.clause(card, clause) for clause in clauses)
        )

    def clause(self, card, text):
        reached = self.reached
        if text.startswith("no column"):
            return "right moment" in text or not reached.has_space
        text, _, because = text.partition(", as ")
        if not all(
            self.clause(card, part)
            for part in re.findall(
                rf"{CARD}.*? (?:lies?|is|are|can|never) .+?(?= and |, \w+[♣♦♥♠]|$)", because
            )
        ):
            return False
        subject, words = re.fullmatch(r"(.+?) ((?:lies?|is|are|never|can) .+)", text).groups()
        cards, (other, *_) = set(cards_in(subject)), (*cards_in(words), None)
        if "under" in words:
            return cards <= set(self.under(other)) and other not in reached.moved
        if "by" in words.split():
            riders = {high: low for run in self.position.shown for low, high in pairwise(run)}
            is_there = (
                {riders.get(other)} == cards if "taken" in words else card in self.under(other)
            )
            return is_there and other not in reached.home
        never = {
            "right moment": set(),
            "cannot come back": reached.face_up | set(PACK) - self.at_home,
            "to a column": reached.face_up | set(PACK) - self.talon,
            "face up in a column": reached.face_up,
            "top of the waste": reached.on_top | set(PACK) - self.talon,
            "played from the waste": reached.moved | set(PACK) - self.talon,
            "never move": reached.moved,
            "within reach": self.within_reach,
        }
        (happens,) = (never[end] for end in never if words.endswith(end))
        return not cards & happens

    def under(self, card):
        return next((c[: c.index(card)] for c in self.columns if card in c), ())
