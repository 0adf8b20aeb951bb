"""`klondike watch`."""

import json

from solver import Rules, deal, replay


def test_it_shows_the_game_that_compare_counted(klondike):
    options = ("--strategy", "tips", "--draw", 1, "--seed", 4, "--json")
    games = [json.loads(klondike("watch", number, *options).stdout) for number in range(1, 13)]
    counted = json.loads(klondike("compare", "--deals", "1-12", "--no-ceiling", *options).stdout)
    assert 0 < counted["won"] == sum(game["won"] for game in games) < 12
    for number, game in enumerate(games, 1):
        assert replay(deal(number), game["moves"], rules=Rules(draw=1)).is_won == game["won"]


def test_it_tells_a_game_in_words_and_shows_no_unseen_card(klondike):
    text = klondike("watch", 3, "--clock", 2, "--boards").stdout
    assert "the stock is unseen until turned" in text
    assert "1. Move A♥ from column 4 to its foundation; 5♣ turns up" in text
    assert "Lost after 1 move, with 1 of 52 cards home: the clock ran out." in text
    assert deal(3).hidden[6][0].symbol not in text


def test_a_part_played_game_is_pointed_to_hint(klondike):
    result = klondike("watch", "-", stdin=str(deal(3).play("draw")))
    assert result.exit_code == 2
    assert "klondike hint" in result.stderr


def test_vegas_sets_the_passes_and_shows_the_score(klondike):
    game = json.loads(klondike("watch", 3, "--vegas", "--json").stdout)
    assert (game["passes"], game["clock"], game["pace"]) == (3, None, 2.0)
    assert game["vegas_score"] == 5 * game["cards_home"] - 52
    assert f"Vegas score: {game['vegas_score']:+}." in klondike("watch", 3, "--vegas").stdout


def test_a_fitted_player_says_so_under_house_rules(klondike):
    result = klondike("watch", 3, "--spaces", "any", "--build", "any-suit", "--boards")
    assert "tuned was fitted on the usual game" in result.stderr
    assert "Won in" in result.stdout
    assert "fitted" not in klondike("watch", 3).stderr


def test_the_words_begin_after_the_turn_that_an_app_makes_by_itself(klondike):
    flags = ["watch", "pysol:24", "--strategy", "plain+2"]
    assert json.loads(klondike(*flags, "--json").stdout)["moves"][:25] == ["draw"] * 24 + [
        "recycle"
    ]
    assert "1. Turn the stock 23 times, turn the waste over" in klondike(*flags).stdout
