from solver.cli.options import count as count  # MOVED
from solver.cli.options import deal_arguments as deal_arguments  # MOVED
from solver.cli.options import open_all as open_all  # MOVED
