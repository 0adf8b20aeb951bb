"""How a search ends: its verdict, and why it stopped if it has none."""

from enum import IntEnum

WON, LOST, OPEN = 1, 0, -1


class Stop(IntEnum):
    """Why a search returned without a verdict."""

    NONE = 0
    PAUSED = 1  # For Ctrl-C and progress. It goes on when it is called again.
    NODES = 2
    TIMEOUT = 3

    # The table search.
    TABLE_FULL = 4  # It goes on if it is given more memory.
    STACK_FULL = 5

    # The learning search, which then leaves the position to the table search.
    STORE_FULL = 6  # There is no room for another nogood,
    BANS_FULL = 7  # or too many of them bear on one node.
    FALSE_WINS = 8  # Too many orders of the cards had no real line.
    FAILED_CHECK = 9  # A new nogood did not follow from its own cards, and was not kept.
