from solver.jit import Record as Record  # MOVED
