"""`python -m tests.fuzz SECONDS [FIRST_SEED]` tries random files for longer than the tests do."""

import sys
import time
from collections import Counter
from itertools import count
from tempfile import TemporaryDirectory

from tests.segmentation.damaged_files import survives_loading
from tests.tables.random_files import round_trip, survives

if __name__ == "__main__":
    outcomes, stop = Counter(), time.monotonic() + float(sys.argv[1])
    with TemporaryDirectory() as folder:
        for seed in count(int(sys.argv[2]) if sys.argv[2:] else 1000):
            outcomes["sound table, " + ("asked about" if round_trip(seed)[1] else "read")] += 1
            outcomes["damaged table, " + survives(seed)] += 1
            outcomes["damaged segmentation, " + survives_loading(seed, folder)] += 1
            if time.monotonic() > stop:
                break
    for outcome, times in sorted(outcomes.items()):
        print(f"{times:8,} {outcome}")
