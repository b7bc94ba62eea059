"""`read_table` against pandas, which is told everything that it must work out."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from seglab import read_table
from tests.benchmarks.timing import Result, timed


def customers(n_rows):
    """Twenty columns: an id, amounts, counts, labels and a date."""
    random = np.random.default_rng(0)
    table = {"customer_id": np.arange(n_rows) + 10_000_000}
    table |= {f"spend_{n}": random.lognormal(4, 1, n_rows).round(2) for n in range(8)}
    table |= {f"visits_{n}": random.poisson(12, n_rows) for n in range(6)}
    regions = pd.array(["North", "South", "East", "West"], dtype="str")
    table |= {f"region_{n}": regions.take(random.integers(4, size=n_rows)) for n in range(4)}
    table["joined"] = np.datetime64("2015-01-01") + random.integers(3000, size=n_rows)
    return pd.DataFrame(table)


def write_csv(table, path):
    """Through Arrow, because `to_csv` would take longer than the whole benchmark."""
    columns = {name: pa.array(column) for name, column in table.items()}
    days = columns["joined"].cast(pa.date32()).dictionary_encode()
    spelling = "%d/%m/%Y"
    columns["joined"] = pa.array([f"{day:{spelling}}" for day in days.dictionary.to_pylist()]).take(
        days.indices
    )
    options = csv.WriteOptions(delimiter=";", quoting_style="none")
    csv.write_csv(pa.table(columns), path, options)
    path.write_bytes(path.read_bytes().replace(b".", b","))
    return {"sep": ";", "decimal": ",", "parse_dates": ["joined"], "date_format": spelling}


def run():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "customers.csv")
        settings = write_csv(customers(900_000), path)
        seconds, table = timed(partial(read_table, path))
        peers = {}
        for engine in ("pyarrow", "c"):
            read = partial(pd.read_csv, path, engine=engine, **settings)
            peers[f"pandas ({engine} engine)"], expected = timed(read)
        pd.testing.assert_frame_equal(table, expected)
        work = f"`read_table`, {path.stat().st_size / 1e6:.0f} MB, semicolons and decimal commas"
    yield Result(work, seconds, peers, "pandas is told the separator, decimal mark and dates")
