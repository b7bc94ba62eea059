import pandas as pd
from sklearn.ensemble import IsolationForest

import seglab
from tests.benchmarks.timing import Result, timed


def compare(table):
    def forest():
        X = pd.get_dummies(table.iloc[:, 1:], drop_first=True).to_numpy(dtype=float)
        return IsolationForest(random_state=0, n_jobs=2).fit(X).score_samples(X).argsort()

    peers = {"IsolationForest": timed(forest)[0]}
    seconds, _ = timed(lambda: seglab.rank_unusual(table))
    work = f"`rank_unusual`, {len(table):,} × {table.shape[1]} mixed"
    return Result(work, seconds, peers, note="another method, which gives no reasons")


def run():
    applications = seglab.datasets.load_credit_applications().drop(columns="card")
    yield compare(applications)
    yield compare(applications.sample(1_000_000, replace=True, random_state=0))
