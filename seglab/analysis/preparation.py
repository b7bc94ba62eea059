"""Decide what each column of a table is for, and turn rows into numbers that can be clustered.

Rows take two forms. *Values* have one entry a column: a scaled number or a level's position, NaN
where missing. *Points* spell each category out as 0/1 indicators, so that distances can be taken.
Indicators are not standardised: a yes/no item weighs at most half as much as a numeric column, and
a rare one far less.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from seglab.analysis.categories import FEW_ROWS, MAX_LEVELS, Category, common_levels
from seglab.analysis.scaling import Number, choose_scale, finite_numbers
from seglab.fast.arrays import Floats, Ints
from seglab.fast.threads import in_parallel
from seglab.methods.columns import factorize
from seglab.methods.validation import Table, as_table, check_choice
from seglab.tables.columns import (
    MEASURE_WORDS,
    has_id_name,
    is_free_text,
    is_id,
    is_meant_as_numbers,
    match_names,
    name_words,
)

FORMS, DESCRIBES, LEFT_OUT, ID = "forms segments", "describes", "left out", "id"
TREATMENTS = ("number", "log", "category")
USUAL_LEVELS = 30  # a column with more takes part only when it is asked for
CODE_LEVELS = 4  # whole numbers with no more values than this are taken for codes
MAX_WIDTH = 1_000
GLANCE = 2_000  # rows that are enough to rule a guess about a column out


@dataclass(frozen=True)
class Decision:
    """What was done with one column, and the argument that would change it."""

    column: str
    role: str
    treatment: str
    override: str


@dataclass(frozen=True)
class Preparation:
    """The fitted recipe for the columns that form segments. `prepare` makes one."""

    columns: tuple[Number | Category, ...]
    id: str | None
    log: tuple[Decision, ...]

    @property
    def decisions(self) -> pd.DataFrame:
        """A row for each column of the table: its role, its treatment and how to override them."""
        return pd.DataFrame(self.log).set_index("column")

    @property
    def is_category(self) -> np.ndarray:
        """For each forming column, whether it is a category."""
        return np.array([isinstance(column, Category) for column in self.columns])

    @property
    def is_discrete(self) -> np.ndarray:
        """Categories, and numbers that pile up on single values: counts, ratings, many zeros."""
        return np.array([isinstance(c, Category) or bool(c.bins) for c in self.columns])

    @property
    def owners(self) -> Ints:
        """For each coordinate of a point, the forming column that it comes from."""
        widths = [len(c.levels) if isinstance(c, Category) else 1 for c in self.columns]
        return np.repeat(np.arange(len(widths)), widths)

    def values(self, table: pd.DataFrame, *, capped: bool = True) -> Floats:
        """The forming columns of `table`, scaled or numbered: (rows, columns)."""
        values = np.stack([column.values(table[column.name]) for column in self.columns])
        values = np.ascontiguousarray(values.T)
        return self.cap(values) if capped else values

    def cap(self, values: Floats) -> Floats:
        """Pull extreme numbers in to their column's limits."""
        limits = [c.caps if isinstance(c, Number) else (0, np.inf) for c in self.columns]
        return values.clip(*np.transpose(limits))

    def points(self, values: Floats) -> Floats:
        """Values with each category spelt out as indicators. Missing entries stay NaN."""
        if not self.is_category.any():
            return values
        owners = self.owners
        points = values.take(owners, axis=1)
        level = np.arange(len(owners)) - np.searchsorted(owners, owners)
        return np.where(self.is_category[owners] & ~np.isnan(points), points == level, points)

    def frame(self, values: Floats, index: pd.Index | None = None) -> pd.DataFrame:
        """The points of `values`, with their coordinates named."""
        names = []
        for c in self.columns:
            names += [f"{c.name}: {x}" for x in c.levels] if isinstance(c, Category) else [c.name]
        return pd.DataFrame(self.points(values), index, names)

    def transform(self, data: Table) -> pd.DataFrame:
        """A table as the distance-based methods see it."""
        table = with_text_names(data)
        return self.frame(self.values(table), table.index)


def prepare(
    data: Table,
    *,
    columns: Iterable[Any] | None = None,
    ignore: Iterable[Any] = (),
    id: Any = None,
    treat: Mapping[Any, str] | None = None,
) -> Preparation:
    """Choose the columns that form segments and fit their scales. Arguments are `segment`'s.

    >>> table = pd.DataFrame({"id": [1, 2, 3], "age": [20, 30, 40], "shop": "A"})
    >>> preparation = prepare(table)
    >>> preparation.decisions["role"].to_dict()
    {'id': 'id', 'age': 'forms segments', 'shop': 'left out'}
    >>> preparation.transform(table)["age"].round(2).tolist()
    [-1.22, 0.0, 1.22]
    """
    table = with_text_names(data)
    chosen = None if columns is None else _names("columns", columns, table)
    ignored = _names("ignore", ignore, table)
    treatments = dict(zip(_names("treat", treat or {}, table), (treat or {}).values(), strict=True))
    for name, treatment in treatments.items():
        check_choice(f"treat[{name!r}]", treatment, TREATMENTS)
    named_id = None if id is None else _names("id", [id], table)[0]
    if clash := [name for name in chosen or () if name in ignored or name == named_id]:
        raise ValueError(f"{clash} cannot be in columns and also in ignore or id. Choose one.")

    def decide(name: str) -> tuple[Number | Category | None, Decision]:
        if name == named_id:
            return None, Decision(name, ID, "names the rows", "")
        if name in ignored:
            return None, Decision(name, LEFT_OUT, "as asked", "take it out of ignore")
        wanted = None if chosen is None else name in chosen
        return _decide(table[name], wanted, treatments.get(name))

    recipes, log = map(list, zip(*in_parallel(decide, table.columns), strict=True))
    ids = [decision.column for decision in log if decision.role == ID]
    row_id = named_id or best_id(table, ids)
    preparation = Preparation(tuple(r for r in recipes if r is not None), row_id, tuple(log))
    if not preparation.columns:
        why = "; ".join(f"{decision.column!r}: {decision.treatment}" for decision in log[:10])
        raise ValueError(f"No column can form segments ({why}). Name usable ones in columns=.")
    if len(preparation.owners) > MAX_WIDTH:
        raise ValueError(
            f"The table has {len(preparation.owners):,} numeric columns and category levels, and "
            f"the limit is {MAX_WIDTH:,}. Choose those that matter with columns=."
        )
    return preparation


def best_id(table: pd.DataFrame, candidates: list[str]) -> str | None:
    """The column that best names the rows: no repeats, and called an id if there is a choice.

    >>> best_id(pd.DataFrame({"phone": [55, 56], "client_id": [1, 2]}), ["phone", "client_id"])
    'client_id'
    """

    def merit(name: str) -> tuple[bool, bool]:
        is_saved_index = name.startswith("Unnamed")
        return table[name].is_unique, has_id_name(name) and not is_saved_index

    return max(candidates, key=merit, default=None)


def with_text_names(data: Table) -> pd.DataFrame:
    """The data as a table whose column names are text, as they are in any file."""
    table = as_table(data)
    return as_table(table.set_axis([str(name) for name in table.columns], axis=1))


def _decide(
    column: pd.Series, wanted: bool | None, treatment: str | None
) -> tuple[Number | Category | None, Decision]:
    """`wanted` says whether the user listed the column, and is None if there was no list."""
    name = str(column.name)
    if column.dtype == object:
        column = column.infer_objects()
    known = column.dropna()
    include = "name it in columns"
    if known.empty or _is_constant(known):
        return None, Decision(name, LEFT_OUT, "empty" if known.empty else "constant", "")
    is_number = wanted is not False and is_meant_as_numbers(known)
    if not (wanted or treatment or is_number):
        if is_id(column):
            return None, Decision(name, ID, "looks like an id", include)
        if is_free_text(column):
            return None, Decision(name, LEFT_OUT, "free text", include)

    recipe: Number | Category
    if treatment == "category" or (not (treatment or is_number) and holds_categories(known)):
        recipe = common_levels(column)
        n_levels, n_common = len(recipe.levels), np.isfinite(recipe.values(known)).sum()
        if wanted and n_levels > MAX_LEVELS:
            raise ValueError(
                f"Column {name!r} has {n_levels:,} categories, and the limit is {MAX_LEVELS}. "
                "Merge them into fewer, or leave the column out."
            )
        if n_levels > (MAX_LEVELS if wanted or treatment else USUAL_LEVELS):
            return None, Decision(name, LEFT_OUT, f"{n_levels:,} categories, too many", include)
        if n_levels < 2:
            return None, Decision(name, LEFT_OUT, "fewer than two common values", "")
        how = "yes/no item, not rescaled" if n_levels == 2 else f"{n_levels} categories"
        if n_common < len(known):
            how += f"; {len(known) - n_common:,} with rare values count as missing"
        other = "number" if column.dtype.kind in "iuf" else None
    else:
        if column.dtype.kind in "OUiu":
            column = pd.Series(finite_numbers(column), column.index, name=name)
            if _is_constant(known := column.dropna()):
                return None, Decision(name, LEFT_OUT, "constant", "")
        recipe, how = choose_scale(column, None if treatment is None else treatment == "log")
        n_common, other = len(known), "log" if recipe.log_unit is None else "number"

    if wanted is False:
        return None, Decision(name, DESCRIBES, "not in columns", include)
    if not (wanted or treatment) and column.dtype.kind == "M":
        return None, Decision(name, DESCRIBES, "a date", include)
    if not (wanted or treatment) and n_common < len(column) / 2:
        return None, Decision(name, DESCRIBES, "mostly missing or rare values", include)
    if len(known) < len(column):
        how += f"; {len(column) - len(known):,} missing, rows kept"
    override = f"treat={{{name!r}: {other!r}}}" if other else f"ignore=[{name!r}]"
    return recipe, Decision(name, FORMS, how, override)


def _is_constant(known: pd.Series) -> bool:
    if known.dtype.kind == "f":  # 0.1 + 0.2 and 0.3 differ by rounding alone
        return math.isclose(known.min(), known.max(), rel_tol=1e-13)
    return all(len(factorize(part, sort=False)[1]) == 1 for part in (known.iloc[:GLANCE], known))


def holds_categories(known: pd.Series) -> bool:
    """Whether a column's known values are text, booleans or a few small codes."""
    if known.dtype.kind not in "iuf":
        return known.dtype.kind not in "mMc"
    if known.iloc[:GLANCE].nunique() > CODE_LEVELS:
        return False
    counts = known.value_counts()
    if len(counts) > CODE_LEVELS or not np.isin(counts.index.astype(float), np.arange(10)).all():
        return False
    if set(counts.index) == {0, 1}:
        return True
    return bool(counts.min() >= FEW_ROWS and not MEASURE_WORDS.intersection(name_words(known.name)))


def _names(argument: str, given: Any, table: pd.DataFrame) -> list[str]:
    single = isinstance(given, str) or not isinstance(given, Iterable)
    names = [str(name) for name in ([given] if single else given)]
    found = match_names(names, table.columns)
    if absent := [name for name in names if name not in found]:
        raise ValueError(f"{argument} names {absent}, but the columns are {list(table.columns)}.")
    return [found[name] for name in names]
