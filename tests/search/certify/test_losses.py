"""Every loss within the rules covered gets a proof, and nothing else does."""

import random
import re

import pytest

from benchmarks.proofs import offers, proved_losses
from solver import (
    InvalidDealError,
    InvalidOptionError,
    InvalidProofError,
    Limits,
    NoProofError,
    Rules,
    deal,
    prove_loss,
    solve,
    verify_proof,
)
from solver.engine.state import encode
from solver.proof_checker import NAMES, Logic, RejectedError, check
from solver.search import prover
from solver.search.certify.losses import certify
from solver.search.prover import Learnt, Prover
from tests.proof_checker.moments import RULES, small_positions, starts

COVERED = [rules for rules in RULES if rules.passes is None or rules.draw == 1]
LOST, WINNABLE = deal(239), deal(42)


def is_lost(position, rules):
    return solve(position, rules=rules, shorten=False).verdict == "unwinnable"


@pytest.mark.parametrize("rules", [*COVERED, Rules(draw=1, passes=40), Rules(draw=24)], ids=str)
def test_deals_and_games_under_way_have_a_proof_just_if_they_are_lost(rules):
    found = set()
    for first in starts(rules, random.Random(3), 45):
        evidence = certify(first.position, rules, Limits(max_nodes=4000))
        found.add(evidence)
        if evidence != "unconfirmed":
            assert evidence == ("certified" if is_lost(first.position, rules) else "refuted")
    assert "certified" in found


@pytest.mark.parametrize("rules", COVERED, ids=str)
def test_proofs_agree_with_the_exhaustive_search(rules):
    judged = small_positions(rules)
    assert judged
    for position, is_won in judged:
        assert (certify(position, rules) == "certified") == (not is_won)


def test_losses_that_the_learning_search_hands_over_have_proofs():
    handed_over, text = 0, ""
    for rules, numbers in {
        Rules(): [239, 1510, 26124],
        Rules(draw=1): [3723, 11421],
        Rules(draw=1, passes=2): [250, 562],
        Rules(take_back=False): [81, 1741, 2523],
    }.items():
        for position in map(deal, numbers):
            handed_over += Prover(rules).learn(encode(position, rules)).verdict == prover.OPEN
            text += prove_loss(position, rules=rules)
    assert handed_over >= 5
    assert {"held", "home", "moved", "split"} <= set(text.split())


@pytest.mark.parametrize(
    ("number", "rules"), [(1510, Rules()), (1741, Rules(take_back=False)), (562, COVERED[-2])]
)
def test_every_premise_is_needed(number, rules):
    lines = prove_loss(deal(number), rules=rules).splitlines()
    assert len({line.partition(":")[2].split("; from")[0] for line in lines[7:]}) == len(lines) - 7
    for index, line in enumerate(lines):
        facts, _, cited = line.partition("; from ")
        for premise in cited.split():
            rest = " ".join(word for word in cited.split() if word != premise)
            lines[index] = f"{facts}; from {rest}" if rest else facts
            with pytest.raises(RejectedError, match=f"line {index + 1}: the lemma does not follow"):
                check("\n".join(lines))
        lines[index] = line


def test_a_proof_holds_its_game_and_only_lemmas_that_it_uses():
    proof = prove_loss(LOST)
    assert proof.startswith(f"klondike proof: 1\ndeal: {LOST.shown[0][0]} {LOST.hidden[1][0]} ")
    cited = {int(word) for words in re.findall("from (.*)", proof) for word in words.split()}
    assert cited == set(range(1, verify_proof(LOST, proof)))


@pytest.mark.parametrize(
    "rules", [Rules(passes=3), Rules(clock=300), Rules(take_back=False, passes=1)], ids=str
)
def test_a_loss_under_looser_rules_covers_stricter_ones(rules):
    assert verify_proof(deal(1510), prove_loss(deal(1510), rules=rules), rules=rules)
    assert verify_proof(deal(1510), prove_loss(deal(1510)), rules=rules)


def test_a_loss_at_draw_1_covers_as_many_passes_at_any_draw():
    rules = Rules(draw=3, passes=1)
    winnable = (p for p in map(deal, range(1, 99)) if not is_lost(p, Rules()))
    position = next(p for p in winnable if is_lost(p, Rules(draw=1, passes=1)))
    assert certify(position, rules) == "certified"
    with pytest.raises(InvalidProofError, match="other rules"):
        verify_proof(position, prove_loss(position, rules=rules))


@pytest.mark.parametrize(
    "rules", [Rules(draw=1), Rules(draw=2), Rules(spaces="any"), Rules(build="same-suit")], ids=str
)
def test_a_proof_is_not_taken_for_other_rules(rules):
    with pytest.raises(InvalidProofError, match="other rules"):
        verify_proof(deal(1510), prove_loss(deal(1510)), rules=rules)


def test_a_proof_is_not_taken_for_another_position():
    position = deal(1510)
    later = position.play("draw")
    assert "waste: " in prove_loss(later)
    for one, other in ((position, later), (later, position), (position, WINNABLE)):
        with pytest.raises(InvalidProofError, match="another deal or position"):
            verify_proof(other, prove_loss(one))


@pytest.mark.parametrize(
    ("position", "options", "reason"),
    [
        (WINNABLE, {}, "the game can be won"),
        (WINNABLE, {"rules": Rules(clock=10)}, "do not cover the clock"),
        (LOST, {"rules": Rules(build="same-suit")}, "do not cover these rules: build by suit"),
        (LOST, {"limits": Limits(max_nodes=50)}, r"limit \(nodes\)"),
    ],
)
def test_where_there_is_no_proof_it_says_why(position, options, reason):
    with pytest.raises(NoProofError, match=reason):
        prove_loss(position, **options)


def test_a_loss_to_limited_passes_at_draw_3_has_no_proof():
    rules, looser = Rules(passes=2), (Rules(), Rules(draw=1, passes=2))
    deals = (p for p in map(deal, range(1, 99)) if not any(is_lost(p, r) for r in looser))
    position = next(p for p in deals if is_lost(p, rules))
    assert certify(position, rules) == "unconfirmed"
    with pytest.raises(NoProofError, match="only at draw 1"):
        prove_loss(position, rules=rules)


def test_wrong_arguments_are_named():
    with pytest.raises(InvalidDealError, match="not Observation"):
        prove_loss(LOST.observe())
    with pytest.raises(InvalidOptionError, match="rules must be"):
        verify_proof(LOST, "", rules=3)
    with pytest.raises(InvalidProofError, match="not as bytes"):
        verify_proof(LOST, b"")


def test_a_proof_that_the_checker_rejects_is_never_handed_out(monkeypatch):
    position = next(p for p in map(deal, range(1, 99)) if is_lost(p, Rules()))
    monkeypatch.setattr(Logic, "follows_by_deadlock", lambda *_: False)
    assert certify(position, Rules()) == "confirmed"
    with pytest.raises(RuntimeError, match="rejected the solver's own proof"):
        prove_loss(position)


def test_a_false_nogood_makes_no_proof(monkeypatch):
    """Here the search claims that a deal is lost because one card is where it was dealt."""
    learn = Prover.learn

    def claim_a_loss(self, state, progress):
        nogoods = learn(self, encode(LOST, Rules())).nogoods[:1] * 0
        nogoods[0, 0] = 1 << int(state[0])
        return Learnt(prover.LOST, 1, 0, nogoods)

    monkeypatch.setattr(Prover, "learn", claim_a_loss)
    assert certify(WINNABLE, Rules()) == "refuted"


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1, passes=1)], ids=str)
def test_no_proof_is_accepted_for_a_winnable_deal_nearby(rules):
    """Nor is it once one of its lemmas has been changed, in the hope of making it fit."""
    rng, tries = random.Random(4), 0
    for position, proof in proved_losses(rules, 16):
        for _, text in offers(position, proof, rules, rng, 16):
            for offer in (text, _mutated(text, rng), _mutated(text, rng)):
                tries += 1
                with pytest.raises(RejectedError):
                    check(offer)
    assert tries > 100


def _mutated(proof, rng):
    head, first, rest = proof.partition("lemma 1:")
    word = rng.choice(list(re.finditer(r" (?:[2-9ATJQK][CDHS]|\d+)\b(?!:)", rest)))
    new = rng.choice(["", f" {rng.choice(NAMES)}", f"{word[0]} {rng.choice(NAMES)}", " 1"])
    return head + first + rest[: word.start()] + new + rest[word.end() :]
