"""Depth-first search with a transposition table, for any rules.

`docs/how-it-works/table-search.md` says how it works, and why each pruning is sound.
"""
