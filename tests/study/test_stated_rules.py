"""The rules that deals state hold in a study, unless its caller gives others."""

import json

import pytest

from solver import InvalidDealError, InvalidOptionError, Limits, Rules, compare, deal, parse, rate

LIMITS = Limits(max_nodes=3000)
STUDIES = pytest.mark.parametrize("study", [rate, compare])


def stating(text, number=42):
    return parse(f"{deal(number)}\n{text}\n")


def rules_of(rows):
    return list(dict.fromkeys((row["draw"], row["passes"], row["take_back"]) for row in rows))


def test_a_position_is_solved_by_the_rules_that_it_states():
    (row,) = rate([stating("draw: 1\npasses: 1")]).summary
    assert (row["draw"], row["passes"], row["lost"]) == (1, 1, 1)


@STUDIES
@pytest.mark.parametrize(
    ("deals", "given", "expected"),
    [
        ([stating("draw: 2\npasses: 4")], None, [(2, 4, True)]),
        ([stating("draw: 2\npasses: 4")], {"draw": 3}, [(3, 4, True)]),
        ([stating("draw: 2\npasses: 4")], Rules(), [(3, None, True)]),
        ("pysol:1-3", None, [(1, None, True)]),
        (["kpat:1", deal("kpat:2")], None, [(1, None, True)]),
        ("kpat:1-3", [{"draw": 1}, {"draw": 3}], [(1, None, True), (3, None, False)]),
        (["kpat:1"], {"draw": 3, "take_back": True}, [(3, None, True)]),
    ],
)
def test_only_what_the_caller_gives_is_changed(study, deals, given, expected):
    assert rules_of(study(deals, rules=given, limits=LIMITS).summary) == expected


@STUDIES
@pytest.mark.parametrize("deals", [[stating("draw: 1"), stating("draw: 2", 7)], ["pysol:1", 5]])
def test_mixed_rules_are_refused_until_the_caller_chooses(study, deals):
    with pytest.raises(InvalidDealError, match="some state draw 1 and others draw"):
        study(deals)
    assert rules_of(study(deals, rules={"draw": 4}, limits=LIMITS).summary) == [(4, None, True)]


def test_a_rule_that_does_not_exist_is_named():
    with pytest.raises(InvalidOptionError, match="jokers"):
        rate("1-2", rules={"jokers": 2})


def test_kpatience_has_no_take_backs_at_draw_3(klondike):
    row = json.loads(klondike("rate", "--deals", "kpat:756", "--draw", 3, "--json").stdout)
    assert (row["take_back"], row["lost"]) == (False, 1)


@pytest.mark.parametrize("command", ["rate", "compare --strategy tips"])
def test_a_file_that_states_vegas_is_scored_so(klondike, command):
    options = *command.split(), "--deals", "-", "--max-nodes", 300, "--workers", 1
    shown = klondike(*options, stdin=f"{deal(1)}\ndraw: 1\nvegas: yes\n").stdout
    assert "1 pass" in shown
    assert "money a game" in shown


@pytest.mark.parametrize("command", ["rate", "compare"])
def test_a_file_of_mixed_rules_is_refused(klondike, command):
    result = klondike(command, "--deals", "-", stdin="kpat:1\n5\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "draw 1 and others draw 3" in result.stderr
