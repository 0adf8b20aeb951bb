"""MOVED to `result.py`."""

from solver.game.rules import rule_fields as rule_fields  # MOVED
from solver.search.result import count_moves as count_moves  # MOVED
from solver.search.result import details as details  # MOVED
from solver.search.result import headline as headline  # MOVED
from solver.search.result import result_fields as result_fields  # MOVED
from solver.search.result import verdict_lines as verdict_lines  # MOVED
