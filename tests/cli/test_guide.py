"""`klondike guide`, as a player meets it: through standard input, Ctrl-C and a killed process."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from solver import Rules, deal, replay
from solver.advice.guide.guided_game import GuidedGame
from solver.game.drawing import board_text

ROOT = Path(__file__).parents[2]
SEVEN = "3c ah 9c 2h tc jc qh"  # Of deal 7. Under A♥ lies 6♣, and the stock starts TS 7D KC.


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
    record = GuidedGame.load(path).record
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
            record = GuidedGame.load(self.path).steps()[-1][1]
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
    assert asked.endswith("the game is won.\n")
    assert replay(deal(8), saved(path)[0]).is_won
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_it_takes_loose_spelling_over_several_lines(guide, path):
    guide("\ufeff3♣, Ace of Hearts", "9c 2 hearts", "10c;jc  QH\r", "six of clubs")
    assert saved(path)[1].hidden[1] == deal(7).hidden[1]
    assert saved(path)[1].shown == deal(7).shown


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["3c 3c"], "3C is there twice"),
        ([f"{SEVEN} 4d"], "that is 8 cards, and not 7"),
        (["3c ??"], "cannot be unknown"),
        ([SEVEN, "2h"], "as it lies in column 4. If that one was misnamed, type fix 2H"),
        ([SEVEN, "6c 7d"], "no card in sight needs a name"),
        ([SEVEN, "7"], "needs a suit"),
        ([SEVEN, "ks-1"], "KS is not in sight"),
        ([SEVEN, "draw draw"], "before draw, name the card that turned up on the waste"),
        ([SEVEN, "undo 3"], "cannot undo 3 of 0 moves"),
        ([SEVEN, "did 9"], "there is no step 9"),
        ([SEVEN, "fix 5d 6d"], "5D has not been seen"),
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
    assert " 1. Undo the last move (9C-7).\n    The table then looks like this" in said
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
    assert list(map(str, GuidedGame.load(path).plan.moves)) == ["AH-F"]
    assert "move 1, AH-F, could not have been made" in guide("6c", "fix ah 5h", "n").stdout
    assert saved(path)[0] == "AH-F"
    guide("fix ah is 5h", "y")
    assert (saved(path)[0], saved(path)[1].hidden[1]) == ("", deal(7).hidden[1])


def test_a_lost_game_can_be_corrected_until_the_player_accepts_it(guide):
    assert "The game is certainly lost." in guide(SEVEN, flags=["--clock", 10]).stdout
    assert "Going on with the saved game" in guide("").stdout
    assert "The 7 face-up cards" in guide().stdout


def test_without_undo_and_with_house_rules(guide, path):
    guide(SEVEN, flags=["--no-undo", "--build", "same-suit", "--spaces", "any"])
    guide("tc-6")
    game = GuidedGame.load(path)
    assert (game.can_undo, game.record.rules) == (False, Rules(build="same-suit", spaces="any"))
    assert saved(path)[0] == "TC-6"


@pytest.mark.parametrize("build", ["alternate", "same-suit", "any-suit"])
@pytest.mark.parametrize("spaces", ["king", "any", "none"])
def test_a_game_under_house_rules_is_planned_and_resumed(guide, path, spaces, build):
    guide(SEVEN, "ah-f", "6c", flags=["--spaces", spaces, "--build", build])
    assert "Going on with the saved game" in guide().stdout
    game = GuidedGame.load(path)
    assert game.record.rules == Rules(spaces=spaces, build=build)
    assert game.steps()[-1][1].question


def test_a_saved_game_is_not_lost_to_other_rules_or_a_new_game(guide, path):
    guide(SEVEN, "6c")
    before = path.read_bytes()
    assert "has other rules" in guide(flags=["--draw", 1]).stderr
    guide("3c", flags=["--new"])
    assert path.read_bytes() == before
    guide(SEVEN, flags=["--new"])
    assert path.with_name("game-previous.json").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "its version is 2"),
        ({"format": None}, "some other file"),
        ({"moves": ["KS-F"]}, "KS is not in sight"),
        ({"rules": {"jokers": 2}}, "jokers"),
        ({"plan": {"from": "x", "moves": []}}, ""),
        ({"start": 7}, ""),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(guide, path, change, message):
    guide(SEVEN)
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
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
