"""Our board text, and the blocks of `label: cards` lines that it shares with other formats."""

import re
from collections.abc import Callable
from difflib import get_close_matches

from solver.formats.entry import (
    OPENING_SIZES,
    Draft,
    Pile,
    Piles,
    first_sight,
    foundation_heights,
    is_opening,
    opening,
)
from solver.formats.spelling import read_cards
from solver.formats.text import Line, Lines, at
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError
from solver.game.rules import STOCK_SIZE
from solver.game.stated import RULES_AND_VEGAS, Stated
from solver.game.values import whole_number

Block = dict[str, Line]

_COLUMN = re.compile(r"(?:col(?:umn)? ?)?([1-7])")
_PILE_LABELS = ("stock", "waste", "foundations", "passes used")
_RULE_LABELS = {name: name.replace("_", " ") for name in RULES_AND_VEGAS}
_KEYS = {
    **{label: label for label in _PILE_LABELS},
    **{label: name for name, label in _RULE_LABELS.items()},
    "take backs": "take_back",
    "foundation": "foundations",
    "recycles": "passes used",
}
_COUNT = re.compile(r"([0-9]{1,2})(?: cards?)?", re.IGNORECASE)
_LONG_MARKS = re.compile(r"\?{3,}")
_ALL_MARKS = re.compile(r"\?{2,}(?![x*×?])", re.IGNORECASE)


def key_of(line: Line) -> str | None:
    column = _COLUMN.fullmatch(line.label)
    return column[1] if column else _KEYS.get(line.label)


def read(lines: Lines) -> Draft:
    block = take_block(lines, key_of)
    try:
        piles = _whole_piles(block)
    except InvalidDealError:
        _blame_next_line(lines.peek(), block)
        raise
    if len(piles.cards) != len(PACK) or _is_misspelt(lines.peek()):
        _blame_next_line(lines.peek(), block)
    return Draft(piles, "board", stated_rules(block))


def _whole_piles(block: Block) -> Piles:
    """The piles, with `??????` as three cards or as six, whichever makes a whole pack.

    Each later reading finds no fewer cards, so two that both find 52 are the same.
    """
    piles = _piles(block)
    if len(piles.cards) < len(PACK) and any(_LONG_MARKS.search(x.text) for x in block.values()):
        for marks in (_LONG_MARKS, _ALL_MARKS):
            singly = {
                key: line._replace(text=marks.sub(lambda run: "? " * len(run[0]), line.text))
                for key, line in block.items()
            }
            if len((other := _piles(singly)).cards) == len(PACK):
                return other
    return piles


def _piles(block: Block) -> Piles:
    if block.keys() <= _RULE_LABELS.keys():
        raise InvalidDealError("a rule needs board text to go with it, from '1:' to '7:'")
    if absent := [str(number) for number in OPENING_SIZES if str(number) not in block]:
        raise InvalidDealError(
            f"no line for column {', '.join(absent)} (an empty column is written '{absent[0]}:')"
        )
    rows = [block[str(number)] for number in OPENING_SIZES]
    columns = [barred_column(row) for row in rows]
    whole = [down + up for down, up in columns]
    stock = labelled_pile(block.get("stock"))
    waste = labelled_pile(block.get("waste"))
    home = foundation_heights(labelled_pile(block.get("foundations")))
    hidden, shown = [down for down, _ in columns], [up for _, up in columns]
    piles = Piles(hidden=hidden, shown=shown, stock=stock)
    if stock in ([], [None] * STOCK_SIZE) and not waste and not any(home):
        # A new game needs no line for its stock, nor a mark for each face-down card.
        if all(len(column) == 1 for column in whole):
            piles = first_sight([column[0] for column in whole])
        elif list(map(len, whole)) == OPENING_SIZES and "stock" not in block:
            piles.stock = [None] * STOCK_SIZE
    has_bar = any("|" in row.text for row in rows)
    if is_opening(whole, piles.stock) and sum(map(len, hidden)) <= 1 and not has_bar:
        piles = opening(whole, piles.stock)
    piles.waste, piles.foundations = waste, home
    if used := block.get("passes used"):
        with at(used):
            count = int(used.value) if re.fullmatch("[0-9]{1,9}", used.value) else used.value[:20]
            piles.recycles = whole_number(used.label, count, 0)
    return piles


def _is_misspelt(line: Line | None) -> bool:
    """Whether a label is nearly a board's, and so starts no other deal."""
    if line is None or key_of(line) or not line.label.replace(" ", "").isalpha():
        return False
    return bool(get_close_matches(line.label, _KEYS, cutoff=0.75))


def _blame_next_line(line: Line | None, block: Block) -> None:
    """A board that is cut short by a mistyped or repeated label has that label as its fault."""
    if line is None or not line.label or line.after_gap:
        return
    with at(line):
        key = key_of(line)
        if key is None:
            labels = ", ".join(["1 to 7", *_PILE_LABELS, *_RULE_LABELS.values()])
            raise InvalidDealError(f"{line.label!r} is not a board's label: they are {labels}")
        if key in block and key != next(iter(block)):
            raise InvalidDealError(f"{line.label!r} was already given on line {block[key].number}")


def peek_block(lines: Lines, key_of: Callable[[Line], str | None]) -> Block:
    """The lines ahead that `key_of` knows, by their keys.

    A repeated key belongs to the next block, which starts at the last blank line if there is one.
    """
    block: Block = {}
    while (line := lines.peek(len(block))) and (key := key_of(line)):
        if key in block:
            items = list(block.items())
            gaps = [i for i, (_, seen) in enumerate(items) if i and seen.after_gap]
            return dict(items[: gaps[-1]]) if gaps and not line.after_gap else block
        block[key] = line
    return block


def take_block(lines: Lines, key_of: Callable[[Line], str | None]) -> Block:
    block = peek_block(lines, key_of)
    for _ in block:
        lines.take()
    return block


def labelled_pile(line: Line | None) -> Pile:
    """The cards after a label. A missing line is an empty pile."""
    if line is None:
        return []
    with at(line):
        return _cards_or_count(line.value.replace("|", " "))


def _cards_or_count(text: str) -> Pile:
    """Cards, or the number of cards that are unknown."""
    if count := _COUNT.fullmatch(text.strip()):
        return [None] * int(count[1])
    return [] if text.strip().lower() in ("-", "empty", "none") else read_cards(text)


def barred_column(line: Line | None) -> tuple[Pile, Pile]:
    """A column's face-down and face-up cards, parted by `|` or else after the last `??`."""
    if line is None:
        return [], []
    with at(line):
        down, bar, up = line.value.rpartition("|")
        if "|" in down:
            raise InvalidDealError("a column has one | at most, before its face-up cards")
        cards = _cards_or_count(up)
        if bar:
            return _cards_or_count(down), cards
        hidden = max((i for i, card in enumerate(cards, 1) if card is None), default=0)
        return cards[:hidden], cards[hidden:]


def stated_rules(block: Block) -> Stated:
    """The rules on those lines whose keys are the names of options."""
    stated = {}
    for name, line in block.items():
        if name in _RULE_LABELS:
            with at(line):
                stated[name] = RULES_AND_VEGAS[name].read(line.value)
    return stated
