"""Measure proofs of a loss, and try to get false ones past the checker.

    python -m benchmarks.proofs sizes     how long proofs are, and take to write and to check
    python -m benchmarks.proofs control   offer true proofs for winnable games that differ a little
    python -m benchmarks.proofs rules     the tests' trials of each rule of inference, at length

The last two end with status 1 if the checker accepts anything false.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import click
import numpy as np

from solver import Card, NoProofError, Position, Rules, deal, prove_loss, solve
from solver.formats.line import deal_line
from solver.game.position import all_cards
from solver.proof_checker import Logic, RejectedError, check

RULES = [
    Rules(draw=3),
    Rules(draw=1),
    Rules(draw=7),
    Rules(draw=3, take_back=False),
    Rules(draw=1, passes=1),
    Rules(draw=1, passes=3),
]
FIRST_DEAL = 2_000_001
LONGEST_OFFER = 20_000  # Characters. A longer proof takes long to reject, and tests no more.


def verdict(position: Position, rules: Rules) -> str:
    """A win has been replayed by the plain rules."""
    return solve(position, rules=rules, shorten=False).verdict


def lost_deals(rules: Rules) -> Iterator[Position]:
    return (p for p in map(deal, count(FIRST_DEAL)) if verdict(p, rules) == "unwinnable")


def proved_losses(rules: Rules, number: int | None = None) -> Iterator[tuple[Position, str]]:
    proofs = ((position, prove_loss(position, rules=rules)) for position in lost_deals(rules))
    return islice((pair for pair in proofs if len(pair[1]) <= LONGEST_OFFER), number)


def offers(
    position: Position, proof: str, rules: Rules, rng: random.Random, swaps: int = 80
) -> Iterator[tuple[str, str]]:
    """A proof, altered to speak of winnable games: each kind of change, and the text."""
    head, _, lemmas = proof.partition("lemma 1:")
    named = sorted(set(re.findall(r"\b[2-9ATJQK][CDHS]\b", lemmas)))
    for _ in range(swaps):
        cards = [card for card in all_cards(position) if card]
        one, other = Card.parse(rng.choice(named)), rng.choice(cards)
        swapped = Position.from_cards([{one: other, other: one}.get(c, c) for c in cards])
        if verdict(swapped, rules) == "winnable":
            start = head.replace(deal_line(position), deal_line(swapped)) + "lemma 1:"
            renamed = lemmas.replace(str(one), "?").replace(str(other), str(one))
            yield "two cards swapped", start + lemmas
            yield "swapped in the lemmas too", start + renamed.replace("?", str(other))
    for old, new, changed in _other_rules(rules):
        if verdict(position, changed) == "winnable":
            yield "one rule changed", proof.replace(old, new)


def _other_rules(rules: Rules) -> Iterator[tuple[str, str, Rules]]:
    for draw in {rules.draw - 1, rules.draw + 1} - {0}:
        yield f"draw: {rules.draw}", f"draw: {draw}", replace(rules, draw=draw)
    if rules.passes:
        more = rules.passes + 1
        yield f"passes: {rules.passes}", f"passes: {more}", replace(rules, passes=more)
    if not rules.take_back:
        yield "take back: no", "take back: yes", replace(rules, take_back=True)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--losses", default=500, help="For each set of rules.")
def sizes(losses: int) -> None:
    print(
        "rules | proved | lemmas: median, mean, 99th percentile, most | ms to write | ms to check"
    )
    for rules in RULES:
        lemmas, writing, checking = [], 0.0, 0.0
        for position in islice(lost_deals(rules), losses):
            started = time.process_time()
            try:
                proof = prove_loss(position, rules=rules)
            except NoProofError:
                continue
            written = time.process_time()
            lemmas.append(check(proof)[1])
            checked = time.process_time() - written
            # `prove_loss` checks the proof too.
            writing, checking = writing + written - started - checked, checking + checked
        spread = np.median(lemmas), np.mean(lemmas), np.percentile(lemmas, 99), max(lemmas)
        times = (f"{1000 * seconds / len(lemmas):.1f}" for seconds in (writing, checking))
        shown = f"{len(lemmas)} of {losses}", ", ".join(f"{n:.0f}" for n in spread)
        print(rules, *shown, *times, sep=" | ", flush=True)


@main.command()
@click.option("--tries", default=102_000, help="In all, shared among the sets of rules.")
def control(tries: int) -> None:
    accepted, faults = 0, Counter[str]()
    for rules in RULES:
        rng, kinds = random.Random(str(rules)), Counter[str]()
        every = (offer for loss in proved_losses(rules) for offer in offers(*loss, rules, rng))
        for kind, text in islice(every, tries // len(RULES)):
            kinds[kind] += 1
            try:
                check(text)
            except RejectedError as error:
                faults[str(error).partition(": ")[2]] += 1
            else:
                accepted += 1
                print(f"ACCEPTED:\n{text}")
        print(rules, dict(kinds), sep=" | ", flush=True)
    for fault, times in faults.most_common():
        print(f"{times:,} rejected: {fault}")
    print(f"{accepted} of {tries // len(RULES) * len(RULES):,} false proofs were accepted.")
    raise SystemExit(accepted > 0)


@main.command("rules")
@click.option("--games", default=40, help="For each set of rules.")
def rules_of_inference(games: int) -> None:
    from tests.proof_checker import moments, trials

    faults = Counter[str]()
    for rules in moments.RULES:
        for trial in (trials.false_steps, trials.refuted_wins, trials.false_lemmas):
            faults.update(trial(Logic, rules, games))
        print(rules, dict(faults) or "no fault", sep=" | ", flush=True)
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
