from solver.play.samples import Samples as Samples  # MOVED
