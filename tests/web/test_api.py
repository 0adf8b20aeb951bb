"""The JSON API: its answers, its refusals and its limits."""

import json
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.advice.budget import PATIENCE
from solver.advice.hint import hint
from solver.formats.families import deal
from solver.formats.line import deal_line
from solver.game.drawing import board_text
from solver.game.replay import replay
from solver.game.rules import OPTIONS, Rules
from solver.search.limits import Limits
from solver.web import capacity as capacity_module
from solver.web.app import create_app
from solver.web.capacity import Capacity
from solver.web.settings import MAX_BODY, MAX_MOVES, Settings

HARD = "solvitaire:893976"
UNSEEN = board_text(deal(1).observe())
PILES = {
    "hidden": [[], ["KC"], [], [], [], [], []],
    "shown": [["KS"], ["KH"], [], [], [], [], []],
    "waste": ["KD"],
    "foundations": {"C": 12, "D": 12, "H": 12, "S": 12},
}
SUITED = PILES | {
    "shown": [["KS", "QS"], ["KH"], [], [], [], [], []],
    "foundations": {"C": 12, "D": 12, "H": 12, "S": 11},
}


def ask(client, route, status=200, **body):
    response = client.post(f"/api/{route}", json=body)
    assert response.status_code == status, response.json
    return response.json


@pytest.mark.parametrize("form", [1, 1.0, "1", deal_line(deal(1)), board_text(deal(1))])
def test_a_solution_wins_from_the_last_move(client, form):
    answer = ask(client, "solve", deal=form, rules={"draw": 1}, moves=["AH-F"])
    assert answer["verdict"] == "winnable"
    assert replay(deal(1), ["AH-F", *answer["moves"]], rules=Rules(draw=1)).is_won
    assert len(answer["words"]) == len(answer["moves"])


def test_solve_has_the_fields_of_the_command(client, klondike):
    printed = json.loads(klondike("solve", 14, "--json").stdout)
    answer = ask(client, "solve", deal=14)
    assert answer["verdict"] == "unwinnable"
    for field in answer.keys() - {"text", "words", "seconds", "notices"}:
        assert answer[field] == printed[field]


def test_a_deal_may_be_an_object_of_piles(client):
    assert sorted(ask(client, "solve", deal=PILES)["moves"]) == ["KC-F", "KD-F", "KH-F", "KS-F"]


def test_a_stated_draw_holds_unless_the_rules_give_one(client):
    text = f"{board_text(deal(1))}\ndraw: 1"
    assert ask(client, "solve", deal=text)["draw"] == 1
    assert ask(client, "solve", deal=text, rules={"draw": 2})["draw"] == 2


def test_a_deal_number_brings_its_apps_rules_unless_others_are_given(client):
    assert ask(client, "solve", deal="kpat:756")["draw"] == 1
    assert ask(client, "solve", deal="kpat:756", rules={"draw": 3})["verdict"] == "unwinnable"
    own = {"draw": 3, "take_back": True}
    assert ask(client, "solve", deal="kpat:756", rules=own)["verdict"] == "winnable"


def test_the_words_leave_pysols_first_turn_to_the_app(client):
    answer = ask(client, "solve", deal="pysol:24")
    to_the_ace = answer["words"][: answer["moves"].index("AD-F")]
    assert to_the_ace.count("Turn the stock") == 2


@pytest.mark.parametrize("how", ["field", "text"])
def test_a_hint_plays_for_money_in_vegas(client, how):
    text = board_text(deal(14), {"vegas": how == "text", "passes": 3})
    answer = ask(client, "hint", deal=text, **{"vegas": True} if how == "field" else {})
    for_money, for_the_win = (
        hint(deal(14), rules=Rules(passes=3), vegas=vegas).to_json() for vegas in (True, False)
    )
    assert answer["options"] == for_money["options"] != for_the_win["options"]


def test_null_lifts_a_stated_limit(client):
    text = f"{board_text(deal(1))}\npasses: 2"
    game = {"deal": text, "moves": "draw " * 8 + "recycle " + "draw " * 8 + "recycle"}
    assert "no passes" in ask(client, "solve", 400, **game)["error"]
    assert ask(client, "solve", **game, rules={"passes": None})["passes"] is None


@pytest.mark.parametrize("route", ["solve", "hint", "review"])
def test_house_rules_hold_on_every_route(client, route):
    rules = {"spaces": "any", "build": "same-suit"}
    answer = ask(client, route, deal=SUITED, rules=rules, moves="QS-3")
    assert answer.get("verdict", answer.get("status")) in ("winnable", "move", "still winnable")
    refusal = ask(client, route, 400, deal=SUITED, rules={"build": "same-suit"}, moves="QS-3")
    assert "empty column 3" in refusal["error"]


def test_only_the_best_line_has_a_vegas_score(client, klondike):
    plain = ask(client, "solve", deal=14)
    assert "Vegas" not in plain["text"]
    assert "best" not in plain
    printed = json.loads(klondike("solve", 14, "--vegas", "--best", "--json").stdout)
    answer = ask(client, "solve", deal=14, vegas=True)
    assert (answer["passes"], answer["best"]) == (3, printed["best"])
    home = replay(deal(14), answer["moves"], rules=Rules(passes=3)).cards_home
    assert answer["best"]["vegas_score"] == 5 * home - 52 > -52


def test_it_says_how_a_deal_was_read(client):
    def notices(deal, **more):
        return " ".join(ask(client, "solve", deal=deal, verdict_only=True, **more)["notices"])

    assert notices("042") == ""
    assert "column" in notices(deal_line(deal(1)))
    assert "turns the stock once" in notices("pysol:32004")
    assert "pass 6" in notices(PILES | {"recycles": 5}, rules={"passes": 3})


def test_a_line_may_be_written_as_dealt(client):
    position = deal(1)
    columns = [(*down, *up) for down, up in zip(position.hidden, position.shown, strict=True)]
    rows = [column[row] for row in range(7) for column in columns[row:]]
    line = " ".join(map(str, (*rows, *position.stock)))
    assert replay(position, ask(client, "solve", deal=line, line_order="dealt")["moves"]).is_won


@pytest.mark.parametrize("route", ["solve", "hint", "review"])
def test_no_search_goes_on_for_a_client_that_has_hung_up(client, route):
    gone = {"waitress.client_disconnected": lambda: True}
    response = client.post(f"/api/{route}", json={"deal": HARD}, environ_base=gone)
    assert response.status_code == 400


def test_a_wasted_move_counts_on_the_clock(client):
    game = {"deal": PILES, "rules": {"clock": 8}, "verdict_only": True}
    assert ask(client, "solve", **game, moves="KS-F")["verdict"] == "winnable"
    assert ask(client, "solve", **game, moves="KS-3")["verdict"] == "unwinnable"


def test_a_hint_with_unknown_cards_is_legal_and_uncertain(client):
    answer = ask(client, "hint", deal=UNSEEN, moves=["AH-F", "KH"])
    assert answer["move"] in map(str, deal(1).play("AH-F").legal_moves())
    assert answer["winnable"]["low"] < answer["winnable"]["high"]


def test_a_hint_may_take_moves_back(client):
    game = {"deal": 78, "moves": "2D-2 draw"}
    answer = ask(client, "hint", **game, undo=True)
    assert (answer["undo"], answer["certainly_lost"]) == (2, False)
    assert replay(deal(78), answer["plan"]).is_won
    answer = ask(client, "hint", **game)
    assert (answer["undo"], answer["plan"], answer["certainly_lost"]) == (0, [], True)


def test_the_guide_says_that_a_game_is_lost_though_it_plays_on_for_money(client):
    plan = client.post("/page/plan", json={"deal": 14, "vegas": True}).json
    assert plan["moves"]
    assert plan["notes"][0].startswith("Certainly lost.")


def test_a_review_names_the_losing_move(client):
    answer = ask(client, "review", deal=78, moves="2D-2 draw")
    assert (answer["status"], answer["losing_move"], answer["last_winnable"]) == ("lost", "2D-2", 0)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "deal must be"),
        ({"deal": True}, "deal must be"),
        ({"deal": ""}, "empty"),
        ({"deal": "1-1000000000"}, "one deal"),
        ({"deal": "AS AS"}, "AS appears twice"),
        ({"deal": UNSEEN}, "ask for a hint"),
        ({"deal": UNSEEN, "moves": "AH-F"}, "name the card that turned up in column 5"),
        ({"deal": {**PILES, "waste": [5]}}, "waste must hold only cards"),
        ({"deal": {**PILES, "hidden": []}}, "found 51 cards"),
        ({"deal": {**PILES, "foundations": {"C": 14}}}, "foundation C must be"),
        ({"deal": {**PILES, "foundations": {"CD": 1}}}, "no field 'CD'"),
        ({"deal": 1, "draw": 1}, "no field 'draw'"),
        ({"deal": 1, "rules": []}, "rules must be a JSON object"),
        ({"deal": 1, "rules": {"draw": "3"}}, "draw must be a whole number"),
        ({"deal": 1, "rules": {"clock": -(10**400)}}, "clock must be"),
        ({"deal": 1, "moves": ["draw", "KS-F"]}, "move 2 (KS-F): KS cannot go home"),
        ({"deal": 1, "moves": [None]}, "only strings"),
        ({"deal": 1, "moves": ["draw"] * (MAX_MOVES + 1)}, "over the limit"),
        ({"deal": UNSEEN, "moves": "AH-F draw"}, "after move 1: name the card that turned up"),
        ({"deal": UNSEEN, "moves": "draw KS"}, "as it lies in column 1"),
        ({"deal": 1, "rules": {"spaces": "queen"}}, "spaces must be one of"),
        ({"deal": 1, "line_order": ["dealt"]}, "line_order must be one of"),
        ({"deal": 1, "rules": {"draw": 2}, "vegas": True}, "Vegas has usual passes"),
        ({"deal": SUITED}, "QS cannot lie on KS"),
        ({"deal": 1, "timeout": -1}, "timeout must be"),
        ({"deal": 1, "verdict_only": "no"}, "true or false"),
    ],
)
def test_bad_input_gets_400_and_its_cause(client, body, cause):
    assert cause in ask(client, "solve", 400, **body)["error"]


WORDS = st.sampled_from(["draw", "recycle", "AH-F", "KH", "C", "", "\ud800"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda values: st.lists(values, max_size=7) | st.dictionaries(WORDS, values, max_size=2),
    max_leaves=7,
)


def some_of(*names):
    return st.dictionaries(st.sampled_from(names), VALUES, max_size=2)


@given(
    start=st.sampled_from([1, UNSEEN]) | some_of(*PILES, "recycles").map(PILES.__or__) | VALUES,
    rules=some_of(*OPTIONS),
    moves=st.lists(WORDS, max_size=4) | VALUES,
    more=some_of("line_order", "form_rules", "play", "correct", "held", "table", "clash"),
)
def test_no_json_is_a_server_error(start, rules, moves, more):
    client = create_app(Settings(), Capacity()).test_client()
    body = {"deal": start, "rules": rules, "moves": moves, **more}
    assert client.post("/page/view", json=body).status_code in (200, 400)


@pytest.mark.parametrize("route", ["solve", "hint", "review"])
@pytest.mark.parametrize("rules", [{"clock": 1e308, "pace": 1e-308}, {"clock": 1e-308}])
def test_extreme_clocks_are_answered(client, route, rules):
    assert ask(client, route, deal=PILES, rules=rules)["text"]


def test_a_deal_never_names_a_file(client, tmp_path):
    path = tmp_path / "deal.txt"
    path.write_text(deal_line(deal(1)))
    assert ask(client, "solve", 400, deal=str(path))["error"]


@pytest.mark.parametrize(
    ("data", "kind", "status", "cause"),
    [
        (b"{", "application/json", 400, "not JSON"),
        (b"\xff", "application/json", 400, "not JSON"),
        (b"[]", "application/json", 400, "must be a JSON object"),
        (b"[" * 50_000, "application/json", 400, "nested too deeply"),
        (b" " * (MAX_BODY + 1), "application/json", 413, "64 KB"),
        (b'{"deal": 1}', "text/plain", 415, "Content-Type"),
    ],
    ids=["cut", "binary", "array", "deep", "large", "plain"],
)
def test_a_bad_body_is_refused(client, data, kind, status, cause):
    response = client.post("/api/hint", data=data, content_type=kind)
    assert response.status_code == status
    assert cause in response.json["error"]


def test_a_wrong_method_is_told_the_right_one(client):
    response = client.get("/api/solve")
    assert (response.status_code, response.is_json) == (405, True)
    assert "POST" in response.allow


@pytest.mark.parametrize(
    ("limits", "asked", "limit"),
    [
        (Limits(timeout=0.001), 1000, "timeout"),
        (Limits(timeout=1000), 0.001, "timeout"),
        (Limits(memory=2**20), 1000, "memory"),
    ],
)
def test_a_limit_gives_unknown(capacity, limits, asked, limit):
    client = create_app(Settings(limits=limits), capacity).test_client()
    answer = ask(client, "solve", deal=HARD, timeout=asked)
    assert (answer["verdict"], answer["limit"]) == ("unknown", limit)


@pytest.mark.parametrize(
    ("most", "asked", "given"), [(10, None, PATIENCE), (10, 60, 10), (10, 5, 5), (1, None, 1)]
)
def test_advice_is_quick_unless_more_time_is_asked_for(capacity, monkeypatch, most, asked, given):
    spy = Mock(wraps=hint)
    monkeypatch.setattr("solver.web.answers.hint", spy)
    client = create_app(Settings(limits=Limits(timeout=most)), capacity).test_client()
    ask(client, "hint", deal=PILES, timeout=asked)
    assert spy.call_args.kwargs["limits"].timeout == given


def fill(pool):
    held = ExitStack()
    for _ in range(pool.places):
        held.enter_context(pool.place())
    return held


def test_hard_deals_turn_away_only_other_hard_deals(client, capacity, monkeypatch):
    with fill(capacity.long):
        monkeypatch.setattr(capacity_module, "QUICK_SECONDS", 1000)
        assert ask(client, "solve", deal=1)["verdict"] == "winnable"
        monkeypatch.setattr(capacity_module, "QUICK_SECONDS", 0)
        response = client.post("/api/solve", json={"deal": HARD})
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert "hard deals" in response.json["error"]


def test_a_hard_deal_gives_up_its_quick_place(capacity, monkeypatch):
    monkeypatch.setattr(capacity_module, "QUICK_SECONDS", 0)
    with capacity.solving() as still_searching:
        still_searching()
        still_searching()
        fill(capacity.quick).close()
        with capacity.long.place(), pytest.raises(capacity_module.BusyError):
            fill(capacity.long)
    fill(capacity.long).close()


@pytest.mark.parametrize(("pool", "route"), [("quick", "solve"), ("advice", "review")])
def test_a_full_pool_gives_503_until_it_has_room(client, capacity, monkeypatch, pool, route):
    monkeypatch.setattr(capacity_module, "MAX_WAIT", 0.01)
    with fill(getattr(capacity, pool)):
        assert "busy" in ask(client, route, 503, deal=1)["error"]
    ask(client, route, 200, deal=1)
