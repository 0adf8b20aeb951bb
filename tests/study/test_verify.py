"""`verify` checks losses as well as wins."""

import json

import pytest

from solver import Limits, ProofError, Rules, deal, prove_loss, rate, read_studies, verify_proof
from solver.study import follow_ups, solving

COUNTS = "certified", "confirmed", "unconfirmed"


def test_each_certified_loss_has_a_proof_that_the_checker_accepts():
    study = rate("1-60", verify=True)
    for row in study.summary:
        assert (row["verified"], row["certified"]) == (row["won"], row["lost"])
    losses = [row for row in study.deals if row["verdict"] == "unwinnable"]
    assert [row for row in study.deals if row["proof"]] == losses
    assert {(row["draw"], row["proof"]) for row in losses} == {(1, "certified"), (3, "certified")}
    for row in losses:
        position = deal(row["deal"]).with_rules(Rules(draw=row["draw"]))
        verify_proof(position, prove_loss(position))


@pytest.mark.parametrize("rules", [Rules(build="same-suit"), Rules(clock=60)], ids=str)
def test_a_loss_without_a_proof_is_never_certified(rules):
    (row,), (usual,) = (rate("1-20", rules=each, verify=True).summary for each in (rules, Rules()))
    assert sum(row[name] for name in COUNTS) == row["lost"] > usual["lost"]
    assert row["certified"] == (usual["lost"] if rules.clock else 0)


def test_losses_without_a_proof_are_counted_apart_and_retried(klondike, tmp_path, monkeypatch):
    store, asked = tmp_path / "a.db", []
    options = "rate", "--deals", "1-60", "--draw", 3, "--max-nodes", 10**5, "--store", store
    lost = json.loads(klondike(*options, "--json").stdout)["lost"]

    def certify(*_):
        asked.append(COUNTS[len(asked) % 3])
        return asked[-1]

    def run(nodes):
        limits = Limits(max_nodes=nodes)
        (row,) = rate("1-60", rules=Rules(), limits=limits, verify=True, store=store).summary
        return [row[name] for name in COUNTS]

    with monkeypatch.context() as patch:
        patch.setattr(follow_ups, "certify", certify)
        counts = run(10**5)
        assert run(10**5) == counts == list(map(asked.count, COUNTS))
    assert len(asked) == lost > 3
    shown = klondike("report", store).stdout
    assert f"{counts[0]} of {lost} losses are certified" in shown
    assert f"found lost by both searches: {counts[1]}." in shown
    assert f"by only one search: {counts[2]}." in shown
    assert run(None) == [lost, 0, 0]
    assert next(iter(read_studies(store)[0].summary))["certified"] == lost


def test_a_false_loss_stops_the_study(monkeypatch):
    prove = solving._prove

    def lose_all(*arguments):
        proofs = prove(*arguments)
        return proofs._replace(verdicts=0 * proofs.verdicts)

    monkeypatch.setattr(solving, "_prove", lose_all)
    with pytest.raises(ProofError, match="contradicts the verdict on deal 1 at draw 3"):
        rate([1], rules=Rules(), verify=True)
