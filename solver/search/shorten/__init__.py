"""The search that counts moves: short and shortest wins, the clock, and the most cards home.

`docs/how-it-works/short-solutions.md` says how it works, and why each pruning is sound.
"""
