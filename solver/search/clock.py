"""What a clock rules out without a search."""

from solver.game.cards import PACK
from solver.game.rules import STOCK_SIZE, Rules


def fewest_moves(rules: Rules, cards_home: int = 0, stock: int = STOCK_SIZE) -> int:
    """No win is shorter: each card must go home, and the stock be turned. By default, of a deal."""
    return len(PACK) - cards_home + -(-stock // rules.draw)


def no_win_fits(rules: Rules, cards_home: int = 0, stock: int = STOCK_SIZE) -> bool:
    """Whether the clock is too short for any win, however the cards lie."""
    allowed = rules.max_moves
    return allowed is not None and allowed < fewest_moves(rules, cards_home, stock)
