from solver.play.strategies import ablations as ablations  # MOVED
