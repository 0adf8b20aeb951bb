"""Choosing a move when passes or time are short: `tuned` plays on after each, on the same samples.

Then a stock card passed over may be gone for good, and plans that commit to little do badly.
"""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import PACK_SIZE
from solver.engine.moves import DRAW, FOUNDATION, RECYCLE, Moves, move_card, move_target, play
from solver.engine.state import State, cards_home, copy_state
from solver.game.rules import Rules
from solver.jit import Words, kernel
from solver.jit.intrinsics import wide
from solver.play.expert.route import unseen_slots
from solver.play.rule_based import tuned
from solver.play.rule_based.board_masks import first_move, follow_up, main_move
from solver.play.rule_based.referee import (
    MAX_GAME_MOVES,
    CompiledReferee,
    exact_moves,
    new_referee,
    play_out,
)
from solver.play.samples import Samples

_RIVALS = 4
_FEWEST_NODES = 10  # That a sample is taken to cost.
_WORTH_SAMPLES = 400
_CONSOLATION = 0.5  # A loss scores this times its share of cards home, as wins may be rare.
_CONVINCING = 1.0  # Standard errors by which a move must beat the rule-based player's own,
_HOPELESS = 1.5  # and by which one must trail the best to be dropped.


class Rollouts:
    """The rule-based player, whose owner keeps `moves_left` on the clock up to date."""

    def __init__(self, rules: Rules) -> None:
        self.nodes = 0
        self._policy = tuned.new_policy(clock=rules.clock is not None)
        self._referee = new_referee(rules, False)
        self.moves_left = rules.max_moves

    def choose(self, view: State, effort: int, seed: int) -> list[int]:
        """The exact moves of the best option, or none if no move makes progress."""
        lines = self._options(view)
        if len(lines) < 2 or effort == 0:
            return lines[0] if lines else []
        scores, rivals = np.zeros((len(lines), 0)), list(range(len(lines)))
        stop, stock_known = self.nodes + effort, unseen_slots(view) == 0
        for states in Samples(view, max(effort // _FEWEST_NODES, 1), seed).batches():
            batch = np.zeros((len(lines), len(states)))
            for index in {0, *rivals}:
                home = self.cards_home(states, stock_known, lines[index])
                batch[index] = np.where(home == PACK_SIZE, 1, _CONSOLATION * home / PACK_SIZE)
            scores = np.hstack([scores, batch])
            best = max(rivals, key=lambda index: scores[index].sum())
            rivals = [i for i in rivals if not _beats(scores[best], scores[i], _HOPELESS)]
            if self.nodes >= stop or len(rivals) == 1:
                break
        return lines[best if _beats(scores[best], scores[0], _CONVINCING) else 0]

    def worth(self, view: State, line: list[int], seed: int) -> float:
        """The share of some samples of a view that is won, if play starts with this line."""
        states = np.concatenate(list(Samples(view, _WORTH_SAMPLES, seed).batches()))
        return float(np.mean(self.cards_home(states, unseen_slots(view) == 0, line) == PACK_SIZE))

    def cards_home(self, states: State, stock_known: bool, line: list[int]) -> NDArray[np.int64]:
        """How many cards get home from each state, if play starts with this line."""
        left = MAX_GAME_MOVES if self.moves_left is None else min(self.moves_left, MAX_GAME_MOVES)
        left -= sum(move != RECYCLE for move in line)
        referee = self._referee._replace(stock_known=stock_known, max_moves=left)
        home = np.zeros(len(states), np.int64)
        if left >= 0:
            self.nodes += _roll_out(self._policy, referee, states, np.array(line, np.int16), home)
        return home

    def _options(self, view: State) -> list[list[int]]:
        """The options with most points, as exact moves. A card's two places count as one."""
        self._policy.memory[:] = 0
        count = _score_options(view, self._policy)
        options: dict[tuple[int, bool], int] = {}
        for index in np.argsort(-self._policy.scores[:count], kind="stable"):
            option = int(self._policy.options[index])
            move = main_move(option)
            card = DRAW if move == DRAW else move_card(move)
            options.setdefault((card, move_target(move) == FOUNDATION), option)
        rivals = list(options.values())[:_RIVALS]
        return [exact_moves(view, first_move(option), follow_up(option)) for option in rivals]


def _beats(ours: NDArray[np.float64], theirs: NDArray[np.float64], errors: float) -> bool:
    """Whether paired scores are higher by more than this many standard errors."""
    gains = ours - theirs
    return bool(gains.sum() > errors * gains.std() * sqrt(len(gains)))


@kernel
def _score_options(view: State, policy: tuned.TunedPolicy) -> int:
    return tuned.score_options(view, policy)


@kernel
def _roll_out(
    policy: tuned.TunedPolicy, referee: CompiledReferee, states: State, line: Moves, home: Words
) -> int:
    """Fill in `home`, and return the card moves made."""
    nodes = 0
    for row in range(len(states)):
        copy_state(referee.deal, states[row])
        for index in range(len(line)):
            play(referee.deal, wide(line[index]))
        play_out(tuned.choose, policy, referee, referee.deal, 0)
        home[row] = cards_home(referee.seen)
        index = 0
        while referee.line[index]:
            nodes += referee.line[index] < DRAW
            index += 1
    return nodes + len(states)
