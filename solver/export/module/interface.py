"""The module's one function. `docs/reference/module.md` describes it for hosts."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from solver.engine.cards import CARDS
from solver.engine.moves import DRAW, FOUNDATION, Moves, is_legal, move_card, move_target, play
from solver.engine.state import STATE_SIZE, State, copy_state, is_won
from solver.export.module.question import Fault, Question, lay_out
from solver.game.cards import PACK
from solver.game.rules import STOCK_SIZE
from solver.jit import Record, Words, inline, kernel
from solver.jit.intrinsics import wide
from solver.search.limits import LEAST_MEMORY
from solver.search.stops import LOST, WON, Stop
from solver.search.table.transpositions import words_to_grow
from solver.search.tuning import DEFAULT_TUNING, PRUNINGS
from solver.search.verdicts import (
    ENDLESS,
    FIRST_WORDS,
    MAX_LINE,
    Budget,
    Provers,
    Task,
    can_go_on,
    settle,
    tune,
)

_NUMBERS = np.array([PACK.index(card) for card in CARDS])  # A host's number for each of our codes.
_WEIGHTS, _FIRST_ROUND = np.array(DEFAULT_TUNING.weights), DEFAULT_TUNING.first_round
# The few that hold only under some rules look at a state's rules themselves.
_ALL_PRUNINGS = (1 << len(PRUNINGS)) - 1
_LEAST_WORDS = LEAST_MEMORY // 8
_HOME, _PILE = 8, 64  # A host's move is `_PILE * pile + card`, with the columns as piles 1 to 7.
_DRAW, _RECYCLE = 0, 1


class Status(IntEnum):
    UNWINNABLE = 0
    WINNABLE = 1
    PAUSED = 2
    NEEDS_MEMORY = 3
    NODE_LIMIT = 4
    STACK_LIMIT = 5
    REFUSED = 6
    BAD_LINE = 7  # A win did not replay. It is a bug if this is ever seen.


class Answer(Record):
    status: int
    nodes: int
    words_needed: int
    fault: int
    about: Annotated[Words, 2]
    move_count: int
    moves: Annotated[Words, MAX_LINE]


class Workspace(Record):
    """Zeros at first. Only the question and the answer are the host's business."""

    question: Question
    answer: Answer

    words: int  # Of the table, as Python would have allotted them, so that the nodes are the same.
    max_nodes: int
    start: Annotated[State, STATE_SIZE]
    state: Annotated[State, STATE_SIZE]
    line: Annotated[Moves, MAX_LINE]
    task: Task
    provers: Provers


@kernel
def solve(work: Workspace, table: Words) -> None:
    """Begin a search or go on with it, for a few hundredths of a second at most."""
    answer, task = work.answer, work.task
    answer.fault = answer.move_count = 0
    if not work.question.goes_on:
        _begin(work, len(table))
    elif not can_go_on(task):
        answer.fault = Fault.NO_SEARCH
    if answer.fault:
        answer.status = Status.REFUSED
    elif len(table) < work.words:
        answer.status, answer.words_needed = Status.NEEDS_MEMORY, work.words
    else:
        budget = Budget(work.max_nodes, ENDLESS)
        settle(work.provers, table[: work.words], work.state, task, budget, work.line)
        if task.stop == Stop.TABLE_FULL:
            work.words = answer.words_needed = words_to_grow(work.provers.table)
        answer.status, answer.nodes = _status(work, len(table)), task.nodes


@inline
def _begin(work: Workspace, words: int) -> None:
    answer, task = work.answer, work.task
    task.ordered, task.stop, answer.nodes = STOCK_SIZE, Stop.NONE, 0
    answer.fault, answer.about[0], answer.about[1] = lay_out(work.question, work.start)
    copy_state(work.state, work.start)
    tune(work.provers, _WEIGHTS, True, _FIRST_ROUND, _ALL_PRUNINGS, True)
    work.words, work.max_nodes = min(words, FIRST_WORDS), work.question.max_nodes or ENDLESS
    if words < _LEAST_WORDS:
        answer.fault = Fault.SMALL_TABLE


@inline
def _status(work: Workspace, words: int) -> Status:
    task = work.task
    if task.verdict == WON:
        return Status.WINNABLE if _replay(work) else Status.BAD_LINE
    if task.verdict == LOST:
        return Status.UNWINNABLE
    if can_go_on(task):
        return Status.PAUSED if work.words <= words else Status.NEEDS_MEMORY
    return Status.NODE_LIMIT if task.stop == Stop.NODES else Status.STACK_LIMIT


@inline
def _replay(work: Workspace) -> bool:
    """Play the line from the start, and copy it out. False unless it is a legal win."""
    for index in range(work.task.length):
        move = wide(work.line[index])
        if not is_legal(work.start, move):
            return False
        play(work.start, move)
        if move >= DRAW:
            work.answer.moves[index] = _DRAW if move == DRAW else _RECYCLE
        else:
            pile = _HOME if move_target(move) == FOUNDATION else move_target(move) + 1
            work.answer.moves[index] = _PILE * pile + _NUMBERS[move_card(move)]
    if is_won(work.start):
        work.answer.move_count = work.task.length
    return is_won(work.start)
