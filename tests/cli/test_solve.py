"""`klondike solve`."""

import json
import re
from dataclasses import replace

import pytest

from solver import Interrupted, Result, Rules, deal, replay, solve
from solver.cli import progress
from solver.formats.line import deal_line

WON, BLOCKED, LOST_EARLY, HARD = 42, 14, 50, "solvitaire:22"
LINE = deal_line(deal(WON))
STEP = re.compile(r"^ *(?:(\d+)-)?(\d+)\. ", re.MULTILINE)


def objects(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_it_shows_the_board_the_verdict_and_a_win(klondike):
    result = klondike("solve", WON)
    assert result.exit_code == 0
    assert result.stdout.startswith("Deal 42 (draw 3, unlimited passes)")
    assert "next card 9♥" in result.stdout
    assert "Winnable, for a player who knows every card." in result.stdout
    assert "Move A♥ from column 1 to its foundation." in result.stdout
    assert replay(deal(WON), result.stdout.partition("Moves: ")[2]).is_won


@pytest.mark.parametrize("arguments", [[WON], [WON, "--draw", 1], [LOST_EARLY, "--best"]], ids=str)
def test_the_steps_are_numbered_by_the_moves_that_the_length_counts(klondike, arguments):
    text = klondike("solve", *arguments).stdout
    steps = [range(int(first or last), int(last) + 1) for first, last in STEP.findall(text)]
    stated = int(re.search(r"takes (\d+) moves", text)[1])
    assert [number for step in steps for number in step] == list(range(1, stated + 1))
    assert ("A shorter one may exist" in text) != ("The shortest" in text)


def test_no_score_is_given_as_the_deals_unless_it_is_proved(klondike):
    for flags in ([], ["--json"]):
        assert "vegas" not in klondike("solve", LOST_EARLY, *flags).stdout.lower()
    cut_short = klondike("solve", BLOCKED, "--best", "--max-nodes", 1).stdout
    assert "A better one may exist" in cut_short
    assert "Vegas score of" not in cut_short


def test_steps_show_a_board_after_each(klondike):
    text = klondike("solve", WON, "--steps").stdout
    assert text.count("Foundations") == len(STEP.findall(text)) + 1
    assert "Foundations  K♣  K♦  K♥  K♠" in text


@pytest.mark.parametrize("number", [WON, BLOCKED])
def test_verdict_only_spoils_nothing(klondike, number):
    text = klondike("solve", number, "--verdict-only").stdout
    position = deal(number)
    in_sight = {card.symbol for card in (*(run[0] for run in position.shown), position.stock[0])}
    assert set(re.findall(r"\w+[♣♦♥♠]", text)) == in_sight
    assert text.splitlines()[-1].startswith("Winnable" if number == WON else "Unwinnable")
    [found] = objects(klondike("solve", number, "--verdict-only", "--json"))
    assert found["moves"] == found["blockers"] == []


def test_a_simple_loss_names_its_cards(klondike):
    text = klondike("solve", BLOCKED).stdout
    assert "3♥ in column 6 and 10♣ in column 7 block each other" in text


def test_explain_shows_the_core_and_its_reasons(klondike):
    [found] = objects(klondike("solve", BLOCKED, "--explain", "--json"))
    assert found["core"] == [str(card) for card in solve(deal(BLOCKED), explain=True).core] != []
    text = klondike("solve", BLOCKED, "--explain").stdout
    assert text.count("Foundations") == 2
    assert text.endswith("\n".join(found["reasons"]) + "\n")
    [won] = objects(klondike("solve", WON, "--explain", "--json"))
    assert won["core"] == won["reasons"] == []


@pytest.mark.parametrize(
    ("is_terminal", "arguments", "is_explained"),
    [
        (True, [BLOCKED], True),
        (False, [BLOCKED], False),
        (True, [BLOCKED, "--no-explain"], False),
        (True, [BLOCKED, "--verdict-only"], False),
        (True, [BLOCKED, "--json"], False),
        (True, [BLOCKED, LOST_EARLY], False),
    ],
    ids=str,
)
def test_one_deal_in_a_terminal_is_explained(
    klondike, monkeypatch, is_terminal, arguments, is_explained
):
    monkeypatch.setattr("solver.cli.solve._is_terminal", lambda: is_terminal)
    # An explanation draws the board again, with only the cards that matter.
    assert ("( ..)" in klondike("solve", *arguments).stdout) == is_explained


def test_a_limit_gives_unknown(klondike):
    result = klondike("solve", HARD, "--max-nodes", 10)
    assert result.exit_code == 0
    assert "Unknown: the search reached its limit on positions" in result.stdout


def test_every_kind_of_source_in_input_order(klondike, tmp_path):
    (tmp_path / "two.txt").write_text(f"{LINE}\n{deal_line(deal(BLOCKED))}\n")
    sources = [tmp_path / "two.txt", "-", LINE, "--deals", "13-14"]
    found = objects(klondike("solve", *sources, "--json", stdin=str(deal(BLOCKED))))
    numbers = [WON, BLOCKED, BLOCKED, WON, 13, BLOCKED]
    assert [one["deal"] for one in found] == [deal_line(deal(number)) for number in numbers]
    for one, number in zip(found, numbers, strict=True):
        assert one["verdict"] == ("unwinnable" if number == BLOCKED else "winnable")
        assert replay(deal(number), one["moves"]).is_won == (number != BLOCKED)
        assert one["nodes"] >= 0 < one["seconds"]


def test_many_deals_end_with_a_tally(klondike):
    text = klondike("solve", "13-14", "--verdict-only").stdout
    assert text.endswith("2 deals: 1 winnable, 1 unwinnable, 0 unknown.\n")


def test_cards_typed_without_quotes_are_one_deal(klondike):
    [found] = objects(klondike("solve", *LINE.split(), "--json", "--verdict-only"))
    assert found["deal"] == LINE


def test_a_stated_draw_holds_unless_overridden(klondike):
    text = f"{deal(WON).play('AH-F')}\ndraw: 1"
    [stated] = objects(klondike("solve", "-", "--json", stdin=text))
    [overridden] = objects(klondike("solve", "-", "--json", "--draw", 3, stdin=text))
    assert (stated["draw"], overridden["draw"]) == (1, 3)
    assert replay(deal(WON), ["AH-F", *stated["moves"]], rules=Rules(draw=1)).is_won


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (
            ["-"],
            f"{LINE}\n{LINE.replace('AH', '7S')}",
            "input, line 2: 7S appears twice; missing AH",
        ),
        (["-"], f"{LINE}\n{deal(1).observe()}", "line 2: some cards are unknown.*klondike hint"),
        (["-"], "", "found no deal"),
        ([""], None, "found no deal"),
        ([], None, "Give a deal"),
        (["absent.txt"], None, "cannot read 'absent.txt'"),
        (["."], None, "cannot read '.'"),
        (["solvitaire:2147483648"], None, "run from 0 to 2147483647"),
        ([1, "--draw", 25], None, "draw must be a whole number from 1 to 24"),
        ([1, "--passes", "x"], None, "neither a whole number nor 'unlimited'"),
        ([1, "--timeout", "nan"], None, "positive number of seconds"),
        ([1, "--memory", "lots"], None, "not a size"),
        ([1, "--memory", "512"], None, "at least 1MB"),
        ([1, "--explain", "--verdict-only"], None, "does not go with"),
        ([1, "--steps", "--json"], None, "does not go with"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_solves_nothing(klondike, arguments, stdin, message):
    result = klondike("solve", *arguments, stdin=stdin)
    assert (result.exit_code, result.stdout) == (2, "")
    assert re.search(message, result.stderr)


def test_an_interrupted_search_keeps_its_verdict_and_line(klondike, monkeypatch):
    so_far = replace(solve(deal(WON)), lower_bound=70, limit="interrupt")

    def interrupted(position, *, progress, **options):
        progress(so_far)
        raise Interrupted(so_far)

    monkeypatch.setattr("solver.solve", interrupted)
    result = klondike("solve", WON, "--shortest")
    assert result.exit_code == 130
    assert result.stdout.count("Winnable") == 1
    assert "none has fewer than 70. The search was interrupted." in result.stdout
    assert "shortest" not in result.stdout
    assert replay(deal(WON), result.stdout.partition("Moves: ")[2]).is_won


def test_progress_starts_after_a_second(klondike, monkeypatch):
    def slow(position, *, progress, **options):
        for nodes, seconds in ((1000, 0.0), (2000, 0.9), (3000, 1.1)):
            clock.append(seconds)
            progress(Result(verdict="unknown", nodes=nodes, seconds=seconds))
        return Result(verdict="unwinnable")

    clock = [0.0]
    monkeypatch.setattr(progress, "monotonic", lambda: clock[-1])
    monkeypatch.setattr("solver.solve", slow)
    assert klondike("solve", WON, "--json").stderr == "3,000 positions searched in 1.1 s\n"


def test_our_own_fault_is_a_message_too(klondike, monkeypatch):
    monkeypatch.delenv("KLONDIKE_DEBUG", raising=False)
    monkeypatch.setattr("solver.solve", lambda *_, **__: 1 // 0)
    result = klondike("solve", WON)
    assert result.exit_code == 70
    assert result.stderr.startswith("Internal error: ZeroDivisionError")


def test_shortest_is_said_only_with_a_proof(klondike):
    [proved] = objects(klondike("solve", WON, "--shortest", "--json"))
    assert proved["shortest"]
    assert proved["lower_bound"] == proved["length"]
    text = klondike("solve", WON, "--shortest").stdout
    assert f"The shortest win takes {proved['length']} moves (proved)." in text
    cut_short = klondike("solve", WON, "--shortest", "--max-nodes", 1000).stdout
    assert "Winnable" in cut_short
    assert "The best win found takes" in cut_short
    assert "shortest" not in cut_short


def test_a_clock_changes_the_verdict_and_names_its_pace(klondike):
    text = klondike("solve", WON, "--clock", 60, "--pace", 1).stdout
    assert "Unwinnable in 60 s at an assumed 1 s a move" in text
    [found] = objects(klondike("solve", WON, "--clock", 300, "--json"))
    assert (found["verdict"], found["pace"]) == ("winnable", 2)
    assert found["length"] <= 150


def test_best_gives_the_cards_home_and_the_vegas_score(klondike):
    [found] = objects(klondike("solve", LOST_EARLY, "--best", "--json"))
    home = replay(deal(LOST_EARLY), found["moves"]).cards_home
    assert found["verdict"] == "unwinnable"
    assert found["best"] == {"cards_home": home, "vegas_score": 5 * home - 52, "proved": True}
    text = klondike("solve", LOST_EARLY, "--best").stdout
    assert f"At most {home} of the 52 cards can go home (proved)" in text


@pytest.mark.parametrize(("draw", "passes"), [(1, 1), (3, 3)])
def test_vegas_has_its_usual_passes_and_shows_the_best_score_as_money(klondike, draw, passes):
    [found] = objects(klondike("solve", LOST_EARLY, "--vegas", "--draw", draw, "--json"))
    assert (found["passes"], found["best"]["proved"]) == (passes, True)
    score = found["best"]["vegas_score"]
    money = f"-${-score}" if score < 0 else f"+${score}"
    text = klondike("solve", LOST_EARLY, "--vegas", "--draw", draw).stdout
    assert f"(proved), for a Vegas score of {money}." in text


@pytest.mark.parametrize("flags", [[], ["--verdict-only"]], ids=str)
def test_vegas_says_what_a_win_pays(klondike, flags):
    assert "Vegas score of +$208." in klondike("solve", WON, "--vegas", *flags).stdout


def test_house_rules_are_played_and_stated(klondike):
    flags = "--spaces", "any", "--build", "same-suit"
    [found] = objects(klondike("solve", 1, *flags, "--shortest", "--json"))
    rules = Rules(spaces=found["spaces"], build=found["build"])
    assert (rules, found["shortest"]) == (Rules(spaces="any", build="same-suit"), True)
    assert replay(deal(1), found["moves"], rules=rules).is_won
    assert "to empty column" in klondike("solve", 1, *flags, "--steps").stdout


def test_a_proof_is_written_for_a_loss_alone(klondike, tmp_path):
    path = tmp_path / "loss.proof"
    assert "not written: the game can be won" in klondike("solve", WON, "--proof", path).stdout
    refusal = klondike("solve", WON, "--proof", path, "--build", "same-suit", "--json")
    assert "do not cover" in objects(refusal)[0]["no_proof"]
    assert not path.exists()
    assert "A proof is in" in klondike("solve", BLOCKED, "--proof", path).stdout
    assert [klondike("verify", number, path).exit_code for number in (BLOCKED, WON)] == [0, 1]


def test_a_proof_overwrites_only_a_proof(klondike, tmp_path):
    (path := tmp_path / "game.txt").write_text(text := str(deal(BLOCKED)))
    assert klondike("solve", BLOCKED, "--proof", path).exit_code == 2
    assert path.read_text() == text
    (proof := tmp_path / "loss.proof").touch()
    assert klondike("verify", BLOCKED, proof).exit_code == 1
    for _ in range(2):
        assert "A proof is in" in klondike("solve", BLOCKED, "--proof", proof).stdout


def test_either_search_may_be_asked_for(klondike):
    table, learning = (
        objects(klondike("solve", 22, "--search", name, "--json"))[0]
        for name in ("table", "learning")
    )
    assert table["verdict"] == learning["verdict"] == "unwinnable"
    assert table["nodes"] != learning["nodes"]
    assert klondike("solve", 22, "--search", "learning", "--spaces", "any").exit_code == 2
