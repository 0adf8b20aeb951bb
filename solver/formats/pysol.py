from solver.formats.other_solvers import write_pysol

write = write_pysol  # MOVED
