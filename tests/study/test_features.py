"""`by`, against plain recomputation through the public API."""

import json
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from solver import InvalidOptionError, Limits, Rules, compare, deal, rate, read_studies, solve
from solver.study import features, runner

LIMITS = Limits(max_nodes=3000)


def movers(position):
    return {move.card for move in position.legal_moves()} - {None}


def stock_movers(position):
    found = set()
    while position.stock:
        position = position.play("draw")
        found |= movers(position) & {position.waste[-1]}
    return found


def up(position):
    return [run[0] for run in position.shown]


def buried(position):
    """Each face-down card, with the cards that lie on it."""
    columns = zip(position.hidden, position.shown, strict=True)
    return [(c, (*down, *run)[i + 1 :]) for down, run in columns for i, c in enumerate(down)]


PLAIN = {
    "first_moves": lambda p: len(movers(p)),
    "aces_up": lambda p: sum(card.rank == 1 for card in up(p)),
    "kings_up": lambda p: sum(card.rank == 13 for card in up(p)),
    "low_cards_up": lambda p: sum(card.rank in (2, 3, 4) for card in up(p)),
    "reds_up": lambda p: sum(card.is_red for card in up(p)),
    "pairs_up": lambda p: sum(a.rank == b.rank for a, b in combinations(up(p), 2)),
    "aces_down": lambda p: sum(card.rank == 1 for card, _ in buried(p)),
    "kings_down": lambda p: sum(card.rank == 13 for card, _ in buried(p)),
    "ace_depth": lambda p: max((len(on) for card, on in buried(p) if card.rank == 1), default=0),
    "blocked": lambda p: sum(
        any(top.suit == card.suit and top.rank > card.rank for top in on) for card, on in buried(p)
    ),
    "stock_moves": lambda p: len(stock_movers(p)),
    "no_move": lambda p: not movers(p) and not stock_movers(p),
}


@pytest.mark.parametrize(
    "rules", [Rules(draw=1), Rules(draw=5, build="any-suit"), Rules(draw=13, build="same-suit")]
)
def test_each_feature_is_what_the_plain_rules_give(rules):
    study = rate("1-80", rules=rules, by="all", limits=Limits(max_nodes=10))
    assert list(PLAIN) == list(features.FEATURES)
    for row in study.deals:
        position = deal(row["deal"]).with_rules(rules)
        assert {name: row[name] for name in PLAIN} == {n: f(position) for n, f in PLAIN.items()}
    assert rules.draw < 13 or {row["no_move"] for row in study.deals} == {False, True}


def test_a_visible_feature_needs_only_what_a_player_sees():
    cards = np.array([np.random.default_rng(seed).permutation(52) for seed in range(300)], np.int8)
    hidden = np.setdiff1d(np.arange(52), [0, 2, 5, 9, 14, 20, 27])
    other = cards.copy()
    other[:, hidden] = np.roll(cards[:, hidden], 9, axis=1)
    for name, each in features.FEATURES.items():
        is_same = (each.measure(cards, Rules(draw=9)) == each.measure(other, Rules(draw=9))).all()
        assert is_same == each.visible, name


def test_the_manual_lists_every_feature():
    manual = (Path(__file__).parents[2] / "docs/reference/studies.md").read_text("utf-8")
    for name, (words, visible, _) in features.FEATURES.items():
        assert f"| `{name}` | {'yes' if visible else 'no'} | {words} |" in manual


def test_the_json_splits_the_rate_of_each_rule_set(klondike):
    """The deals lie across two blocks of the store."""
    options = "--deals", "4050-4149", "--by", "first_moves,aces_up", "--json"
    for row in map(json.loads, klondike("rate", *options).stdout.splitlines()):
        deals = [deal(n).with_rules(Rules(draw=row["draw"])) for n in range(4050, 4150)]
        wins = [p for p in deals if solve(p, shorten=False).verdict == "winnable"]
        expected = []
        for name in ("first_moves", "aces_up"):
            won = Counter(map(PLAIN[name], wins))
            for value, count in sorted(Counter(map(PLAIN[name], deals)).items()):
                low, high = binomtest(won[value], count).proportion_ci(method="wilson")
                part = {"feature": name, "value": value, "deals": count, "won": won[value]}
                ends = {"rate": won[value] / count, "low": low, "high": high}
                expected.append(pytest.approx(part | ends | {"visible": True, "unknown": 0}))
        assert row["by"] == expected
    assert row["draw"] == 3


def test_unknowns_widen_the_interval_of_their_value():
    rows = list(rate("1-200", rules=Rules(), by="aces_up", limits=Limits(max_nodes=30)).by)
    assert rows[0]["unknown"] > 10
    assert rows[0]["high"] > (rows[0]["won"] + rows[0]["unknown"]) / rows[0]["deals"]


def test_games_are_split_by_the_users_own_functions():
    by = {"first": lambda p: p.shown[0][0].suit, "draw_size": lambda p: np.int8(p.rules.draw)}
    study = compare("1-200", rules=[{"draw": 1}, {"draw": 3}], by=by, ceiling=False)
    games, table = study.deals.to_pandas(), study.by.to_pandas()
    assert games["first"].tolist() == [deal(n).shown[0][0].suit for n in games["deal"]]
    assert games["draw_size"].equals(games["draw"])
    suits = table[table["feature"] == "first"].set_index(["label", "value"])
    assert suits["won"].to_dict() == games.groupby(["label", "first"])["won"].sum().to_dict()


def test_features_are_stored_and_resumed(klondike, tmp_path, monkeypatch, searches):
    """A store has no cards of a list, so the report can only have read them."""
    store, deals = tmp_path / "a.db", [deal(n) for n in range(1, 41)]
    options = {"rules": Rules(), "limits": LIMITS, "store": store}
    rate(deals[:25], by="no_move,kings_up", **options)
    assert not rate(deals, **options).by
    searches.clear()
    (partly,) = read_studies(store)
    assert sum(row["deals"] for row in partly.by if row["feature"] == "kings_up") == 25
    assert [row["kings_up"] for row in partly.deals][25:] == [None] * 15
    whole = list(rate(deals, by=["no_move", "kings_up"], **options).by)
    monkeypatch.setattr(runner, "measure_built_in", None)
    assert list(rate(deals, by=["no_move", "kings_up"], **options).by) == whole
    assert list(read_studies(store)[0].by) == whole
    assert not searches
    shown = klondike("report", store).stdout
    assert "By kings_up: face-up kings (a player can see this)" in shown
    assert "(hidden from a player)" in shown


def test_a_users_feature_never_keeps_an_old_value(tmp_path):
    options = {"rules": Rules(), "limits": LIMITS, "store": tmp_path / "a.db"}
    rate("1-20", by={"aces_up": lambda p: "old"}, **options)
    rate("11-30", by={"aces_up": lambda p: "new"}, **options)
    (study,) = read_studies(tmp_path / "a.db")
    assert [(row["value"], row["deals"], row["visible"]) for row in study.by] == [("new", 20, None)]
    assert {row["value"] for row in rate("11-30", by="aces_up", **options).by} <= {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("aces_up,luck", "no feature of a deal is called 'luck'"),
        ([3], "a name or a function"),
        ([lambda p: 1, lambda p: 2], "two columns would be called '<lambda>'"),
        ({"draw": len}, "two columns"),
        ({"aces_up": len, "other": "aces_up"}, "two columns"),
        ({"mine": lambda p: 1 / 0}, "'mine', on deal 1, raised ZeroDivisionError"),
        ({"mine": lambda p: None}, "gave None"),
        ({"mine": lambda p: float("nan")}, "gave nan"),
        ({"mine": str}, "over 255 values"),
    ],
)
def test_a_bad_feature_is_named(by, message):
    with pytest.raises(InvalidOptionError, match=message):
        rate("1-300", rules=Rules(draw=13), by=by, limits=Limits(max_nodes=1))
