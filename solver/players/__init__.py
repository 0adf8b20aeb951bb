"""The players, which choose a move from what can be seen."""
