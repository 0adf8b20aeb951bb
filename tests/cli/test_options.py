"""The rules and the deals, as every command takes them."""

import json

import pytest
from click.testing import CliRunner

from solver import Rules, deal, parse
from solver.cli.main import COMMANDS, cli
from solver.formats.line import deal_line
from solver.game.drawing import board_text
from solver.game.rules import OPTIONS

LINE = deal_line(deal(42))


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"export", "report", "serve", "tune"}))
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
    text = board_text(deal(42), stated)
    assert rules_of_verify(klondike, text) == Rules(**stated)
    typed = rules_of_verify(klondike, "--passes", "unlimited", "--take-back", text)
    assert typed == Rules(**stated | {"passes": None, "take_back": True})
    assert rules_of_verify(klondike, "--vegas", text).passes == 1


def test_a_game_lost_on_its_one_pass_stays_lost_as_text(klondike):
    rules = Rules(passes=1)
    position = deal(42).play("AH-F").play("draw").play("draw").play("draw")
    for given, verdict in ((rules, "unwinnable"), (None, "winnable")):
        result = klondike(
            "solve", board_text(position, given and vars(given)), "--verdict-only", "--json"
        )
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
    result = klondike("deal", LINE, "--line-order", order, "--format", "board")
    assert parse(result.stdout) == parse(LINE, line_order=order) != deal(42)
    assert words in result.stderr


@pytest.mark.parametrize("order", ["columns", "dealt", "stock-reversed"])
def test_what_deal_writes_reads_back_with_the_same_flag(klondike, order):
    for flags in ([], ["--json"]):
        text = klondike("deal", 42, "--line-order", order, *flags).stdout
        assert parse(text, line_order=order) == deal(42)


@pytest.mark.parametrize(
    ("arguments", "draw", "take_back", "verdict"),
    [
        ("kpat:756", 1, True, "winnable"),
        ("kpat:756 --draw 3", 3, False, "unwinnable"),
        ("kpat:756 --draw 3 --take-back", 3, True, "winnable"),
        ("pysol:24", 1, True, "winnable"),
    ],
)
def test_an_apps_number_brings_its_rules(klondike, arguments, draw, take_back, verdict):
    fields = json.loads(klondike("solve", *arguments.split(), "--json", "--verdict-only").stdout)
    assert (fields["draw"], fields["take_back"], fields["verdict"]) == (draw, take_back, verdict)


def test_pysol_has_turned_the_stock_once(klondike):
    text = klondike("solve", "pysol:24").stdout
    assert "Waste        1 card" in text
    turns = text[text.index("made this move") : text.index("A♦ from the waste")].lower()
    assert turns.count("turn the stock") + turns.count("twice") == 2
    assert klondike("verify", "pysol:24", "-", stdin=text).exit_code == 0


def test_a_text_may_ask_for_vegas(klondike):
    text = klondike("solve", f"{deal(14)}\nvegas: yes").stdout
    assert "3 passes" in text
    assert "Vegas score of -$" in text


def test_control_characters_in_a_name_stay_text(klondike, tmp_path):
    (path := tmp_path / "a\x1b[2J\udcff.txt").write_text(LINE)
    for result in (klondike("solve", path), klondike("solve", f"{path}x")):
        assert "a\\x1b[2J\\udcff.txt" in result.output


@pytest.mark.parametrize(("env", "is_red"), [({}, True), ({"NO_COLOR": "1"}, False)])
@pytest.mark.parametrize("command", ["solve", "hint"])
def test_no_color(command, env, is_red):
    runner = CliRunner(env={"NO_COLOR": None, "TERM": "xterm"} | env)
    assert ("\x1b[31m" in runner.invoke(cli, [command, "42"], color=True).stdout) == is_red


def test_only_other_commands_point_to_hint(klondike):
    assert "klondike hint" in klondike("solve", "AH 8S TH 9D 2H 7D 3S").stderr
    refusal = klondike("hint", "AH 8S TH 9D 2H 7D 3S 4S").stderr
    assert "write ?? for each card" in refusal
    assert "klondike hint" not in refusal


@pytest.mark.parametrize("command", ["hint", "hint --no-peek", "watch"])
def test_every_command_shows_pysols_table_as_the_app_does(klondike, command):
    assert "Waste        1 card, 10♣ on top" in klondike(*command.split(), "pysol:24").stdout


def test_deal_keeps_the_rules_of_board_text(klondike):
    text = f"{deal(42)}\ndraw: 1\npasses: 1"
    assert parse(klondike("deal", text).stdout).rules == Rules(draw=1, passes=1)
