"""Time seglab beside its peers: `python -m tests.benchmarks [TOPIC ...] [--write]`."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.benchmarks.report import TOPICS, run_topic, write_page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of: {', '.join(TOPICS)}; by default all")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"there is no topic {unknown.pop()!r}")

    # Two threads for everyone, and a BLAS that is free to pick its best kernels.
    for library in ("NUMBA", "OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "2"
    for handicap in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(handicap, None)

    for topic in arguments.topics or TOPICS:
        # A fresh process each, so that one topic's peers and their threads cannot slow the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(run_topic, topic).result()
    if arguments.write:
        write_page()


if __name__ == "__main__":
    main()
