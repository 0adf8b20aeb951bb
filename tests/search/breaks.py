"""Ways to break each pruning on purpose, as edits to the source of one function."""

import importlib
import inspect
import json
import textwrap
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from solver.game.rules import Rules
from solver.search.tuning import Tuning
from tests.search.positions import WITHOUT_LEARNING

WITNESSES = Path(__file__).with_name("witnesses.json")


class Break(NamedTuple):
    pruning: str
    rules: Rules
    function: str
    old: str
    new: str


ONE, THREE = Rules(draw=1), Rules()
NO_TAKE_BACKS = Rules(take_back=False)
ONE_PASS, TWO_PASSES = Rules(draw=1, passes=1), Rules(passes=2)

BREAKS = {
    "bases go home unasked": Break(
        "normal_form",
        THREE,
        "table.forced.forced_cards",
        "wanted & bare & ~node.bases",
        "wanted & bare",
    ),
    "riders go home with no way back": Break(
        "normal_form",
        NO_TAKE_BACKS,
        "table.forced.forced_cards",
        " and game.allows & TAKE_BACKS:",
        ":",
    ),
    "no card comes back to relieve its twin": Break(
        "wanted_take_backs",
        THREE,
        "table.movegen.choices_at",
        "classes(up & ready & ~open_, build)",
        "0",
    ),
    "no card comes back to uncover a wanted one": Break(
        "wanted_take_backs", THREE, "bitboard.with_helpers", "above(wanted & home) & home | ", ""
    ),
    "nothing goes home beside a loose card": Break(
        "loose_cards",
        THREE,
        "table.movegen.choices_at",
        "homed &= classes(loose, build) & up",
        "homed = 0",
    ),
    "nothing goes onto a loose card": Break(
        "loose_cards",
        THREE,
        "table.movegen.choices_at",
        "placed &= children(loose, build)",
        "placed = 0",
    ),
    "a wanted card wants no parent": Break(
        "lazy_stock", ONE, "bitboard.with_helpers", " | parents(wanted & ~on_parent, build)", ""
    ),
    "only one reserve card goes home ahead": Break(
        "lazy_stock", ONE, "table.movegen._next_past", "above(passed) & (reserve | idle)", "0"
    ),
    "every reserve card must be used at once": Break(
        "linked_plays", ONE, "table.movegen.choices_at", "wanted & home | relief, home", "0, home"
    ),
    "a card of the same colour is forgotten": Break(
        "safe_cards", THREE, "bitboard.safe_cards", " & (other << 3 * _RANK & ALL | 0xFFF)", ""
    ),
    "the rule without take-backs is used with them": Break(
        "safe_cards", THREE, "bitboard.safe_cards", "safe if take_back else ", ""
    ),
    "any safe card in reach leaves the stock": Break(
        "safe_stock", THREE, "table.forced._harmless_slots", "last_of(ordered) if", "node.reach if"
    ),
    "the last card leaves whatever the waste": Break(
        "safe_stock", THREE, "table.forced._harmless_slots", "else 0", "else last_of(ordered)"
    ),
    "a safe card is fetched from far ahead": Break(
        "safe_stock", ONE_PASS, "table.forced._harmless_slots", "rest & -rest", "rest"
    ),
    "nothing before a safe card is offered": Break(
        "safe_stock", ONE_PASS, "common.node.turnable_slots", "(ahead ^ ahead - 1)", "ahead"
    ),
    "the stock is forgotten": Break(
        "early_win", THREE, "table.forced.is_won", " | node.talon & ~game.reserve", ""
    ),
    "a loss holds for every reach": Break(
        "shared_reach", THREE, "table.transpositions.probe", "not reach & ~facts", "facts & FOUND"
    ),
    "a loss holds with a recycle more": Break(
        "shared_reach",
        TWO_PASSES,
        "table.transpositions.store_loss",
        "key, game.tag",
        "key + ONE_RECYCLE * (node.recycles == 0), game.tag",
    ),
    "a king that goes home leaves no room": Break(
        "dead_ends", THREE, "closure.widen", "home & start.vacating | ", ""
    ),
    "no card comes back in the dead-end test": Break(
        "dead_ends", THREE, "table.deadend._is_stuck", "front = node.home", "front = 0"
    ),
    "a played card uncovers none in the waste": Break(
        "stock_order", THREE, "stock.ever_reached", " | gone >> 1", ""
    ),
    "a later pass shows the same cards": Break(
        "stock_order", TWO_PASSES, "stock.later_stops", "range(1, draw)", "range(0)"
    ),
    "a shortened stock hides its last card": Break(
        "patterns", TWO_PASSES, "common.node.relaxed", " | last_of(ordered)", ""
    ),
    "two games share their entries": Break(
        "patterns", THREE, "table.patterns._install", "game.tag = tag", "game.tag = REAL_TAG"
    ),
    "a peer wakes no card": Break(
        "sleep_sets", THREE, "table.sleep.still_asleep", "(riders | placed)", "riders"
    ),
    "a parent that goes home wakes no card": Break(
        "sleep_sets", THREE, "table.deadend._is_stuck", "node.up & ~closure.home", "node.up"
    ),
    "a king wakes no king": Break(
        "sleep_sets", THREE, "table.sleep.still_asleep", " and not placed & KINGS", ""
    ),
    "a play from the stock wakes no card": Break(
        "sleep_sets", THREE, "table.sleep.asleep_after", "game.reserve if turned else ALL", "ALL"
    ),
    "no base moves to a column": Break(
        "idle_moves", THREE, "table.movegen.choices_at", "~bases | game.covering", "~bases"
    ),
    "no card comes back to empty a column": Break(
        "wanted_take_backs", THREE, "table.movegen.choices_at", "surplus(up, riders, build)", "0"
    ),
    "a card that needs an empty column is loose": Break(
        "loose_cards", THREE, "table.movegen.choices_at", "pushed & open_", "pushed"
    ),
    "a new parent empties no column": Break(
        "dead_ends", THREE, "closure.widen", " | table & start.relieving", ""
    ),
    "by any suit, cards are safe a rank early": Break(
        "safe_cards", NO_TAKE_BACKS, "bitboard.safe_cards", "full << 2 * _RANK", "full << 3 * _RANK"
    ),
    "a card that could be home never comes back": Break(
        "nogoods", THREE, "learning.bounds.bounds_of", "gone & placeless", "gone & ~held"
    ),
    "six columns leave no room": Break(
        "nogoods", THREE, "learning.bounds.bounds_of", ">= COLUMN_COUNT", ">= COLUMN_COUNT - 1"
    ),
    "a nogood fits whatever the reach": Break(
        "nogoods", THREE, "learning.nogoods.fits", "(node.reach | ~game.ordered)", "0"
    ),
    "a far card's cover may leave": Break(
        "nogoods", THREE, "learning.waiting._why_far", "kept | cover & node.talon", "kept"
    ),
    "one card more may leave before a far one": Break(
        "nogoods", THREE, "learning.waiting._why_far", "range(place -", "range(place + 1 -"
    ),
    "one card more may lie before a far one": Break(
        "nogoods", THREE, "learning.waiting._why_far", "root.draw - 2", "root.draw - 1"
    ),
    "a pinned card needs no cause": Break(
        "nogoods", ONE, "learning.conflict.analyse", "if best.pinned:", "if best.pinned < 0:"
    ),
    "only one twin is taken back": Break(
        "nogoods", ONE, "learning.arrange.arrange", "missing &= missing - 1", "missing = 0"
    ),
    "a nogood fits at any time": Break(
        "deadlines", ONE_PASS, "learning.nogoods.fits", " and time_of(node) >= nogood.time", ""
    ),
    "a card that was passed needs no cover": Break(
        "deadlines", ONE_PASS, "learning.waiting._why_passed", "|= covers & -covers", "|= 0"
    ),
    "a card that was passed needs no cause": Break(
        "deadlines", ONE_PASS, "learning.waiting._why_passed", "to_block |= card", "to_block |= 0"
    ),
    "a card that is banned later needs no cause": Break(
        "deadlines", ONE_PASS, "learning.waiting.why_waiting", "to_block |= card", "to_block |= 0"
    ),
}


def witnesses():
    """Each break's name, with rules and a position on which it gives a wrong verdict."""
    for name, boards in json.loads(WITNESSES.read_text()).items():
        for house, board in boards.items():
            spaces, build = house.split()
            yield name, replace(BREAKS[name].rules, spaces=spaces, build=build), board


def tuning_for(name):
    """Patterns are sought from the first node on when they are what is broken."""
    pruning = BREAKS[name].pruning
    if pruning in WITHOUT_LEARNING.off:
        return Tuning(dives=False)
    return replace(WITHOUT_LEARNING, first_round=1) if pruning == "patterns" else WITHOUT_LEARNING


@contextmanager
def broken(name):
    """While this is open the function runs, and compiles, with the edit made."""
    edit = BREAKS[name]
    module_name, function_name = edit.function.rsplit(".", 1)
    package = "engine" if module_name in ("bitboard", "closure", "stock") else "search"
    module = importlib.import_module(f"solver.{package}.{module_name}")
    function = getattr(module, function_name)
    source = textwrap.dedent(inspect.getsource(function)).split("\n", 1)[1]
    assert source.count(edit.old) == 1, f"{edit.function} has changed: mend this break"
    edited = {}
    exec(source.replace(edit.old, edit.new), vars(module), edited)
    sound, function.__code__ = function.__code__, edited[function_name].__code__
    try:
        yield
    finally:
        function.__code__ = sound
