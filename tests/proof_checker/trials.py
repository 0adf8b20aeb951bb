"""Ways to catch a rule of inference saying what is not so. Each yields the faults that it finds."""

import random
from functools import cache

from solver.engine.state import encode
from solver.proof_checker import KINGS, PARENTS, Facts, each
from solver.search.prover import LOST, WON
from tests.proof_checker.moments import (
    Moment,
    logic_of,
    small_positions,
    some_of,
    starts,
    wander,
    winning_line,
)
from tests.search.positions import exhaust

SETS = Facts._fields[:-1]


@cache
def random_moments(rules, games):
    """Games, each as its start and some moments with every move that can be made at them."""
    rng, found = random.Random(str(rules)), []
    for first in starts(rules, rng, games):
        moments = [first, *wander(first, rng, 90)][::2] + winning_line(first)[::6]
        found.append((first, [(m, [(x, m.after(x).facts) for x in m.moves()]) for m in moments]))
    return found


def false_steps(logic_type, rules, games):
    """Whatever the checker works out from true facts must be true, now and after the next move."""
    rng = random.Random(1)
    for first, moments in random_moments(rules, games):
        logic = logic_of(first.position, rules, logic_type)
        if logic.start != first.facts:
            yield "START"
        for moment, moves in moments:
            for facts in (moment.facts, *(some_of(moment.facts, rng) for _ in range(3))):
                yield from _false_steps(logic, moment, moves, facts)


def _false_steps(logic, moment, moves, facts):
    facts = logic.completed(facts)
    if not moment.facts.imply(facts):
        yield "ORDER"
    room, known = logic.room(facts), logic.deduced(facts)
    if room is None or room.carrying & ~moment.carriers():
        yield "COUNTING"
    if known is None or not moment.facts.imply(known):
        yield "CARRIER"
        return
    known = known._replace(moved=0, far=logic.still_far(known.far, known.stay, known.gone))
    wants_all_far = Facts(0, 0, 0, 0, logic.talon, 0, (0, 0))  # No move leads to this.
    foreseen = list(logic.first_moves(known, [wants_all_far] if logic.talon else []))
    for move, truth in moves:
        if known.stay & ~truth.stay or known.held & ~truth.held:
            if not any(map(truth.imply, foreseen)):
                yield f"BLOCKED, TURNING or FAR AFTER A PLAY: {move}"
        elif known.far & ~truth.far:
            yield f"STILL FAR: {move}"


@cache
def winning_lines(rules, games):
    rng = random.Random(f"wins {rules}")
    return [line for first in starts(rules, rng, games) if (line := winning_line(first))]


def refuted_wins(logic_type, rules, games):
    """No moment of a win may be refuted, even if every move off its line is said to lose."""
    rng = random.Random(2)
    for line in winning_lines(rules, games):
        logic = logic_of(line[0].position, rules, logic_type)
        for index in rng.sample(range(len(line)), min(len(line), 25)):
            later = [moment.facts for moment in line[index:]]
            for facts in (later[0], logic.completed(some_of(later[0], rng))):
                premises = _off_the_line(logic, facts, later, rng)
                if logic.follows_by_deadlock(facts, premises):
                    yield "DEADLOCK"
                for card in each(facts.gone & ~KINGS):
                    if logic.follows_by_split(facts, card, _cases_off(logic, facts, card, later)):
                        yield "SPLIT"


def _off_the_line(logic, facts, later, rng):
    """Lemmas that would help to refute the facts, and that no later moment of the win fits."""
    helpful = [facts._replace(time=(facts.time[0] + 1, 0)), facts._replace(moved=0)]
    helpful += [facts._replace(time=(facts.time[0], turned)) for turned in range(25)]
    for truth in later[1:30]:  # What the line does, were some card still home or still far.
        helpful += [truth._replace(moved=0, held=0, home=facts.home, far=0, time=(0, 0))]
        helpful += [truth._replace(moved=0, held=0, home=0, far=card) for card in each(facts.far)]
    for after in logic.first_moves(facts._replace(moved=0), []):
        helpful += [after, some_of(after, rng)]
    return [lemma for lemma in helpful if not any(truth.imply(lemma) for truth in later)]


def _cases_off(logic, facts, card, later):
    cases = [logic.with_carriers(facts, parent) for parent in each(PARENTS[card])]
    return [case for case in cases if not later[0].imply(case)]


@cache
def small_games(rules):
    """Small games, each with some of its moments and the facts of those that are part of a win."""
    rng, games = random.Random(f"small {rules}"), []
    for position, is_won in small_positions(rules):
        first = Moment.first(position, rules)
        moments = {m.facts: m for _ in range(3) for m in (first, *wander(first, rng, 5))}
        states = [encode(moment.position, rules) for moment in moments.values()]
        verdicts = exhaust(states, 300) if is_won else [LOST] * len(states)
        won = [facts for facts, verdict in zip(moments, verdicts, strict=True) if verdict == WON]
        games.append((first, list(moments), won + [m.facts for m in winning_line(first)]))
    return games


def widest_lemmas(logic, moments):
    """Lemmas for the moments, each with as few facts as the checker will accept."""
    lemmas = []
    for facts in sorted(moments, key=lambda facts: facts.stay.bit_count()):
        if any(map(facts.imply, lemmas)) or not logic.follows_by_deadlock(facts, lemmas):
            continue
        changes = [(name, card) for name in SETS for card in each(getattr(facts, name))]
        for name, card in [*changes[::-1], ("time", None)]:
            less = facts._replace(**{name: getattr(facts, name) ^ card if card else (0, 0)})
            whole = logic.completed(less._replace(far=less.far & less.stay))
            if whole == logic.completed(facts) or logic.follows_by_deadlock(whole, lemmas):
                facts = less._replace(far=whole.far)
        lemmas.append(logic.completed(facts))
    return lemmas


def false_lemmas(logic_type, rules, games):
    """No lemma may fit a moment from which the exhaustive search wins."""
    for first, moments, won in small_games(rules)[: 6 * games]:
        lemmas = widest_lemmas(logic_of(first.position, rules, logic_type), moments)
        yield from ("A FALSE LEMMA" for lemma in lemmas for facts in won if facts.imply(lemma))
