"""Fit the expert's network by self-play. docs/how-it-works/expert.md gives the method."""
