"""The data sets that the lessons use. `data/README.md` gives their origin, terms and columns."""

from pathlib import Path

import pandas as pd


def bundled_folder(name: str) -> Path:
    """Find "data" or "notebooks": inside the package if installed, beside it in a checkout.

    >>> (bundled_folder("data") / "colors.csv").exists()
    True
    """
    package = Path(__file__).resolve().parents[1]
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parent / name


def load_colors() -> pd.DataFrame:
    """Eight colours, indexed by name, as shares of red, green and blue.

    >>> load_colors().loc["orange"].tolist()
    [1.0, 0.5, 0.0]
    """
    return _load("colors.csv").set_index("name")


def load_credit_applications(path: str | Path | None = None) -> pd.DataFrame:
    """Real credit card applications, or the file at `path`. `card` says who was approved.

    >>> load_credit_applications().shape
    (1319, 13)
    """
    return _load("credit_applications.csv", path)


def load_shopping(path: str | Path | None = None) -> pd.DataFrame:
    """Simulated shoppers with their income and spending score, or the file at `path`.

    >>> load_shopping().columns.tolist()
    ['CustomerID', 'Genre', 'Age', 'Annual Income (k$)', 'Spending Score (1-100)']
    """
    return _load("shopping_data.csv", path)


def load_consumers() -> pd.DataFrame:
    """Simulated consumers with mixed columns. `Segment` is the group each was drawn from.

    >>> load_consumers().shape
    (300, 7)
    """
    return _load("consumers.csv")


def load_cdnow() -> pd.DataFrame:
    """A real log of purchases at the music shop CDNOW, one row a purchase.

    >>> load_cdnow().columns.tolist()
    ['customer_id', 'date', 'cds', 'dollars']
    """
    log = bundled_folder("data") / "cdnow.csv"
    return pd.read_csv(log, dtype={"customer_id": str}, parse_dates=["date"])


def _load(name: str, path: str | Path | None = None) -> pd.DataFrame:
    if path is None:
        return pd.read_csv(bundled_folder("data") / name)
    from seglab.tables.reading import read_table

    return read_table(path)
