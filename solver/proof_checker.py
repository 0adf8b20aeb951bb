"""Check a proof that a game of Klondike cannot be won: `python proof_checker.py FILE`.

This file needs only Python 3.11, and shares nothing with the program that writes the proofs. Its
exit status is 0 if the proof holds, and it then prints the game that was proved lost.

A *moment* is the state of a game at its start or after a move. A *lemma* lists some `Facts`, and
claims that no winning game has a moment at which they are all true. Each lemma must follow from
the rules and from the earlier ones that it cites. The facts of the last must be true at the start.

Names in capitals, such as DEADLOCK, are the rules of inference. Each is argued in the manual, in
how-it-works/proof-rules.md, and the file's format is in reference/proofs.md.
"""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

HEADING = "klondike proof"
VERSION = "1"
MAX_BYTES = 2**25
MAX_LINES = 500_000
MAX_LINE_LENGTH = 4000
MAX_PREMISES = 250

# A set of cards is a number with one bit for each. The four aces come first, and the kings last.
NAMES = [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"]
CARDS = {name: 1 << place for place, name in enumerate(NAMES)}
RANK = 4  # Bits from a card to the next one of its suit.
ALL = (1 << len(NAMES)) - 1
KINGS = 0b1111 << 12 * RANK
COLUMNS = 7

# The four kings are rivals for empty columns. Two other cards of one rank and colour are rivals for
# their parents, the two cards that they may lie on. The list runs from the kings down.
BLACK, RED = 0b1001, 0b0110
RIVALS_AND_PARENTS = [(KINGS, 0)] + [
    (colour << rank * RANK, other << (rank + 1) * RANK)
    for rank in reversed(range(12))
    for colour, other in ((BLACK, RED), (RED, BLACK))
]
PARENTS = {c: them for rivals, them in RIVALS_AND_PARENTS for c in CARDS.values() if c & rivals}

# Each card with the higher cards of its suit, and with the lower ones.
AND_HIGHER = {c: sum(c << n * RANK for n in range(13)) & ALL for c in CARDS.values()}
AND_LOWER = {c: sum(c >> n * RANK for n in range(13)) for c in CARDS.values()}

# A time is the number of the pass, and how far the talon has been turned in it: up to and
# including which of its places, as they were numbered at the start. It never runs back.
Time = tuple[int, int]


class RejectedError(Exception):
    """The text proves nothing. The message says where it fails."""


class Game(NamedTuple):
    """What a proof is about. Piles hold card names, and end with their top card."""

    hidden: list[list[str]]
    shown: list[list[str]]
    stock: list[str]  # But this starts with the card that is turned next.
    waste: list[str]
    foundations: list[str]  # Their top cards.
    passes_used: int
    draw: int
    passes: int | None
    take_back: bool


class Facts(NamedTuple):
    """Some of what is true at one moment. Nothing is known of a card that is in none of the sets.

    At the start a card *stays* if it is in the talon (the stock and waste), is face down, or is its
    column's lowest face-up card. It does so until it first moves, and is *gone* from then on. The
    other cards count as gone from the start, and so does a king at the bottom of a column.
    """

    stay: int
    gone: int
    held: int  # Cards that are not home.
    home: int
    far: int  # Staying cards that no amount of turning and recycling brings to the waste's top.
    moved: int  # One card or none: it stayed until the move that has just been made.
    time: Time  # It is at least this late.

    def imply(self, lemma: "Facts") -> bool:
        """Whether all the facts of a lemma are among these."""
        return lemma.time <= self.time and not (
            lemma.gone & ~self.gone
            or lemma.stay & ~self.stay
            or lemma.held & ~self.held
            or lemma.home & ~self.home
            or lemma.far & ~self.far
            or lemma.moved & ~self.moved
        )


class Room(NamedTuple):
    """What some facts say of the columns."""

    covered: int  # Cards that lie under a staying card, or under the one just moved.
    placeless: int  # Cards for which there is no free parent, or for a king no free column.
    carrying: int  # Cards that must be face up with a card on them.


def each(cards: int) -> Iterator[int]:
    """The cards of a set, one at a time."""
    while cards:
        card = cards & -cards
        yield card
        cards ^= card


def spread(cards: int, table: dict[int, int]) -> int:
    """All that `AND_HIGHER` or `AND_LOWER` lists for any of the cards."""
    found = 0
    while cards := cards & ~found:
        found |= table[cards & -cards]
    return found


def earlier_cards(pile: list[str]) -> dict[int, int]:
    """For each card of a pile, those that come before it."""
    cards = [CARDS[name] for name in pile]
    return dict(zip(cards, accumulate(cards, initial=0), strict=False))


class Logic:
    """The rules of inference, for one game."""

    def __init__(self, game: Game) -> None:
        self.draw, self.take_back = game.draw, game.take_back
        this_pass = game.passes_used + 1
        self.last_pass = None if game.passes is None else max(game.passes, this_pass)

        # The piles: each column's face-down cards and its lowest face-up one.
        piles = [down + run[:1] for down, run in zip(game.hidden, game.shown, strict=True)]
        self.under: dict[int, int] = {}
        for pile in piles:
            self.under |= earlier_cards(pile)
        self.covering = sum(card for card, under in self.under.items() if under)
        bottoms = card_set(pile[0] for pile in piles if pile)
        self.bottoms = bottoms & ~KINGS

        # The talon: the waste from its bottom, and then the stock. Its order never changes.
        order = game.waste + game.stock
        self.order, self.talon = [CARDS[name] for name in order], card_set(order)
        self.next = dict(pairwise(self.order))
        self.before, self.after = earlier_cards(order), earlier_cards(order[::-1])

        # Turning shows the waste's top, each `draw`th card from there or in a new pass, the last.
        turned = len(game.waste)
        this = game.waste[-1:] + game.stock[game.draw - 1 :: game.draw]
        near = card_set(this + order[game.draw - 1 :: game.draw] + order[-1:])
        stay = sum(self.under) & ~(bottoms & KINGS) | self.talon
        home = spread(card_set(game.foundations), AND_LOWER)
        far = self.talon & ~near
        self.start = Facts(stay, ALL & ~stay, ALL & ~home, home, far, 0, (this_pass, turned))

        # The same questions come up again and again.
        self.covered_by, self.room = lru_cache(self._covered_by), lru_cache(self._room)

    def _covered_by(self, cards: int) -> int:
        """The cards that lay under any of these, which are of the piles, at the start."""
        covered = 0
        for card in each(cards):
            covered |= self.under[card]
        return covered

    def completed(self, facts: Facts) -> Facts:
        """ORDER: the same facts, with what goes without saying."""
        stay, gone, held, home, far, moved, time = facts
        covered = self.covered_by((stay | moved) & self.covering)
        stay |= covered & self.start.stay
        gone |= moved | self.start.gone
        held = spread(held | stay | covered, AND_HIGHER)
        return Facts(stay, gone, held, spread(home, AND_LOWER), far, moved, time)

    def _room(self, facts: Facts) -> Room | None:
        """COUNTING: match cards with places, from the kings down. `None` if they cannot all fit."""
        stay, gone, held, home, _, moved, _ = facts
        # A card that is gone and not home is in a column: on a parent, or on the table if a king.
        out = gone & held
        blocked = ((stay | moved) & self.bottoms).bit_count()  # Columns that no king can be in.
        covered = self.covered_by((stay | moved) & self.covering)
        present = ALL & ~(covered | (stay | moved) & self.talon | home)  # These may carry a card.
        placeless = carrying = 0
        for rivals, parents in RIVALS_AND_PARENTS:
            spare = (parents & present).bit_count() if parents else COLUMNS - blocked
            if rivals & out:
                spare -= (rivals & out).bit_count()
            if spare > 0:
                continue
            if spare < 0:
                return None
            carrying |= parents & present
            others = rivals & ~out
            placeless |= others
            # With no place, a card of the talon is in no column, and one that is gone is home.
            present &= ~(others & self.talon)
            if others & gone:
                present &= ~spread(others & gone, AND_LOWER)
        return Room(covered, placeless, carrying)

    def with_carriers(self, facts: Facts, carrying: int) -> Facts:
        """CARRIER: a card that carries another is not home, and is not in the talon."""
        held = facts.held | spread(carrying & ~facts.held, AND_HIGHER)
        return Facts(facts.stay, facts.gone | carrying & self.talon, held, *facts[3:])

    def deduced(self, facts: Facts) -> Facts | None:
        """The facts with all that counting adds to them, or `None` if they cannot be true."""
        while room := self.room(facts):
            if not room.carrying & (~facts.held | self.talon & ~facts.gone):
                return facts
            facts = self.with_carriers(facts, room.carrying)
        return None

    def follows_by_split(self, facts: Facts, card: int, premises: Sequence[Facts]) -> bool:
        """SPLIT: the card lies on one of its two parents, and neither case is part of a win."""
        known = self.deduced(facts)
        if known is None:
            return True
        if not card & known.gone & known.held & ~KINGS:
            return False
        cases = (self.deduced(self.with_carriers(known, parent)) for parent in each(PARENTS[card]))
        return all(case is None or any(map(case.imply, premises)) for case in cases)

    def follows_by_deadlock(self, facts: Facts, premises: Sequence[Facts]) -> bool:
        """DEADLOCK: a win must make one of the facts false, and no move can be the first to do so.

        Each fact that a move might make false is forgotten, and the rest are tried again.
        """
        known = self.deduced(facts)
        if known is None or any(map(known.imply, premises)):
            return True
        stay, gone, held, home, far, _, time = known
        home = 0 if self.take_back else home  # HOME FOR GOOD
        while held:
            far = self.still_far(far, stay, gone)
            known = Facts(stay, gone, held, home, far, 0, time)
            moves = list(self.first_moves(known, premises))
            if not moves:
                return True
            # DEADLINE: the facts are still true when the earliest of these moves could be made.
            time = min(move.time for move in moves)
            if any(map(known._replace(time=time).imply, premises)):
                return True
            for move in moves:
                if move.time == time:
                    stay, held = stay & move.stay, held & move.held
        return False

    def first_moves(self, facts: Facts, premises: Sequence[Facts]) -> Iterator[Facts]:
        """The facts after each move by which a win might first move a staying or a held card."""
        room = self.room(facts)
        if room is None:
            return
        stay, gone, held, home, far, _, _ = facts
        # BLOCKED: a card must be uncovered and within reach, and have somewhere to go.
        free = ~(room.covered | far)
        to_column = free & stay & ~room.placeless
        to_home = free & held & ~(held << RANK | room.carrying)
        for card in each(to_column | to_home):
            time = self.soonest(card, facts)
            if self.last_pass is not None and time[0] > self.last_pass:
                continue
            lemmas = [premise for premise in premises if not premise.stay & card]
            still_far = self.far_after(card, facts, lemmas) if card & stay & self.talon else far
            for goes_home in (False, True):
                if card & (to_home if goes_home else to_column):
                    after = Facts(
                        stay & ~card,
                        gone | card,
                        held & ~card if goes_home else held,
                        home | AND_LOWER[card] if goes_home else home,
                        still_far,
                        card & stay,
                        time,
                    )
                    if not any(map(after.imply, lemmas)):  # LOSING MOVE
                        yield after

    def soonest(self, card: int, facts: Facts) -> Time:
        """TURNING: a card that stays in the talon must be turned, with no staying card on it."""
        if self.last_pass is None or not card & facts.stay & self.talon:
            return facts.time
        (this_pass, turned), place = facts.time, self.order.index(card) + 1
        if sum(self.order[place:turned]) & facts.stay:
            return this_pass + 1, place
        return this_pass, max(turned, place)

    def is_passed_over(self, ahead: int, stay: int, gone: int) -> bool:
        """Whether no full turn ends on the card after these, however many of them are left."""
        fewest, most = (ahead & stay).bit_count(), (ahead & ~gone).bit_count()
        return fewest // self.draw == (most + 1) // self.draw

    def still_far(self, far: int, stay: int, gone: int) -> int:
        """STILL FAR: the far cards that remain so, whichever are played but those that stay."""
        for card in each(far):
            cover = self.next.get(card, 0)
            while cover & gone:
                cover = self.next.get(cover, 0)
            if not (cover & stay and self.is_passed_over(self.before[card], stay, gone)):
                far ^= card
        return far

    def far_after(self, played: int, facts: Facts, lemmas: Sequence[Facts]) -> int:
        """FAR AFTER A PLAY: of the cards that some lemma wants far, those that are."""
        stay, gone = facts.stay & ~played, facts.gone | played
        wanted = far = 0
        for lemma in lemmas:
            wanted |= lemma.far
        for card in each(wanted & stay):
            before, after = self.before[card], self.after[card]
            if not (after & stay and self.is_passed_over(before, stay, gone)):
                continue
            if played & after:  # The card is in the waste.
                far |= card if after & self.before[played] & stay else 0
            elif card & facts.far or self.is_passed_over(self.after[played] & before, stay, gone):
                far |= card
        return far


# The rest reads the file. Whatever it does not expect is rejected.


def require(condition: object, fault: str) -> None:
    if not condition:
        raise RejectedError(fault)


def card_set(names: Iterable[str]) -> int:
    try:
        return sum(map(CARDS.__getitem__, set(names)))
    except KeyError as error:
        raise RejectedError(f"{error.args[0][:20]!a} is not a card") from None


def number(text: str, least: int, most: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and least <= int(text) <= most):
        raise RejectedError(f"expected a number from {least} to {most}, not {text[:20]!a}")
    return int(text)


class Lines:
    """The lines of a proof, each `label: text`. Blank lines and comments (`#`) are skipped."""

    def __init__(self, text: str) -> None:
        self.rest = enumerate(io.StringIO(text.removeprefix("\ufeff"), newline=None), 1)
        self.number = 0

    def take(self) -> tuple[str, str]:
        """The next label and its text. Both are empty at the end of the file."""
        for count, line in self.rest:
            self.number = count
            require(count <= MAX_LINES, "the file has too many lines")
            require(len(line) <= MAX_LINE_LENGTH, "it is too long")
            if content := line.partition("#")[0].strip():
                label, _, text = content.partition(":")
                require(label, "it has no label")
                return " ".join(label.split()), text.strip()
        return "", ""

    def expect(self, wanted: str) -> str:
        label, text = self.take()
        require(label == wanted, f"expected '{wanted}:'")
        return text


def read_game(lines: Lines) -> Game:
    version = lines.expect(HEADING)
    require(version == VERSION, f"this checker reads version {VERSION}, not {version[:20]!a}")
    label, text = lines.take()
    if label == "deal":
        names = text.split()
        require(len(names) == len(NAMES), "a deal has 52 cards")
        columns = [names[n * (n + 1) // 2 :][: n + 1] for n in range(COLUMNS)]
        hidden, shown = [cards[:-1] for cards in columns], [cards[-1:] for cards in columns]
        stock, waste, foundations, passes_used = names[28:], [], [], 0
    else:
        require(label == "1", "expected 'deal:' or '1:'")
        rows = [text] + [lines.expect(str(column)) for column in range(2, COLUMNS + 1)]
        hidden = [row.rpartition("|")[0].split() for row in rows]
        shown = [row.rpartition("|")[2].split() for row in rows]
        stock, waste = lines.expect("stock").split(), lines.expect("waste").split()
        foundations = lines.expect("foundations").split()
        passes_used = number(lines.expect("passes used"), 0, 10**9)
    check_layout(hidden, shown, stock + waste, foundations)
    draw = number(lines.expect("draw"), 1, 24)
    text = lines.expect("passes")
    passes = None if text == "unlimited" else number(text, 1, 99)
    take_back = lines.expect("take back")
    require(take_back in ("yes", "no"), "expected 'yes' or 'no'")
    require(lines.expect("spaces") == "king", "only kings may fill spaces")
    require(lines.expect("build") == "alternate", "columns must build by alternate colours")
    return Game(
        hidden, shown, stock, waste, foundations, passes_used, draw, passes, take_back == "yes"
    )


def check_layout(
    hidden: list[list[str]], shown: list[list[str]], talon: list[str], foundations: list[str]
) -> None:
    """Require what the rules of inference take for granted."""
    names = [name for pile in (*hidden, *shown, talon) for name in pile]
    home = [AND_LOWER[card_set([top])] for top in foundations]
    count = len(names) + sum(cards.bit_count() for cards in home)
    is_whole = card_set(names) | spread(card_set(foundations), AND_LOWER) == ALL
    require(is_whole and count == len(NAMES), "the game must hold each card once")
    for down, run in zip(hidden, shown, strict=True):
        require(run or not down, "a column has no face-up card")
        for parent, name in pairwise(run):
            require(PARENTS[CARDS[name]] & CARDS[parent], f"{name} cannot lie on {parent}")


CARD_CLAUSES = ("stay", "gone", "held", "home", "far", "moved", "split")
CLAUSES = {*CARD_CLAUSES, "pass", "turned", "from"}


def check_lemma(logic: Logic, text: str, earlier: Sequence[Facts]) -> Facts:
    """The facts of a lemma, if it follows from the earlier ones."""
    parts = [part.split() for part in text.split(";")]
    clauses = {words[0]: words[1:] for words in parts if len(words) > 1}
    require(len(clauses) == len(parts), "a clause is empty or repeated")
    require(clauses.keys() <= CLAUSES, "a clause is unknown")
    stay, gone, held, home, far, moved, split = [
        card_set(clauses[name]) if name in clauses else 0 for name in CARD_CLAUSES
    ]
    require(not (stay | moved) & logic.start.gone, "a card that is gone at the start cannot stay")
    require(not far & ~(stay & logic.talon), "a far card must stay in the talon")
    require(moved.bit_count() <= 1 and split.bit_count() <= 1, "'moved' and 'split' take one card")
    time = logic.start.time
    if "pass" in clauses or "turned" in clauses:
        this_pass, turned = (" ".join(clauses.get(name, ())) for name in ("pass", "turned"))
        time = number(this_pass, 1, 10**9), number(turned, 0, len(logic.order))
    cited = clauses.get("from", ())
    require(len(cited) <= MAX_PREMISES, "it cites too many lemmas")
    premises = [earlier[number(word, 1, len(earlier)) - 1] for word in cited]

    time = max(time, logic.start.time)  # No moment is earlier than the start.
    facts = logic.completed(Facts(stay, gone, held, home, far, moved, time))
    if split:
        require(logic.follows_by_split(facts, split, premises), "the lemma does not follow")
    else:
        require(logic.follows_by_deadlock(facts, premises), "the lemma does not follow")
    return facts


def check(text: str) -> tuple[Game, int]:
    """The game that a text proves lost, and the number of its lemmas. Or raise `RejectedError`."""
    require(len(text) <= MAX_BYTES, f"it is larger than {MAX_BYTES >> 20} MB")
    lines = Lines(text)
    lemmas: list[Facts] = []
    try:
        game = read_game(lines)
        logic = Logic(game)
        while (line := lines.take()) != ("end", ""):
            require(line[0], "the file is cut short: it has no 'end'")
            require(line[0] == f"lemma {len(lemmas) + 1}", "expected the next lemma, or 'end'")
            lemmas.append(check_lemma(logic, line[1], lemmas))
        require(lemmas and logic.start.imply(lemmas[-1]), "the last lemma is not about the start")
        require(lines.take() == ("", ""), "there is more after 'end'")
    except RejectedError as error:
        raise RejectedError(f"line {max(lines.number, 1)}: {error}") from None
    return game, len(lemmas)


def main(arguments: Sequence[str]) -> int:
    if len(arguments) != 1:
        print("Usage: python proof_checker.py FILE", file=sys.stderr)
        return 2
    try:
        with open(arguments[0], "rb") as file:
            content = file.read(MAX_BYTES + 1)
        require(len(content) <= MAX_BYTES, f"it is larger than {MAX_BYTES >> 20} MB")
        game, count = check(content.decode("utf-8"))
    except (OSError, UnicodeDecodeError, RejectedError) as error:
        print(f"Not proved: {error}.")
        return 1
    print(f"Proved (lemmas: {count}). This game cannot be won:")
    for column, (down, run) in enumerate(zip(game.hidden, game.shown, strict=True), 1):
        print(f"{column}:", *down, "|", *run)
    print("stock:", *game.stock)
    print("waste:", *game.waste)
    print("foundations:", *game.foundations)
    print("passes used:", game.passes_used)
    print("draw:", game.draw)
    print("passes:", game.passes or "unlimited")
    print("take back:", "yes" if game.take_back else "no")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
