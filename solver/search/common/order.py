"""A listed move, and its score from the weights of `tuning.FEATURES`.

A listed move is one word, so that sorting words sorts moves:

    bits 0-5    the card; for a discard, the card whose slot is blank
    bit  6      `GOES_HOME`
    bit  7      `LINKED`: the next move must be onto this card. Both bits together: `DISCARD`
    bits 8-23   the position of the walk that it is made from
    bits 24-63  its score
"""

from typing import Annotated

from solver.engine.bitboard import KINGS, above, classes, fitting_on, full_classes
from solver.engine.cards import PACK_SIZE, rank_of
from solver.engine.rng import mix
from solver.engine.state import UNLIMITED
from solver.game.moves import COLUMN_COUNT
from solver.jit import Record, Words, inline, routine
from solver.jit.intrinsics import lowest, popcount, shift_right, wrapping_mul
from solver.search.common.root import Game, Node, Root, unsigned
from solver.search.tuning import FEATURES

GOES_HOME, LINKED = 1 << 6, 1 << 7
DISCARD = GOES_HOME | LINKED
_CARD_BITS, _ORIGIN_SHIFT, _SCORE_SHIFT = GOES_HOME - 1, 8, 24

(
    _COLUMN,
    _DEPTH,
    _EMPTIES,
    _COLUMN_HOME,
    _STOCK_HOME,
    _STOCK_RANK,
    _LEAD,
    _MAKES_ROOM,
    _FREES,
    _POSITION,
    _ENDS_TURN,
    _SKIPS,
    _CONTESTED,
    _KING_WAITS,
    _FILLS_SPACE,
    _NOISE,
) = range(len(FEATURES))
_RESTART_NOISE = 350
_SCRAMBLE = 0xBF58476D1CE4E5B9 - 2**64


class MoveOrder(Record):
    # From the `Tuning`.
    restarts: int
    first_round: int
    weights: Annotated[Words, len(FEATURES)]

    scores: Annotated[Words, 2 * GOES_HOME]  # The part of a move's score that never changes.
    noise: int  # The weight of the part that each restart draws anew,
    seed: int  # and where it is drawn from.


@inline
def listed(move: int, origin: int, score: int) -> int:
    """A card and its flags, with the walk's position and the score."""
    return score << _SCORE_SHIFT | origin << _ORIGIN_SHIFT | move


@inline
def card_in(move: int) -> int:
    return move & _CARD_BITS


@inline
def kind_of(move: int) -> int:
    """0 for a move to a column, or `GOES_HOME`, `LINKED` or `DISCARD`."""
    return move & DISCARD


@inline
def origin_of(move: int) -> int:
    return (move & (1 << _SCORE_SHIFT) - 1) >> _ORIGIN_SHIFT


@routine
def start_order(order: MoveOrder, root: Root) -> None:
    """Score what depends on the deal alone."""
    order.noise = order.seed = 0
    weights = order.weights
    for card in range(PACK_SIZE):
        order.scores[card] = 0
        order.scores[GOES_HOME + card] = weights[_STOCK_HOME] + weights[_STOCK_RANK] * rank_of(card)
    for column in range(COLUMN_COUNT):
        depth = 0
        for place in range(popcount(root.columns[column])):
            card = unsigned(root.dealt[COLUMN_COUNT * column + place])
            score = weights[_COLUMN] + weights[_DEPTH] * depth + weights[_EMPTIES] * (depth == 0)
            order.scores[card], order.scores[GOES_HOME + card] = (
                score,
                score + weights[_COLUMN_HOME],
            )
            depth += ~root.game.free >> card & 1


@inline
def reorder(order: MoveOrder, nodes: int) -> None:
    """Draw a new random part of the scores."""
    if order.restarts:
        order.noise, order.seed = _RESTART_NOISE, mix(nodes)


@inline
def score_of(
    order: MoveOrder, root: Root, game: Game, node: Node, move: int, awaited: int, filling: int
) -> int:
    """`awaited` and `filling` are those of the position's `Choices`."""
    weights, card, build = order.weights, card_in(move), root.build
    bit, slot = 1 << card, root.slot[card] & node.slots
    score = order.scores[move & ~LINKED] if bit & (node.bases | node.talon) else 0
    if bit & node.bases & ~game.covering and node.bases & KINGS:
        score += weights[_KING_WAITS]
    if move & GOES_HOME:
        score += weights[_LEAD] * (rank_of(card) - rank_of(lowest(~node.home)))
        score += weights[_FREES] * (above(bit & node.talon) & node.bases != 0)
    else:
        rivals = (classes(bit, build) ^ bit) & (~(node.home | node.up | node.talon) | node.bases)
        served = fitting_on(full_classes(node.up, build), build)
        score += weights[_CONTESTED] * (rivals & ~served != 0)
        score += weights[_MAKES_ROOM] * (bit & node.talon & awaited != 0)
        score += weights[_FILLS_SPACE] * (bit & filling != 0)
    if slot & game.ordered:
        score += _turning_score(order, root, node, slot)
    if not weights[_NOISE] + order.noise:
        return int(score)
    # The noise depends on the node and not on the search so far, which a pause would change.
    word = wrapping_mul(node.up ^ node.slots << 28 ^ order.seed, _SCRAMBLE)
    word = wrapping_mul(word ^ shift_right(word, 29) ^ move << 20, _SCRAMBLE)
    return int(score + ((weights[_NOISE] + order.noise) * shift_right(word, 56) >> 8))


@inline
def _turning_score(order: MoveOrder, root: Root, node: Node, slot: int) -> int:
    weights, index = order.weights, popcount(node.slots & slot - 1)
    ends_turn = (root.stops << 1 | 1) >> index & 1
    score = weights[_POSITION] * index + weights[_ENDS_TURN] * ends_turn
    if node.recycles != UNLIMITED:
        skipped = index - popcount(node.slots & (node.reach & -node.reach) - 1)
        skipped += 0 if slot & node.reach else popcount(node.slots)
        score += weights[_SKIPS] * skipped * (3 if root.draw == 1 else 1)
    return int(score)
