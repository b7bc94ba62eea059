"""How often `segment`'s verdict and k are right, over seeds, sizes and widths.

`python -m tests.benchmarks.bench_verdicts TABLES [FIRST_SEED]` runs a study of any length.
"""

import sys
import time

import numpy as np

from seglab import segment
from tests import simulated
from tests.benchmarks.timing import Result

WIDTHS = [2, 3, 4, 6, 10]


def is_called_natural(make, seed):
    rng = np.random.default_rng(seed)
    table = make(rng, rng.choice([60, 150, 400, 1000]), rng.choice(WIDTHS))
    return segment(table, progress=False).verdict == "natural"


def is_recovered(make, seed):
    rng, k = np.random.default_rng(seed), 2 + seed % 7
    groups = simulated.memberships(rng, rng.choice([300, 600, 1000]), k, unequal=seed % 2)
    result = segment(make(rng, groups, rng.choice(WIDTHS)), progress=False)
    return (result.k, result.verdict) == (k, "natural")


FALSE_ALARMS = is_called_natural, "natural (target: at most 5%)"
RECOVERIES = is_recovered, "natural with the right k (target: 90%)"
STUDIES = [
    ("No clusters", simulated.NO_CLUSTERS | simulated.HELD_OUT_NO_CLUSTERS, *FALSE_ALARMS),
    ("Planted", simulated.PLANTED | simulated.HELD_OUT_PLANTED, *RECOVERIES),
]


def run(n_tables=7, first_seed=1000):
    for title, kinds, test, outcome in STUDIES:
        for kind, make in kinds.items():
            start = time.perf_counter()
            count = sum(test(make, first_seed + table) for table in range(n_tables))
            seconds = (time.perf_counter() - start) / n_tables
            yield Result(f"{title}: {kind}", seconds, note=f"{count} of {n_tables} {outcome}")


if __name__ == "__main__":
    for result in run(*map(int, sys.argv[1:])):
        print(f"{result.work}: {result.note}", flush=True)
