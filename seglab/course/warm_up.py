"""Compile what the lessons use, in their order. `seglab lab` runs this while the student reads."""

import numpy as np

import seglab


def warm_up() -> None:
    """Fit each method once. The compiled code is kept on disk, where a notebook finds it."""
    X, consumers = np.random.default_rng(0).random((30, 2)), seglab.datasets.load_consumers()
    seglab.SOM().fit(X)
    seglab.KMeans().fit(X)
    for linkage in ("single", "ward", "complete", "average", "centroid"):
        seglab.Agglomerative(linkage=linkage).fit(X).cophenetic_correlation()
    seglab.Divisive().fit(X)
    seglab.gower(consumers)
    seglab.LatentClass(n_init=1, continuous=["age", "income"]).fit(consumers)


if __name__ == "__main__":
    warm_up()
