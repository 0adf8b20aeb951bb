"""A deal's difficulty: `grade`, `generate --rising`, and files from before it was added."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from solver import InvalidDealError, Limits, Rules, compare, deal, generate, grade, parse, rate
from solver.study.generate.records import check_generated


@pytest.fixture(scope="module")
def year():
    return generate(365, seed=3, rising=True)


def test_a_rising_set_is_the_same_deals_with_hardly_a_tie(year):
    difficulties = [each.difficulty for each in year]
    assert difficulties == sorted(difficulties)
    assert 0 < difficulties[0] < difficulties[-1] < 1
    assert len(set(difficulties)) > 355
    easy = sorted((each for each in year if each.level == "easy"), key=lambda each: each.number)
    assert easy[:15] == generate(15, levels="easy", seed=3, workers=3)


def test_difficulty_is_what_the_manual_says_by_plain_recomputation():
    rules, deals = Rules(passes=3), "1-12"
    cards, detours = np.zeros((2, 12))
    for player, games in {"plain": 12, "tips": 12, "tuned": 1}.items():
        for seed in range(games):
            study = compare(deals, strategies=player, rules=rules, seed=seed, ceiling=False)
            home, moves = np.array([(row["cards_home"], row["moves"]) for row in study.deals]).T
            cards += (1 - home / 52) / games / 3
            detours += (1 - home / np.maximum(moves, 1)) / games / 3
    rows = list(rate(deals, rules=rules, limits=Limits(max_nodes=10_000)).deals)
    for row, left, idle in zip(rows, cards, detours, strict=True):
        expected = 0.6 * left + 0.3 * row["nodes"] / (row["nodes"] + 100) + 0.1 * idle
        assert grade(deal(row["deal"]), rules=rules).difficulty == pytest.approx(expected, abs=1e-5)


def test_any_deal_is_measured_as_in_a_set(year):
    for each in year[::30]:
        found = grade(each.position)
        assert (found.verdict, found.level) == ("winnable", each.level)
        assert (found.grade, found.difficulty) == (each.grade, each.difficulty)


def test_a_player_outside_the_panel_loses_more_as_it_rises_even_among_hard_deals(year):
    def correlation(deals):
        positions, wins = [each.position for each in deals], np.zeros(len(deals))
        for seed in range(20):
            study = compare(positions, strategies="greedy", seed=seed, ceiling=False)
            wins += [row["won"] for row in study.deals]
        return spearmanr([each.difficulty for each in deals], wins).statistic

    assert correlation(year) < -0.4
    assert correlation([each for each in year if each.level == "hard"]) < -0.15


def test_a_lost_deal_has_no_level_and_a_text_keeps_its_rules():
    lost = grade(parse(f"draw: 1\npasses: 1\n{deal(42)}"))
    assert asdict(lost) == {"verdict": "unwinnable", "level": None, "grade": 0, "difficulty": 1}
    assert grade(deal(42)).verdict == "winnable"


def test_a_deal_left_unknown_has_the_same_difficulty_but_no_level(year):
    unknown = grade(year[-1].position, limits=Limits(max_nodes=5))
    assert (unknown.verdict, unknown.level) == ("unknown", None)
    assert unknown.difficulty == year[-1].difficulty


@pytest.mark.parametrize("given", [deal(1).play("draw"), deal(1).observe(), 1])
def test_only_a_fresh_deal_is_graded(given):
    with pytest.raises(InvalidDealError, match="only a fresh deal"):
        grade(given)


@pytest.mark.parametrize("name", ["set.jsonl", "set.csv"])
def test_a_sorted_file_resumes_and_grows(klondike, tmp_path, name):
    path, whole = tmp_path / name, tmp_path / f"whole-{name}"
    options = "--level", "medium", "--rising", "--count"
    printed = klondike("generate", *options, 9, "--format", name[4:]).stdout
    klondike("generate", *options, 9, "-o", whole)
    for count in (4, 9, 9):
        assert klondike("generate", *options, count, "-o", path).exit_code == 0
    assert path.read_text() == whole.read_text() == printed
    assert sorted(each.name for each in tmp_path.iterdir()) == [name, whole.name]


def test_a_set_that_falls_short_is_still_given_and_sorted(klondike):
    result = klondike("generate", "--count", 30, "--deals", "1-30", "--rising")
    difficulties = [json.loads(line)["difficulty"] for line in result.stdout.splitlines()]
    assert result.exit_code == 2
    assert len(difficulties) > 15
    assert difficulties == sorted(difficulties)


@pytest.mark.parametrize("name", ["generated-1.jsonl", "generated-1.csv"])
def test_a_file_of_version_1_goes_on_as_one_until_it_is_sorted(tmp_path, name):
    """Release 0.2.0 wrote these files."""
    path = Path(shutil.copy(Path(__file__).with_name("data") / name, tmp_path))
    before, rules = path.read_text(), Rules(draw=1, spaces="any")
    found = generate(6, rules=rules, output=path)
    assert path.read_text().startswith(before)
    assert "difficulty" not in path.read_text()
    assert [each.difficulty for each in found] == [
        grade(each.position).difficulty for each in found
    ]
    rising = generate(6, rules=rules, output=path, rising=True)
    assert rising == sorted(found, key=lambda each: each.difficulty)
    assert "difficulty" in path.read_text()
    assert [fault for *_, fault in check_generated(path.read_text())] == [None] * 6
