"""Find out why the search is stuck, as a small relaxation that is lost too: a pattern.

Most losses turn on a dozen cards, and the other forty only multiply the nodes. So the real game
is relaxed step by step, and a step is kept unless it lets in a quick win. What is left is searched
beside the real game from then on. The guess can be poor; a loss found in it is a proof.
"""

from solver.jit import Words, inline, routine
from solver.search.common.order import reorder
from solver.search.common.relaxations import STEPS, relax, set_relaxation, unrelaxed
from solver.search.common.root import Game
from solver.search.stops import LOST, OPEN, WON
from solver.search.table.dfs import search_relaxation
from solver.search.table.state import MAX_PATTERNS, MAX_TAGS, REAL_TAG, TableSearch

_FIRST_TRY = 100  # Nodes before a trial's first restart.
_FIRST_CREDIT = 4  # Times the budget of a trial.
_REWARD = 50  # Credit for each real node refuted. Every fourth real node earns one.
_MAX_LOOK = 30_000


@routine
def find_pattern(search: TableSearch, table: Words, ply: int, budget: int) -> bool:
    """Look for a pattern at this ply of the path, and keep it. True if it refutes the root.

    `budget` is the nodes within which a win counts as quick.
    """
    real = unrelaxed(search.root)
    relaxation, verdict = real, OPEN
    for step in range(STEPS):
        trial = relax(search.root, relaxation, step, search.rounds)
        if trial != relaxation:
            found = _try(search, table, trial, ply, budget)
            if found in (LOST, verdict):  # A proved loss is never traded for a guess.
                relaxation, verdict = trial, found
            if found == LOST:
                ply = _earliest_loss(search, table, relaxation, ply, budget)
                if ply == 0:
                    return True
    if relaxation == real:
        return False
    verdict = _try(search, table, relaxation, ply, 3 * budget)
    if verdict != WON:
        _keep(search, relaxation, _FIRST_CREDIT * budget)
    return verdict == LOST and _earliest_loss(search, table, relaxation, ply, budget) == 0


@inline
def is_refuted(search: TableSearch, table: Words, moved: int) -> bool:
    """Whether a pattern shows the last open node to be lost. The card `moved` led to it."""
    for number in range(search.pattern_count):
        pattern = search.patterns[number]
        pattern.credit += search.nodes % 4 == 0
        if not pattern.game.free & moved:  # Else it has little new to say.
            start = search.nodes
            last_node = min(start + min(pattern.credit, _MAX_LOOK), search.max_nodes)
            verdict = search_relaxation(search, table, pattern.game, search.plies - 1, last_node)
            pattern.credit -= search.nodes - start
            if verdict == LOST:
                pattern.credit += _REWARD
                pattern.hits += 1
                return True
    return False


@inline
def _earliest_loss(
    search: TableSearch, table: Words, relaxation: int, ply: int, budget: int
) -> int:
    """Go up the path from a ply that is lost in a relaxation, while its parent is lost too."""
    while ply and _try(search, table, relaxation, ply - 1, budget) == LOST:
        ply -= 1
    return ply


@routine
def _try(search: TableSearch, table: Words, relaxation: int, ply: int, budget: int) -> int:
    """Search a relaxation from a node of the path, with restarts."""
    if not _install(search, search.trial, relaxation):
        return WON
    last_node, size, verdict = min(search.nodes + budget, search.max_nodes), _FIRST_TRY, OPEN
    search.order.noise = 0
    while verdict == OPEN and search.nodes < last_node and not search.stop:
        restart = min(search.nodes + size, last_node)
        verdict = search_relaxation(search, table, search.trial, ply, restart)
        size += size // 2
        reorder(search.order, search.nodes)
    return verdict


@routine
def _install(search: TableSearch, game: Game, relaxation: int) -> bool:
    """Set a game up, under the tag that it had before if it had one. False if no tag is left."""
    tag = REAL_TAG + 1
    while tag < search.tag_count and search.tagged[tag] != relaxation:
        tag += 1
    if tag == MAX_TAGS:
        return False
    search.tagged[tag], search.tag_count = relaxation, max(search.tag_count, tag + 1)
    set_relaxation(search.root, game, relaxation)
    game.tag = tag
    return True


@inline
def _keep(search: TableSearch, relaxation: int, credit: int) -> None:
    """Add a pattern, if need be instead of the one that has refuted least."""
    patterns, weakest = search.patterns, 0
    for number in range(search.pattern_count):
        if search.tagged[patterns[number].game.tag] == relaxation:
            patterns[number].credit += credit
            return
        if patterns[number].hits < patterns[weakest].hits:
            weakest = number
    number = search.pattern_count if search.pattern_count < MAX_PATTERNS else weakest
    if _install(search, patterns[number].game, relaxation):
        search.pattern_count = max(search.pattern_count, number + 1)
        patterns[number].credit, patterns[number].hits = credit, 0
