"""What a new user waits for: a whole process that imports, compiles and fits once."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import Result

DATA = """
import numpy as np
rng = np.random.default_rng(0)
X = rng.normal(size=(1000, 4)) + 4 * rng.normal(size=(5, 4))[rng.integers(5, size=1000)]
"""
KMEANS = "from sklearn.cluster import KMeans; KMeans(5).fit(X)"
WARD = "from sklearn.cluster import AgglomerativeClustering as Tree; Tree(5).fit(X)"
MIXTURE = "from sklearn.mixture import GaussianMixture; GaussianMixture(5).fit(X)"
# scikit-learn has no map and no divisive tree, so those meet its nearest relatives.
FITS = {
    "KMeans": ("KMeans(5).fit(X)", KMEANS),
    "SOM": ("SOM().fit(X)", KMEANS),
    "Agglomerative": ("Agglomerative(5).fit(X)", WARD),
    "Divisive": ("Divisive(5).fit(X)", WARD),
    "LatentClass": ("LatentClass(3).fit(np.digitize(X, [-2, 2]))", MIXTURE),
}


def first_fit(script):
    with TemporaryDirectory() as cache:
        start = time.perf_counter()
        command = [sys.executable, "-c", DATA + script]
        subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
        return time.perf_counter() - start


def run():
    times = {
        name: [
            min(first_fit(script) for _ in range(3))
            for script in (f"import seglab; seglab.{ours}", peer)
        ]
        for name, (ours, peer) in FITS.items()
    }
    ratios = ", ".join(f"`{name}` {ours / theirs:.1f}" for name, (ours, theirs) in times.items())
    ours, theirs = times["KMeans"]
    work = "First `KMeans` in a new process, nothing compiled, 1,000 × 4"
    yield Result(work, ours, {"scikit-learn": theirs}, f"Times as long as scikit-learn: {ratios}")
