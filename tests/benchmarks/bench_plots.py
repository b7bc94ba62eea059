"""Each cluster and map plot, small and large, from a fitted result to a finished picture."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_blobs

from seglab import SOM, KMeans, elbow, plots
from tests.benchmarks.timing import Result, timed


def drawn(plot):
    def draw():
        figure = np.ravel(plot())[0].figure
        figure.canvas.draw()
        plt.close(figure)

    return timed(draw, budget=0.3)[0]


def plots_of(n_rows, side):
    X, groups = make_blobs(n_rows, 10, centers=5, cluster_std=2, random_state=0)
    flat = X[:, :2].copy()
    states = list(KMeans(5, n_init=1, refine=False, max_iter=4).steps(flat))
    som = SOM((side, side), n_epochs=5000 / n_rows).fit(X)
    scan = elbow(X[:2000])
    return {
        "clusters": lambda: plots.clusters(X, groups),
        "kmeans_state": lambda: plots.kmeans_state(flat, states[-1]),
        "kmeans_steps": lambda: plots.kmeans_steps(flat, states[:4]),
        "inertia_curve": lambda: plots.inertia_curve(states),
        "elbow": lambda: plots.elbow(scan),
        "som_map": lambda: plots.som_map(som),
        "mid_map": lambda: plots.mid_map(som, labels=groups % 2),
        "hit_map": lambda: plots.hit_map(som),
        "component_planes": lambda: plots.component_planes(som),
    }


def run():
    plt.switch_backend("agg")
    for n_rows, side in ((300, 10), (1_000_000, 100)):
        for name, plot in plots_of(n_rows, side).items():
            note = f"{side} × {side} map" if name.endswith(("map", "planes")) else ""
            yield Result(f"plots.{name}, {n_rows:,} rows", drawn(plot), note=note)
