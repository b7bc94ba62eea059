"""Compile what the lessons use, in their order. `seglab lab` runs this while the student reads."""

import numpy as np

from seglab.methods.agglomerative import LINKAGES, Agglomerative
from seglab.methods.divisive import Divisive
from seglab.methods.gower import gower
from seglab.methods.kmeans import KMeans
from seglab.methods.latent_class import LatentClass
from seglab.methods.som import SOM
from seglab.tables.datasets import load_consumers


def warm_up() -> None:
    """Fit each method once. The compiled code is kept on disk, where a notebook finds it."""
    X, consumers = np.random.default_rng(0).random((30, 2)), load_consumers()
    SOM().fit(X)
    KMeans().fit(X)
    for linkage in LINKAGES:
        Agglomerative(linkage=linkage).fit(X).cophenetic_correlation()
    Divisive().fit(X)
    gower(consumers)
    LatentClass(n_init=1, continuous=["age", "income"]).fit(consumers)


if __name__ == "__main__":
    warm_up()
