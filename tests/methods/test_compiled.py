"""Every method under threads, forks, interrupts and numba's bounds checks."""

import _thread
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numba
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs

from seglab import SOM, Agglomerative, Divisive, KMeans, LatentClass
from seglab.methods.compiled import check_for_stop, in_parallel

X = make_blobs(120_000, 6, centers=5, cluster_std=3, random_state=0)[0]
# Each is given enough rows to be shared among threads, and is compared by this attribute.
FITS = {
    "k-means": (KMeans(9, n_init=2, refine=False), 120_000, "cluster_centers_"),
    "online SOM": (SOM((8, 8), n_epochs=1), 20_000, "weights_"),
    "batch SOM": (SOM((40, 40), mode="batch", n_epochs=2), 20_000, "weights_"),
    "Ward": (Agglomerative(), 8000, "linkage_matrix_"),
    "average": (Agglomerative(linkage="average"), 2500, "linkage_matrix_"),
    "divisive": (Divisive(), 1500, "linkage_matrix_"),
    "classes": (LatentClass(3, continuous=range(6), n_init=4), 20_000, "log_likelihood_"),
}


def fit(name):
    model, rows, attribute = FITS[name]
    return np.asarray(getattr(clone(model).fit(X[:rows]), attribute))


def fit_all(_=None):
    return [fit(name).tobytes() for name in FITS]


@pytest.fixture(scope="module")
def expected():
    return fit_all()


@pytest.mark.parametrize("threads", [1, 5])
def test_the_thread_count_changes_no_bit(expected, monkeypatch, threads):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    assert fit_all() == expected


def test_fits_from_python_threads(expected):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fit_all, range(3))) == [expected] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_fits_in_forked_workers(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_all).get(timeout=300) == expected


def test_fits_in_joblib_workers(expected):
    fitted = joblib.Parallel(n_jobs=2)(
        joblib.delayed(clone(model).fit)(X[:rows]) for model, rows, _ in FITS.values()
    )
    attributes = [attribute for *_, attribute in FITS.values()]
    assert [np.asarray(value).tobytes() for value in map(getattr, fitted, attributes)] == expected


@pytest.mark.parametrize(
    "endless",
    [
        KMeans(50, n_init=10**9),
        SOM(n_epochs=10**9),
        SOM(mode="batch", n_epochs=10**9),
        LatentClass(4, continuous=range(6), n_init=10**5),
    ],
)
def test_an_interrupt_ends_a_fit_and_leaves_the_model_unfitted(expected, endless):
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        endless.fit(X)
    assert not hasattr(endless, "labels_")
    assert fit("k-means").tobytes() == expected[0]


def test_one_failure_stops_the_other_threads(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    both_started = threading.Barrier(2)

    def work(item):
        both_started.wait(timeout=60)
        while item == "endless":
            check_for_stop()
        raise ZeroDivisionError

    for items in (["endless", "fails"], ["fails", "endless"]):
        with pytest.raises(ZeroDivisionError):
            in_parallel(work, items)


def test_no_kernel_reads_out_of_bounds(tmp_path):
    # The cache does not record whether checks were on, so these kernels need one of their own.
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    script = Path(__file__).with_name("small_cases.py")
    done = subprocess.run(
        [sys.executable, script], env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
