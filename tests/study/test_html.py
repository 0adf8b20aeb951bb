"""The report to send."""

import base64
import json
import shlex
from collections import defaultdict
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from solver import InvalidOptionError, Limits, compare, deal, rate, read_studies, write_report
from solver.game.position import all_cards
from solver.study.html.command import commands as commands_of
from solver.study.results import findings_of

LIMITS = Limits(max_nodes=2000)


class Page(HTMLParser):
    """A page's attributes by tag, and its text by tag or class."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.inside = defaultdict(list), defaultdict(list), None
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags[tag].append(dict(attributes))
        self.inside = "finding" if ("class", "finding") in attributes else tag

    def handle_endtag(self, _tag):
        self.inside = None

    def handle_data(self, data):
        self.text[self.inside].append(data)

    def pictures(self):
        sources = (
            each["src"].removeprefix("data:image/svg+xml;base64,") for each in self.tags["img"]
        )
        return [ElementTree.fromstring(base64.b64decode(each, validate=True)) for each in sources]


@pytest.fixture
def page_of(tmp_path):
    def write(studies):
        write_report(studies, tmp_path / "page.html")
        return Page(tmp_path / "page.html")

    return write


def test_every_study_is_on_one_page_that_needs_no_other_file(klondike, tmp_path):
    store, path = tmp_path / "a.db", tmp_path / "a.html"
    rates = rate("1-300", by="first_moves", limits=LIMITS, store=store)
    games = compare("1-300", strategies=["tips", "tuned"], losses=True, limits=LIMITS, store=store)
    compare("1-30", orderings="tip3", limits=LIMITS, store=store)
    assert klondike("report", store, "-o", path).stdout == ""
    page = Page(path)
    first, second, third = page.text["finding"]
    assert all(f"{row['rate']:.1%}" in first for row in rates.summary)
    tuned = list(games.summary)[1]
    assert f"“tuned” won {tuned['rate']:.1%} (95% interval {tuned['low']:.1%} to" in second
    assert "is column to column" in second
    assert "searched the fewest positions" in third
    assert {f"{row['rate']:.2%}" for row in [*rates.by, *games.summary]} <= {*page.text["td"]}
    assert page.text["h3"].count("Method") == len(page.text["code"]) == 3
    assert len(page.pictures()) >= 7
    assert not {"script", "link", "iframe", "object"} & page.tags.keys()
    assert all(link["href"].startswith("#") for link in page.tags["a"])


@pytest.mark.parametrize(
    "runs",
    [
        ["rate --draw 1,3 --passes 3,unlimited --no-take-back --by aces_up,no_move"],
        ["rate --vegas --deals pysol:1-3"],
        ["rate --deals kpat:1-9 --draw 3 --take-back --search table"],
        ["rate --draw 3 --shortest --deals 1-2"],
        ["rate --draw 1 --spaces any", "rate --draw 3 --passes 2 --deals 30-39"],
        ["compare --strategy greedy,tips-2 --seed 5 --stock-known --clock 300 --pace 1.5"],
        ["compare --strategy tuned --ablate --no-ceiling"],
        ["compare --strategy tips --losses"],
        ["compare --order tip3 --order default"],
    ],
)
def test_the_command_repeats_the_study(klondike, tmp_path, runs):
    def rows(store):
        shown = klondike("report", store, "--rows", "jsonl").stdout.splitlines()
        totals = map(json.loads, klondike("report", store, "--json").stdout.splitlines())
        deals = {json.dumps(json.loads(line) | {"seconds": 0}) for line in shown}
        return deals, sorted(map(sorted, totals))

    first, again = tmp_path / "first.db", tmp_path / "again.db"
    for run in runs:
        verb, *flags = run.split()
        klondike(verb, "--deals", "1-9", "--max-nodes", 2000, *flags, "--store", first)
    commands = commands_of(findings_of(read_studies(first)[0]))
    assert len(commands) == len(runs)
    for command in commands:
        assert klondike(*shlex.split(command)[1:], "--store", again).exit_code == 0
    assert rows(again) == rows(first)


def test_names_stay_text(page_of, tmp_path):
    name = "<script>alert(1)</script> {{ 7*7 }} $(id) '\x1b"
    deals = tmp_path / "<b>&amp; $x^$.txt"
    deals.write_text(" ".join(map(str, all_cards(deal(1)))))
    page = page_of(
        compare(deals, strategies={name: "greedy"}, by={name: lambda _: "<i>"}, ceiling=False)
    )
    shown = name.replace("\x1b", r"\x1b")
    assert not {"script", "b", "i"} & page.tags.keys()
    assert shown in page.text["finding"][0]
    assert {shown, "<i>"} <= {*page.text["td"]}
    assert shown in page.pictures()[0].itertext()
    *remarks, command = page.text["code"][0].split("\n")
    assert len(remarks) == 3
    assert {str(deals), shown} <= {*shlex.split(command)}


def test_a_gap_that_chance_could_explain_is_not_called_a_finding(page_of):
    page = page_of(compare("1-8", strategies=["plain", "tips"], by="aces_up", ceiling=False))
    assert "no more than chance" in page.text["finding"][0]
    assert "no feature clearly changes the rate" in page.text["finding"][0]


def test_a_report_replaces_no_store_and_no_other_kind_of_file(klondike, tmp_path):
    store = tmp_path / "a.html"
    study = rate("1-3", store=store)
    assert "overwrite the store" in klondike("report", store, "-o", store).stderr
    assert "no folder" in klondike("report", store, "-o", tmp_path / "none" / "a.html").stderr
    with pytest.raises(InvalidOptionError, match=r"saved as \.html"):
        write_report(study, tmp_path / "b.db")
    with pytest.raises(InvalidOptionError, match="needs studies"):
        write_report(str(store), tmp_path / "b.html")
    assert len(read_studies(store)) == 1


@pytest.mark.parametrize(
    ("option", "field", "words"),
    [
        ("vegas", "vegas", "${:.2f} on average"),
        ("best", "cards_home", "{:.1f} cards can go home"),
        ("shortest", "length", "takes {:.1f} moves"),
    ],
)
def test_a_further_result_gets_its_sentence(page_of, option, field, words):
    study = rate("1-3", rules={"draw": 3}, limits=LIMITS, **{option: True})
    (row,) = study.summary
    assert words.format(abs(row[field])) in page_of(study).text["finding"][0]
