"""Fitting points, against plain recomputation through `compare`."""

import json

import pytest

from solver import InvalidOptionError, Rules, compare, tune
from solver.players.rule_based.points import Points, find_weights, read_points

MINE = 'version = 1\nstart = "none"\n[points]\nuncovers = 0\nalways.waste_home = 2.5\n'


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(MINE)


def test_the_gain_is_the_one_that_compare_finds():
    rules = Rules(draw=1, passes=3)
    result = tune("mine.toml", free="all", rules=rules, stock_known=True, steps=20, test_deals=2000)
    result.save("fitted.toml")
    players = ["fitted.toml", "mine.toml"]
    study = compare("1-2000", strategies=players, rules=rules, stock_known=True, ceiling=False)
    (pair,) = study.pairs
    expected = [row["won"] / 2000 for row in study.summary]
    expected += [pair[name] for name in ("difference", "low", "high")]
    figures = [result.after, result.before, result.gain, result.low, result.high]
    assert figures == pytest.approx(expected)
    assert result.low > 0.05
    assert "are better" in str(result)


def test_only_the_freed_points_move():
    start = read_points("mine.toml").table(Rules())
    for free, names in ((None, ["uncovers", "always.waste_home"]), (["king.waste_to_column"],) * 2):
        tune("mine.toml", free=free, steps=20, test_deals=10).save("fitted.toml")
        kinds, questions = (read_points("fitted.toml").table(Rules()) != start).nonzero()
        moved = sorted(zip(questions, kinds, strict=True))
        assert moved == find_weights(names)


def test_no_steps_write_out_the_points_of_tuned():
    rules = Rules(draw=1)
    result = tune("tuned", free="all", rules=rules, steps=0, test_deals=100)
    result.save("fitted.toml")
    assert (read_points("fitted.toml").table(Rules()) == Points("tuned").table(rules)).all()
    assert result.low < result.gain == 0 < result.high
    assert "not clearly better" in str(result)


def test_the_seed_decides_the_fit():
    fits = [tune("mine.toml", steps=2, test_deals=2, seed=seed).points for seed in (1, 1, 2)]
    assert fits[0] == fits[1] != fits[2]


def test_the_command_fits_for_the_vegas_score(klondike):
    flags = ["--free", "all", "--vegas", "--steps", 20, "--test-deals", 2000, "--json"]
    result = json.loads(klondike("tune", "mine.toml", "-o", "fitted.toml", *flags).stdout)
    study = compare("1-2000", strategies=["mine.toml", "fitted.toml"], vegas=True, ceiling=False)
    assert [result["before"], result["after"]] == pytest.approx([r["vegas"] for r in study.summary])
    assert result["passes"] == 3
    assert 0 < result["low"] < result["gain"] < result["high"]


def test_with_no_output_the_command_prints_a_points_file(klondike, tmp_path):
    text = klondike("tune", "mine.toml", "--steps", 0, "--test-deals", 10).stdout
    (tmp_path / "printed.toml").write_text(text)
    assert read_points("printed.toml") == read_points("mine.toml")
    assert (tmp_path / "mine.toml").read_text() == MINE
    for output in ("absent/fitted.toml", "fitted.txt"):
        assert "must be a .toml file" in klondike("tune", "mine.toml", "-o", output).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "tuned"}, "no points are free"),
        ({"start": "tips"}, "cannot read 'tips'"),
        ({"start": 3}, "start must be"),
        ({"free": []}, "no points are free"),
        ({"free": "kings"}, "did you mean king"),
        ({"free": "king.turn"}, "not of 'turn'"),
        ({"rules": [Rules()]}, "must be a Rules"),
        ({"steps": -1}, "steps must be"),
        ({"test_deals": 10**12}, "test_deals must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InvalidOptionError, match=message):
        tune(**{"start": "mine.toml", **options})
