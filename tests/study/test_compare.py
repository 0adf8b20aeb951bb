import re
import threading
from pathlib import Path

import numpy as np
import pytest

from solver import InvalidOptionError, Limits, Rules, StrategyError, compare, deal, rate
from solver.formats.families import DealRange
from solver.players import referee
from solver.players.loading import versioned
from solver.players.rule_based.switches import TIPS
from solver.players.strategies import find_strategy
from solver.search.tuning import FEATURES, ORDERS
from solver.study import solving, stats, workers
from solver.study.errors import ProofError
from solver.study.playing import PlayWork
from solver.study.run import read_studies

LIMITS = Limits(max_nodes=2000)
BOTH_DRAWS = [Rules(draw=1), Rules(draw=3)]


def test_the_summary_is_of_the_games_that_the_strategy_plays():
    rules, options = Rules(draw=1), {"stock_known": True, "seed": 7}
    study = compare("1-300", strategies="greedy", rules=rules, limits=LIMITS, **options)
    games = find_strategy("greedy").play(DealRange("own", 1, 300).codes(), rules, **options)
    (row,), (solved,) = study.summary, rate("1-300", rules=rules, limits=LIMITS).summary
    assert (row["games"], row["won"], row["stock_known"]) == (300, games.won.sum(), True)
    assert row["vegas"] == pytest.approx(5 * games.home.mean() - 52)
    assert row["vegas_low"] < row["vegas"] < row["vegas_high"]
    assert row["moves"] == pytest.approx(games.moves.mean())
    assert row["moves_won"] == pytest.approx(games.moves[games.won].mean())
    assert (row["ceiling"], row["ceiling_high"]) == (solved["rate"], (300 - solved["lost"]) / 300)
    assert study.deals.to_pandas()["cards_home"].tolist() == games.home.tolist()


def test_pairs_are_corrected_for_their_number():
    players = ["random", "greedy", "tips"]
    pairs = list(compare("1-300", strategies=players, rules=BOTH_DRAWS, ceiling=False).pairs)
    assert len(pairs) == 2 * 3 + 3
    discords = [stats.DiscordantPairs(p["first_only"], p["second_only"], 300) for p in pairs]
    assert [p["p_value"] for p in pairs] == stats.holm([stats.mcnemar(d) for d in discords])
    for pair, discord in zip(pairs, discords, strict=True):
        low, high = stats.paired_interval(discord, discord)
        assert pair["low"] < low < pair["difference"] < high < pair["high"]


def test_games_do_not_depend_on_the_workers(untimed):
    one, two = (compare("1-500", workers=count, ceiling=False) for count in (1, 2))
    assert untimed(one.deals) == untimed(two.deals)


def test_an_ablation_measures_each_tip_alone_and_among_the_others(tmp_path):
    study = compare("1-200", ablate=True, ceiling=False, store=tmp_path / "a.db")
    rates = {row["strategy"]: row["rate"] for row in study.summary}
    effects = {(row["tip"], row["setting"]): row["difference"] for row in study.ablation}
    assert len(effects) == 2 * len(TIPS)
    assert effects["3", "alone"] == pytest.approx(rates["plain+3"] - rates["plain"])
    assert effects["1", "with the others"] == pytest.approx(rates["tips"] - rates["tips-1"])
    assert len(study.pairs) == 1
    (reported,) = read_studies(tmp_path / "a.db")
    assert list(reported.ablation) == list(study.ablation)
    assert list(reported.pairs) == list(study.pairs)


def defined(body):
    """A function as a notebook's cell would define it."""
    names = {}
    exec(f"def mine(seen, rng):\n    return {body}", names)
    return names["mine"]


IDLE, TURNING = defined("None"), defined("'draw' if seen.stock else None")


@pytest.fixture
def moves(tmp_path, monkeypatch):
    """Compares into one store, and gives the mean moves and the number of games really played."""
    played, play = [], PlayWork._play

    def record(self, index, batch, control):
        played.extend(batch.numbers)
        return play(self, index, batch, control)

    def run(strategy, deals="1-6", **options):
        played.clear()
        store = tmp_path / "a.db"
        (row,) = compare(deals, strategies=strategy, store=store, ceiling=False, **options).summary
        return row["moves"], len(played)

    monkeypatch.setattr(PlayWork, "_play", record)
    return run


def test_a_strategy_without_a_version_never_keeps_an_old_score(moves, tmp_path, caplog):
    data = tmp_path / "policy.txt"

    def mine(seen, rng):
        return data.read_text() or None if seen.stock else None

    for policy, mean in (("", 0), ("draw", 8)):
        data.write_text(policy)
        assert moves(mine) == (mean, 6)
    assert "add --resume" in caplog.text
    rows = [row for study in read_studies(tmp_path / "a.db") for row in study.summary]
    assert [(r["strategy"], r["moves"]) for r in rows] == [("mine (earlier code)", 0), ("mine", 8)]


def test_resume_goes_on_with_the_latest_games_of_that_name(moves):
    assert moves(IDLE, resume=True) == (0, 6)
    assert moves(TURNING) == (8, 6)
    assert moves(TURNING, "1-10", resume=True) == (8, 4)
    assert moves(TURNING, seed=1, resume=True) == moves({"other": TURNING}, resume=True) == (8, 6)


def test_a_version_resumes_by_itself_and_only_its_own_games(moves, caplog):
    first, second = versioned(IDLE, 1), versioned(TURNING, 2)
    assert [moves(first), moves(first)] == [(0, 6), (0, 0)]
    assert moves(second, resume=True) == (8, 6)
    assert moves(first) == (0, 0)
    assert moves(first, seed=1) == moves(first, stock_known=True) == (0, 6)
    assert not caplog.text


@pytest.mark.parametrize(
    ("body", "message"), [("1 / 0", "ZeroDivisionError"), ("'recycle'", "stock is not empty")]
)
def test_a_strategys_fault_is_reported_with_the_deal(body, message):
    with pytest.raises(StrategyError, match=f"(?s)deal solvitaire:7, draw 3.*{message}"):
        compare("solvitaire:7-9", strategies=defined(body))


def test_a_strategy_that_does_not_answer_is_named_with_its_deal_and_move(monkeypatch):
    notices, told = [], threading.Event()

    def stuck(seen, rng):
        if seen.shown == deal(20).shown and len(seen.waste) == 6:
            told.wait(60)
        return "draw" if seen.stock else None

    def notify(text):
        notices.append(text)
        told.set()

    monkeypatch.setattr(referee, "SLOW_SECONDS", 0.5)
    monkeypatch.setattr(workers, "notify", notify)
    compare([10, 20, 30], strategies=stuck, ceiling=False, workers=1)
    assert re.match(r"Still waiting for deal 20, .*'stuck'.* at move 3 ", notices[-1])


def test_functions_of_one_name_must_be_told_apart():
    first, second = IDLE, TURNING
    with pytest.raises(InvalidOptionError, match="2 strategies are called 'mine'"):
        compare("1-2", strategies=[first, second])
    study = compare("1-2", strategies={"a": first, "b": second}, ceiling=False)
    assert [(row["strategy"], row["moves"]) for row in study.summary] == [("a", 0), ("b", 8)]


def test_a_game_too_long_for_the_clock_is_lost():
    rules = [Rules(), Rules(clock=260)]
    games = compare("1-300", strategies="tips", rules=rules, ceiling=False).deals.to_pandas()
    free, timed = (rows.set_index("deal") for _, rows in games.groupby("clock", sort=False))
    assert timed["won"].equals(free["won"] & (free["moves"] <= 130))
    assert timed["won"].sum() < free["won"].sum()


def test_the_ceiling_obeys_the_clock():
    free, timed = compare("1-10", strategies="tips", rules=[Rules(), Rules(clock=100)]).summary
    assert free["ceiling"] > 0.5
    assert timed["ceiling"] == timed["ceiling_high"] == 0


def test_orders_are_compared_on_won_and_lost_deals_apart():
    orders = {"default": "default", "mine": {"depth": -50}}
    study = compare("1-150", orderings=orders, limits=LIMITS)
    deals = study.deals.to_pandas()
    nodes = deals.pivot(index="deal", columns="label", values="nodes").clip(lower=1)
    found = deals[deals["verdict"] != "unknown"].groupby("deal")["verdict"].first()
    assert len(study.pairs) == 3 * 2
    for pair in study.pairs:
        chosen = nodes.loc[found.index[found == pair["verdict"]]]
        ratios = chosen[pair["first"]] / chosen[pair["second"]]
        assert pair["deals"] == len(ratios)
        assert pair["node_ratio"] == pytest.approx(np.exp(np.log(ratios).mean()))
    worst = next(pair for pair in study.pairs if pair["first"].startswith("mine"))
    assert 1 < worst["low"] < worst["node_ratio"] < worst["high"]
    for row in study.summary:
        own = deals[(deals["label"] == row["label"]) & (deals["verdict"] != "unknown")]
        assert row["within_100"] == (own["nodes"] <= 100).sum()


def test_an_order_may_change_one_weight_of_a_built_in_one():
    orders = {"text": "default, depth=-60", "whole": ORDERS["default"] | {"depth": -60}}
    study = compare("1-40", orderings=orders | {"default": "default"}, limits=LIMITS)
    text, whole, default, *_ = (row["nodes"] for row in study.summary)
    assert text == whole != default


def test_the_manual_lists_the_default_weights():
    manual = (Path(__file__).parents[2] / "docs/reference/studies.md").read_text("utf-8")
    listed = dict(re.findall(r"^\| `(\w+)` \| (-?\d+) \|", manual, re.MULTILINE))
    assert listed == {name: str(ORDERS["default"].get(name, 0)) for name in FEATURES}


def test_every_built_in_order_runs_with_restarts_on_and_off():
    summary = compare("1-20", orderings=True, limits=LIMITS).summary
    expected = {(name, restarts) for name in ORDERS for restarts in (True, False)}
    assert {(row["strategy"], row["restarts"]) for row in summary} == expected


def test_orders_that_differ_little_are_plotted_on_a_readable_axis():
    axes = compare("1-300", orderings="tip3", limits=LIMITS).plot().axes[0]
    low, high = axes.get_xlim()
    assert high < 1.5
    assert sum(low <= tick <= high for tick in axes.get_xticks()) >= 3


def test_an_order_that_changes_a_verdict_stops_the_study(monkeypatch):
    prove = solving._prove

    def lose_at_random(job, *rest):
        proofs = prove(job, *rest)
        return proofs._replace(verdicts=proofs.verdicts * np.int8(job.player != "random"))

    monkeypatch.setattr(solving, "_prove", lose_at_random)
    with pytest.raises(ProofError, match=r"at random, .* contradicts"):
        compare("1-20", orderings="random", limits=LIMITS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": []}, "empty"),
        ({"strategies": "clever"}, "no strategy is called 'clever'"),
        ({"seed": -1}, "seed"),
        ({"orderings": "best"}, "'best' is no move order"),
        ({"orderings": {"mine": {"luck": 1}}}, "'luck' is not a move feature"),
        ({"orderings": "depth=1,default"}, "is no move order"),
        ({"orderings": "default,depth=1,depth=2"}, "two weights"),
        ({"orderings": True, "losses": True}, "features or losses"),
        ({"orderings": []}, "orderings must be"),
        ({"orderings": True, "ablate": True}, "take no strategy"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InvalidOptionError, match=message):
        compare("1-2", **options)
