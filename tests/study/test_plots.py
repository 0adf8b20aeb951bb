"""What the figures show, read back from their axes."""

import json
import os
import re
import sys
from xml.etree import ElementTree

import pytest

from solver import Limits, Rules, compare, deal, rate
from solver.game.position import all_cards

LIMITS = Limits(max_nodes=2000)


def by_title(figure):
    return {axes.get_title("left"): axes for axes in figure.axes}


@pytest.mark.parametrize("vegas", [False, True])
def test_money_is_drawn_only_if_vegas_was_asked_for(vegas):
    options = {"rules": Rules(passes=3), "vegas": vegas, "limits": LIMITS}
    for study in compare("1-20", **options), rate("1-3", best=True, **options):
        panels = by_title(study.plot())
        assert ("Vegas score" in panels, "Cards home" in panels) == (vegas, not vegas)
        dots = panels["Vegas score" if vegas else "Cards home"].lines[len(study.summary)]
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
