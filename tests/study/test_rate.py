import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from solver import (
    InvalidDealError,
    InvalidOptionError,
    Limits,
    Rules,
    WorkerError,
    compare,
    deal,
    rate,
    solve,
)
from solver.engine.state import encode
from solver.search.prover import Prover
from solver.study import jobs, solving, workers
from solver.study.errors import ProofError
from solver.study.jobs import WON
from solver.study.results import findings_of
from solver.study.run import read_studies
from solver.study.workers import WorkerPool

LIMITS = Limits(max_nodes=3000)
WORDS = {1: "winnable", 0: "unwinnable", -1: "unknown"}


@pytest.mark.parametrize("family", ["own", "solvitaire", "greenfelt"])
def test_each_row_is_the_provers_answer_for_that_deal(family):
    study = rate(f"{family}:5-64", rules=Rules(), limits=LIMITS)
    prover = Prover(Rules(), LIMITS)
    proofs = [prover.prove(encode(deal(n, family=family), Rules())) for n in range(5, 65)]
    assert [(row["deal"], row["verdict"], row["nodes"]) for row in study.deals] == [
        (number, WORDS[proof.verdict], proof.nodes) for number, proof in enumerate(proofs, 5)
    ]


def test_the_table_search_can_be_chosen_and_is_stored_apart(klondike, tmp_path):
    store = tmp_path / "a.db"
    usual = rate("1-30", rules=Rules(), store=store)
    shown = klondike("rate", "--deals", "1-30", "--draw", 3, "--search", "table", "--store", store)
    _, table = read_studies(store)
    results = [solve(deal(n), search="table", shorten=False) for n in range(1, 31)]
    assert "table search" in shown.stdout
    assert [row["nodes"] for row in table.deals] == [result.nodes for result in results]
    assert [row["nodes"] for row in table.deals] != [row["nodes"] for row in usual.deals]
    assert [row["verdict"] for row in table.deals] == [row["verdict"] for row in usual.deals]


def test_the_tables_agree_with_each_other():
    study = rate(range(1, 301), limits=Limits(max_nodes=200))
    deals, summary = study.deals.to_pandas(), study.summary.to_pandas()
    assert len(deals) == len(study.deals) == 600
    counts = deals.groupby(["draw", "passes"])["verdict"].value_counts()
    for row in summary.itertuples():
        found = counts[row.draw, math.inf]
        assert (row.won, row.lost, row.unknown) == tuple(found[list(WORDS.values())])
        assert row.low < row.won / 300 < (row.won + row.unknown) / 300 < row.high
    wide = deals.pivot(index="deal", columns="draw", values="verdict")
    (pair,) = study.pairs
    assert pair["first_only"] == ((wide[1] == "winnable") & (wide[3] == "unwinnable")).sum() > 0
    assert pair["difference"] == pytest.approx(summary["rate"][0] - summary["rate"][1])


def test_effort_is_never_drawn_from_the_deals_that_implications_left_over():
    study = rate("1-200", limits=LIMITS)
    (one, three), won = study.summary, findings_of(study).spread[WON]
    assert one["won"] > one["implied"] > 100
    assert won.sum(axis=1).tolist() == [0, three["won"]]
    texts = [text.get_text() for text in study.plot().axes[1].texts]
    assert texts[:2] == ["implied: see --no-imply", f"{three['won']} deals"]


def test_a_plot_rests_on_a_searched_sample(klondike, monkeypatch, tmp_path, searches):
    monkeypatch.setattr(solving, "EFFORT_SAMPLE", 100)
    store, picture = tmp_path / "a.db", tmp_path / "a.pdf"
    options = "--deals", "1-200", "--max-nodes", 3000, "--store", store, "--plot", picture
    assert klondike("rate", *options).exit_code == 0
    assert picture.read_bytes().startswith(b"%PDF")
    searches.clear()
    klondike("rate", *options)
    assert not searches
    (study,), fair = read_studies(store), rate("1-100", limits=LIMITS, imply=False)
    sampled, searched = (findings_of(each).spread[WON][0] for each in (study, fair))
    assert (sampled >= searched).all()
    assert 80 < searched.sum() <= sampled.sum() < searched.sum() + 10


def test_hard_deals_wait_until_all_have_had_a_small_budget(monkeypatch, searches, untimed):
    direct = rate("1-200", rules=Rules(), limits=LIMITS)
    searches.clear()
    monkeypatch.setattr(solving, "QUICK_NODES", 100)
    staged = rate("1-200", rules=Rules(), limits=LIMITS)
    budgets = [nodes for _, nodes, count in searches for _ in range(count)]
    assert budgets == [100] * 200 + [3000] * (len(budgets) - 200)
    assert 200 < len(budgets) < 300
    assert untimed(staged.deals) == untimed(direct.deals)


def test_a_deal_that_ran_out_of_time_is_not_searched_again(monkeypatch, searches):
    def time_out(_, proofs):
        return proofs._replace(verdicts=0 * proofs.verdicts - 1, nanoseconds=proofs.nodes + 10**9)

    tamper(monkeypatch, time_out)
    monkeypatch.setattr(solving, "QUICK_NODES", 100)
    (row,) = rate("1-10", rules=Rules(), limits=Limits(timeout=1)).summary
    assert row["unknown"] == sum(count for *_, count in searches) == 10


def test_results_do_not_depend_on_the_workers(monkeypatch, untimed):
    monkeypatch.setattr(solving, "QUICK_NODES", 300)
    options = {"rules": [Rules(draw=1), Rules(), Rules(passes=3)], "limits": LIMITS}
    one = rate("1-300", workers=1, **options)
    with ThreadPoolExecutor(3) as executor:
        others = [rate("1-300", workers=2, **options), rate("1-300", executor=executor, **options)]
    for other in others:
        assert untimed(other.deals) == untimed(one.deals)
        assert list(other.pairs) == list(one.pairs)


def test_a_small_machine_runs_fewer_hard_deals_at_once():
    pool = WorkerPool(None, 8, 5 * 2**30)
    assert [pool.searches_at_once(size * 2**29) for size in (1, 4, 32)] == [8, 2, 1]


def tamper(monkeypatch, change):
    prove = solving._prove
    monkeypatch.setattr(solving, "_prove", lambda job, *rest: change(job, prove(job, *rest)))


@pytest.mark.parametrize("cut", [slice(1, None), slice(-1)], ids=["illegal", "unfinished"])
def test_verify_catches_a_false_win(monkeypatch, cut):
    tamper(monkeypatch, lambda _, p: p._replace(lines=[line[cut] for line in p.lines]))
    with pytest.raises(ProofError, match="does not replay"):
        rate("1-20", limits=LIMITS, verify=True)


def test_verdicts_that_contradict_each_other_stop_the_study(monkeypatch):
    def lose_at_draw_1(job, proofs):
        return proofs._replace(verdicts=proofs.verdicts * np.int8(job.rules.draw != 1))

    tamper(monkeypatch, lose_at_draw_1)
    with pytest.raises(ProofError, match=r"deal \d+ at draw 1.* contradicts its win at draw 3"):
        rate("1-20", limits=LIMITS, imply=False)


def test_a_verdict_that_contradicts_a_stored_one_stops_the_study(monkeypatch, tmp_path):
    options = {"rules": Rules(), "limits": LIMITS, "store": tmp_path / "a.db"}
    rate("1-5", **options)
    tamper(monkeypatch, lambda _, proofs: proofs._replace(verdicts=0 * proofs.verdicts))
    with pytest.raises(ProofError, match="contradicts an earlier verdict"):
        rate("1-5", verify=True, **options)


def test_precision_chooses_the_deals_beforehand():
    options = {"rules": Rules(draw=13), "limits": LIMITS, "precision": 5}
    (row,) = rate("solvitaire:101-9999", **options).summary
    assert (row["deals"], row["source"]) == (381, "solvitaire:101-481")
    assert len(rate(**options).deals) == 381


def test_positions_can_be_given():
    listed = rate([deal(n) for n in range(1, 31)], limits=LIMITS)
    numbered = rate("1-30", limits=LIMITS)
    assert [row["nodes"] for row in listed.deals] == [row["nodes"] for row in numbered.deals]


@pytest.mark.parametrize(
    "deals",
    [
        [10, 20, 30],
        range(10, 31, 10),
        np.array([10, 20, 30], np.uint8),
        pd.Series([10.0, 20.0, 30.0], index=[5, 4, 3]),
        ("10", "20", "30"),
    ],
    ids=lambda deals: type(deals).__name__,
)
@pytest.mark.parametrize(("study", "field"), [(rate, "nodes"), (compare, "moves")])
def test_deal_numbers_can_be_listed(deals, study, field):
    options = {"rules": Rules(), "limits": LIMITS}
    listed, all_30 = (study(each, **options).deals.to_pandas() for each in (deals, "1-30"))
    expected = all_30[all_30["deal"] % 10 == 0].reset_index()
    assert listed[["deal", field]].equals(expected[["deal", field]])


def test_a_mixed_list_names_each_deal():
    study = rate([7, "solvitaire:22", deal(3)], rules=Rules(), limits=LIMITS)
    assert [row["deal"] for row in study.deals] == ["7", "solvitaire:22", "place 3"]


def test_a_coarse_thread_clock_does_not_shorten_times(monkeypatch):
    step, times = 15_625_000, np.array([1_000_000, 3_000_000])
    readings = iter([0, 0, step, step, 5 * step])
    monkeypatch.setattr(time, "thread_time_ns", lambda: next(readings))
    monkeypatch.setattr(jobs, "_thread_clock_step", cache(jobs._thread_clock_step.__wrapped__))
    assert jobs._thread_clock_step() == step
    assert jobs.cpu_share(times, step).sum() == times.sum()
    assert jobs.cpu_share(100 * times, step).sum() == 4 * step  # A busy machine still shows.


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    with monkeypatch.context() as patch, workers.process_pool(1):
        patch.setattr(sys, "platform", "win32")
        with workers.process_pool(100) as pool:
            assert pool.size == 61


def test_an_executor_with_other_code_is_refused(monkeypatch):
    digests = count()
    monkeypatch.setattr(workers, "code_digest", lambda: f"0.1.0+{next(digests)}")
    with ThreadPoolExecutor(1) as executor, pytest.raises(WorkerError, match="another version"):
        rate("1-5", executor=executor)


def test_the_last_deal_numbers_do_not_overflow():
    study = rate(range(2**63 - 3, 2**63), rules=Rules(), limits=LIMITS)
    assert [row["deal"] for row in study.deals] == [2**63 - 3, 2**63 - 2, 2**63 - 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deals": []}, "empty"),
        ({"deals": np.ones((2, 52), int)}, "must be a range"),
        ({"deals": 1000}, "must be a range"),
        ({"deals": [1, 2.5]}, "item 2 of deals: a deal number must be"),
        ({"deals": [True]}, "a deal number must be"),
        ({"deals": ["1-5"]}, "not a deal number"),
        ({"deals": [deal(1).play("draw")]}, "part-played"),
        ({"deals": "1-100", "precision": 1}, "needs 9,600 deals"),
        ({"rules": []}, "one or more Rules"),
        ({"rules": [1, 3]}, "one or more Rules"),
        ({"limits": 5}, "must be a Limits"),
        ({"workers": 0}, "workers"),
        ({"executor": "fast"}, "executor"),
        ({"search": "best"}, "search must be"),
        ({"search": "learning", "rules": Rules(spaces="any")}, "cannot play"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((InvalidOptionError, InvalidDealError), match=message):
        rate(**options)


def test_a_closed_executor_is_named():
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    with pytest.raises(WorkerError, match="no more tasks"):
        rate("1-5", executor=executor)


def test_a_clock_needs_a_line_that_fits_or_a_proof_that_none_does():
    paces = [Rules(clock=300, pace=pace) for pace in (1, 3, 6)]
    options = {"rules": [Rules(), *paces], "limits": Limits(max_nodes=20_000), "verify": True}
    free, fast, slow, hopeless = rate("1-12", imply=False, **options).summary
    assert free["won"] == fast["won"] > slow["won"] > hopeless["won"] == 0
    assert hopeless["lost"] > free["lost"]  # 50 moves cannot bring 52 cards home.
    assert slow["verified"] == slow["won"]


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "reference/studies.md").read_text("utf-8")
    names = {}
    exec(manual.split("```python")[1].split("```")[0].replace("1-1000", "1-30"), names)
    assert names["unwinnable"]
    assert [len(names[name].summary) for name in ("study", "games", "orders")] == [2, 2, 4]
