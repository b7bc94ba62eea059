"""`python -m tests.benchmarks.labelled` scores seglab and its peers against known answers."""

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

from seglab import rank_unusual
from tests.conftest import SHARED

DETECTORS = {
    "rank_unusual": lambda X, seed: rank_unusual(X, random_state=seed)["score"].sort_index(),
    "IsolationForest": lambda X, seed: -IsolationForest(random_state=seed).fit(X).score_samples(X),
}


def outlier_scores(folder, seeds):
    """ROC AUC, and the precision among as many top rows as there are outliers, by table."""
    found = []
    for path in sorted(folder.glob("*.mat")):
        content = loadmat(path)
        X, is_outlier = content["X"], content["y"].ravel() == 1
        for name, detect in DETECTORS.items():
            for seed in seeds:
                scores = np.asarray(detect(X, seed))
                precision = is_outlier[np.argsort(-scores)[: is_outlier.sum()]].mean()
                found.append((path.stem, name, roc_auc_score(is_outlier, scores), precision))
    found = pd.DataFrame(found, columns=["table", "method", "AUC", "precision"])
    return found.groupby(["table", "method"]).mean().unstack()


if __name__ == "__main__":
    scores = outlier_scores(SHARED / "labelled" / "outliers", range(5))
    print(pd.concat([scores, scores.mean().to_frame("mean").T]).round(3).to_string())
