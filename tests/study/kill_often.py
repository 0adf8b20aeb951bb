"""Run a study into one store again and again, killing it at another moment each time.

It prints the number of rows that the store opens with after each kill.
"""

import os
import signal
import sys
import time

from solver import Limits, Rules, StoreError, rate
from solver.study.run import read_studies

OPTIONS = {"rules": Rules(draw=13), "limits": Limits(max_nodes=300), "workers": 2}


def saved_rows(store):
    try:
        return len(read_studies(store)[0].deals)
    except StoreError as error:
        if any(cause in str(error) for cause in ("does not exist", "holds no")):
            return 0
        raise


if __name__ == "__main__":
    store, deals = sys.argv[1:]
    rate("1-1", **OPTIONS)  # Load the kernels once, for every child.
    for step in range(60):
        if (child := os.fork()) == 0:
            rate(deals, store=store, **OPTIONS)
            os._exit(0)
        time.sleep(0.0005 * 1.25**step)
        os.kill(child, signal.SIGKILL)
        finished = os.waitpid(child, 0)[1] == 0
        print(saved_rows(store))
        if finished:
            break
