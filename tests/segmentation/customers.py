from pathlib import Path

import numpy as np
import pandas as pd

from seglab import load

SAVED = Path(__file__).with_name("saved")
METHODS = ["kmeans", "hierarchical", "latent_class", "som"]


def customers(n=240, seed=0):
    """Three planted groups in an untidy table. `truth` is not a column: see `groups`."""
    rng = np.random.default_rng(seed)
    group = groups(n)
    table = pd.DataFrame(
        {
            "customer_id": [f"{7_310_000 + 17 * row:09d}" for row in range(n)],
            "name": [f"Person {row} Smith" for row in range(n)],
            "age": rng.normal(np.array([25, 45, 68])[group], 2.5).round(3),
            "spend": rng.lognormal(np.array([3, 6, 4.5])[group], 0.2).round(3),
            "plan": np.array(["01", "02", "03"])[(group + (rng.random(n) < 0.05)) % 3],
            "member": rng.random(n) < np.array([0.1, 0.9, 0.5])[group],
            "joined": pd.Timestamp("2020-01-13") + pd.to_timedelta(rng.integers(900, size=n), "D"),
            "shop": "main",
        }
    )
    table.loc[[5, 77], "age"] = np.nan
    table.loc[9, "plan"] = "staff rate for Zebedee"
    return table


def groups(n=240):
    return np.array([0, 0, 0, 1, 1, 2])[np.arange(n) % 6]


def reloaded(result, folder):
    result.save(folder / "segments.json")
    return load(folder / "segments.json")
