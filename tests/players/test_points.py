"""Points files: how they are read, how they play, and how a store and a cluster know them."""

import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from solver import InvalidOptionError, Rules, compare, deal, parse, strategy
from solver.engine.shuffle import own_deals
from solver.players.rule_based.points import Points, find_weights, read_points
from solver.players.rule_based.questions import ASKED_OF, KINDS
from solver.players.strategies import find_strategy

DEALS = own_deals(np.arange(1, 201))
HEAD = 'version = 1\nstart = "none"\n[points]\n'
MINE = """\
# Turn cards up – the deepest first.
version = 1
start = "none"

[points]
uncovers =\N{NO-BREAK SPACE}500
uncovers_deepest = 0.25
always.turn = -100
empties = { column_home = 1, column_to_column = -1_000 }
"""


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8", name="mine.toml"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def entries(points):
    table, names = points.table(Rules()), list(ASKED_OF)
    return {(names[q], KINDS[k]): table[k, q] / 1000 for k, q in np.argwhere(table)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_gives_these_points_however_it_was_saved(write, encoding, newline):
    assert entries(read_points(write(MINE.replace("\n", newline), encoding))) == {
        ("uncovers", "column_home"): 500,
        ("uncovers", "column_to_column"): 500,
        ("uncovers_deepest", "column_home"): 0.25,
        ("uncovers_deepest", "column_to_column"): 0.25,
        ("always", "turn"): -100,
        ("empties", "column_home"): 1,
        ("empties", "column_to_column"): -1000,
    }


def test_points_read_back_as_they_were_written(write):
    rng = random.Random(0)
    given = {each: rng.randint(-(10**9), 10**9) for each in find_weights(["all"])}
    points = Points("tuned").changed(given)
    assert read_points(write(points.text())) == points


def test_a_file_replaces_only_the_points_of_tuned_that_it_names(write):
    changed = entries(read_points(write(HEAD.replace("none", "tuned") + "king.waste_home = 7")))
    assert changed == entries(Points("tuned")) | {("king", "waste_home"): 7}


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1, passes=3), Rules(clock=300)], ids=str)
def test_with_no_change_it_plays_the_games_of_tuned(write, rules):
    ours = find_strategy(write('version = 1\nstart = "tuned"')).play(DEALS, rules)
    assert ours.moves.tolist() == find_strategy("tuned").play(DEALS, rules).moves.tolist()


@pytest.mark.parametrize(
    ("points", "move"),
    [
        ("uncovers_deepest = 1", "8S-1"),
        ("uncovers_deepest = -1\nuncovers = 1", "4H-2"),
        ("always.turn = 0.001", "draw"),
    ],
)
def test_it_plays_the_move_with_most_points(write, points, move):
    board = parse(
        """
        1: 9H
        2: ?? | 5S
        3: ?? ?? | 4H
        4: ?? ?? ?? | KC
        5: ?? ?? ?? ?? | KD
        6: ?? ?? ?? ?? ?? | KH
        7: ?? ?? ?? ?? ?? ?? | 8S
        stock: ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ??
        """
    )
    assert str(strategy(write(HEAD + points))(board, random.Random())) == move


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "version = 1"),
        (HEAD.replace("1", "2"), "version 2 needs a newer"),
        (HEAD.replace("1", "true"), "version = 1"),
        (HEAD.replace("none", "tips"), 'start = "tuned" or'),
        ("version = 1", 'start = "tuned" or'),
        (HEAD.replace("points", "point"), "did you mean points"),
        (HEAD.replace("[points]", "king = 1"), "king must come after"),
        (HEAD.replace("[points]", "points = 1"), "must come after"),
        (HEAD + "uncover = 1", "no question is called 'uncover': did you mean uncovers"),
        (HEAD + "uncovers.turn = 1", "asked of column_home, column_to_column, and not of 'turn'"),
        (HEAD + "king = 1\nking = 2\n", "not valid TOML.*line 5"),
        (HEAD + "king = 1,5", "not valid TOML.*line 4"),
        *(
            (HEAD + f"king = {value}", "points of king must be a number")
            for value in ('"1"', "true", "nan", "inf", "1e999999", "1000001", "0.0001", "[1]")
        ),
    ],
)
def test_a_fault_is_named_with_its_file(write, text, message):
    with pytest.raises(InvalidOptionError, match=f"mine.toml.*{message}"):
        find_strategy(write(text))


def test_a_missing_file_is_named():
    with pytest.raises(InvalidOptionError, match=r"cannot read 'C:\\\\absent\.toml'"):
        find_strategy("C:\\absent.toml")


def test_a_store_knows_a_file_by_its_points_and_not_by_its_text(write, tmp_path):
    def won(text):
        path = write(text)
        study = compare("1-200", strategies=str(path), ceiling=False, store=tmp_path / "games.db")
        (row,) = study.summary
        assert row["won"] == find_strategy(path).play(DEALS, Rules()).won.sum()
        return find_strategy(path).fingerprint, row["won"]

    first, same, other = map(won, (MINE, MINE.replace("500", "5e2 # Same"), MINE + "low = -900"))
    assert first == same
    assert first[0] != other[0]
    assert first[1] != other[1]
    assert find_strategy(write(MINE)).resumable


def test_a_worker_needs_no_file(write):
    player = find_strategy(path := write(MINE))
    expected, sent = player.play(DEALS, Rules()).won.sum(), pickle.dumps(player)
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        (row,) = compare("1-200", strategies=str(path), ceiling=False, executor=client).summary
    path.unlink()
    assert row["won"] == pickle.loads(sent).play(DEALS, Rules()).won.sum() == expected > 0


def test_watch_takes_a_file(write, klondike):
    moves = find_strategy(path := write(MINE)).play_deal(deal(1))
    told = json.loads(klondike("watch", 1, "--strategy", path, "--json").stdout)
    assert told["moves"] == list(map(str, moves))


def test_the_manual_words_every_question():
    manual = (Path(__file__).parents[2] / "docs/reference/strategies.md").read_text("utf-8")
    assert [name for name in (*ASKED_OF, *KINDS) if f"`{name}`" not in manual] == []
