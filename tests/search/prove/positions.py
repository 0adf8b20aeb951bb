"""Moved."""

from tests.search.positions import *  # noqa: F403
