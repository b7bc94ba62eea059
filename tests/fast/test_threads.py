"""Every method under threads, forks and interrupts."""

import _thread
import multiprocessing
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs

from seglab import SOM, Agglomerative, Divisive, KMeans, LatentClass
from seglab.fast.threads import check_for_stop, in_parallel, thread_count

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
    monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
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


def interrupt_inside(function_name):
    """Press Ctrl-C as soon as the main thread is seen inside a function of that name."""
    main, is_over = threading.main_thread().ident, threading.Event()

    def watch():
        while not is_over.wait(0.001):
            stack = traceback.walk_stack(sys._current_frames()[main])
            if any(frame.f_code.co_name == function_name for frame, _ in stack):
                _thread.interrupt_main()
                return

    threading.Thread(target=watch, daemon=True).start()
    return is_over


@pytest.mark.parametrize(
    ("model", "rows", "inside"),
    [
        (KMeans(50, n_init=200), 120_000, "lloyd"),
        (SOM(n_epochs=10**9), 120_000, "_train"),
        (SOM(mode="batch", n_epochs=10**9), 120_000, "learn_batch"),
        (LatentClass(9, continuous=range(6), n_init=300), 120_000, "em_step"),
        (LatentClass(9, continuous=range(6), n_init=1, tol=0), 120_000, "em_step"),
        (Agglomerative(), 120_000, "merges"),
        (Agglomerative(linkage="average"), 6000, "merges"),
        (Agglomerative(linkage="single"), 120_000, "clusters_for"),
        (Divisive(), 6000, "split"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_interrupt_inside_the_loop_leaves_the_model_unfitted(expected, model, rows, inside):
    is_over = interrupt_inside(inside)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            model.fit(X[:rows])
    finally:
        is_over.set()
    assert "fit" in [entry.name for entry in caught.traceback]
    assert not hasattr(model, "labels_")
    assert fit("k-means").tobytes() == expected[0]


def test_threads_follow_the_cpu_quota_unless_set(monkeypatch):
    # joblib reads a container's quota; this variable stands in for one.
    script = "from seglab.fast.threads import thread_count; print(thread_count())"
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    assert thread_count() == 3


def test_one_failure_stops_the_other_threads(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    both_started = threading.Barrier(2)

    def work(item):
        both_started.wait(timeout=60)
        while item == "endless":
            check_for_stop()
        raise ZeroDivisionError

    for items in (["endless", "fails"], ["fails", "endless"]):
        with pytest.raises(ZeroDivisionError):
            in_parallel(work, items)
