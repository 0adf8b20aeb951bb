"""`solve` as its callers see it."""

import signal
import time
from dataclasses import replace

import numpy as np
import pytest

from solver import deal
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, encode
from solver.formats.reading import parse
from solver.game.errors import InvalidDealError, InvalidOptionError
from solver.game.moves import Move, length
from solver.game.replay import replay
from solver.game.rules import Rules
from solver.jit.events import clock_paused
from solver.search import solve as wrapper
from solver.search.clock import no_win_fits
from solver.search.limits import Limits, Meter, watched_by
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.result import Interrupted
from solver.search.shorten import goals, layers
from solver.search.shorten.beam import LineSearch
from solver.search.solve import most_home, settle_states, solve, tidy
from tests.search.shorten.late import under_house_rules

# KSolve proves these lengths, at draw 3 and at draw 1.
KNOWN = parse(
    "9H TD 2H KC KS QS 3D 3S 3C 6C QD TS JS 2S 8H TC 9C 9D AC KD 2D 7D 4C 8C 9S 8S JD AH "
    "AS 7H 4H QC 5S 6D 4S AD 6S 5C 2C QH TH 3H KH 8D JH 4D 7S 5H 7C 6H JC 5D"
)
FEWEST = {3: 93, 1: 101}
FEW_WINS = deal("greenfelt:1492773577")  # At draw 1, beams lose them all.
RULES = [Rules(), Rules(draw=1), Rules(draw=2, take_back=False), Rules(draw=3, passes=3)]


def board(text):
    return parse(text.replace(" / ", "\n"))


def clocked(moves, **rules):
    return Rules(clock=moves, pace=1, **rules)


@pytest.fixture(scope="module")
def lost():
    return deal(14)


@pytest.mark.parametrize("draw", FEWEST)
def test_the_shortest_win_matches_another_solver(draw):
    result = solve(KNOWN, rules=Rules(draw=draw), shortest=True)
    assert (result.length, result.is_shortest, result.limit) == (FEWEST[draw], True, None)
    assert replay(KNOWN, result.moves, rules=Rules(draw=draw)).is_won


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_the_default_line_is_near_the_shortest_from_a_game_under_way(rules):
    position = replay(KNOWN, solve(KNOWN, rules=rules, shorten=False).moves[:25], rules=rules)
    short, shortest = (solve(position, rules=rules, shortest=flag) for flag in (False, True))
    assert replay(position, short.moves, rules=rules).is_won
    assert short.lower_bound <= shortest.length <= short.length <= 1.05 * shortest.length


def test_the_rest_of_a_shortest_win_is_shortest():
    moves = solve(KNOWN, shortest=True).moves
    for made in range(10, len(moves) + 1, 15):
        rest = solve(replay(KNOWN, moves[:made]), shortest=True)
        assert rest.length == len([move for move in moves[made:] if move.kind != "recycle"])


def test_a_won_game_needs_no_moves():
    result = solve(replay(KNOWN, solve(KNOWN).moves), shortest=True, best=True)
    assert (result.verdict, result.moves, result.is_shortest) == ("winnable", (), True)


def test_pointless_moves_are_cut():
    position = board(
        "1: | KS QH / 2: | KC / 3: / 4: / 5: / 6: / 7: / stock: KH / foundations: QC KD JH QS"
    )
    detour = "draw recycle QH-2 QH-F QH-1 QH-F KC-3 draw KH-4 KH-F KC-F KS-F"
    assert replay(position, detour).is_won
    line = goals.tidied(LineSearch(position, Rules()), tuple(map(Move.parse, detour.split())))
    assert sorted(map(str, line)) == ["KC-F", "KH-F", "KS-F", "QH-F", "draw"]


def test_a_win_that_the_beams_lose_is_shortened_along_the_known_line(monkeypatch):
    monkeypatch.setattr(goals, "_beam", lambda search, meter, standing, width: standing)
    first = solve(KNOWN, shorten=False).moves
    assert solve(KNOWN).length < length(tidy(KNOWN, first, Rules())) < length(first)


def test_a_verdict_alone_builds_no_shortener_and_only_one_prover(monkeypatch):
    solve(KNOWN, shorten=False)
    monkeypatch.setattr(wrapper, "LineSearch", None)
    monkeypatch.setattr(wrapper, "Prover", None)
    assert replay(KNOWN, solve(KNOWN, shorten=False).moves).is_won


def test_progress_may_solve_another_deal(lost):
    position, verdicts = deal("solvitaire:22"), set()
    alone = solve(position, shorten=False)
    result = solve(position, shorten=False, progress=lambda _: verdicts.add(solve(lost).verdict))
    assert replace(result, seconds=0) == replace(alone, seconds=0)
    assert verdicts == {"unwinnable"}


@under_house_rules
def test_the_clock_is_exact_to_the_move_under_house_rules(house_rules):
    rules = Rules(draw=1, **house_rules)
    start = next(d for d in map(deal, range(999)) if solve(d, rules=rules, shorten=False).moves)
    moves = solve(start, rules=rules, limits=Limits(max_nodes=20_000)).moves
    position = replay(start, moves[:-65], rules=rules)
    shortest = solve(position, rules=rules, shortest=True)
    assert shortest.is_shortest
    assert shortest.length <= length(moves[-65:])
    for spare, verdict in enumerate(("unwinnable", "winnable"), -1):
        timed = clocked(shortest.length + spare, draw=1, **house_rules)
        assert solve(position, rules=timed, shorten=False).verdict == verdict


def test_the_same_call_gives_the_same_result():
    first, second = (replace(solve(deal(42)), seconds=0) for _ in range(2))
    assert first == second


def test_colliding_hashes_change_no_proof(monkeypatch):
    def one_chain(capacity):
        return layers.NodePool(np.empty(capacity, layers.ROW), np.full(1, layers.END, np.int32))

    monkeypatch.setattr("solver.search.shorten.layers.new_pool", one_chain)
    search = LineSearch(KNOWN, Rules())
    assert [found.score for found in search.beam(Meter(Limits()), 94, None)] == [93]


def test_long_walks_make_the_search_look_at_its_limits_and_change_no_proof(monkeypatch):
    def prove():
        meter, looks = Meter(Limits()), []
        meter.tick = lambda: looks.append(meter.nodes)
        scores = [ending.score for ending in LineSearch(KNOWN, Rules()).beam(meter, 94, None)]
        return scores, len(looks)

    scores, looks = prove()
    monkeypatch.setattr("solver.search.shorten.beam._PATIENCE", 100)
    impatient_scores, more_looks = prove()
    assert impatient_scores == scores == [93]
    assert more_looks > 2 * looks


def test_the_verdict_is_reported_before_the_line_is_short():
    seen = []
    result = solve(KNOWN, shortest=True, progress=seen.append)
    won = [so_far for so_far in seen if so_far.verdict == "winnable"]
    assert won[0].length > result.length == won[-1].length
    assert [r.length for r in won] == sorted((r.length for r in won), reverse=True)
    bounds = [r.lower_bound for r in won if r.lower_bound]
    assert bounds == sorted(bounds)
    assert len(set(bounds)) > 1


@pytest.mark.parametrize(
    ("limits", "limit"),
    [(Limits(max_nodes=20_000), "nodes"), (Limits(memory=2**20), "memory")],
)
def test_a_limit_leaves_a_won_deal_winnable(limits, limit):
    result = solve(KNOWN, rules=Rules(draw=1), limits=limits, shortest=True)
    assert (result.verdict, result.limit, result.is_shortest) == ("winnable", limit, False)
    assert result.lower_bound <= FEWEST[1] <= result.length
    assert result.nodes <= (limits.max_nodes or result.nodes)


@pytest.mark.parametrize("limits", [Limits(max_nodes=400_000), Limits(memory=2**22)], ids=str)
def test_a_stopped_search_for_the_shortest_is_no_worse_than_the_default(limits):
    plain, stopped = (
        solve(FEW_WINS, rules=Rules(draw=1), limits=limits, shortest=flag) for flag in (False, True)
    )
    assert stopped.limit is not None
    assert stopped.length <= plain.length <= 151


def test_a_clock_that_the_default_line_fits_is_settled():
    moves = solve(FEW_WINS, rules=Rules(draw=1)).length
    result = solve(FEW_WINS, rules=clocked(moves, draw=1), limits=Limits(max_nodes=1_000_000))
    assert result.verdict == "winnable"


def test_a_watcher_stops_the_searches_within_its_block():
    def hang_up():
        raise ConnectionError

    with watched_by(hang_up), pytest.raises(ConnectionError):
        solve(FEW_WINS, rules=Rules(draw=1), shortest=True)
    assert solve(KNOWN).verdict == "winnable"


def test_the_timeout_covers_the_shortening():
    result = solve(KNOWN, limits=Limits(timeout=1e-9), shortest=True)
    assert (result.verdict, result.limit) == ("winnable", "timeout")


def test_compiling_is_not_counted_as_searching():
    meter, started = Meter(Limits()), time.monotonic()
    with clock_paused():
        time.sleep(0.2)
    assert meter.seconds < time.monotonic() - started - 0.1


def test_a_limit_before_the_verdict_gives_unknown():
    result = solve(KNOWN, limits=Limits(max_nodes=1))
    assert (result.verdict, result.limit, result.moves) == ("unknown", "nodes", ())


def test_ctrl_c_keeps_the_best_line():
    def press(so_far):
        if so_far.lower_bound:
            signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(Interrupted) as caught:
            solve(KNOWN, shortest=True, progress=press)
    finally:
        signal.signal(signal.SIGINT, handler)
    result = caught.value.result
    assert (result.verdict, result.limit) == ("winnable", "interrupt")
    assert replay(KNOWN, result.moves).is_won


@pytest.mark.parametrize("spoil", [lambda moves: moves[:-1], lambda moves: moves[::-1]])
def test_a_bad_line_is_never_returned(monkeypatch, spoil):
    monkeypatch.setattr(wrapper, "decode_line", lambda line: spoil(decode_line(line)))
    with pytest.raises(RuntimeError):
        solve(KNOWN)


def test_the_clock_is_exact_to_the_move():
    fits, misses = (solve(KNOWN, rules=clocked(moves)) for moves in (93, 92))
    assert (fits.verdict, fits.length, fits.too_slow) == ("winnable", 93, False)
    assert (misses.verdict, misses.moves, misses.too_slow) == ("unwinnable", (), True)


@pytest.mark.parametrize("limits", [Limits(max_nodes=5000), Limits(memory=2**20)])
def test_a_limit_on_the_clock_gives_unknown(limits):
    result = solve(KNOWN, rules=clocked(100, draw=1), limits=limits)
    assert (result.verdict, result.moves) == ("unknown", ())
    assert result.limit is not None


def test_a_clock_that_no_win_fits_is_settled_at_once():
    hard, rules = deal(5_009_934), clocked(59)
    result = solve(hard, rules=rules)
    assert (result.verdict, result.limit) == ("unwinnable", None)
    assert result.nodes <= 50_000 < solve(hard).nodes
    assert solve(KNOWN, rules=rules).too_slow
    assert no_win_fits(rules)
    assert not no_win_fits(clocked(60))


@pytest.mark.parametrize("number", [14, 42])
def test_either_search_can_be_chosen(number):
    usual, table, learning = (
        solve(deal(number), shorten=False, search=search) for search in (None, "table", "learning")
    )
    assert usual.verdict == table.verdict == learning.verdict
    assert usual.nodes == learning.nodes != table.nodes


def test_a_search_that_does_not_know_the_rules_is_refused():
    with pytest.raises(InvalidOptionError, match="learning search cannot play draw 3, 2 passes"):
        solve(KNOWN, rules=Rules(passes=2), search="learning")
    with pytest.raises(InvalidOptionError, match="search must be table or learning, not 'dfs'"):
        solve(KNOWN, search="dfs")


def test_stated_rules_hold_unless_others_are_given():
    position = parse(f"{deal(42)}\ndraw: 1\npasses: 1")
    assert solve(position, shorten=False).verdict == "unwinnable"
    assert solve(position, rules=Rules(), shorten=False).verdict == "winnable"


def test_a_lost_deal_is_not_too_slow(lost):
    result = solve(lost, rules=clocked(100))
    assert (result.verdict, result.too_slow) == ("unwinnable", False)


def test_many_deals_on_a_clock_agree_with_solve():
    rules, deals = clocked(95), own_deals(np.arange(6))
    proofs = settle_states(dealt_states(deals, rules), rules, lines=True)
    assert set(proofs.verdicts) == {WON, LOST}
    for number, (verdict, line) in enumerate(zip(proofs.verdicts, proofs.lines, strict=True)):
        result = solve(deal(number), rules=rules, shorten=False)
        assert result.verdict == ("winnable" if verdict == WON else "unwinnable")
        assert replay(deal(number), decode_line(line), rules=rules).is_won == (verdict == WON)


def test_many_deals_on_a_clock_keep_to_the_limit():
    rules = clocked(100, draw=1)
    proofs = settle_states(encode(KNOWN, rules)[None], rules, Limits(max_nodes=5000))
    assert (proofs.verdicts.tolist(), proofs.nodes.tolist()) == ([OPEN], [5000])


@pytest.mark.parametrize("rules", [Rules(draw=1, passes=1), clocked(30)], ids=str)
def test_most_home_agrees_with_solve(rules):
    found = most_home(own_deals(np.arange(4)), rules, lines=True)
    for number, (home, bound, line) in enumerate(zip(*found[:2], found.lines, strict=True)):
        assert (
            home == bound == solve(deal(number), rules=rules, best=True, shorten=False).cards_home
        )
        assert replay(deal(number), decode_line(line), rules=rules).cards_home == home


def test_most_home_after_a_limit_brackets_the_truth():
    deals, rules = own_deals(np.arange(4)), Rules(draw=1, passes=1)
    rough, truth = most_home(deals, rules, Limits(max_nodes=1)), most_home(deals, rules).home
    assert (rough.home <= truth).all()
    assert (truth <= rough.bound).all()
    assert (rough.home < rough.bound).any()


def test_best_gives_a_proved_line_and_its_score(lost):
    result = solve(lost, best=True)
    assert (result.verdict, result.is_best) == ("unwinnable", True)
    assert replay(lost, result.moves).cards_home == result.cards_home > 0
    assert result.vegas_score == 5 * result.cards_home - 52
    assert result.moves[-1].kind == "home"


def test_best_and_shortest_give_the_shortest_best_line():
    position, rules = deal("greenfelt:2095819838"), Rules(draw=1)
    result = solve(position, rules=rules, best=True, shortest=True)
    assert (result.cards_home, result.length, result.is_shortest) == (10, 47, True)
    assert not solve(position, rules=rules, best=True).is_shortest


def test_a_deal_has_a_best_score_only_once_it_is_proved(lost):
    unasked, proved = solve(lost), solve(lost, best=True)
    assert (unasked.best_score, unasked.vegas_score, unasked.length) == (None, None, None)
    assert proved.best_score == proved.vegas_score > -52
    assert solve(lost, best=True, limits=Limits(max_nodes=1)).best_score is None
    assert solve(KNOWN).best_score == 208


def test_best_after_a_limit_is_only_the_best_found(lost):
    result = solve(lost, best=True, limits=Limits(max_nodes=1))
    assert (result.is_best, result.limit) == (False, "nodes")
    assert replay(lost, result.moves).cards_home == result.cards_home > 0


def test_best_settles_a_deal_that_the_prover_had_no_memory_for(monkeypatch, lost):
    prove = Prover.prove
    given_up = {"verdict": OPEN, "limit": "memory"}
    monkeypatch.setattr(Prover, "prove", lambda *arguments: prove(*arguments)._replace(**given_up))
    results = [solve(position, best=True) for position in (KNOWN, lost)]
    assert [(r.verdict, r.limit) for r in results] == [("winnable", None), ("unwinnable", None)]


def test_a_core_comes_only_when_asked_for_and_not_for_the_clock_alone(lost):
    plain, explained = solve(lost), solve(lost, rules=clocked(100), explain=True)
    assert (plain.core, plain._repr_html_()) == ((), None)
    assert 0 < len(explained.core) < 52
    assert explained.cause_cards[0].symbol in explained._repr_html_().rpartition("<p>")[2]
    too_slow = solve(KNOWN, rules=clocked(60), explain=True)
    assert (too_slow.verdict, too_slow.core) == ("unwinnable", ())


def test_blockers_are_named():
    position = board(
        "1: / 2: | KC / 3: / 4: JS KD KH | QS / 5: / 6: / 7: / stock: KS / foundations: QC QD QH TS"
    )
    result = solve(position)
    assert (result.verdict, list(map(str, result.blockers))) == ("unwinnable", ["QS"])
    assert "Q♠" in result.cause


def test_wrong_arguments_are_named():
    with pytest.raises(InvalidDealError, match="not Observation"):
        solve(KNOWN.observe())
    with pytest.raises(InvalidOptionError, match="rules must be a Rules"):
        solve(KNOWN, rules=3)
