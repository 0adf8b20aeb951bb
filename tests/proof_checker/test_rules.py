"""Each rule of inference, against the plain rules and the exhaustive search."""

from itertools import chain
from pathlib import Path

import pytest

from solver import Rules, proof_checker
from tests.proof_checker.moments import RULES, logic_of
from tests.proof_checker.trials import (
    false_lemmas,
    false_steps,
    refuted_wins,
    small_games,
    widest_lemmas,
)

GAMES = 3


@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.parametrize("trial", [false_steps, refuted_wins, false_lemmas])
def test_no_rule_says_what_is_not_so(trial, rules):
    assert list(trial(proof_checker.Logic, rules, GAMES)) == []


def test_the_small_games_put_lemmas_to_the_test():
    """A lemma can only be caught in a game that also has moments from which it can be won."""
    lemmas = [
        lemma
        for rules in RULES
        for first, moments, won in small_games(rules)
        if won
        for lemma in widest_lemmas(logic_of(first.position, rules), moments)
    ]
    assert len(lemmas) >= 5


ANY, TURNED, TIMED = Rules(), Rules(draw=3, take_back=False), Rules(draw=1, passes=1)
# Each rule claims a little too much: the text changed, its new text, and rules that show it.
BREAKS = {
    "a king at the bottom stays": ("& ~(bottoms & KINGS) |", "|", ANY),
    "the last card is far": (" + order[-1:])", ")", ANY),
    "the waste's top is far": ("game.waste[-1:] + ", "", ANY),
    "this pass is ignored": (" + game.stock[game.draw - 1 :: game.draw]", "", ANY),
    "a covered king stays": ("|= covered & self.start.stay", "|= covered", ANY),
    "a card just moved is held": ("held | stay | covered,", "held | stay | moved | covered,", ANY),
    "six columns": ("COLUMNS - blocked", "COLUMNS - 1 - blocked", ANY),
    "a king at home takes a column": ("out = gone & held", "out = gone & (held | KINGS)", ANY),
    "a card at home takes a parent": ("(rivals & out).bit", "(rivals & gone).bit", ANY),
    "a staying card carries none": ("(stay | moved) & self.talon |", "stay |", ANY),
    "a card just moved carries none": ("& self.talon | home)", "& self.talon | moved | home)", ANY),
    "one spare parent is none": ("if spare > 0:", "if spare > 1:", ANY),
    "a placeless card carries none": ("~(others & self.talon)", "~others", ANY),
    "a placeless card is home": ("spread(others & gone,", "spread(others,", ANY),
    "a card in a column is placeless": ("others = rivals & ~out", "others = rivals", ANY),
    "an absent parent carries": ("carrying |= parents & present", "carrying |= parents", ANY),
    "every carrier is gone": ("facts.gone | carrying & self.talon", "facts.gone | carrying", ANY),
    "one case will do": ("return all(case is None", "return any(case is None", ANY),
    "a card at home is split": ("card & known.gone & known.held &", "card & known.gone &", ANY),
    "no card is taken back": ("home = 0 if self.take_back else home", "pass", ANY),
    "far is for good": ("far = self.still_far(far, stay, gone)", "pass", TURNED),
    "the latest move sets the time": ("time = min(move", "time = max(move", TIMED),
    "held cards never go home": ("free & held & ~(held <<", "free & stay & ~(held <<", ANY),
    "a card waits for the rank below": ("(held << RANK |", "(held << RANK | held << 3 |", ANY),
    "one pass fewer": ("time[0] > self.last_pass", "time[0] >= self.last_pass", TIMED),
    "a play leaves all far": ("if card & stay & self.talon else far", "if 0 else far", ANY),
    "a card at home is held": ("held & ~card if goes_home else held", "held", ANY),
    "a card laid is home": (
        "AND_LOWER[card] if goes_home else home",
        "AND_LOWER[card]",
        ANY,
    ),
    "a card covers itself": ("self.order[place:turned]", "self.order[place - 1 : turned]", TIMED),
    "the next card covers": (
        "self.order[place:turned]",
        "self.order[place : turned + 1]",
        TIMED,
    ),
    "a card is turned later": ("max(turned, place)", "max(turned, place + 1)", TIMED),
    "unknown cards stay": ("(ahead & stay).bit_count(),", "(ahead & ~gone).bit_count(),", ANY),
    "unknown cards go": (
        ", (ahead & ~gone).bit_count()",
        ", (ahead & stay).bit_count()",
        ANY,
    ),
    "a far card needs no cover": ("not (cover & stay and ", "not (", ANY),
    "any later card is a cover": ("while cover & gone:", "while cover & ~stay:", ANY),
    "the last card stays far": ("not (after & stay and self", "not (self", ANY),
    "the card under a play is far": ("if after & self.before[played] & stay else 0", "", ANY),
    "turning on is ignored": ("elif card & facts.far or", "elif True or", ANY),
    "new passes are ignored": (" and self.is_passed_over(before, stay, gone)", "", ANY),
    "a lemma holds at any time": ("lemma.time <= self.time and not", "not", TIMED),
}


@pytest.mark.parametrize("name", BREAKS)
def test_a_rule_that_claims_too_much_is_caught(name):
    old, new, rules = BREAKS[name]
    source = Path(proof_checker.__file__).read_text()
    assert source.count(old) == 1
    broken = {"__name__": "broken"}
    exec(source.replace(old, new), broken)
    trials = (trial(broken["Logic"], rules, 12) for trial in (false_steps, refuted_wins))
    assert next(chain.from_iterable(trials), None)
