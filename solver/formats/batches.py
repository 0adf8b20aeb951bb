from solver.formats.sources import DealList as DealList  # MOVED
from solver.formats.sources import load_deals as load_deals  # MOVED
