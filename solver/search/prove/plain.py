"""Moved to the tests."""

from tests.search.plain import search_plainly

__all__ = ["search_plainly"]
