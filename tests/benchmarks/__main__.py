"""Time seglab beside its peers: `python -m tests.benchmarks [TOPIC ...]`."""

import os
import sys
from importlib import import_module
from pathlib import Path

# Before numpy loads: two threads for everyone, and a BLAS free to pick its best kernels.
for library in ("NUMBA", "OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "2"
for handicap in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(handicap, None)

topics = [path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")]
for topic in sys.argv[1:] or sorted(topics):
    for result in import_module(f"tests.benchmarks.bench_{topic}").run():
        ratios = {name: f"{s:.4g}s {s / result.seconds:.1f}x" for name, s in result.peers.items()}
        print(
            f"{result.work}: {result.seconds:.4g}s", ratios, result.target, result.note, flush=True
        )
