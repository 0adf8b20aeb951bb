"""What the figures show, read back from their axes."""

import json
import os
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from solver import Limits, Rules, compare, deal, rate
from solver.game.position import all_cards

LIMITS = Limits(max_nodes=2000)


def by_title(figure):
    """The first panel with each title."""
    return {axes.get_title("left"): axes for axes in reversed(figure.axes)}


@pytest.mark.parametrize("vegas", [False, True])
def test_money_is_drawn_only_if_vegas_was_asked_for(vegas):
    options = {"rules": Rules(passes=3), "vegas": vegas, "limits": LIMITS}
    for study in compare("1-20", **options), rate("1-3", best=True, **options):
        figure = study.plot()
        assert ("Vegas score" in by_title(figure)) == vegas
        dots = figure.axes[1].lines[len(study.summary)]
        means = [row["vegas" if vegas else "cards_home"] for row in study.summary]
        assert list(dots.get_xdata()) == means


def test_a_sample_is_labelled_as_one(klondike, tmp_path, monkeypatch):
    monkeypatch.setattr("solver.study.solving.EFFORT_SAMPLE", 50)
    options = "--deals", "1-200", "--max-nodes", 2000, "--json", "--plot", tmp_path / "a.svg"
    won = json.loads(klondike("rate", *options).stdout.splitlines()[0])["won"]
    assert re.search(rf"a sample: \d\d of {won}", (tmp_path / "a.svg").read_text())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a file name")
@pytest.mark.parametrize("kind", ["svg", "png", "pdf"])
def test_stray_bytes_and_control_characters_in_names_are_drawn_as_escapes(tmp_path, kind):
    name = os.fsdecode(b"a\xff\x1b[31m")
    deals, picture = tmp_path / f"{name}.txt", tmp_path / f"{name}.{kind}"
    deals.write_text(" ".join(map(str, all_cards(deal(1)))))
    figure = compare(deals, strategies={"b\x1b": "greedy"}, ceiling=False).plot(picture)
    assert r"a\udcff\x1b[31m" in figure.get_suptitle().replace("\n", "")
    assert figure.axes[0].get_yticklabels()[0].get_text() == r"b\x1b"
    if kind == "svg":
        ElementTree.parse(picture)


def test_each_feature_has_a_panel_with_its_rates():
    def same(_position):
        return "a"

    study = rate("1-300", rules=Rules(), by=[same, "aces_up"], limits=LIMITS)
    panels = by_title(study.plot())
    assert [text.get_text() for text in panels["same"].get_xticklabels()] == ["a"]
    sure, hollow = panels["aces_up (in sight)"].lines
    rows = [row for row in study.by if row["visible"]]
    dots = [[row["value"], 100 * row["rate"]] for row in rows]
    assert sure.get_xydata().tolist() + hollow.get_xydata().tolist() == dots
    assert len(hollow.get_xdata()) == sum(row["deals"] < 20 for row in rows) > 0


def test_each_cause_of_loss_has_its_share_and_its_median_move():
    study = compare("1-60", strategies="tips", losses=True)
    panels, rows = by_title(study.plot()), [row for row in study.losses if row["games"]]
    assert [text.get_text() for text in panels["Cause"].get_yticklabels()] == [
        row["cause"] for row in rows
    ]
    assert panels["Cause"].lines[-1].get_xdata() == pytest.approx(
        [100 * row["games"] / 60 for row in rows]
    )
    medians = np.array([row["median_move"] for row in rows], float)
    assert panels["How early"].lines[-1].get_xdata() == pytest.approx(medians, nan_ok=True)


def test_a_histogram_counts_the_deals_between_its_edges():
    study = rate("1-6", rules=Rules(), shortest=True, limits=LIMITS)
    shares, edges, _ = by_title(study.plot())["Shortest wins found"].patches[-1].get_data()
    lengths = [row["length"] for row in study.deals if row["verdict"] == "winnable"]
    assert shares == pytest.approx(100 * np.histogram(lengths, edges)[0] / len(lengths))
