"""The game as a Gymnasium environment. `solver.gym` registers it."""
