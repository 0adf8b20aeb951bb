"""The game compiled, each piece once, for the prover, the shortener and the players."""
