"""`losses`, against plain recomputation through the public API."""

import json
import statistics
from collections import defaultdict

import pytest

import solver
from solver import Limits, Rules, compare, deal, read_studies, solve
from solver.advice.results import CAUSES
from solver.study import playing


def recorded(name):
    """A user's strategy that plays as a built-in one, and its moves in each deal."""
    lines, play = {}, solver.strategy(name)

    def mine(seen, rng):
        if not seen.waste and not seen.recycles and len(seen.stock) == 24:
            mine.line = lines.setdefault(seen.shown, []) if is_fresh(seen) else mine.line
        mine.line.append(move := play(seen, rng))
        return move

    return mine, lines


def is_fresh(seen):
    return all(len(run) == 1 and len(seen.hidden[n]) == n for n, run in enumerate(seen.shown))


def kind(position, move):
    if move.card is None:
        return "turning the stock"
    if move.card in position.waste:
        return "waste home" if move.kind == "home" else "waste to column"
    if any(move.card in run for run in position.shown):
        return "column home" if move.kind == "home" else "column to column"
    return "take-back"


def examine(position, line):
    """Solve after every move, from the first."""
    if solve(position, shorten=False).verdict == "unwinnable":
        return "never winnable", None
    number = 0
    for move in filter(None, line):
        after, number = position.play(move), number + (move.kind != "recycle")
        if solve(after, shorten=False).verdict == "unwinnable":
            return kind(position, move), number
        position = after
    return (None, None) if position.is_won else ("gave up", None)


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=3, passes=2)], ids=str)
def test_each_cause_is_that_of_the_first_lost_position(rules):
    mine, lines = recorded("greedy")
    options = {"rules": rules, "losses": True, "ceiling": False, "workers": 1}
    own, built_in = (compare("1-25", strategies=s, **options).deals for s in (mine, "greedy"))
    expected = [examine(deal(n).with_rules(rules), lines[deal(n).shown]) for n in range(1, 26)]
    assert [(row["cause"], row["losing_move"]) for row in own] == expected
    assert [(row["cause"], row["losing_move"]) for row in built_in] == expected
    assert len({cause for cause, _ in expected}) >= 4


def test_the_causes_sum_up_the_games(klondike):
    study = compare("solvitaire:1-150", losses=True, ceiling=False)
    games = defaultdict(list)
    for row in study.deals:
        games[row["label"], row["cause"]].append(row)
    for row in study.losses:
        own = games[row["label"], row["cause"]]
        moves = [game["losing_move"] for game in own if game["losing_move"]]
        assert (row["games"], row["rate"]) == (len(own), len(own) / 150)
        assert row["low"] <= row["rate"] < row["high"]
        assert row["median_move"] == (statistics.median_low(moves) if moves else None)
        assert row["examples"] == [f"solvitaire:{game['deal']}" for game in own[:5]]
    assert study.losses.to_pandas()["games"].sum() == 300 - sum(r["won"] for r in study.summary)
    options = "--deals", "solvitaire:1-150", "--losses", "--no-ceiling"
    for row in map(json.loads, klondike("compare", *options, "--json").stdout.splitlines()):
        assert sum(each["games"] for each in row["losses"]) == row["games"] - row["won"]
    assert "Where tips lost" in klondike("compare", *options).stdout


def test_examples_go_by_the_names_of_listed_deals():
    study = compare(["solvitaire:9", 77], strategies=lambda seen, rng: None, losses=True)
    assert {name for row in study.losses for name in row["examples"]} == {"solvitaire:9", "77"}


def test_a_strategy_that_stops_at_once_gave_up_every_winnable_game():
    study = compare("1-30", strategies=lambda seen, rng: None, losses=True)
    (row,), games = study.summary, {row["cause"]: row["games"] for row in study.losses}
    assert games["gave up"] == round(30 * row["ceiling"]) == 30 - games["never winnable"]


def test_losses_are_stored_and_only_unknown_ones_are_examined_again(tmp_path, monkeypatch):
    examined, find = [], playing.find_losses

    def record(starts, *others, **options):
        examined.extend(starts)
        return find(starts, *others, **options)

    def run(nodes, **options):
        examined.clear()
        options |= {"strategies": "tips", "ceiling": False, "limits": Limits(max_nodes=nodes)}
        return {row["cause"]: row for row in compare("1-80", **options).losses}

    monkeypatch.setattr(playing, "find_losses", record)
    store = tmp_path / "a.db"
    assert run(40, store=store) == {}
    rough = run(40, store=store, losses=True)
    assert (run(40, store=store, losses=True), examined) == (rough, [])
    resumed = run(None, store=store, losses=True)
    assert len(examined) == rough["unknown"]["games"] > resumed["unknown"]["games"] == 0
    assert resumed == run(None, losses=True)
    assert list(read_studies(store)[0].losses) == list(resumed.values())


def test_the_causes_keep_the_order_in_which_stores_number_them():
    assert CAUSES[:9] == (
        *("never winnable", "gave up", "unknown", "waste to column", "column to column"),
        *("waste home", "column home", "take-back", "turning the stock"),
    )
