"""The ways to a proof: `prove_loss` for one game, and `certify` for each loss of a study."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from solver.engine.state import encode
from solver.game.errors import KlondikeError
from solver.game.position import Position
from solver.game.rules import USUAL_GAME, Rules
from solver.game.values import check_type
from solver.search.certify.checking import InvalidProofError, rules_for, verify_proof
from solver.search.certify.derive import DERIVED, PAUSED, derive
from solver.search.certify.inference import Lemmas
from solver.search.certify.writing import proof_text, set_up
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.prover import LOST, WON, Learnt, Prover
from solver.search.tuning import DEFAULT_TUNING, Search, Tuning

Evidence = Literal["certified", "confirmed", "unconfirmed", "refuted"]

_SLICE = 500  # Cases between looks at the limits: a few hundredths of a second.
_MANY_NOGOODS, _OTHER_FIRST_ROUND = 300, 400
_KEPT_PROVERS = 5
_thread = threading.local()  # Keeps its memory between calls: making it takes longer than a proof.


class NoProofError(KlondikeError):
    """No proof of a loss can be given for this game. The message says why."""


def prove_loss(
    position: Position, *, rules: Rules | None = None, limits: Limits = DEFAULT_LIMITS
) -> str:
    """The text of a proof that a game cannot be won. The checker has already accepted it.

    Args:
        position: A fresh deal or a game under way.
        rules: By default the position's own.
        limits: They cover the search for the proof.

    Raises:
        NoProofError: If the game can be won, proofs do not cover its rules, or none was found.
    """
    rules = rules_for(position, rules)
    check_type("limits", limits, Limits)
    if outside := USUAL_GAME.outside(rules):
        raise NoProofError(f"proofs do not cover these rules: {', '.join(outside)}")
    attempt = _Attempt(position, rules, limits)
    try:
        if proof := attempt.proof():
            return proof
    except InvalidProofError as error:
        raise RuntimeError(f"the checker rejected the solver's own proof: {error}") from error
    if attempt.limit:
        raise NoProofError(f"the search for one reached its limit ({attempt.limit})")
    verdict = attempt.learnt if attempt.learnt in (WON, LOST) else attempt.table_verdict()
    if verdict == WON and rules.clock:
        raise NoProofError("given time the game can be won, and proofs do not cover the clock")
    if verdict == WON:
        raise NoProofError("the game can be won")
    if attempt.rules not in _provable(attempt.rules):
        raise NoProofError("proofs cover a loss to limited passes only at draw 1")
    raise NoProofError("none was found")


def certify(position: Position, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Evidence:
    """Check a game that was found lost.

    It is `certified` if the checker accepts a proof. Failing that it is `confirmed` if both
    searches find it lost, `refuted` if either finds a win, and otherwise `unconfirmed`.
    """
    if rules not in USUAL_GAME:
        return "unconfirmed"
    attempt = _Attempt(position, rules, limits)
    with suppress(InvalidProofError):  # A proof that is rejected counts as none.
        if attempt.proof():
            return "certified"
    verdict = attempt.table_verdict() if attempt.learnt == LOST else attempt.learnt
    if verdict == WON and rules.clock is None:
        return "refuted"
    return "confirmed" if verdict == LOST else "unconfirmed"


def _provable(rules: Rules) -> list[Rules]:
    """The rules, if the learning search knows them, or else the looser ones that it does know."""
    if rules.passes is None or rules.draw == 1:
        return [rules]
    return [replace(rules, passes=None), replace(rules, draw=1)]


class _Attempt:
    """The search for one proof. It leaves the clock out: a loss without one is a loss with one."""

    def __init__(self, position: Position, rules: Rules, limits: Limits) -> None:
        self.position, self.rules = position, replace(rules, clock=None) if rules.clock else rules
        self.meter = Meter(limits)
        self.learnt: int | None = None  # What the learning search says of this game.
        self.limit: str | None = None

    def proof(self) -> str | None:
        for rules in _provable(self.rules):
            try:
                if text := self._text_under(rules):
                    verify_proof(self.position, text, rules=self.rules)
                    return text
            except LimitReached as reached:
                self.limit = reached.limit
        return None

    def table_verdict(self) -> int:
        prover = _prover(self.rules, self.meter.limits, "table", DEFAULT_TUNING.first_round)
        return prover.prove(encode(self.position, self.rules), self._tick).verdict

    def _text_under(self, rules: Rules) -> str | None:
        learnt = self._learn(rules, DEFAULT_TUNING.first_round)
        if learnt.verdict == LOST and len(learnt.nogoods) > _MANY_NOGOODS:
            # Their number is partly luck, and to check them takes far longer than to find them.
            again = self._learn(rules, _OTHER_FIRST_ROUND)
            if again.verdict == LOST and len(again.nogoods) < len(learnt.nogoods):
                learnt = again
        if learnt.verdict == LOST or rules == self.rules:
            self.learnt = learnt.verdict
        if learnt.verdict == WON:
            return None
        if not hasattr(_thread, "lemmas"):
            _thread.lemmas = Lemmas.zeros()
        lemmas: Lemmas = _thread.lemmas
        set_up(lemmas, self.position, rules, learnt.nogoods)
        status = PAUSED
        while status == PAUSED:
            cases = int(lemmas.cases)
            status = derive(lemmas, cases + min(self.meter.allowance(), _SLICE))
            self.meter.nodes += int(lemmas.cases) - cases
        return proof_text(lemmas, self.position, self.rules) if status == DERIVED else None

    def _learn(self, rules: Rules, first_round: int) -> Learnt:
        prover = _prover(rules, self.meter.limits, None, first_round)
        learnt = prover.learn(encode(self.position, rules), self._tick)
        self.meter.nodes += learnt.nodes
        return learnt

    def _tick(self, nodes: int) -> None:
        self.meter.tick()


def _prover(rules: Rules, limits: Limits, search: Search | None, first_round: int) -> Prover:
    kept: dict[object, Prover] = vars(_thread).setdefault("provers", {})
    key = rules, limits, search, first_round
    if key not in kept:
        if len(kept) == _KEPT_PROVERS:
            kept.clear()
        kept[key] = Prover(rules, limits, Tuning(first_round=first_round), search=search)
    return kept[key]
