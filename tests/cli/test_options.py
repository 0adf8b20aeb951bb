"""The rules and the deals, as every command takes them."""

import json

import pytest

from solver import Rules, deal, parse
from solver.cli.main import COMMANDS, cli
from solver.formats import board
from solver.formats.line import deal_line
from solver.game.rules import OPTIONS

LINE = deal_line(deal(42))


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"report", "serve"}))
def test_every_command_that_reads_deals_takes_every_rule_and_a_line_order(name):
    taken = {parameter.name for parameter in cli.get_command(None, name).params}
    assert {*OPTIONS, "vegas", "line_order"} <= taken


def rules_of_verify(klondike, *arguments):
    found = json.loads(klondike("verify", *arguments, "draw", "--json").stdout)
    return Rules(**{name: found[name] for name in OPTIONS if name in found})


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        ("", Rules()),
        ("--spaces any --build same-suit", Rules(spaces="any", build="same-suit")),
        ("--clock 5:00 --no-take-back", Rules(clock=300, take_back=False)),
        ("--vegas", Rules(passes=3)),
        ("--vegas --draw 1", Rules(draw=1, passes=1)),
        ("--vegas --draw 2 --passes 2", Rules(draw=2, passes=2)),
    ],
)
def test_flags_choose_the_rules(klondike, flags, rules):
    assert rules_of_verify(klondike, *flags.split(), 42) == rules


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--build up", "build must be one of alternate, same-suit, any-suit, not 'up'"),
        ("--vegas --draw 2", "Vegas has usual passes at draw 1 and 3"),
    ],
)
def test_a_bad_rule_is_named(klondike, flags, message):
    result = klondike("verify", 42, "draw", *flags.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_stated_rules_hold_unless_a_flag_is_typed(klondike):
    stated = {"draw": 1, "passes": 2, "take_back": False, "clock": 60, "spaces": "none"}
    text = board.write(deal(42), Rules(**stated))
    assert rules_of_verify(klondike, text) == Rules(**stated)
    typed = rules_of_verify(klondike, "--passes", "unlimited", "--take-back", text)
    assert typed == Rules(**stated | {"passes": None, "take_back": True})
    assert rules_of_verify(klondike, "--vegas", text).passes == 1


def test_a_game_lost_on_its_one_pass_stays_lost_as_text(klondike):
    rules = Rules(passes=1)
    position = deal(42).play("AH-F").play("draw").play("draw").play("draw")
    for given, verdict in ((rules, "unwinnable"), (None, "winnable")):
        result = klondike("solve", board.write(position, given), "--verdict-only", "--json")
        assert json.loads(result.stdout)["verdict"] == verdict
        assert rules_of_verify(klondike, result.stdout) == (given or Rules())


def test_the_build_flag_admits_its_runs(klondike):
    text = str(deal(42).play("9D-3", rules=Rules(build="any-suit"))).rpartition("\n")[0]
    assert "9D cannot lie on TH" in klondike("verify", text, "draw").stderr
    assert rules_of_verify(klondike, "--build", "any-suit", text).build == "any-suit"


def test_a_pass_beyond_the_flags_is_the_last(klondike):
    text = str(deal(42)).replace("used: 0", "used: 5")
    result = klondike("verify", text, "draw recycle", "--draw", 24, "--passes", 3)
    assert "on pass 6, but the rules allow only 3" in result.stderr
    assert "no passes are left" in result.stdout


def test_how_lines_were_read_is_said_once_and_spoils_no_json(klondike):
    result = klondike("deal", "-", "--json", stdin=f"{LINE}\n{LINE}")
    assert [json.loads(line)["deal"] for line in result.stdout.splitlines()] == [LINE, LINE]
    (notice,) = result.stderr.splitlines()
    assert "column by column" in notice
    assert "--line-order dealt" in notice
    assert klondike("deal", 42).stderr == ""


@pytest.mark.parametrize(("order", "words"), [("dealt", "as dealt"), ("stock-reversed", "last")])
def test_another_line_order(klondike, order, words):
    result = klondike("deal", LINE, "--line-order", order)
    assert parse(result.stdout) == parse(LINE, line_order=order) != deal(42)
    assert words in result.stderr


@pytest.mark.parametrize(
    ("arguments", "is_said"),
    [("pysol:32004", True), ("kpat:1", True), ("pysol:32004 --draw 3", False), ("42", False)],
)
def test_a_familys_other_draw_is_pointed_out(klondike, arguments, is_said):
    result = klondike("verify", *arguments.split(), "draw", "--json")
    assert json.loads(result.stdout)["draw"] == 3
    assert ("usually draws 1" in result.stderr) == is_said


def test_only_other_commands_point_to_hint(klondike):
    assert "klondike hint" in klondike("solve", "AH 8S TH 9D 2H 7D 3S").stderr
    refusal = klondike("hint", "AH 8S TH 9D 2H 7D 3S 4S").stderr
    assert "write ?? for each card" in refusal
    assert "klondike hint" not in refusal
