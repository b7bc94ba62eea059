"""Fits whose results must outlive any redesign. They use only names that the manual documents.

`python -m tests.frozen.cases NAME ...` stores those cases' present results in results.json. Do
that only for a change that is meant to alter them, and say so in the changelog.
"""

import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.preprocessing import minmax_scale, scale

import seglab
from seglab import SOM, Agglomerative, Divisive, KMeans, LatentClass, datasets
from tests.segmentation.customers import METHODS, SAVED, customers

RESULTS = Path(__file__).with_name("results.json")
LINKAGES = ["single", "complete", "average", "centroid", "ward"]

SHOPPERS = datasets.load_shopping().iloc[:, 3:]
CONSUMERS = datasets.load_consumers().drop(columns="Segment")
WINE = minmax_scale(load_wine().data)
SKEWED = np.random.default_rng(0).lognormal(size=(600, 4))
YES_NO = np.random.default_rng(1).integers(2, size=(120, 7))
GAPPY = CONSUMERS.mask(np.random.default_rng(2).random(CONSUMERS.shape) < 0.05)
BUYERS = seglab.rfm(datasets.load_cdnow(), customer="customer_id", date="date", amount="dollars")


def spelt(labels):
    """Labels as one string, a character a row."""
    return "".join(np.base_repr(label, 36) for label in labels)


def kmeans(X, k, weights=None, **settings):
    model = KMeans(k, **settings).fit(X, sample_weight=weights)
    return {
        "labels": spelt(model.labels_[:600]),
        "centers": model.cluster_centers_,
        "inertia": model.inertia_,
    }


def long_kmeans():
    X = make_blobs(100_000, 8, centers=8, cluster_std=4, random_state=1)[0]
    return {"inertia": KMeans(8).fit(X).inertia_}


def som(**settings):
    model = SOM((4, 5), n_epochs=5, **settings).fit(WINE)
    return {
        "labels": spelt(model.labels_),
        "u_matrix": model.u_matrix(),
        "errors": [model.quantization_error(WINE), model.topographic_error(WINE)],
    }


def tree(model, X):
    model.fit(X)
    return {
        "cuts": [spelt(model.cut(k)) for k in (2, 5, 9)],
        "top": model.linkage_matrix_[-12:, 2:],
        "cpcc": model.cophenetic_correlation(),
    }


def classes(table, k, **settings):
    model = LatentClass(k, **settings).fit(table)
    return {
        "labels": spelt(model.labels_),
        "shares": model.shares_,
        "means": model.means_,
        "fit": [model.log_likelihood_, model.bic_, model.relative_entropy_],
    }


def plain_em():
    start = np.arange(len(GAPPY)) % 3
    model = LatentClass(3, continuous=["age", "income"], init=start, accelerate=False, max_iter=20)
    return {"path": [state.log_likelihood for state in model.steps(GAPPY)]}


def saved_classes():
    saved = json.loads(RESULTS.with_name("latent_class.json").read_text(encoding="utf-8"))
    model = LatentClass.from_dict(saved)
    return {"chances": model.predict_proba(GAPPY[:20]), "scores": model.score_samples(GAPPY[:20])}


def saved_segmentation(method):
    placed = seglab.load(SAVED / f"{method}.json").assign(customers(120, seed=3))
    return {
        "labels": spelt(placed["segment"]),
        "far": spelt(placed["far"].astype(int)),
        "distance": placed["distance"][:20],
    }


def segmentation(table, **settings):
    result = seglab.segment(table, **settings)
    return {"verdict": result.verdict, "labels": spelt(result.labels)}


def unusual():
    ranked = seglab.rank_unusual(datasets.load_credit_applications(), ignore=["card"])
    return {"rows": ranked.index[:20], "scores": ranked["score"][:20]}


CASES = {
    "kmeans shoppers": partial(kmeans, SHOPPERS, 5),
    "kmeans iris": partial(kmeans, load_iris().data, 6),
    "kmeans buyers": partial(kmeans, scale(np.log1p(BUYERS.iloc[:, 1:])), 5),
    "kmeans weighted": partial(kmeans, SKEWED, 7, np.arange(600) % 4),
    "kmeans given start": partial(kmeans, SKEWED, 4, init=SKEWED[:4]),
    "kmeans textbook": partial(kmeans, WINE, 5, n_init=1, refine=False),
    "kmeans random start": partial(kmeans, WINE, 5, init="random", n_init=1, refine=False),
    "kmeans long": long_kmeans,
    "elbow": lambda: {"table": seglab.elbow(SHOPPERS).table.fillna(0)},
    **{f"som from {init}": partial(som, init=init) for init in ["sample", "random", "small"]},
    **{
        f"som {mode} {topology}": partial(som, mode=mode, topology=topology)
        for mode in ["online", "batch"]
        for topology in ["rectangular", "hexagonal"]
    },
    **{
        f"{linkage} {name}": partial(tree, Agglomerative(linkage=linkage), X)
        for linkage in LINKAGES
        for name, X in {"shoppers": SHOPPERS, "skewed": SKEWED}.items()
    },
    **{
        f"{linkage} {name}": partial(tree, Agglomerative(linkage=linkage, metric="gower"), X)
        for linkage in LINKAGES[:3]
        for name, X in {"gappy": GAPPY, "yes or no": pd.DataFrame(YES_NO == 1)}.items()
    },
    "divisive shoppers": partial(tree, Divisive(), SHOPPERS),
    "divisive skewed": partial(tree, Divisive(), SKEWED),
    "divisive gappy": partial(tree, Divisive(metric="gower"), GAPPY),
    "gower": lambda: {"distances": seglab.gower(GAPPY, {"kids": 2})[::1000]},
    "classes mixed": partial(classes, CONSUMERS, 3, continuous=["age", "income"]),
    "classes gappy": partial(classes, GAPPY, 2, continuous=["age", "income"]),
    "classes wine": partial(classes, WINE, 3, continuous=range(13)),
    "plain EM": plain_em,
    "saved classes": saved_classes,
    **{f"saved {method}": partial(saved_segmentation, method) for method in METHODS},
    **{f"segment {m}": partial(segmentation, customers(), method=m) for m in METHODS},
    "segment shoppers": partial(segmentation, datasets.load_shopping()),
    "segment buyers": partial(segmentation, BUYERS),
    "unusual": unusual,
}


def stored():
    return json.loads(RESULTS.read_text(encoding="utf-8"))


def run(name):
    return {part: np.asarray(value).tolist() for part, value in CASES[name]().items()}


if __name__ == "__main__":
    results = stored() | {name: run(name) for name in sys.argv[1:]}
    lines = [f"{json.dumps(name)}: {json.dumps(result)}" for name, result in results.items()]
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
