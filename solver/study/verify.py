from solver.study.solving import check_win as check_win  # MOVED
