"""Registers the game with Gymnasium, which imports this for `make("solver.gym:Klondike-v0")`."""

import gymnasium

gymnasium.register("Klondike-v0", entry_point="solver.players.environment.env:KlondikeEnv")
