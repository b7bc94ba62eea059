"""Awkward sizes through every kernel. test_compiled.py runs this with bounds checks on."""

from itertools import product

import numpy as np
import pandas as pd

from seglab import SOM, Agglomerative, Divisive, KMeans, LatentClass, gower


def run(rows, columns):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, columns))
    X[rows // 2 :] = X[rows // 2 :].round()
    k = min(3, len(np.unique(X, axis=0)))
    assert len(set(KMeans(k).fit(X).predict(X))) == k
    assert len(set(KMeans(k, init=X[:k] + 100).fit_predict(X))) == k
    for shape, topology, mode in product(
        [(1, 1), (1, 4), (5, 1), (9, 7)], ["rectangular", "hexagonal"], ["online", "batch"]
    ):
        som = SOM(shape, topology=topology, mode=mode, n_epochs=2).fit(X)
        assert 0 <= som.topographic_error(X) <= 1
    if rows < 5:
        return

    mixed = pd.DataFrame({name: rng.choice(["x", "y", None], rows) for name in "abcd"})
    mixed["size"] = X[:, 0]
    assert len(gower(mixed)) == rows * (rows - 1) // 2
    assert LatentClass(2, continuous=["size"], n_init=3).fit(mixed).predict_proba(mixed).size
    rare = mixed.assign(d=["rare", *mixed["d"][1:]])
    assert LatentClass(1, continuous=["size"]).fit(rare, sample_weight=np.arange(rows)).bic_
    linkages = ["single", "complete", "average", "centroid", "ward"]
    trees = [Agglomerative(2, linkage=linkage).fit(X) for linkage in linkages]
    trees += [Divisive(2).fit(X), Divisive(2, metric="gower").fit(mixed)]
    trees += [Agglomerative(2, linkage=name, metric="gower").fit(mixed) for name in linkages[:3]]
    assert all(tree.cophenetic_correlation() <= 1 for tree in trees)


if __name__ == "__main__":
    for size in [(1, 1), (2, 3), (17, 1), (64, 4), (65, 9), (600, 2)]:
        run(*size)
