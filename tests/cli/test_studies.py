"""`rate`, `compare` and `report`."""

import csv
import errno
import io
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from solver import Limits, compare, deal
from solver.game.position import all_cards

SMALL = "--deals", "1-60", "--max-nodes", 2000


def objects(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_rate_compares_draw_1_with_draw_3_by_default(klondike):
    one, three = objects(klondike("rate", *SMALL, "--json"))
    assert [(row["draw"], row["passes"]) for row in (one, three)] == [(1, None), (3, None)]
    assert three["won"] + three["lost"] + three["unknown"] == 60
    (pair,) = one["pairs"]
    assert pair["against"]["draw"] == 3
    assert pair["difference"] == pytest.approx((one["won"] - three["won"]) / 60)


def test_rate_takes_every_combination_once(klondike):
    options = "--draw", "3, 1,3", "--passes", "1,unlimited", "--no-take-back", "--pace", "1,2"
    rows = objects(klondike("rate", *SMALL, *options, "--json"))
    assert [(row["draw"], row["passes"]) for row in rows] == [(3, 1), (3, None), (1, 1), (1, None)]
    assert not any(row["take_back"] for row in rows)


def test_the_table_says_what_it_measures(klondike):
    result = klondike("rate", *SMALL, "--max-nodes", 50, "--verify", "--workers", 1, "--progress")
    for words in ("every card known", "widen each interval", "were replayed", "McNemar"):
        assert words in result.stdout
    assert "solving" in result.stderr


def test_a_file_gives_the_results_of_its_deals(klondike):
    lines = klondike("deal", "1-60").stdout
    from_file = objects(klondike("rate", *SMALL, "--deals", "-", "--json", stdin=lines))
    numbered = objects(klondike("rate", *SMALL, "--json"))
    assert [row["nodes"] for row in from_file] == [row["nodes"] for row in numbered]


def line_of(number):
    return [str(card) for card in all_cards(deal(number))]


def csv_rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.mark.parametrize("command", ["rate", "compare --strategy tips"])
@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("10\n20\n30\n", ["10", "20", "30"]),
        ("solvitaire:5\n7\n", ["solvitaire:5", "7"]),
        (f"id,deal\n007,{' '.join(line_of(1))}\n=1+1,{' '.join(line_of(2))}\n", ["007", "'=1+1"]),
    ],
    ids=["numbers", "families", "ids"],
)
def test_rows_call_deals_what_their_file_does(klondike, tmp_path, command, text, labels):
    file, store = tmp_path / "deals.csv", tmp_path / "a.db"
    file.write_text(text)
    klondike(*command.split(), *SMALL, "--deals", file, "--draw", 3, "--store", store)
    assert [row["deal"] for row in csv_rows(klondike("report", store, "--rows", "csv"))] == labels


@pytest.mark.parametrize("command", ["rate", "compare", "generate --count 1 --level medium"])
def test_a_line_is_read_in_the_order_given_and_says_which(klondike, command):
    cards = line_of(1)
    arguments = *command.split(), "--deals", "-", "--json"
    usual = klondike(*arguments, stdin=" ".join(cards))
    turned = " ".join(cards[:28] + cards[:27:-1])
    other = klondike(*arguments, "--line-order", "stock-reversed", stdin=turned)
    assert "--line-order" in usual.stderr
    assert [row | {"seconds": 0} for row in objects(other)] == [
        row | {"seconds": 0} for row in objects(usual)
    ]


def test_a_table_is_the_same_on_any_terminal(klondike, tmp_path, monkeypatch):
    store, name = tmp_path / "a.db", "\x1b[2Ja\nb" + " long" * 20
    compare("1-5", strategies={name: "greedy", "b": "tips"}, store=store, ceiling=False)
    usual = klondike("report", store).stdout
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert klondike("report", store).stdout == usual
    header, first, second = usual.splitlines()[3:6]
    assert first.startswith(r"\x1b[2Ja\nb long")
    assert len(header) == len(first) == len(second) > 150


def test_a_command_imports_only_what_it_uses(tmp_path):
    def imports(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "solver", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    rate = imports("rate", "--deals", "1-3", "--draw", 3, "--store", tmp_path / "a.db")
    assert "solver.search.solve" in rate
    assert not re.findall(r"numba|scipy|matplotlib|pandas|distributed", rate)
    assert "numba" not in imports("report", tmp_path / "a.db")


def test_csv_is_utf8_whatever_the_systems_encoding(tmp_path):
    store, name = tmp_path / "a.db", "♠ 日本"
    compare("1-2", strategies={name: "greedy"}, store=store, ceiling=False)
    command = [sys.executable, "-m", "solver", "report", store, "--rows", "csv"]
    text = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert [row["strategy"] for row in csv.DictReader(text.decode().splitlines())] == [name] * 2


def test_the_draw_that_a_file_states_is_used_unless_one_is_given(klondike):
    board = klondike("deal", 1, "--format", "board").stdout + "\ndraw: 2\n"
    for extra, draws in (((), [2]), (("--draw", 3), [3])):
        rows = objects(klondike("rate", *SMALL, "--deals", "-", "--json", *extra, stdin=board))
        assert [row["draw"] for row in rows] == draws


@pytest.mark.parametrize(
    "command",
    [("rate",), ("compare", "--draw", "1,3"), ("compare", "--ablate"), ("compare", "--orderings")],
    ids=" ".join,
)
def test_a_report_repeats_the_run_and_draws_it(klondike, tmp_path, command):
    store, picture = tmp_path / "a.db", tmp_path / "a.svg"
    shown = klondike(*command, *SMALL, "--store", store)
    assert klondike("report", store, "--plot", picture).stdout == shown.stdout != ""
    assert ElementTree.parse(picture).getroot().tag.endswith("svg")
    rows = objects(klondike(*command, *SMALL, "--store", store, "--json"))
    assert objects(klondike("report", store, "--json")) == rows
    assert len(objects(klondike("report", store, "--rows", "jsonl"))) == 60 * len(rows)


def test_a_plot_of_nothing_settled_is_still_drawn(klondike, tmp_path):
    picture = tmp_path / "a.PNG"
    options = "--deals", "1-1", "--max-nodes", 1, "--plot", picture
    assert klondike("rate", *options).exit_code == 0
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_a_plot_is_drawn_though_the_pipe_is_closed(klondike, tmp_path, monkeypatch):
    def closed(*_):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    monkeypatch.setattr("solver.cli.study_output.say", closed)
    assert klondike("rate", "--deals", "1-3", "--plot", tmp_path / "a.png").stdout == ""
    assert (tmp_path / "a.png").exists()


def test_a_name_stays_text_in_a_spreadsheet_and_a_plot(klondike, tmp_path):
    store, name = tmp_path / "a.db", "=SUM(A1) [red] $\\bad$"
    compare("1-5", strategies={name: "greedy"}, store=store, limits=Limits(max_nodes=100))
    rows = csv_rows(klondike("report", store, "--rows", "csv"))
    assert [(row["deal"], row["strategy"], row["passes"]) for row in rows] == [
        (str(number), f"'{name}", "unlimited") for number in range(1, 6)
    ]
    assert name in klondike("report", store, "--plot", tmp_path / "a.png").stdout


def test_one_store_holds_several_studies(klondike, tmp_path):
    store = tmp_path / "a.db"
    options = *SMALL, "--draw", 3, "--store", store, "--json"
    games = objects(klondike("compare", *options))
    assert "holds no such results" in klondike("report", store, "--only", "rate").stderr
    rates = objects(klondike("rate", *options))
    assert rates[0]["rate"] == games[0]["ceiling"]
    assert objects(klondike("report", store, "--json")) == games + rates
    assert objects(klondike("report", store, "--only", "rate", "--json")) == rates
    rows = csv_rows(klondike("report", store, "--rows", "csv"))
    assert (len(rows), rows[0]["verdict"], rows[-1]["strategy"]) == (180, "", "")


def test_a_strategy_from_a_file_plays_in_worker_processes(klondike, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def turn(seen, rng):\n    return 'draw' if seen.stock else None\n")
    options = "--strategy", f"{file}:turn", "--no-ceiling", "--workers", 2, "--json"
    (row,) = objects(klondike("compare", "--deals", "1-3", *options))
    assert (row["games"], row["won"], row["moves"], row["ceiling"]) == (3, 0, 8, None)


def test_a_strategy_whose_file_has_a_stray_byte_in_its_name_is_stored(klondike, tmp_path):
    file, store = tmp_path / os.fsdecode(b"\xff.toml"), tmp_path / "a.db"
    file.write_text('version = 1\nstart = "tuned"\n')
    options = "--strategy", file, "--deals", "1-3", "--no-ceiling", "--store", store, "--json"
    assert objects(klondike("compare", *options)) == objects(klondike("report", store, "--json"))


def test_an_order_of_ones_own_is_compared_with_the_default(klondike):
    rows = objects(klondike("compare", *SMALL, "--order", "depth=5,noise=1", "--json"))
    assert [row["strategy"] for row in rows] == ["default", "depth=5,noise=1"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rate --draw 1,x", "draw must be"),
        ("rate --draw 25", "draw must be"),
        ("rate --passes 1,,3", "neither a whole number"),
        ("rate --clock 0", "clock must be"),
        ("rate --deals 9-1", "empty"),
        ("rate --deals missing.txt", "missing.txt"),
        ("rate --precision 0", "precision"),
        ("rate --workers 0", "workers"),
        ("rate --plot a.jpg", ".svg or .pdf"),
        ("rate --plot none/a.png", "no folder"),
        ("rate --plot a.png --store a.png", "overwrite the store"),
        ("compare --strategy greedy,clever", "'clever'"),
        ("compare --orderings --strategy greedy", "take no strategy"),
        ("report none.db", "none.db does not exist"),
    ],
)
def test_bad_input_is_named_before_anything_is_made(
    klondike, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    result = klondike(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())
