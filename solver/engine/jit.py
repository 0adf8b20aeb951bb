from solver.jit import inline as inline  # MOVED
from solver.jit import kernel as kernel
from solver.jit import on_compile as on_compile
from solver.jit import routine as routine
