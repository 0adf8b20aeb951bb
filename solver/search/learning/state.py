"""One thread's memory for the learning search."""

from typing import Annotated

from solver.engine.cards import PACK_SIZE
from solver.game.rules import STOCK_SIZE
from solver.jit import Record, Words
from solver.search.common.order import MoveOrder
from solver.search.common.root import Game, Root, StoredNode

GROUP = 63  # Nogoods that share a word, a bit each.
# With more, a node costs so much that the table search is as quick. The number is odd so that the
# rows do not compete for the same lines of the processor's cache.
MAX_GROUPS = 639
DIGITS = 5
MAX_BANS = 1 << 11
MAX_DETOURS = 600
_MAX_DEADLOCKS = 2 * STOCK_SIZE + 1  # Each ends with a play, or with a pass.


class StoredNogood(Record):
    """A `Nogood`."""

    stay: int
    gone: int
    far: int
    time: int


class Mentions(Record):
    """The nogoods of one group that have a card stay, and those that have it gone."""

    stay: int
    gone: int


class Tally(Record):
    """How near a node is to fitting each nogood of one group."""

    group: int
    holding: int  # The nogoods whose `stay` cards have all stayed.
    lacking: Annotated[Words, DIGITS]  # The binary digits of how many cards are yet to be gone.


class Ply(Record):
    """A node on the path."""

    node: StoredNode
    played: int  # The card moved from it, as a mask.
    is_plain: int  # Whether that is a real move, with the node's own cards home.
    recalled: int  # The nogoods that its tallies know of.
    tally_count: int
    tallies: Annotated[list[Tally], MAX_GROUPS]  # None for a group that can no longer be fitted.


class Ban(Record):
    """A card whose move would make the node fit a nogood, and what that nogood asks of the node."""

    card: int  # As a mask. It is 0 for a deadline.
    nogood: StoredNogood


class Deadlock(Record):
    """Cards that do not move from the node on, until some time: with unlimited passes, ever."""

    stay: int
    bases: int  # The highest of them in each column.
    far: int  # Those of the stock that are not reached,
    banned: int  # and those that a nogood holds back.
    pinned: int  # Cards that carry a rider meanwhile.
    start: int  # When the last card moved, or the pass began,
    end: int  # and when the next might.

    # Its `Bounds`.
    unseen: int
    held: int
    placeless: int
    carrying: int

    # While a nogood is made from it.
    to_stay: int  # Cards that have to be shown to stay through it,
    to_block: int  # and those that stay through a later one only if they cannot move in this.


class LearningSearch(Record):
    root: Root
    order: MoveOrder
    activity: Annotated[Words, PACK_SIZE]  # Added to the score of each card's move.

    stop: int  # A `Stop`.
    nodes: int
    max_nodes: int
    rounds: int
    round_size: int
    false_wins: int  # Orders of the cards for which no real line was found.
    max_false_wins: int

    # Relaxations.
    trial: Game
    won_steps: int  # The steps on the stock that let in a win, and are not tried again.

    # The node in hand.
    banned: int  # The cards whose ban is in force at once.
    ban_count: int
    bans: Annotated[list[Ban], MAX_BANS]
    deadlock_count: int
    deadlocks: Annotated[list[Deadlock], _MAX_DEADLOCKS]
    taken_back: Annotated[Words, PACK_SIZE + 2]  # The arrangements that are still to be tried.

    # The real line of a win: see `line.py`.
    step_count: int
    steps: Annotated[Words, MAX_DETOURS + 1]
    visited: Annotated[Words, MAX_DETOURS]

    # The store.
    stored: int  # Nogoods,
    groups: int  # and how many groups of them the memory limit has room for.
    nogoods: Annotated[list[StoredNogood], GROUP * MAX_GROUPS]
    mentions: Annotated[list[Mentions], PACK_SIZE * MAX_GROUPS]  # By card, then by group.

    # The path from the root.
    plies: int
    path: Annotated[list[Ply], PACK_SIZE + 1]
