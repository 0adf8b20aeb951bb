"""`klondike generate`, and the check of its files."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import solver
from solver import InvalidDealError, InvalidOptionError, Rules, deal, parse, replay
from solver.engine.shuffle import own_deals
from solver.game.position import all_cards
from solver.players.strategies import find_strategy
from solver.study.generate import selection
from solver.study.generate.grading import play_panel
from solver.study.generate.records import check_generated, is_generated


@pytest.fixture
def generate(klondike):
    def run(*arguments, status=0):
        result = klondike("generate", *arguments)
        assert result.exit_code == status, result.stderr
        return result

    return run


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def faults(text):
    return [fault for *_, fault in check_generated(text)]


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ((), Rules()),
        (("--draw", 1, "--passes", 2, "--no-take-back"), Rules(draw=1, passes=2, take_back=False)),
        (("--clock", 270, "--max-nodes", 2000), Rules(clock=270)),
    ],
)
def test_levels_share_the_count_and_every_solution_wins(generate, options, rules):
    found = records(generate("--count", 8, "--json", *options))
    assert Counter(each["level"] for each in found) == {"easy": 3, "medium": 3, "hard": 2}
    for each in found:
        assert parse(each["deal"]) == deal(each["number"])
        assert replay(deal(each["number"]), each["moves"], rules=rules).is_won
        assert Rules(**{name: each[name] for name in vars(rules) if name in each}) == rules


def test_grades_are_those_of_format_version_1():
    """If this fails because a player changed, raise the format's version."""
    grades = play_panel(own_deals(np.arange(1, 501)), Rules()).grades()
    assert grades[:4] == [0.333, 0.333, 0.861, 0.333]
    assert round(sum(grades), 3) == 89.469


def test_a_player_outside_the_panel_wins_more_of_the_easier_levels(generate):
    found, rates = records(generate("--count", 120)), []
    for level in ("easy", "medium", "hard"):
        deals = own_deals(np.array([each["number"] for each in found if each["level"] == level]))
        games = [find_strategy("greedy").play(deals, Rules(), seed=seed) for seed in range(10)]
        rates.append(np.mean([each.won for each in games]))
    assert rates[0] > rates[1] + 0.1 > rates[2] + 0.2


def test_any_number_of_workers_gives_the_same_set_and_skips(generate):
    one, many = (generate("--count", 30, "--max-nodes", 60, "--workers", n) for n in (1, 5))
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)
    skipped = [number for each in records(one) for number in each["skipped"]]
    assert f"Skipped as unknown: {len(skipped)} ({skipped[0]}," in one.stderr
    assert not set(skipped) & {each["number"] for each in records(one)}


def test_another_seed_or_range_gives_other_deals(generate):
    assert records(generate("--count", 1, "--seed", 2))[0]["number"] // 10**9 == 2
    result = generate("--count", 3, "--deals", "solvitaire:50-900")
    assert {each["family"] for each in records(result)} == {"solvitaire"}
    assert faults(result.stdout) == [None] * 3


def test_a_file_of_deals_is_graded_without_its_repeats(generate, klondike, tmp_path):
    path = tmp_path / "deals.txt"
    path.write_text(klondike("deal", 1).stdout * 2 + klondike("deal", 2).stdout)
    result = generate("--count", 2, "--level", "medium", "--deals", path)
    assert [(each["family"], each["number"]) for each in records(result)] == [
        ("list", 1),
        ("list", 3),
    ]
    assert faults(result.stdout) == [None] * 2


@pytest.mark.parametrize("name", ["set.jsonl", "set.csv"])
def test_python_gives_the_commands_deals_and_file(generate, tmp_path, name):
    ours, theirs = tmp_path / f"python-{name}", tmp_path / name
    printed = records(generate("--count", 6, "--draw", 1, "--seed", 2, "-o", theirs, "--json"))
    options = {"rules": Rules(draw=1), "seed": 2}
    found = solver.generate(6, **options)
    assert [each.to_dict() for each in found] == printed
    assert all(replay(each.position, each.moves, rules=each.rules).is_won for each in found)
    ours.write_bytes(theirs.read_bytes()[:2500])
    assert solver.generate(6, output=ours, **options) == found
    assert ours.read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        {"levels": []},
        {"levels": 1},
        {"rules": [Rules()]},
        {"seed": 1, "deals": "1-99"},
        {"limits": 1},
    ],
)
def test_python_names_a_bad_option(options):
    with pytest.raises(InvalidOptionError, match=next(iter(options)).removesuffix("s")):
        solver.generate(**options)


def test_the_manuals_example_runs(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "reference/generate.md").read_text("utf-8")
    exec(manual.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.count("hard 0.0") == 3


def test_deals_keep_the_ids_of_their_file(generate, tmp_path):
    source, path = tmp_path / "deals.csv", tmp_path / "set.csv"
    ids = {1: "=Åsa, 日", 2: "b"}
    rows = [f'"{name}",{" ".join(map(str, all_cards(deal(n))))}' for n, name in ids.items()]
    source.write_text("\n".join(["id,deal", *rows]), "utf-8")
    generate("--count", 1, "--level", "medium", "--deals", source, "-o", path)
    found = solver.generate(2, levels="medium", deals=source, output=path)
    assert [each.name for each in found] == [*ids.values()]
    text = path.read_text("utf-8")
    assert [row["id"] for row in csv.DictReader(io.StringIO(text))] == ["'=Åsa, 日", "b"]
    assert faults(text) == [None] * 2


def test_a_csv_file_without_ids_goes_on_without_them(tmp_path):
    path = tmp_path / "set.csv"
    solver.generate(1, levels="medium", deals=[deal(2), deal(1)], output=path)
    found = solver.generate(2, levels="medium", deals=[2, 1], output=path)
    assert [each.name for each in found] == ["list:1", "list:2"]
    assert [each.id for each in solver.generate(2, levels="medium", deals=[2, 1])] == [2, 1]


@pytest.mark.parametrize("name", ["set.jsonl", "set.csv"])
def test_a_run_cut_off_anywhere_resumes_to_the_same_file(generate, tmp_path, name):
    path = tmp_path / name
    options = ("--count", 12, "--max-nodes", 60, "-o", path)
    summary = generate(*options).stderr
    whole = path.read_bytes()
    for size in (0, 5, whole.index(b"\n") + 1, len(whole) // 2, len(whole) - 1, len(whole)):
        path.write_bytes(whole[:size])
        assert generate(*options).stderr.endswith(summary)
        assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--draw", 1), "holds deals for draw 3"),
        (("--count", 3), "deals than were asked for"),
        (("--seed", 1), "another --seed"),
        (("--format", "csv"), "line 1 is not as"),
    ],
)
def test_a_file_from_another_order_is_left_alone(generate, tmp_path, options, message):
    path = tmp_path / "set.jsonl"
    generate("--count", 6, "-o", path)
    before = path.read_bytes()
    assert message in generate("--count", 6, "-o", path, *options, status=2).stderr
    assert path.read_bytes() == before


def test_an_unrelated_file_is_left_alone(generate, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("no line end")
    generate("-o", path, status=2)
    assert path.read_text() == "no line end"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--count", 0), "count must be"),
        (("--level", "easy,evil"), "'evil' is not a level"),
        (("--deals", "1-5"), "only 5 deals"),
        (("--deals", "1-5", "--seed", 1), "give one"),
        (("--json", "--format", "csv"), "cannot both"),
        (("--level", "easy", "--deals", "1-12"), "the deals ran out"),
        (("--level", "easy", "--clock", 130), "still lacks 10 easy"),
        (("--clock", 60), "allows 30 moves, and a win takes at least 60"),
        (("--clock", 150, "--draw", 1), "allows 75 moves, and a win takes at least 76"),
    ],
)
def test_an_order_that_cannot_be_filled_says_why(generate, monkeypatch, options, message):
    monkeypatch.setattr(selection, "MAX_GAP", 100)
    assert message in generate(*options, status=2).stderr


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"moves": ["draw"]}, "only 0 of 52"),
        ({"moves": ["recycle"]}, "move 1 (recycle)"),
        ({"number": 99}, "not those of deal 99"),
        ({"level": "hard"}, "makes it easy, not hard"),
        ({"passes": 1}, "no passes are left"),
        ({"clock": 60}, "the clock allows only 30"),
        ({}, "repeats line 1"),
    ],
)
def test_the_check_names_each_kind_of_fault(generate, change, fault):
    (good,) = records(generate("--count", 1, "--level", "easy"))
    first, second = faults(f"{json.dumps(good)}\n{json.dumps(good | change)}\n")
    assert first is None
    assert fault in second


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "reads format versions up to 2"),
        ({"difficulty": 2}, "difficulty must be"),
        ({"moves": "draw"}, "moves must be a list"),
        ({"moves": ["jump"]}, "in moves, 'jump'"),
        ({"grade": None}, "grade must be"),
        ({"draw": "3"}, "draw must be"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(generate, change, message):
    (good,) = records(generate("--count", 1))
    with pytest.raises(InvalidDealError, match=f"line 2: .*{message}"):
        faults(f"\n{json.dumps(good | change)}")


def test_csv_is_checked_also_as_a_spreadsheet_saves_it(generate):
    text = generate("--count", 3, "--format", "csv").stdout
    saved = io.StringIO()
    rows = [
        [cell.replace(".", ",").upper() for cell in row] for row in csv.reader(io.StringIO(text))
    ]
    csv.writer(saved, delimiter=";").writerows([["My deals"], [], *rows, [""] * 14])
    for variant in (text, saved.getvalue()):
        assert is_generated(variant)
        assert faults(variant) == [None] * 3
    assert not is_generated(str(deal(1)))


@pytest.mark.parametrize("kept", [slice(0, 3), slice(0, -2)])
def test_a_damaged_first_deal_is_not_taken_for_a_title(generate, kept):
    first, second = records(generate("--count", 2))
    with pytest.raises(InvalidDealError, match="line 1"):
        faults(f"{json.dumps(dict(list(first.items())[kept]))}\n{json.dumps(second)}")


def test_verify_checks_a_set(generate, klondike):
    text = generate("--count", 3).stdout
    assert "Verified 3 of 3" in klondike("verify", "-", stdin=text).stdout
    assert klondike("verify", "-", stdin=text.replace('"draw": 3', '"draw": 2')).exit_code == 1


@pytest.mark.parametrize(
    ("deals", "flags", "rules"),
    [
        ("kpat:1-50", (), Rules(draw=1)),
        ("kpat:1-50", ("--draw", 3), Rules(take_back=False)),
        ("pysol:1-50", ("--passes", 3), Rules(draw=1, passes=3)),
        ("1-50", ("--vegas",), Rules(passes=3)),
    ],
)
def test_an_apps_numbers_bring_its_rules(generate, deals, flags, rules):
    (found,) = records(generate("--count", 1, "--level", "medium", "--deals", deals, *flags))
    assert Rules(**{name: found[name] for name in ("draw", "passes", "take_back")}) == rules


def test_the_rules_that_deals_state_hold_and_travel_on(tmp_path):
    rules, path = Rules(draw=1, passes=3), tmp_path / "deals.txt"
    positions = [deal(number).with_rules(rules) for number in range(1, 20)]
    path.write_text("\n\n".join(map(str, positions)))
    for deals in positions, path:
        (found,) = solver.generate(1, deals=deals)
        assert found.rules == found.position.rules == rules
    assert solver.generate(1, deals="kpat:1-50")[0].rules == Rules(draw=1)


def test_cards_that_cannot_be_read_are_not_replaced_by_our_own(generate, tmp_path):
    path = tmp_path / "deals.csv"
    path.write_text(f"seed,cards\n1,{' '.join(map(str, range(52)))}\n")
    assert "cards" in generate("--count", 1, "--deals", path, status=2).stderr


def test_a_second_writer_stops_the_run_and_loses_nothing(tmp_path):
    path = tmp_path / "set.jsonl"
    found = solver.DealSet(3).find(path)
    next(found)
    solver.generate(3, output=path)
    with pytest.raises(solver.StoreError, match="something else is writing"):
        next(found)
    assert faults(path.read_text()) == [None] * 3


@pytest.mark.parametrize(
    "damage", [lambda rows: [*rows, rows[1]], lambda rows: [rows[0], "2,\n", *rows[1:]]]
)
def test_a_file_with_a_repeated_or_broken_row_is_left_alone(generate, tmp_path, damage):
    path = tmp_path / "set.csv"
    generate("--count", 3, "-o", path)
    path.write_text(before := "".join(damage(path.read_text().splitlines(keepends=True))))
    assert "cannot resume" in generate("--count", 9, "--rising", "-o", path, status=2).stderr
    assert path.read_text() == before
