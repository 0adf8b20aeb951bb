# MOVED
from solver.engine.rng import advance as advance
from solver.engine.rng import below as below
from solver.engine.rng import mix as mix
