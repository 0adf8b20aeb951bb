# MOVED
from solver.jit import Words as Words
from solver.jit.intrinsics import deposit as deposit
from solver.jit.intrinsics import extract as extract
from solver.jit.intrinsics import highest as highest
from solver.jit.intrinsics import lowest as lowest
from solver.jit.intrinsics import nanoseconds as nanoseconds
from solver.jit.intrinsics import popcount as popcount
from solver.jit.intrinsics import shift_right as shift_right
from solver.jit.intrinsics import wide as wide
from solver.jit.intrinsics import wrapping_add as wrapping_add
from solver.jit.intrinsics import wrapping_mul as wrapping_mul
