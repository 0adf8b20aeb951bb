"""Hold a proof to a deal and its rules. The proof itself is judged by the checker alone."""

import re
from dataclasses import replace

from solver import proof_checker
from solver.game.cards import SUITS, Card
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.position import Position
from solver.game.rules import Rules, win_carries
from solver.game.values import check_type

_SIGN = re.compile(rf"^[ \t]*(?:{proof_checker.HEADING}|lemma \d)", re.MULTILINE)


class InvalidProofError(KlondikeError):
    """Text that does not prove this game lost. The message says why."""


def verify_proof(position: Position, proof: str, *, rules: Rules | None = None) -> int:
    """Check that a proof shows this game to be lost, and return the number of its lemmas.

    Args:
        position: The game that the proof must be about.
        proof: Its text, as `prove_loss` gives it.
        rules: By default the position's own. A proof for looser rules will do.

    Raises:
        InvalidProofError: If it is damaged or wrong, or is about another game.
    """
    rules = replace(rules_for(position, rules), clock=None)
    if not isinstance(proof, str):
        raise InvalidProofError(f"a proof is given as text, not as {type(proof).__name__}")
    try:
        game, lemmas = proof_checker.check(proof)
    except proof_checker.RejectedError as error:
        raise InvalidProofError(str(error)) from None
    if not _is_about(game, position):
        raise InvalidProofError("it is a proof for another deal or position")
    proved = Rules(draw=game.draw, passes=game.passes, take_back=game.take_back)
    if not win_carries(rules, proved):
        raise InvalidProofError(f"it is a proof for other rules ({proved}) than these ({rules})")
    return lemmas


def looks_like_proof(text: str) -> bool:
    """Whether a text was meant as a proof, even if its start is damaged."""
    return _SIGN.search(text) is not None


def rules_for(position: object, rules: Rules | None) -> Rules:
    """The rules given, or else the position's own. This checks the types of both."""
    if not isinstance(position, Position):
        given = type(position).__name__
        raise InvalidDealError(f"a proof needs a Position, with every card known, not {given}")
    check_type("rules", rules, Rules, optional=True)
    return rules or position.rules


def _is_about(game: proof_checker.Game, position: Position) -> bool:
    ours = (*position.hidden, *position.shown, position.stock, position.waste)
    theirs = [*game.hidden, *game.shown, game.stock, game.waste]
    heights = {card.suit: card.rank for card in map(Card.parse, game.foundations)}
    return (
        [list(map(str, pile)) for pile in ours] == theirs
        and position.foundations == tuple(heights.get(suit, 0) for suit in SUITS)
        and position.recycles == game.passes_used
    )
