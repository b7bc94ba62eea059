"""Write shopping_data.csv: 200 invented shoppers in five groups by income and spending."""

from pathlib import Path

import numpy as np
import pandas as pd

# Each group's size, then the mean and standard deviation of its age, income and spending score.
GROUPS = [
    (78, (43, 15), (55, 7.5), (50, 6)),  # middle income, middle spending
    (40, (33, 4), (87, 10), (82, 7.5)),  # high income, high spending
    (35, (42, 11), (88, 10), (17, 7.5)),  # high income, low spending
    (25, (45, 13), (26, 6), (20, 8)),  # low income, low spending
    (22, (25, 5), (26, 6), (80, 8)),  # low income, high spending
]
COLUMNS = ["Age", "Annual Income (k$)", "Spending Score (1-100)"]


def simulate(seed: int = 0) -> pd.DataFrame:
    """Draw the shoppers, and number them in order of income."""
    random = np.random.default_rng(seed)
    groups = [random.normal(*np.transpose(spreads), (size, 3)) for size, *spreads in GROUPS]
    values = np.vstack(groups).round().clip([18, 15, 1], [70, 140, 100]).astype(int)
    shoppers = pd.DataFrame(values, columns=COLUMNS).sort_values(COLUMNS[1], kind="stable")
    shoppers.insert(0, "CustomerID", np.arange(1, len(shoppers) + 1))
    shoppers.insert(1, "Genre", random.choice(["Female", "Male"], len(shoppers), p=[0.56, 0.44]))
    return shoppers.reset_index(drop=True)


if __name__ == "__main__":
    target = Path(__file__).with_name("shopping_data.csv")
    simulate().to_csv(target, index=False, lineterminator="\n")
