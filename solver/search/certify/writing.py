"""A loss as the text of a proof: from a position, through the lemmas, to their lines."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from solver import proof_checker
from solver.engine.bitboard import ALL, KINGS
from solver.engine.cards import CARDS, CODES
from solver.formats.entry import is_fresh
from solver.formats.line import deal_line
from solver.game.cards import Card
from solver.game.drawing import board_text
from solver.game.position import Position
from solver.game.rules import OPTIONS, Rules
from solver.game.validate import cards_home
from solver.jit import Words
from solver.search.certify.derive import begin
from solver.search.certify.facts import NEVER, PASS, Facts
from solver.search.certify.inference import Lemmas

_STATED = ("draw", "passes", "take_back", "spaces", "build")
_QUARTERS = [(1 << 13) - 1 << 13 * part for part in range(4)]  # Few enough sets to keep their text.
_LAST_PASS = 31  # As the learning search numbers them.


def set_up(lemmas: Lemmas, position: Position, rules: Rules, nogoods: Words) -> None:
    """Begin a proof from the nogoods that the learning search found under these rules."""
    start = lemmas.start
    piles = [(*down, *run[:1]) for down, run in zip(position.hidden, position.shown, strict=True)]
    under, place, turned = [0] * len(CARDS), [0] * len(CARDS), [0]
    piled = covering = 0
    on_kings = []
    for pile in piles:
        below = 0
        for card in pile:
            bit = 1 << CODES[card]
            under[CODES[card]], covering = below, covering | bit * (below != 0)
            on_kings += [(below, bit)] if below & KINGS and below.bit_count() == 1 else []
            below |= bit
        piled |= below
    order = (*position.waste, *position.stock)
    for number, card in enumerate(order, 1):
        place[CODES[card]] = number
        turned.append(turned[-1] | 1 << CODES[card])
    talon, bottoms, draw = turned[-1], piled & ~covering, rules.draw
    stay = piled & ~(bottoms & KINGS) | talon
    passes = max(rules.passes - position.recycles, 1) if rules.passes else 0
    start.draw, start.take_back, start.end = draw, rules.take_back, PASS * passes or NEVER
    start.stay, start.talon, start.bottoms, start.covering = stay, talon, bottoms & ~KINGS, covering
    start.under[:], start.place[:] = under, place
    start.turned[:] = turned + [talon] * (PASS - len(turned))

    home = _bits(cards_home(position.foundations))
    stops = order[draw - 1 :: draw] + position.stock[draw - 1 :: draw]
    far = talon & ~_bits(stops + position.waste[-1:] + order[-1:])
    time = len(position.waste) if passes else 0
    at_start = Facts(stay, ALL & ~stay, ALL & ~home, home, far, 0, time)
    cards = np.diff(turned).astype(np.int64)
    begin(lemmas, _as_facts(nogoods, cards, on_kings, passes), np.array(at_start, np.int64))


def _as_facts(nogoods: Words, talon: Words, on_kings: list[tuple[int, int]], passes: int) -> Words:
    """Nogoods as rows of `Facts`. One that only restates another for a single move is left out."""
    stay, gone, slots, time = nogoods.T
    stay, gone, slots, time = nogoods[(stay & gone == 0) | (slots | time == 0)].T
    moved = stay & gone
    for king, cover in on_kings:  # To the search, a king at the bottom stays while it is face down.
        stay |= cover * (stay & king != 0)
    far = (slots[:, None] >> np.arange(len(talon)) & 1) @ talon
    # The search numbers the slot on top of the waste from 0, and takes the first as good as none.
    time = (time + (time % PASS > 0) - PASS * (_LAST_PASS + 1 - passes)).clip(0) * (time > 0)
    none = np.zeros_like(stay)
    return np.stack([stay & ~moved, gone, none, none, far, moved, time], axis=1)


def proof_text(lemmas: Lemmas, position: Position, rules: Rules) -> str:
    """The text of a proof whose lemmas have all been derived."""
    game = f"deal: {deal_line(position)}" if is_fresh(position) else board_text(position, {})
    stated = [
        f"{name.replace('_', ' ')}: {OPTIONS[name].kind.write(getattr(rules, name))}"
        for name in _STATED
    ]
    heading = f"{proof_checker.HEADING}: {proof_checker.VERSION}"
    return "\n".join([heading, game, *stated, *_lemma_lines(lemmas, position.recycles), "end\n"])


def _lemma_lines(lemmas: Lemmas, recycles: int) -> Iterator[str]:
    rows = np.flatnonzero(lemmas.is_needed[: lemmas.count])
    rows = rows[np.lexsort((rows, lemmas.serves[rows] == rows, lemmas.serves[rows]))]
    numbers = {row: number for number, row in enumerate(rows.tolist(), 1)}
    labels = ("stay", "gone", "held", "home", "far", "moved", "split")
    fields = (*labels, "time", "first_cited", "end_cited")
    columns = [getattr(lemmas, name)[rows].tolist() for name in fields]
    cited = lemmas.cited[: lemmas.cited_count].tolist()
    for number, (*sets, time, first, end) in enumerate(zip(*columns, strict=True), 1):
        parts = [label + _names(cards) for label, cards in zip(labels, sets, strict=True) if cards]
        if time:
            this_pass, turned = divmod(time, PASS)
            turned = min(turned, lemmas.start.talon.bit_count())
            parts.append(f"pass {recycles + this_pass + 1}; turned {turned}")
        if first < end:
            premises = sorted({numbers[row] for row in cited[first:end]})
            parts.append(f"from {' '.join(map(str, premises))}")
        yield f"lemma {number}: {'; '.join(parts)}"


def _bits(cards: Iterable[Card]) -> int:
    return sum({1 << CODES[card] for card in cards})


def _names(cards: int) -> str:
    low, middle, high, top = _QUARTERS
    return _spelt(cards & low) + _spelt(cards & middle) + _spelt(cards & high) + _spelt(cards & top)


@cache
def _spelt(cards: int) -> str:
    if not cards:
        return ""
    highest = cards.bit_length() - 1
    return f"{_spelt(cards ^ 1 << highest)} {CARDS[highest]}"
