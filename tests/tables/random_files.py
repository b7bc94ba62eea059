"""Random tables, written in many locales and layouts; and random damage to a file."""

import csv
import gzip
import io
import warnings
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat

from seglab import ReadingQuestion, read_table
from tests.tables.files import workbook

LABELS = ["North", "NA", "Süd-Ost", 'say "hi"', "a;b", "c, d", "two\nlines", "O'Neil", "Total"]
MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]
SCRAPS = [b"", b'"', b"\n", b"\r", b",", b";", b"\0", b"-", b"e999", b"9" * 30]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%b %d, %Y", "%Y/%m/%d %H:%M"]


def random_table(rng):
    """A table, and the same as rows of text with their separator."""
    n = int(rng.choice([1, 2, 3, 5, 12, 40, 250]))
    sep = str(rng.choice(list(",;\t|")))
    # Between commas, only what proves a decimal comma can have one.
    decimal, group = MARKS[rng.integers(3 if sep == "," else 6)]
    form, unit = str(rng.choice(DAYS)), str(rng.choice(["{}", "{}", "{} €", "€{}"]))

    def number(value, places):
        digits = f"{value:,.{places}f}".translate({44: group, 46: decimal})
        return unit.format(digits) if places == 2 else digits

    def numbers(places):
        scale = 10.0 ** rng.integers(1, 7)
        values = (rng.lognormal(0, 1, n) * scale * rng.choice([1, -1], n, p=[0.9, 0.1])).round(
            places
        )
        return values, [number(value, places) for value in values]

    def words(values):
        return list(values), list(values)

    days = pd.Timestamp("2001") + pd.to_timedelta(rng.integers(8000, size=n), "D")
    makers = {
        "customer_id": lambda: words([f"{value:07}" for value in rng.integers(10**5, size=n)]),
        "visits": lambda: numbers(0),
        "paid": lambda: numbers(2),
        "kg, net": lambda: numbers(3),
        "label": lambda: words(rng.choice(LABELS, n).tolist()),
        "code": lambda: words([f"K{value}" for value in rng.integers(999, size=n)]),
        "seen": lambda: (days, list(days.strftime(form))),
    }
    names = rng.permutation(list(makers))[: rng.integers(2, 8)].tolist()
    made = {name: makers[name]() for name in names}
    table = pd.DataFrame({name: values for name, (values, _) in made.items()})
    cells = pd.DataFrame({name: written for name, (_, written) in made.items()})
    if n > 5 and len(names) > 2:
        gaps = rng.random(n) < 0.1
        table[names[-1]], cells[names[-1]] = (
            table[names[-1]].mask(gaps),
            cells[names[-1]].mask(gaps, ""),
        )

    rows = [names, *cells.to_numpy().tolist()]
    places = {"visits": 0, "paid": 2, "kg, net": 3}
    if n > 5 and rng.random() < 0.3 and set(names[1:]) & set(places):
        sums = [number(table[x].sum(), places[x]) if x in places else "" for x in names[1:]]
        rows.insert(rng.choice([1, len(rows)]), [str(rng.choice(["Total", "Kokku", ""])), *sums])
    if n > 5 and rng.random() < 0.2:
        rows.insert(rng.integers(2, n), [])
    if n > 2 and rng.random() < 0.3:
        rows = [["Customer report"], *[[]] * rng.integers(2), *rows]
    if n > 2 and rng.random() < 0.2:
        rows += [*[[]] * rng.integers(2), ["Source: our shops"]]
    if rng.random() < 0.5:  # as a spreadsheet pads them
        rows = [row + [""] * (len(names) - len(row)) for row in rows]
    return table, rows, sep


def as_file(rows, sep, rng):
    if sep == "|" and rng.random() < 0.5:
        return workbook(Data=rows)
    quoting, end = int(rng.integers(2)), str(rng.choice(["\n", "\r\n"]))
    csv.writer(text := io.StringIO(), delimiter=sep, quoting=quoting, lineterminator=end).writerows(
        rows
    )
    content = text.getvalue().encode(str(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
    return gzip.compress(content) if rng.random() < 0.1 else content


def readings(content, answers, patience=3):
    """The table; or, after a question, the table that each answer leads to."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield answers, read_table(io.BytesIO(content), **answers)
    except ReadingQuestion as question:
        for choice in question.choices.values() if patience else ():
            with suppress(ValueError):  # a wrong answer may contradict the file
                yield from readings(content, answers | choice, patience - 1)


def round_trip(seed):
    """What had to be answered to get a random table back exactly. Any other outcome fails."""
    rng = np.random.default_rng(seed)
    table, rows, sep = random_table(rng)
    for answers, found in readings(as_file(rows, sep, rng), {}):
        with suppress(AssertionError):
            pd.testing.assert_frame_equal(found, table, check_dtype=False, check_exact=True)
            return len(table), tuple(answers)
    raise AssertionError(f"Seed {seed} gives another table.")


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 6)):
        start = rng.integers(len(content) + 1)
        scrap = [*SCRAPS, rng.bytes(2)][rng.integers(len(SCRAPS) + 1)]
        content[start : start + rng.choice([len(scrap), 0, 1, 9, 200])] = scrap
    return bytes(content)


def as_typed_file(table, rng):
    """The table as Parquet, SPSS or Stata."""
    write = rng.choice([pd.DataFrame.to_parquet, pyreadstat.write_sav, pyreadstat.write_dta])
    with TemporaryDirectory() as folder:
        write(table.rename(columns={"kg, net": "kg"}), path := Path(folder, "table"))
        return path.read_bytes()


def with_a_damaged_part(content, rng):
    """A workbook whose archive is sound, but not all of its XML."""
    with ZipFile(io.BytesIO(content)) as old, ZipFile(file := io.BytesIO(), "w") as new:
        victim = rng.choice([name for name in old.namelist() if name.startswith("xl/")])
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == victim else old.read(name))
    return file.getvalue()


def is_plain(error):
    """Whether an error is in seglab's own words."""
    return type(error) in (ValueError, ReadingQuestion) and str(error).endswith((".", ")"))


def survives(seed):
    """Whether a damaged file was "read" or plainly "refused". Anything else fails."""
    rng = np.random.default_rng(seed)
    table, rows, sep = random_table(rng)
    content = as_typed_file(table, rng) if rng.random() < 0.2 else as_file(rows, sep, rng)
    damage = with_a_damaged_part if content.startswith(b"PK") and rng.random() < 0.7 else damaged
    content = damage(content, rng)
    try:
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", UserWarning)
            read_table(io.BytesIO(content))
    except ValueError as error:
        assert is_plain(error), seed
        return "refused"
    return "read"
