"""A search that learns from each dead end, for the usual columns.

See docs/how-it-works/learning-search.md.
"""
