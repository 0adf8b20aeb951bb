"""`shortest` and the histograms, against plain recomputation through the public API."""

import json

import numpy as np
import pytest
from scipy import stats as reference

from solver import Limits, Rules, compare, deal, rate, read_studies, solve
from solver.study import follow_ups
from solver.study.jobs import WON, missing_rows
from solver.study.packs import merge_rows

RULES, DEALS = Rules(draw=5, passes=4), "1-24"


@pytest.fixture(scope="module")
def shortest():
    return rate(DEALS, rules=RULES, shortest=True)


def test_the_lengths_are_those_that_solve_proves(shortest):
    lengths = [solve(deal(n), rules=RULES, shortest=True).length for n in range(1, 25)]
    wins, (row,) = [length for length in lengths if length], shortest.summary
    assert 3 < len(wins) == row["length_deals"] < 24
    assert [(r["length"], r["length_bound"]) for r in shortest.deals] == [(n, n) for n in lengths]
    assert shortest.deals.to_pandas()["length"].mean() == pytest.approx(row["length"])
    interval = reference.ttest_1samp(wins, 0).confidence_interval()
    assert (row["length_low"], row["length_high"]) == pytest.approx(tuple(interval))
    assert row["length_unsettled"] == 0


def test_unsettled_lengths_widen_the_interval_until_a_larger_budget(
    shortest, tmp_path, monkeypatch
):
    def run(nodes):
        options = {"limits": Limits(max_nodes=nodes), "store": tmp_path / "a.db"}
        return next(iter(rate(DEALS, rules=RULES, shortest=True, **options).summary))

    rough, (exact,) = run(3000), shortest.summary
    assert rough["length_unsettled"] > 0
    assert rough["length_low"] < exact["length_low"] < exact["length"] <= rough["length"]
    with monkeypatch.context() as patch:
        patch.setattr(follow_ups, "solve", None)
        assert run(3000) == rough
    assert run(None)["length"] == exact["length"]
    (stored,) = read_studies(tmp_path / "a.db")
    assert list(stored.histograms) == list(shortest.histograms)


def test_each_bin_counts_the_deals_that_fall_in_it(shortest):
    games = compare("1-300", losses=True, ceiling=False)
    best = rate("1-12", rules=Rules(passes=1), best=True)
    seen = set()
    for study in (shortest, games, best):
        for row in study.histograms:
            measure, group = row["measure"], row["group"]
            values = [
                each[measure]
                for each in study.deals
                if each["label"] == row["label"]
                and group in ("", each.get("verdict"), each.get("cause"))
                and each[measure] is not None
            ]
            inside = sum(row["start"] <= value <= row["end"] for value in values)
            assert (row["deals"], row["of"]) == (inside, len(values))
            assert row["low"] < row["share"] == inside / len(values) <= row["high"]
            seen.add(measure)
        totals = study.histograms.to_pandas().groupby(["label", "measure", "group"])["share"].sum()
        assert np.allclose(totals, 1)
    assert seen == {"nodes", "length", "cards_home", "losing_move"}


def test_the_commands_show_histograms(klondike):
    options = "--deals", "1-5", "--max-nodes", 3000, "--draw", 3, "--workers", 1
    shown = klondike("rate", *options, "--shortest").stdout
    assert "Moves in the shortest win found" in shown
    assert "Search effort" not in shown
    assert "Search effort on winnable deals" in klondike("rate", *options, "--histograms").stdout
    row = json.loads(klondike("compare", *options, "--histograms", "--json").stdout.splitlines()[0])
    assert sum(each["deals"] for each in row["histograms"]) == 5


@pytest.mark.parametrize("order", [1, -1])
def test_two_runs_that_share_a_row_keep_what_each_found(order):
    rows = missing_rows(2, 1)
    rows["outcome"], rows["verified"][0] = WON, 1
    rows["length"][1], rows["later_budget"][1] = 99, 1
    old, new = rows[::order]
    merge_rows(old, new)
    assert old[["verified", "length"]].tolist() == [(1, 99)]
