"""`klondike guide`, as a player meets it: through standard input, Ctrl-C and a killed process."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from solver import Rules, deal, replay
from solver.advice import budget
from solver.advice.guide.saves import Save
from solver.game.drawing import board_text

ROOT = Path(__file__).parents[2]
SEVEN = "3c ah 9c 2h tc jc qh"  # Of deal 7. Under A♥ lies 6♣, and the stock starts TS 7D KC.


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The player's own data folder."""
    monkeypatch.setattr(budget, "PATIENCE", 600.0)  # So that a busy machine changes nothing.
    monkeypatch.setattr("solver.cli.guide.user_state_path", lambda *_, **__: tmp_path / "own")
    return tmp_path / "own"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.json"


@pytest.fixture
def guide(klondike, path):
    """Give the guide some answers, and then end its input."""

    def run(*answers, flags=()):
        lines = "".join(f"{answer}\n" for answer in answers)
        return klondike("guide", "--save", path, "--effort", 0, *flags, stdin=lines)

    return run


def saved(path):
    record = Save(path).load().record
    return " ".join(map(str, record.moves)), record.start


class Player:
    """Sits at a real deal, does what a running guide says, and types the cards that turn up."""

    def __init__(self, number, path, *flags):
        self.deal, self.path = deal(number), path
        self.process = subprocess.Popen(
            [sys.executable, "-m", "solver", "guide", "--save", path, "--effort", "0", *flags],
            cwd=ROOT,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def listen(self):
        """What the guide says, up to its next question or its end."""
        heard = b""
        while not re.search(rb"((left|column .|one|waste)\?|Enter[\w ]*\.) \Z", heard):
            if not (more := os.read(self.process.stdout.fileno(), 65536)):
                break
            heard += more
        return heard.decode()

    def answer(self, question):
        if "7 face-up" in question:
            cards = [run[0] for run in self.deal.shown]
        elif question.endswith("? "):
            record = Save(self.path).load().after()
            now, (column, height) = replay(self.deal, record.moves), record.question
            cards = now.shown[column - 1][:1] if column else now.waste[height:]
        else:
            cards = []
        self.process.stdin.write(" ".join(card.symbol for card in cards).encode() + b"\n")
        self.process.stdin.flush()

    def play(self, questions=1000):
        """Answer so many questions. Returns what was said last."""
        said = [self.listen()]
        while said[-1].endswith(" ") and len(said) <= questions:
            self.answer(said[-1])
            said.append(self.listen())
        return said[-1]


def test_a_game_is_won_through_ctrl_c_and_a_kill(path):
    with Player(8, path) as player:
        asked = player.play(5)
        player.process.send_signal(signal.SIGINT)
        assert "The game is saved in" in player.listen()
        assert player.process.wait() == 130
    for stop in (6, 1000):
        with Player(8, path) as player:
            first = player.listen()
            assert first.endswith(asked.partition("\n")[2])
            player.answer(first)
            asked = player.play(stop)  # Leaving the block then kills the process.
    assert "the game is won. For the next game" in asked
    assert replay(deal(8), saved(path)[0]).is_won
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_it_takes_loose_spelling_over_several_lines(guide, path):
    guide("\ufeff3♣, Ace of Hearts", "9c 2 hearts", "10c;jc  QH\r", "six of clubs")
    assert saved(path)[1].hidden[1] == deal(7).hidden[1]
    assert saved(path)[1].shown == deal(7).shown


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["3c 3c"], "3♣ is there twice"),
        ([f"{SEVEN} 4d"], "that is 8 cards, and not 7"),
        (["3c ??"], "cannot be unknown"),
        ([SEVEN, "2h"], "2♥ is already in column 4. Either .* or your app made a move by itself"),
        ([SEVEN, "6c 7d"], "no card in sight needs a name"),
        ([SEVEN, "7"], "needs a suit"),
        ([SEVEN, "ks-1"], "K♠ is not in sight"),
        ([SEVEN, "draw draw"], "before draw, name the card that turned up on the waste"),
        ([SEVEN, "undo 3"], "cannot undo 3 of 0 moves"),
        ([SEVEN, "did 9"], "there is no step 9"),
        ([SEVEN, "fix 5d 6d"], "5♦ has not been seen"),
        ([SEVEN, "back"], "no answer has been given"),
        ([SEVEN, "fix stock many"], "'many' is not a count"),
        ([SEVEN, "fix stock 20", "0"], "48 cards in all"),
        ([SEVEN, "fix foundation ah", "0"], "A♥ lies in column 2. If it went home"),
        ([SEVEN, "fix 3c"], "the wrong name and then the right one"),
    ],
)
def test_a_bad_answer_is_named_and_asked_again(guide, answers, message):
    result = guide(*answers)
    assert re.search(rf"Not taken: .*{message}.*\n.*\? \n", result.stdout)
    assert result.exit_code == 0


@pytest.mark.parametrize("move", ["jc-7", "JC 7", "move jack of clubs to column 7", "J♣ -> 7"])
def test_another_move_may_be_made(guide, path, move):
    assert "Which card turned up in column 6?" in guide(SEVEN, move, "9d").stdout
    assert saved(path)[0] == "JC-7"


def test_a_plan_may_be_done_in_part_and_moves_taken_back(guide, path, tmp_path):
    (board := tmp_path / "board.txt").write_text(board_text(deal(7)))
    guide("did 3", flags=[board])
    made = saved(path)[0].split()
    assert len(made) >= 3
    guide("undo 2", flags=[board])
    assert saved(path)[0].split() == made[:-2]


def test_going_back_shows_the_table_to_go_back_to(guide, path, tmp_path):
    (board := tmp_path / "board.txt").write_text(board_text(deal(7)))
    lost = "AH-F JC-7 2H-F 9D-5 draw draw draw draw 3D-6 draw TH-7 8S-4 9C-7"
    said = guide(lost, "", flags=[board]).stdout
    assert " 1. Undo 1 move, until the table looks like this.\n\n   1      2" in said
    assert replay(deal(7), saved(path)[0]).is_won


def test_a_card_misnamed_long_ago_is_corrected_when_the_true_one_turns_up(guide, path):
    start = [SEVEN, "draw"], ["draw", "qd 6s 7h", "jc-7"]
    guide(*start[0], "ts 7d kc", *start[1], "9d")
    right = saved(path)
    answers = *start[0], "ts 9d kc", *start[1], "9d", "fix 9d 7d", "9d"
    assert "The card in the waste is now 7♦." in guide(*answers, flags=["--new"]).stdout
    assert saved(path) == right


def test_a_correction_keeps_the_plan_and_asks_before_it_drops_moves(guide, path):
    guide(SEVEN, "fix 3c 3s")
    assert list(map(str, Save(path).load().plan.moves)) == ["AH-F"]
    assert "the last move cannot have been made" in guide("6c", "fix ah 5h", "n").stdout
    assert saved(path)[0] == "AH-F"
    guide("fix ah is 5h", "y")
    assert (saved(path)[0], saved(path)[1].hidden[1]) == ("", deal(7).hidden[1])
    assert "That restores 1 move." in guide("fix 5h ah").stdout
    assert saved(path)[0] == "AH-F"


def test_a_lost_game_can_be_corrected_until_the_player_accepts_it(guide):
    assert "The game is certainly lost." in guide(SEVEN, flags=["--clock", 10]).stdout
    assert "Going on with the saved game" in guide("").stdout
    assert "The 7 face-up cards" in guide().stdout


def test_without_undo_and_with_house_rules(guide, path):
    guide(SEVEN, flags=["--no-undo", "--build", "same-suit", "--spaces", "any"])
    guide("tc-6")
    game = Save(path).load()
    assert (game.can_undo, game.record.rules) == (False, Rules(build="same-suit", spaces="any"))
    assert saved(path)[0] == "TC-6"


@pytest.mark.parametrize("build", ["alternate", "same-suit", "any-suit"])
@pytest.mark.parametrize("spaces", ["king", "any", "none"])
def test_a_game_under_house_rules_is_planned_and_resumed(guide, path, spaces, build):
    guide(SEVEN, "ah-f", "6c", flags=["--spaces", spaces, "--build", build])
    assert "Going on with the saved game" in guide().stdout
    game = Save(path).load()
    assert game.record.rules == Rules(spaces=spaces, build=build)
    assert game.after().question


def test_a_saved_game_is_not_lost_to_other_rules_or_a_new_game(guide, path):
    guide(SEVEN, "6c")
    before = path.read_bytes()
    assert "has other rules" in guide(flags=["--draw", 1]).stderr
    guide("3c", flags=["--new"])
    assert path.read_bytes() == before
    guide(SEVEN, flags=["--new"])
    assert path.with_name("game-1.json").read_bytes() == before
    guide(SEVEN, flags=["--new"])
    assert path.with_name("game-1.json").read_bytes() == before
    assert path.with_name("game-2.json").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "its version is 2"),
        ({"format": None}, "some other file"),
        ({"moves": ["KS-F"]}, "KS is not in sight"),
        ({"rules": {"jokers": 2}}, "jokers"),
        ({"plan": {"from": "x", "moves": []}}, ""),
        ({"plan": {"from": 99, "moves": ["AH-F"]}}, "starts after move 99"),
        ({"plan": {"from": -1, "moves": ["AH-F"]}}, "starts after move -1"),
        ({"plan": {"from": 0, "moves": []}}, "neither shows"),
        ({"held": [7]}, "not a move"),
        ({"undo": "no"}, "'undo' is damaged"),
        ({"start": 7}, "'start' is damaged"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(guide, path, change, message):
    guide(SEVEN)
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    assert guide(SEVEN, flags=["--new"]).exit_code == 2
    result = guide(SEVEN)
    assert (result.exit_code, path.read_text()) == (2, text)
    assert re.search(f"cannot be read as a saved game: .*{message}", result.stderr)


def test_a_save_that_fails_leaves_the_last_one_whole(guide, path, monkeypatch):
    guide(SEVEN)
    before = path.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in guide("6c").stderr
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_back_withdraws_one_answer_at_a_time(guide, path):
    guide(SEVEN, "6c")
    named = saved(path)
    guide("undo 1", "fix 3c 3s", "back", "back")
    assert saved(path) == named
    guide(SEVEN, "9d", "back", "6c", flags=["--new"])
    assert saved(path) == named


def test_a_card_that_the_app_sent_home_as_it_turned_up_is_followed(guide, path):
    said = guide(SEVEN, "as home").stdout
    assert "switch that off" in said
    assert saved(path)[0] == "AH-F AS-F"


def test_piles_and_foundations_are_corrected_without_leaving_the_guide(guide, path, tmp_path):
    seen = replay(deal(7), "AH-F draw draw draw draw").observe()
    right = replace(seen, waste=(None,) * 9 + seen.waste[-3:])
    wrong = replace(right, waste=right.waste[-3:], stock=(None,) * 21)
    (board := tmp_path / "board.txt").write_text(board_text(wrong))
    turned = " ".join(map(str, deal(7).stock[12:15]))
    guide("draw", turned, "fix stock 9", "0", flags=[board])
    corrected = saved(path)
    assert corrected == ("draw", replace(right, stock=deal(7).stock[12:15] + (None,) * 9))
    guide("fix column 7 has 6 cards, foundation a♠", "0")
    assert (len(saved(path)[1].hidden[6]), saved(path)[1].foundations) == (5, (0, 0, 1, 1))
    guide("fix foundation spades empty and column 7 7", "0")
    assert saved(path) == corrected


def test_a_game_entered_under_way_is_lost_from_there_and_the_guide_says_why(guide, tmp_path):
    lost = "AH-F JC-7 2H-F 9D-5 draw draw draw draw 3D-6 draw TH-7 8S-4 9C-7"
    (board := tmp_path / "board.txt").write_text(board_text(replay(deal(7), lost)))
    assert "Undo further in your game, or restart" in guide(flags=[board]).stdout
    assert "Q♣ in column 7 can never move" in guide(flags=[85]).stdout


def test_an_unsettled_guide_says_so_and_can_think_for_longer(guide, monkeypatch):
    monkeypatch.setattr(budget, "PATIENCE", 0.1)
    monkeypatch.setattr("solver.cli.guide_dialogue._LONGER", 0.1)
    said = guide("", flags=[5, "--build", "any-suit", "--clock", 180]).stdout
    assert said.count("Not settled") == 2


def test_each_game_has_its_own_file_and_can_be_listed_and_resumed(klondike, folder):
    assert "No game is saved" in klondike("guide", "--list").stdout
    for answers in (f"{SEVEN}\n6c", SEVEN.replace("3c", "3d"), SEVEN.replace("3c", "3h")):
        said = klondike("guide", "--new", "--effort", 0, stdin=answers).stdout
    assert "klondike guide --resume 3" in said
    listed = klondike("guide", "--list").stdout
    assert re.search(r"(?m)^  1  .*  3♣ A♥ 9♣ 2♥ 10♣ J♣ Q♥  unfinished, 1 move \(draw 3", listed)
    assert len(listed.splitlines()) == 3
    klondike("guide", "--resume", 1, "--effort", 0, stdin="undo")
    assert saved(folder / "guide-1.json")[0] == ""
    assert "No saved game is called '9'" in klondike("guide", "--resume", 9).stderr
    assert "The 7 face-up cards" in klondike("guide", "--draw", 1).stdout


def test_two_guides_on_one_game_both_keep_theirs(guide, path):
    with Player(7, path) as player:
        asked = player.play(1)
        guide("jc-7", "9d")
        other = path.read_bytes()
        player.process.stdin.write(b"6c\n")
        player.process.stdin.close()
        said = player.process.stdout.read().decode()
        player.process.stdin = None
    assert asked.endswith("column 2? ")
    assert "Another guide has changed" in said
    assert path.read_bytes() == other
    assert saved(path.with_name("game-1.json"))[0] == "AH-F"


def test_a_damaged_last_game_is_left_alone_and_keeps_no_new_one_from_starting(klondike, folder):
    folder.mkdir()
    (damaged := folder / "guide-1.json").write_text('{"format": "klondike guide", "vers')
    assert "It is left alone" in klondike("guide").stderr
    klondike("guide", "--new", "--effort", 0, stdin=SEVEN)
    assert "  1  cannot be read" in klondike("guide", "--list").stdout
    assert damaged.read_text().endswith('"vers')


def test_the_saves_of_release_0_2_0_open(klondike, folder):
    shutil.copytree(ROOT / "tests/advice/saves-0.2.0", folder)
    said = klondike("guide", "--resume", "guide").stdout
    assert "Move 2♥ from column 4 to its foundation." in said
    moves, start = saved(folder / "guide.json")
    assert (moves, start.stock[:3]) == ("AH-F draw", deal(7).stock[:3])
    assert "in column 5?" in klondike("guide", "--resume", "previous").stdout
    game = Save(folder / "guide-previous.json").load()
    assert game.record.rules == Rules(build="same-suit", spaces="any", clock=600)
    assert not game.can_undo
