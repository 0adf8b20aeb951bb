from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as reference

from solver import InvalidOptionError
from solver.advice.intervals import rate_interval, wilson
from solver.study import stats
from solver.study.jobs import LOST, MISSING, OPEN, WON, missing_rows
from solver.study.stats import DiscordantPairs, RowTotals


@pytest.mark.parametrize(("wins", "deals"), [(0, 10), (10, 10), (81, 263), (819_371, 1_000_000)])
def test_wilson_matches_scipy(wins, deals):
    expected = reference.binomtest(wins, deals).proportion_ci(method="wilson")
    assert wilson(wins, deals) == pytest.approx(tuple(expected))


def test_unknowns_widen_both_ends_of_a_rate():
    low, high = rate_interval(70, 20, 10)
    assert (low, high) == (wilson(70, 100)[0], wilson(80, 100)[1])


@pytest.mark.parametrize(("first", "second"), [(0, 0), (0, 6), (12, 3), (40, 40), (500, 430)])
def test_mcnemar_is_the_exact_binomial_test(first, second):
    expected = reference.binomtest(first, first + second).pvalue if first + second else 1
    assert stats.mcnemar(DiscordantPairs(first, second, 2000)) == pytest.approx(expected)


@pytest.mark.parametrize(("first", "second"), [(0.1, 0.0), (0.2, 0.1), (0.03, 0.03), (0.5, 0.3)])
def test_the_paired_interval_covers_the_truth_95_times_in_100(first, second):
    deals = 60
    counts = [(a, b, deals - a - b) for a in range(deals + 1) for b in range(deals + 1 - a)]
    chances = reference.multinomial.pmf(counts, deals, [first, second, 1 - first - second])
    covered = 0
    for (a, b, _), chance in zip(counts, chances, strict=True):
        if chance > 1e-7:
            low, high = stats.paired_interval(
                DiscordantPairs(a, b, deals), DiscordantPairs(a, b, deals)
            )
            covered += chance * (low <= first - second <= high)
    assert 0.935 < covered < 0.98


@pytest.mark.parametrize("deals", [1, 20, 10**6, 10**11])
def test_a_paired_interval_is_not_empty_where_the_sides_never_or_always_differ(deals):
    margin = stats.z_score() ** 2 / (deals + stats.z_score() ** 2)
    never, always = DiscordantPairs(0, 0, deals), DiscordantPairs(deals, 0, deals)
    assert stats.paired_interval(never, never) == pytest.approx((-margin, margin))
    assert stats.paired_interval(always, always) == pytest.approx((1 - 2 * margin, 1))


def tally_of(pairs):
    rows = missing_rows(2, len(pairs))
    rows["outcome"] = np.array(pairs).T
    totals = RowTotals(2)
    totals.add(rows)
    return totals


@given(st.lists(st.tuples(*[st.sampled_from([WON, LOST, OPEN, MISSING])] * 2), max_size=3))
def test_a_pair_holds_however_its_unknowns_fall(extra):
    known = [(WON, LOST)] * 9 + [(LOST, WON)] + [(WON, WON)] * 5
    worst, best = tally_of(known + extra).discords(0, 1)
    choices = [[WON, LOST] if each == OPEN else [each] for pair in extra for each in pair]
    intervals, p_values = [], []
    for flat in product(*choices):
        pairs = [
            p for p in known + list(zip(flat[::2], flat[1::2], strict=True)) if MISSING not in p
        ]
        discord = DiscordantPairs(pairs.count((WON, LOST)), pairs.count((LOST, WON)), len(pairs))
        intervals.append(stats.paired_interval(discord, discord))
        p_values.append(stats.mcnemar(discord))
    widest = min(low for low, _ in intervals), max(high for _, high in intervals)
    assert stats.paired_interval(worst, best) == pytest.approx(widest)
    assert stats.paired_p_value(worst, best) == pytest.approx(max(p_values))


def test_holm():
    assert stats.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_a_mean_interval_is_students():
    values = np.array([3.0, 9, 4, 52, 7])
    expected = reference.ttest_1samp(values, 0).confidence_interval()
    assert stats.mean_interval(5, values.sum(), (values**2).sum()) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("points", [5, 1, 0.1])
def test_precision_takes_the_fewest_deals_that_reach_it(points):
    def margin(deals):
        low, high = wilson(deals / 2, deals)
        return 50 * (high - low)

    deals = stats.deals_for_precision(points)
    assert margin(deals) <= points < margin(deals - 1)


@pytest.mark.parametrize("points", [0, -1, 50, float("nan"), "1", True])
def test_an_impossible_precision_is_refused(points):
    with pytest.raises(InvalidOptionError, match="precision"):
        stats.deals_for_precision(points)
