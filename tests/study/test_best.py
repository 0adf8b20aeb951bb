"""`rate --best`, `--vegas`, and the house rules."""

import json
from itertools import permutations, product

import pytest
from scipy import stats as reference

import solver
from solver import InvalidOptionError, Limits, ProofError, Rules, compare, deal, rate, solve
from solver.game.rules import win_carries
from solver.study import solving
from solver.study.generate.records import check_generated
from solver.study.run import read_studies

VEGAS = Rules(draw=1, passes=1)
NINE = [
    Rules(spaces=spaces, build=build)
    for spaces, build in product(("king", "any", "none"), ("alternate", "same-suit", "any-suit"))
]


@pytest.fixture(scope="module")
def settled():
    return rate("1-16", rules=[VEGAS, Rules(passes=1)], best=True, verify=True)


def test_the_means_are_those_of_each_deals_best_line(settled):
    row, _ = settled.summary
    results = [solve(deal(n), rules=VEGAS, best=True, shorten=False) for n in range(1, 17)]
    cards, scores = [r.cards_home for r in results], [r.vegas_score for r in results]
    rows = [each for each in settled.deals if each["draw"] == 1]
    assert [(each["cards_home"], each["cards_home_bound"]) for each in rows] == [
        (home, home) for home in cards
    ]
    assert 0 < row["won"] == row["verified"] == cards.count(52) < 16
    assert (row["cards_home"], row["vegas"]) == (sum(cards) / 16, sum(scores) / 16)
    interval = reference.ttest_1samp(scores, 0).confidence_interval()
    assert (row["vegas_low"], row["vegas_high"]) == pytest.approx(tuple(interval))


def test_unsettled_deals_widen_the_interval_until_a_larger_budget(settled, tmp_path, monkeypatch):
    def run(nodes):
        limits = Limits(max_nodes=nodes)
        return rate("1-16", rules=rules, best=True, limits=limits, store=tmp_path / "a.db")

    rules = [VEGAS, Rules(passes=1)]
    rough = run(30)
    (row, _), (exact, _) = rough.summary, settled.summary
    assert row["unsettled"] > exact["unsettled"] == 0
    assert row["vegas"] < exact["vegas"]
    assert row["vegas_low"] < exact["vegas_low"] < exact["vegas_high"] < row["vegas_high"]
    for part, whole in zip(rough.deals, settled.deals, strict=True):
        assert part["cards_home"] <= whole["cards_home"] <= part["cards_home_bound"]
    with monkeypatch.context() as patch:
        patch.setattr(solving, "most_home", None)  # The same budget again searches nothing.
        assert list(run(30).summary) == list(rough.summary)
    monkeypatch.setattr(solving, "QUICK_NODES", 100)
    run(None)
    (resumed,) = read_studies(tmp_path / "a.db")
    assert [r["cards_home"] for r in resumed.deals] == [r["cards_home"] for r in settled.deals]
    assert not any(row["unsettled"] for row in resumed.summary)


@pytest.mark.parametrize(("verify", "extra"), [(True, 1), (False, 52)])
def test_a_false_count_of_cards_stops_the_study(monkeypatch, verify, extra):
    def boast(*arguments, most_home=solving.most_home):
        found = most_home(*arguments)
        return found._replace(home=found.home + extra, bound=found.bound + extra)

    monkeypatch.setattr(solving, "most_home", boast)
    with pytest.raises(ProofError, match="cards home"):
        rate("1-3", rules=Rules(passes=1), best=True, verify=verify)


def test_vegas_sets_the_passes_that_are_not_given():
    options = {"limits": Limits(max_nodes=100), "vegas": True}
    assert [(row["draw"], row["passes"]) for row in rate([1], **options).summary] == [
        (1, 1),
        (3, 3),
    ]
    games = compare([1], strategies="tips", rules=[Rules(), Rules(draw=2, passes=2)], **options)
    assert [row["passes"] for row in games.summary] == [3, 2]
    with pytest.raises(InvalidOptionError, match="usual passes at draw 1 and 3"):
        rate([1], rules=Rules(draw=2), **options)


@pytest.mark.parametrize("command", ["rate --best", "compare --draw 1,3 --strategy tips"])
def test_vegas_shows_money_with_intervals(klondike, tmp_path, command):
    store = tmp_path / "a.db"
    options = "--vegas", "--deals", "1-9", "--max-nodes", 300, "--workers", 1, "--store", store
    shown = klondike(*command.split(), *options).stdout
    assert klondike("report", store, "--plot", tmp_path / "a.svg").stdout == shown
    rows = [json.loads(line) for line in klondike("report", store, "--json").stdout.splitlines()]
    assert [row["passes"] for row in rows] == [1, 3]
    for row in rows:
        low, high = (f"{row[end]:+.2f}" for end in ("vegas_low", "vegas_high"))
        assert f"{low[0]}${low[1:]} to {high[0]}${high[1:]}" in shown


def test_no_money_is_shown_unless_vegas_is_asked_for(klondike):
    shown = klondike("compare", "--deals", "1-5", "--passes", 3, "--no-ceiling").stdout
    assert "3 passes" in shown
    assert "Vegas" not in shown


def test_implications_between_house_rules_hold_and_replay():
    options = {"rules": NINE, "limits": Limits(max_nodes=2000)}
    searched = rate("1-100", imply=False, **options).deals.to_pandas()
    verdicts = searched.pivot(index="deal", columns="label", values="verdict")
    won, lost = verdicts == "winnable", verdicts == "unwinnable"
    carried = [pair for pair in permutations(NINE, 2) if win_carries(*pair)]
    assert len(carried) == 6 * 5 - 9
    assert not any((won[str(strict)] & lost[str(loose)]).any() for strict, loose in carried)
    assert (won[str(Rules(build="same-suit", spaces="any"))] & lost[str(Rules())]).any()
    for row in rate("1-100", verify=True, **options).summary:
        assert row["verified"] == row["won"] >= won[row["label"]].sum()


def test_house_rules_are_lists_and_are_stored_apart(klondike, tmp_path):
    store, options = tmp_path / "a.db", ("--deals", "1-40", "--draw", 3, "--max-nodes", 2000)
    klondike("rate", *options, "--spaces", "king,any", "--build", "same-suit", "--store", store)
    klondike("rate", *options, "--store", store)
    rows = [json.loads(line) for line in klondike("report", store, "--json").stdout.splitlines()]
    assert [(row["spaces"], row["build"]) for row in rows] == [
        ("king", "same-suit"),
        ("any", "same-suit"),
        ("king", "alternate"),
    ]
    assert rows[0]["won"] < rows[1]["won"] < rows[2]["won"]
    assert "any card fills a space, build by suit" in klondike("report", store).stdout


def test_a_player_fitted_on_the_usual_game_says_so(klondike, tmp_path, caplog):
    store, words = tmp_path / "a.db", "tuned was fitted on the usual game"
    options = "--strategy", "tuned,greedy", "--deals", "1-5", "--no-ceiling", "--store", store
    assert words not in klondike("compare", *options).stderr
    for arguments in (
        ("compare", *options, "--spaces", "any"),
        ("report", store),
        ("generate", "--count", 1, "--spaces", "any"),
    ):
        assert klondike(*arguments).stderr.count(words) == 1
    compare("1-5", strategies="tuned", rules=Rules(spaces="any"), ceiling=False)
    assert words in caplog.text


@pytest.mark.parametrize("name", ["set.jsonl", "set.csv"])
def test_generated_deals_state_their_house_rules(tmp_path, name):
    path, rules = tmp_path / name, Rules(spaces="any", build="same-suit")
    solver.generate(1, levels="hard", rules=rules, output=path)
    found = solver.generate(2, levels="hard", rules=rules, output=path)
    assert [each.rules for each in found] == [rules] * 2
    assert [fault for *_, fault in check_generated(path.read_text())] == [None] * 2
    with pytest.raises(solver.StoreError, match="holds deals for"):
        solver.generate(3, levels="hard", output=path)
