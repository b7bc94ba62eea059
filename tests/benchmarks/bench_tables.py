"""`read_table` and `rfm` against pandas, which is told everything that they must work out."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from seglab import datasets, read_table, rfm
from tests.benchmarks.timing import Result, timed

WITHIN_TWICE = 0.5
PEAK_MEMORY = """
import re, sys, pathlib, seglab
seglab.read_table(sys.argv[1])
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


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


def write_csv(table, path, *, european=False):
    """Through Arrow, because `to_csv` would take longer than the whole benchmark."""
    columns = {name: pa.array(column) for name, column in table.items()}
    days = columns["joined"].cast(pa.date32()).dictionary_encode()
    spelling = "%d/%m/%Y" if european else "%Y-%m-%d"
    columns["joined"] = pa.array([f"{day:{spelling}}" for day in days.dictionary.to_pylist()]).take(
        days.indices
    )
    options = csv.WriteOptions(delimiter=";" if european else ",", quoting_style="none")
    csv.write_csv(pa.table(columns), path, options)
    if european:
        path.write_bytes(path.read_bytes().replace(b".", b","))
    settings = {"sep": ";", "decimal": ","} if european else {}
    return settings | {"parse_dates": ["joined"], "date_format": spelling}


def compare(work, ours, peers, target=WITHIN_TWICE):
    seconds, table = timed(ours, budget=0.5)
    times = {}
    for name, peer in peers.items():
        times[name], expected = timed(peer, budget=0.5)
        pd.testing.assert_frame_equal(table, expected)
    return Result(work, seconds, times, target)


def reading(folder):
    path = folder / "customers.csv"
    for n_rows in (200, 10_000, 900_000):
        for european in (False, True):
            settings = write_csv(customers(n_rows), path, european=european)
            style = "semicolons, decimal commas, day first" if european else "clean"
            work = f"read_table, {n_rows:,} × 20, {path.stat().st_size / 1e6:.2f} MB, {style}"
            peers = {"pandas.read_csv": partial(pd.read_csv, path, **settings)}
            target = WITHIN_TWICE if n_rows > 10_000 else None
            result = compare(work, partial(read_table, path), peers, target)
            if target:
                arrow, _ = timed(partial(pd.read_csv, path, engine="pyarrow", **settings), budget=0)
                result.peers["pandas.read_csv, pyarrow engine"] = arrow
            yield result

    if sys.platform == "linux":
        write_csv(customers(1_000_000), path)
        command = [sys.executable, "-c", PEAK_MEMORY, str(path)]
        peak = int(subprocess.run(command, capture_output=True, check=True).stdout) / 1e3
        assert peak < 1000
        seconds, _ = timed(partial(read_table, path), budget=0)
        yield Result("read_table, 1,000,000 × 20", seconds, note=f"process peak {peak:.0f} MB")

    path = folder / "customers.xlsx"
    customers(10_000).to_excel(path, index=False)
    peers = {"pandas.read_excel, calamine": partial(pd.read_excel, path, engine="calamine")}
    yield compare("read_table, 10,000 × 20, xlsx", partial(read_table, path), peers)


def rfm_in_pandas(log):
    by_customer = log.assign(day=log["date"].dt.normalize()).groupby("customer_id")
    table = by_customer.agg(
        recency=("day", "max"), frequency=("day", "nunique"), monetary=("dollars", "sum")
    )
    return table.assign(recency=(table["recency"].max() - table["recency"]).dt.days)


def summarising():
    random = np.random.default_rng(0)
    n_rows = 2_000_000
    large = pd.DataFrame(
        {
            "customer_id": random.integers(200_000, size=n_rows),
            "date": np.datetime64("2022-01-01", "us") + random.integers(10**14, size=n_rows),
            "dollars": random.lognormal(3, 1, n_rows).round(2),
        }
    )
    logs = {"CDNOW": datasets.load_cdnow(), "numeric ids": large}
    logs["text ids"] = large.astype({"customer_id": "str"})
    for name, log in logs.items():
        ours = partial(rfm, log, customer="customer_id", date="date", amount="dollars")
        peers = {"pandas groupby": partial(rfm_in_pandas, log)}
        yield compare(f"rfm, {len(log):,} purchases, {name}", ours, peers, 2)


def run():
    with tempfile.TemporaryDirectory() as folder:
        yield from reading(Path(folder))
    yield from summarising()
