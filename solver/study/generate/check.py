from solver.study.generate.records import check_generated as check_generated  # MOVED
from solver.study.generate.records import is_generated as is_generated  # MOVED
