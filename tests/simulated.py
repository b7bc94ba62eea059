"""Seeded tables with no clusters, and with planted ones, for judging verdicts."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist


def correlated(rng, n, d):
    """One Gaussian cloud with unit variances and one or two common factors of random strength."""
    loadings = rng.normal(size=(rng.integers(1, 3), d)) * rng.uniform(0.3, 1.5)
    cloud = rng.normal(size=(n, len(loadings))) @ loadings + rng.normal(size=(n, d))
    return cloud / np.sqrt((loadings**2).sum(axis=0) + 1)


def yes_no(answers):
    return np.where(answers, "yes", "no")


def with_stray_category(rng, table):
    levels = list("ABCDE")[: rng.integers(2, 6)]
    return pd.DataFrame(table).assign(stray=rng.choice(levels, len(table)))


def with_gaps(rng, table):
    return pd.DataFrame(table).mask(rng.random(np.shape(table)) < 0.08)


def zero_heavy(rng, n, d):
    spend = rng.lognormal(4, rng.uniform(0.4, 1.2), (n, d)).round(2)
    return spend * (correlated(rng, n, d) > rng.uniform(-0.7, 0.7, d))


NO_CLUSTERS = {
    "correlated Gaussian": correlated,
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "log-normal": lambda rng, n, d: np.exp(rng.uniform(0.4, 1.8) * correlated(rng, n, d)),
    "independent yes/no": lambda rng, n, d: yes_no(
        rng.random((n, d + 2)) < rng.uniform(0.15, 0.85, d + 2)
    ),
    "correlated yes/no": lambda rng, n, d: yes_no(
        correlated(rng, n, d + 2) > rng.uniform(-0.8, 0.8, d + 2)
    ),
    "counts": lambda rng, n, d: rng.poisson(
        rng.uniform(0.5, 8, d) * np.exp(0.5 * correlated(rng, n, d))
    ),
    "ratings": lambda rng, n, d: (
        (rng.uniform(2.5, 4, d) + 1.3 * correlated(rng, n, d)).round().clip(1, 5)
    ),
    "zero-heavy spending": zero_heavy,
    "stray category": lambda rng, n, d: with_stray_category(rng, correlated(rng, n, d)),
    "missing values": lambda rng, n, d: with_gaps(rng, correlated(rng, n, d)),
}


def memberships(rng, n, k, unequal=False):
    """Each row's group. Unequal groups differ up to eightfold."""
    weights = np.geomspace(1, rng.uniform(3, 8) if unequal else 1, k)
    edges = (weights.cumsum() / weights.sum() * n).round()
    return rng.permutation(np.searchsorted(edges, np.arange(n), side="right"))


def blobs(rng, groups, d):
    """Unit Gaussian groups whose closest two centres are 7 to 12 apart."""
    k = groups.max() + 1
    centers = max((rng.random((k, d)) for _ in range(5)), key=lambda c: pdist(c).min())
    centers *= rng.uniform(7, 12) / pdist(centers).min()
    return centers[groups] + rng.normal(size=(len(groups), d))


def answers(rng, groups, d, levels):
    """Each group gives its own answer 90% of the time; any two differ on 40% of the items."""
    while True:
        typical = rng.integers(levels, size=(groups.max() + 1, d))
        if pdist(typical, "hamming").min() >= 0.4:
            break
    slips = (rng.random((len(groups), d)) < 0.1) * rng.integers(1, levels, (len(groups), d))
    return pd.DataFrame(np.array(list("abcde"))[(typical[groups] + slips) % levels]).add_prefix("q")


def mixed(rng, groups, d):
    numbers = pd.DataFrame(blobs(rng, groups, min(d, 6)))
    return numbers.join(answers(rng, groups, rng.integers(3, 7), 4))


def in_one_column(rng, groups, d):
    table = rng.normal(size=(len(groups), min(d, 5)))
    table[:, 0] += 9 * groups
    return table


PLANTED = {
    "numeric": blobs,
    "yes/no": lambda rng, groups, d: answers(rng, groups, 10 + d, 2),
    "categorical": lambda rng, groups, d: answers(rng, groups, 8 + d // 2, rng.integers(3, 5)),
    "mixed": mixed,
    "in one column": in_one_column,
    "skewed amounts": lambda rng, groups, d: np.exp(3 + blobs(rng, groups, d) / 5),
    "stray category": lambda rng, groups, d: with_stray_category(rng, blobs(rng, groups, d)),
    "missing values": lambda rng, groups, d: with_gaps(rng, blobs(rng, groups, d + 2)),
}


# The kinds below were written after the thresholds were set, as a check on them.


def round_prices(rng, n, d):
    spend = np.exp(4 + 0.7 * correlated(rng, n, d))
    return np.where(rng.random((n, d)) < 0.6, spend.round(-1), spend.round(2))


def agreement_in_words(rng, n, d):
    words = np.array(["never", "rarely", "sometimes", "often", "always"])
    return words[np.digitize(correlated(rng, n, d + 2), [-1.2, -0.4, 0.3, 1.1])]


def customer_file(rng, n, d):
    cloud = correlated(rng, n, 5)
    return pd.DataFrame(
        {
            "age": (45 + 12 * cloud[:, 0]).round().clip(18, 80),
            "income": np.exp(10.5 + 0.5 * cloud[:, 1]).round(-2),
            "orders": rng.negative_binomial(2, 1 / (1 + np.exp(0.5 * cloud[:, 2]))),
            "owner": yes_no(cloud[:, 3] > 0),
            "returns": np.where(cloud[:, 4] > 0.8, rng.gamma(2, 30, n), 0),
            "region": rng.choice(list("NESW"), n),
        }
    )


HELD_OUT_NO_CLUSTERS = {
    "heavy tails": lambda rng, n, d: correlated(rng, n, d) / np.sqrt(rng.gamma(1.5, 1, (n, 1))),
    "shares of a budget": lambda rng, n, d: rng.dirichlet(rng.uniform(1, 4, d + 1), n),
    "tilted box": lambda rng, n, d: rng.random((n, d)) @ rng.normal(size=(d, d)),
    "one column": lambda rng, n, d: rng.beta(*rng.uniform(1, 3, 2), (n, 1)),
    "forty columns": lambda rng, n, d: correlated(rng, n, 40),
    "round prices": round_prices,
    "customer file": customer_file,
    "answers in words": agreement_in_words,
}


def stretched(rng, groups, d):
    """Each group has its own tilt and widths, from 0.4 to 1.4."""
    table = blobs(rng, groups, d)
    for group in range(groups.max() + 1):
        rows = table[groups == group]
        shape = np.linalg.qr(rng.normal(size=(d, d)))[0] * rng.uniform(0.4, 1.4, (d, 1))
        table[groups == group] = rows.mean(axis=0) + (rows - rows.mean(axis=0)) @ shape
    return table


def rating_styles(rng, groups, d):
    likes = answers(rng, np.arange(groups.max() + 1), 10 + d, 2).to_numpy() == "a"
    return rng.normal(np.where(likes, 4.3, 1.7)[groups], 0.6).round().clip(1, 5)


def with_noise_columns(rng, table):
    return np.hstack([table, rng.normal(size=(len(table), 4))]) * rng.lognormal(0, 3)


HELD_OUT_PLANTED = {
    "stretched groups": stretched,
    "noise columns": lambda rng, groups, d: with_noise_columns(rng, blobs(rng, groups, d)),
    "whole numbers": lambda rng, groups, d: (2 * blobs(rng, groups, d) + 10).round(),
    "rating styles": rating_styles,
    "categories beside noise": lambda rng, groups, d: answers(rng, groups, 8, 4).assign(
        age=rng.normal(size=len(groups)), spend=rng.lognormal(size=len(groups))
    ),
}
