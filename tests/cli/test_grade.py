"""`klondike grade`."""

import json

from solver import deal, grade


def test_each_deal_gets_a_line_and_the_figures_of_python(klondike):
    rows = [json.loads(line) for line in klondike("grade", "1-3", "--json").stdout.splitlines()]
    assert [(row["name"], row["difficulty"]) for row in rows] == [
        (str(number), grade(deal(number)).difficulty) for number in (1, 2, 3)
    ]
    assert (
        f"easy, difficulty {rows[2]['difficulty']:.3f}, grade 0.861" in klondike("grade", 3).stdout
    )


def test_stated_rules_hold_unless_a_flag_changes_them(klondike):
    assert "(draw 1," in klondike("grade", "kpat:756").stdout
    assert "unwinnable, difficulty 1.000" in klondike("grade", "kpat:756", "--draw", 3).stdout


def test_a_game_under_way_is_refused_before_anything_is_printed(klondike):
    result = klondike("grade", 1, "-", stdin=str(deal(2).play("draw")))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "only a fresh deal" in result.stderr
