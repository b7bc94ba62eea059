import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from minisom import MiniSom
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale

import seglab
from tests.benchmarks.report import times
from tests.benchmarks.timing import Result, in_r, optional, timed

# The best of three runs, then the weights with the cells row by row.
KOHONEN = """
X <- as.matrix(read.table("{folder}/X")); start <- as.matrix(read.table("{folder}/start"))
grid <- somgrid({side}, {side}, "rectangular", neighbourhood.fct = "gaussian")
seconds <- Inf
for (i in 1:3) {{
  set.seed(1); began <- Sys.time()
  map <- som(X, grid, rlen = {epochs}, alpha = c(0.5, 0), radius = c({side} / 2, 1), init = start,
             mode = "{mode}", cores = 2, keep.data = FALSE, dist.fcts = "sumofsquares")
  seconds <- min(seconds, as.numeric(Sys.time() - began, units = "secs"))
  if (seconds > 2) break
}}
cat(seconds, t(map$codes[[1]]))
"""


def errors(weights, X):
    """Everyone's map is judged by the same outside code."""
    judge = MiniSom(*weights.shape)
    judge._weights = np.asarray(weights, dtype=float)
    return judge.quantization_error(X), judge.topographic_error(X)


def minisom(X, start, epochs, mode):
    side = len(start)
    peer = MiniSom(
        *start.shape, sigma=side / 2, learning_rate=0.5, random_seed=0,
        decay_function="linear_decay_to_zero", sigma_decay_function="linear_decay_to_one",
    )  # fmt: skip

    def train():
        peer._weights = start.copy()
        if mode == "online":
            peer.train(X, epochs * len(X), random_order=True)
        else:
            peer.train_batch_offline(X, epochs)
        return peer.get_weights()

    return timed(train, budget=0)


def kohonen(X, start, epochs, mode):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "X"), X)
        np.savetxt(Path(folder, "start"), start.reshape(-1, X.shape[1]))
        settings = {"side": len(start), "epochs": epochs, "mode": mode}
        found = in_r("kohonen", KOHONEN.format(folder=Path(folder).as_posix(), **settings))
    return found and (found[0], np.reshape(found[1:], start.shape))


def xpysom(X, start, epochs, mode):
    if not (library := optional("xpysom")):
        return None
    # std_coeff=1 makes its sigma the Gaussian's own, and a rate of 1 is the plain batch rule.
    peer = library.XPySom(
        *start.shape, sigma=len(start) / 2, sigmaN=1, std_coeff=1, learning_rate=1,
        learning_rateN=1, xp=np, n_parallel=1000,
    )  # fmt: skip
    X32 = X.astype(np.float32)

    def train():
        peer._weights = start.astype(np.float32)
        peer.train(X32, epochs)
        return peer._weights

    return timed(train, budget=0)


def compare(rows, columns, side, epochs, mode, peers):
    """Everyone has the same start and steps, and a radius that goes from half the side to 1."""
    X = minmax_scale(make_blobs(rows, columns, centers=8, cluster_std=3, random_state=0)[0])
    start = X[np.random.default_rng(0).integers(rows, size=(side, side))]
    som = seglab.SOM((side, side), mode=mode, n_epochs=epochs, sigma=(side / 2, 1), init=start)
    seconds, _ = timed(partial(som.fit, X))
    found = {name: run for name, peer in peers.items() if (run := peer(X, start, epochs, mode))}
    taken = {name: run[0] for name, run in found.items()}
    fastest = min(taken, key=taken.get)
    note = "Errors {:.3f}, {:.3f} against {:.3f}, {:.3f}".format(
        *errors(som.weights_, X), *errors(found[fastest][1], X)
    )
    if mode == "online" and fastest != "MiniSom":
        note = f"{times(taken['MiniSom'] / seconds)} MiniSom. {note}"
    work = f"{mode.title()} SOM, {side}×{side}, {rows:,} × {columns}, {epochs} epochs"
    return Result(work, seconds, taken, note)


def run():
    online = {"MiniSom": minisom, "kohonen": kohonen}
    yield compare(1000, 3, 40, 20, "online", online)
    yield compare(5000, 20, 30, 4, "online", online)
    yield compare(20_000, 20, 20, 10, "batch", online | {"XPySom": xpysom})
