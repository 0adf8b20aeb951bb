"""Measure what the expert's choices lose against other plans.

    python -m benchmarks.expert_regret LOG [--only NAME] [--games N]

One decision in six of its games is examined. The plans are the expert's own, its best rivals, and
the best of those that its search never lists. They are played out, without looking ahead, on the
same samples of the unseen cards. One half of the samples chooses a plan, and the other half scores
that against the expert's. So luck cannot add to the regret, but a gain that is too small for the
first half to find is missed. With few cards unseen, the choice is solved exactly instead.

The regret is in points of win rate a game, or in Vegas dollars. The log grows by a line a game, and
a run goes on where it stops.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.expert_games import KINDS, estimate, extend_log
from solver import deal
from solver.engine.cards import PACK_SIZE
from solver.engine.moves import decode_move
from solver.engine.samples import Samples
from solver.engine.state import State, encode
from solver.jit import Rows, Words, kernel
from solver.jit.intrinsics import wide
from solver.players.expert.choices import possible_edges
from solver.players.expert.edges import COLUMN_HOME, LOOK, edge_card, edge_kind, follow, make_edge
from solver.players.expert.lookahead import open_node
from solver.players.expert.network import SURE, score
from solver.players.expert.node import (
    EDGE,
    END_REPLY,
    PLY,
    SCORE,
    PlanNode,
    PlanWorkspace,
    load,
    normal_form,
    store,
    turn_up,
    unknown_cards,
)
from solver.players.expert.planner import Planner, Reason
from solver.players.expert.plans import QUICK_NODES, UNFINISHED, goes_on
from solver.players.expert.playouts import play_best_plan, reveal
from solver.players.expert.route import each_card
from solver.players.interface import DEFAULT_EFFORT
from solver.players.referee import RefereedGame, moves_left

FIRST_DEAL = 6_000_001
ONE_IN = 6
RIVALS, UNLISTED = 3, 3
HEATS = (100, 4), (200, 2), (500, 1)  # Further samples, and how many plans then stay in the race.
HALF = sum(samples for samples, _ in HEATS)
WIDE = 20_000  # The breadth of a search that stands for a complete one.
EXACT_CARDS, EXACT_SEARCHES = 4, 2000
STAGES = {"15 or more face down": 15, "10 to 14 face down": 10, "5 to 9 face down": 5, "Later": 0}


class Choice(NamedTuple):
    """The ends of some plans, as rows of a tree. The expert's own is the first."""

    node: PlanNode
    plans: Rows[Words]
    listed: int  # How many of them its search found.


def new_game(name: str, number: int) -> tuple[Planner, RefereedGame]:
    rules, options = KINDS[name]
    expert = Planner(rules, DEFAULT_EFFORT, for_score="vegas" in options)
    return expert, RefereedGame(deal(number), rules, stock_known="stock_known" in options)


def decisions(expert: Planner, game: RefereedGame, rng: random.Random) -> Iterator[State]:
    """Play a game, and give the view at each plan that shows a card. `work.ahead` has the plans."""
    work = expert.work
    while not game.is_over:
        view, expert.moves_left = encode(game.seen, game.seen.rules), moves_left(game.seen)
        decision = expert.decide(view, rng.getrandbits(62))
        if decision.reason == Reason.STUCK:
            return
        has_plan = decision.reason == Reason.PLAN and work.ahead[0, END_REPLY] > 1
        if has_plan and goes_on(load(work.ahead[work.ranking[0]])):
            yield view
        for move in decision.moves:
            if not game.is_over:
                game.play(decode_move(move))


def choice_at(expert: Planner, view: State) -> Choice:
    work, route = expert.work, expert.route(view)
    node, best = route.node(), work.ranking[: min(work.ahead[0, END_REPLY] - 1, RIVALS + 1)]
    plans = [row for row in work.ahead[best, : SCORE + 1] if goes_on(load(row))]
    expert.search(node)
    met = {load(row) for row in work.tree[: work.status.count]}
    others = {load(row): row for row in _other_plans(work, node, possible_edges(route, node))}
    unlisted = [row for end, row in others.items() if end not in met and goes_on(end)]
    unlisted.sort(key=lambda row: -score(work, load(row), 0.0))
    return Choice(node, np.array(plans + unlisted[:UNLISTED]), len(plans))


def _other_plans(work: PlanWorkspace, node: PlanNode, edges: Iterator[tuple[int, int]]) -> list:
    """The best of a far wider search, and the best after each legal move, however idle it looks."""
    plans = [*open_node(work, node, 2 * WIDE, WIDE)[:UNLISTED, : SCORE + 1].copy()]
    for edge in [make_edge(node.home, kind, card) for kind, card in edges]:
        after = normal_form(work, follow(work, node, edge))
        if after.pending:
            plans.append(row := np.zeros(SCORE + 1, np.int64))
            store(row, after)
            row[EDGE] = edge
        else:
            plans += [*open_node(work, after, QUICK_NODES, QUICK_NODES)[:1, : SCORE + 1].copy()]
    return plans


@kernel
def _play_plans(
    work: PlanWorkspace, plans: Rows[Words], states: Rows[State], met: Rows[Words], scores: Words
) -> None:
    """Two plans often come to the same node, and from there their games are the same."""
    work.status.max_nodes = QUICK_NODES
    for state in range(len(states)):
        count = 0
        for plan in range(len(plans)):
            earlier, result, node = count, UNFINISHED, reveal(work, plans[plan], states[state])
            while result == UNFINISHED:
                node, same = normal_form(work, node), 0
                while same < earlier and load(met[same]) != node:
                    same += 1
                if same < earlier:
                    result = wide(met[same, SCORE])
                else:
                    store(met[count], node)
                    count += 1
                    result, node = play_best_plan(work, node, states[state])
            met[earlier:count, SCORE] = result
            scores[plan] += result


def play_plans(work: PlanWorkspace, plans: Rows[Words], states: Rows[State]) -> Words:
    """The total score of each plan's games, one for each of these ways that the cards lie."""
    met, scores = (
        np.empty((len(plans) * PACK_SIZE, SCORE + 1), np.int64),
        np.zeros(len(plans), np.int64),
    )
    _play_plans(work, plans, states, met, scores)
    return scores


def sampled_regret(
    work: PlanWorkspace, choice: Choice, view: State, seed: int
) -> tuple[int, float]:
    """The plan that does best on one half of the samples, and its gain on the other half."""
    states = Samples(view, 2 * HALF, seed).states()
    choosing, scoring = np.array_split(states, 2)
    racing, scores = np.arange(len(choice.plans)), np.zeros(len(choice.plans), np.int64)
    for samples, kept in HEATS:
        scores += play_plans(work, choice.plans[racing], choosing[:samples])
        order = np.lexsort((racing, -scores))[:kept]
        racing, scores, choosing = racing[order], scores[order], choosing[samples:]
    if (best := int(racing[0])) == 0:
        return 0, 0
    own, other = play_plans(work, choice.plans[[0, best]], scoring).tolist()
    return best, (other - own) / SURE / max(len(scoring), 1)


class TooLarge(Exception):
    pass


class Endgame:
    """Exact values under the best play, once the whole stock has been seen."""

    def __init__(self, work: PlanWorkspace) -> None:
        self._work, self._known = work, {}

    def regret(self, choice: Choice) -> tuple[int, float]:
        """The best plan, or -1 if it is none of these; and its gain."""
        values = [self.after(load(plan)) for plan in choice.plans]
        best = max(*values, self.best_from(choice.node))
        return values.index(best) if best in values else -1, best - values[0]

    def after(self, end: PlanNode, to_beat: float = 0) -> float:
        """The value of a plan, or else a bound that is no more than `to_beat`."""
        cards, lost = [*each_card(unknown_cards(end))], 0.0
        for card in cards:
            lost += (1 - self.best_from(turn_up(self._work, end, card))) / len(cards)
            if 1 - lost <= to_beat:
                break
        return round(1 - lost, 9)

    def best_from(self, node: PlanNode) -> float:
        if node not in self._known:
            open_node(self._work, node, WIDE, WIDE)
            tree = self._work.tree[: self._work.status.count]
            ends = tree[tree[:, SCORE] != UNFINISHED]
            ends, best = ends[np.argsort(-ends[:, SCORE], kind="stable")], 0.0
            was_cut_short = self._work.status.cut_short
            for row in ends:
                end = load(row)
                best = max(best, self.after(end, best) if goes_on(end) else row[SCORE] / SURE)
                if best == 1:
                    break
            if len(self._known) > EXACT_SEARCHES or (was_cut_short and best < 1):
                raise TooLarge
            self._known[node] = float(best)
        return self._known[node]


def examine(expert: Planner, view: State, seed: int) -> dict:
    choice, found = choice_at(expert, view), None
    node, own = choice.node, choice.plans[0]
    unseen = unknown_cards(node).bit_count()
    if unseen <= EXACT_CARDS and not node.unseen:
        with suppress(TooLarge):
            found = Endgame(expert.work).regret(choice)
    is_exact = found is not None
    if len(choice.plans) > 1:
        found = found or sampled_regret(expert.work, choice, view, seed)
    best, regret = found or (0, 0)
    face_down = unseen - node.unseen.bit_count()
    return {
        "regret": regret,
        "exact": is_exact,
        "stage": next(stage for stage, fewest in STAGES.items() if face_down >= fewest),
        "move": _kind_of_move(own),
        "better": "A listed plan was better"
        if 0 <= best < choice.listed
        else "An unlisted one was",
    }


def _kind_of_move(plan: Words) -> str:
    if edge_card(plan[EDGE]) == LOOK:
        return "It turned the stock" if plan[PLY] == 1 else "It played cards, then turned the stock"
    if plan[PLY] > 1:
        return "It played cards, then turned one up"
    way = "home" if edge_kind(plan[EDGE]) == COLUMN_HOME else "to a column"
    return f"It turned a card up at once, by a move {way}"


def play(name: str, number: int) -> dict:
    (expert, game), rng = new_game(name, number), random.Random(number)
    views = (view for view in decisions(expert, game, rng) if rng.randrange(ONE_IN) == 0)
    return {"kind": name, "deal": number, "examined": [examine(expert, v, number) for v in views]}


def summary(name: str, games: list[dict]) -> Iterator[str]:
    unit = ONE_IN * (5 * 52 if "vegas" in KINDS[name].options else 100)
    lost = defaultdict(lambda: [0.0] * len(games))
    for place, game in enumerate(games):
        for each in game["examined"]:
            rows = [(0, "In all"), (1, each["stage"]), (3, each["move"]), (4, each["better"])]
            for row in rows + [(2, "Solved exactly")] * each["exact"]:
                lost[row][place] += unit * each["regret"]
    yield f"{name}: {sum(len(game['examined']) for game in games):,} decisions"
    for (_, label), points in sorted(lost.items()):
        yield f"  {label:52}{estimate(points)}"


@click.command(help=__doc__.splitlines()[0])
@click.argument("log", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(KINDS)), help="Play just this kind.")
@click.option("--games", "most", default=200, help="Of each kind. 0 only sums up the log.")
def main(log: Path, only: tuple[str, ...], most: int) -> None:
    games = extend_log(log, only or KINDS, range(FIRST_DEAL, FIRST_DEAL + most), play)
    for name in KINDS:
        if len(own := [game for game in games if game["kind"] == name]) > 1:
            click.echo("\n".join(summary(name, own)))


if __name__ == "__main__":
    main()
