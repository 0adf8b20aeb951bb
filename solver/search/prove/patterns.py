"""Find out why the search is stuck, as a small relaxation that is lost too: a pattern.

Most losses turn on a dozen cards, and the other forty only multiply the nodes. So the real game
is relaxed step by step, and a step is kept unless it lets in a quick win. What is left is searched
beside the real game from then on. The guess can be poor; a loss found in it is a proof.
"""

from solver.jit import Words, inline, routine
from solver.search.prove.dfs import search_relaxation
from solver.search.prove.order import reorder
from solver.search.prove.relaxations import STEPS, real_game, relax, set_relaxation
from solver.search.prove.search_state import (
    FIRST_PATTERN,
    LOST,
    MAX_GAMES,
    MAX_TAGS,
    OPEN,
    REAL_TAG,
    TRIAL,
    WON,
    SearchState,
    game_at,
)

_FIRST_TRY = 100  # Nodes before a trial's first restart.
_FIRST_CREDIT = 4  # Times the budget of a trial.
_REWARD = 50  # Credit for each real node refuted. Every fourth real node earns one.
_MAX_LOOK = 30_000


@routine
def learn(search: SearchState, table: Words, ply: int, budget: int) -> bool:
    """Look for a pattern at this ply of the path, and keep it. True if it refutes the root.

    `budget` is the nodes within which a win counts as quick.
    """
    real = real_game(search)
    game, verdict = real, OPEN
    for step in range(STEPS):
        trial = relax(search, game, step)
        if trial != game:
            found = _try(search, table, trial, ply, budget)
            if found in (LOST, verdict):  # A proved loss is never traded for a guess.
                game, verdict = trial, found
            if found == LOST:
                ply = _earliest_loss(search, table, game, ply, budget)
                if ply == 0:
                    return True
    if game == real:
        return False
    verdict = _try(search, table, game, ply, 3 * budget)
    if verdict != WON:
        _keep(search, game, _FIRST_CREDIT * budget)
    return verdict == LOST and _earliest_loss(search, table, game, ply, budget) == 0


@inline
def is_refuted(search: SearchState, table: Words, card: int) -> bool:
    """Whether a pattern shows the last open node to be lost. `card` made the move to it."""
    for number in range(FIRST_PATTERN, search.game_count):
        search.credit[number] += search.nodes % 4 == 0
        if not game_at(search, number).free >> card & 1:  # Else it has little new to say.
            start = search.nodes
            last_node = min(start + min(search.credit[number], _MAX_LOOK), search.max_nodes)
            verdict = search_relaxation(search, table, number, search.plies - 1, last_node)
            search.credit[number] -= search.nodes - start
            if verdict == LOST:
                search.credit[number] += _REWARD
                search.hits[number] += 1
                return True
    return False


@inline
def _earliest_loss(search: SearchState, table: Words, game: int, ply: int, budget: int) -> int:
    """Go up the path from a ply that is lost in this game, while its parent is lost too."""
    while ply and _try(search, table, game, ply - 1, budget) == LOST:
        ply -= 1
    return ply


@routine
def _try(search: SearchState, table: Words, game: int, ply: int, budget: int) -> int:
    """Search a relaxation from a node of the path, with restarts."""
    if not _install(search, TRIAL, game):
        return WON
    last_node, size, verdict = min(search.nodes + budget, search.max_nodes), _FIRST_TRY, OPEN
    search.noise = 0
    while verdict == OPEN and search.nodes < last_node and not search.crowded:
        verdict = search_relaxation(search, table, TRIAL, ply, min(search.nodes + size, last_node))
        size += size // 2
        reorder(search)
    return verdict


@routine
def _install(search: SearchState, number: int, game: int) -> bool:
    """Set a game up, under the tag that it had before if it had one. False if no tag is left."""
    tag = REAL_TAG + 1
    while tag < search.tag_count and search.tagged[tag] != game:
        tag += 1
    if tag == MAX_TAGS:
        return False
    search.tagged[tag], search.tag_count = game, max(search.tag_count, tag + 1)
    set_relaxation(search, number, game, tag)
    return True


@inline
def _keep(search: SearchState, game: int, credit: int) -> None:
    """Add a pattern, if need be instead of the one that has refuted least."""
    weakest = FIRST_PATTERN
    for number in range(FIRST_PATTERN, search.game_count):
        if search.tagged[game_at(search, number).tag] == game:
            search.credit[number] += credit
            return
        if search.hits[number] < search.hits[weakest]:
            weakest = number
    number = search.game_count if search.game_count < MAX_GAMES else weakest
    if _install(search, number, game):
        search.game_count = max(search.game_count, number + 1)
        search.credit[number], search.hits[number] = credit, 0
