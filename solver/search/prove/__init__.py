"""Winnable or not: depth-first search on sets of cards.

`docs/how-it-works/table-search.md` has the arguments.
"""
