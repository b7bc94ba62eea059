"""Decide what each column of a table is for, and turn rows into numbers that can be clustered.

Rows take two forms. *Values* have one entry a column: a scaled number or a level's position, NaN
where missing. *Points* spell each category out as 0/1 indicators, so that distances can be taken.
Indicators are not standardised: a yes/no item weighs at most half as much as a numeric column, and
a rare one far less.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from seglab.columns.categories import (
    Category,
    as_text,
    common,
    count_labels,
    enough_rows,
    listed_options,
)
from seglab.columns.checks import Table, as_table
from seglab.columns.kinds import USABLE, USUAL_LEVELS, Judgement, judge_table
from seglab.columns.scales import is_no_answer
from seglab.columns.scaling import Number, choose_scale, finite_numbers
from seglab.fast.arrays import Floats, Ints
from seglab.fast.threads import in_parallel
from seglab.tables.names import find_names, meaning

Coding = Number | Category
Treatment = str | Sequence[Any]

FORMS, DESCRIBES, LEFT_OUT, ID = "forms segments", "describes", "left out", "id"
TREATMENTS = ("number", "log", "category", "ticks")
MAX_LEVELS, MAX_WIDTH = 100, 1_000
INCLUDE = "name it in columns"


@dataclass(frozen=True)
class Decision:
    """What was done with one column, and the argument that would change it."""

    column: str
    role: str
    treatment: str
    override: str


@dataclass(frozen=True)
class Preparation:
    """How the columns that form segments are coded, and those `describing` them. See `prepare`."""

    columns: tuple[Coding, ...]
    id: str | None
    log: tuple[Decision, ...]
    describing: tuple[Coding, ...] = field(default=(), compare=False)  # not saved

    @property
    def sources(self) -> list[str]:
        """The table's columns that form the segments. A list of ticks gives several codings."""
        return list(dict.fromkeys(map(source_of, self.columns)))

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
        values = np.stack([column.values(table[source_of(column)]) for column in self.columns])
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
    treat: Mapping[Any, Treatment] | None = None,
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
    chosen = None if columns is None else find_names("columns", columns, table.columns)
    ignored = find_names("ignore", ignore, table.columns)
    treatments = dict(
        zip(find_names("treat", treat or {}, table.columns), (treat or {}).values(), strict=True)
    )
    named_id = None if id is None else find_names("id", [id], table.columns)[0]
    if clash := [name for name in chosen or () if name in ignored or name == named_id]:
        raise ValueError(f"{clash} cannot be in columns and also in ignore or id. Choose one.")
    judged = judge_table(table, without=[*ignored, named_id])

    def decide(name: str) -> tuple[list[Coding], Decision]:
        if name == named_id:
            return [], Decision(name, ID, "names the rows", "")
        if name in ignored:
            return [], Decision(name, LEFT_OUT, "as asked", "take it out of ignore")
        wanted = None if chosen is None else name in chosen
        return _decide(judged[name], table[name], wanted, treatments.get(name))

    decided = in_parallel(decide, table.columns)
    forming, describing = (
        tuple(coding for codings, d in decided if d.role == role for coding in codings)
        for role in (FORMS, DESCRIBES)
    )
    log = tuple(decision for _, decision in decided)
    row_id = named_id or best_id(table, [d.column for d in log if d.role == ID])
    preparation = Preparation(forming, row_id, log, describing)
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
        return table[name].is_unique, meaning(name) in ("id", "owner") and not is_saved_index

    return max(candidates, key=merit, default=None)


def with_text_names(data: Table) -> pd.DataFrame:
    """The data as a table whose column names are text, as they are in any file."""
    table = as_table(data)
    return as_table(table.set_axis([str(name) for name in table.columns], axis=1))


def source_of(coding: Coding) -> str:
    """The name of the table's column that a coding reads."""
    return getattr(coding, "source", None) or coding.name


def _decide(
    judged: Judgement, written: pd.Series, wanted: bool | None, treatment: Treatment | None
) -> tuple[list[Coding], Decision]:
    """`wanted` says whether the user listed the column, and is None if there was no list."""
    name, is_asked = str(written.name), bool(wanted) or treatment is not None
    if judged.kind in ("empty", "constant") and not isinstance(treatment, list | tuple):
        return [], Decision(name, LEFT_OUT, judged.kind, "")
    if judged.kind == "id" and not is_asked:
        return [], Decision(name, ID, "looks like an id", INCLUDE)
    if judged.kind not in USABLE and not is_asked:
        return [], Decision(name, LEFT_OUT, judged.kind, INCLUDE)
    if judged.has_many_levels and not is_asked:
        why = f"{len(judged.levels):,} different values, more than the usual {USUAL_LEVELS}"
        as_it_is = {"rating": "number", "list of ticks": "ticks"}.get(judged.kind, "category")
        return [], Decision(name, LEFT_OUT, why, f"treat={{{name!r}: {as_it_is!r}}}")
    if wanted is False and judged.kind == "number" and judged.column.dtype.kind in "OU":
        return [], Decision(name, LEFT_OUT, "numbers mixed with text", INCLUDE)

    if treatment is not None or judged.kind not in USABLE:
        judged = _as_asked(judged, written, treatment)
    codings, how, n_known = _code(judged, None if treatment is None else treatment == "log")
    if not codings:
        return [], Decision(name, LEFT_OUT, how, "")
    if wanted is False:
        return codings, Decision(name, DESCRIBES, "not in columns", INCLUDE)
    if not is_asked and judged.kind == "date":
        return codings, Decision(name, DESCRIBES, "a date", INCLUDE)
    if not is_asked and n_known < len(written) / 2:
        return codings, Decision(name, DESCRIBES, "mostly missing or rare values", INCLUDE)
    if n_known < len(written):
        what = "missing" if n_known == judged.column.count() else "missing, rare or off the scale"
        how += f"; {len(written) - n_known:,} {what}, rows kept"
    if isinstance(codings[0], Number):
        other = "category" if judged.levels else "number" if codings[0].log_unit else "log"
    else:
        other = "number" if judged.kind == "category" and written.dtype.kind in "iuf" else ""
    override = f"treat={{{name!r}: {other!r}}}" if other else f"ignore=[{name!r}]"
    return codings, Decision(name, FORMS, how, override)


def _as_asked(judged: Judgement, written: pd.Series, treatment: Treatment | None) -> Judgement:
    """The judgement that the user makes, with `treat` or by naming a column that was left out."""
    column, name = judged.column, judged.column.name
    if treatment is None:
        treatment = "number" if column.dtype.kind in "iufmM" else "category"
    if not isinstance(treatment, str) and isinstance(treatment, Iterable):
        order, counts = tuple(map(as_text, treatment)), count_labels(written)
        places = Category("", order).values(pd.Series(list(counts)))
        unlisted = [
            x for x, at in zip(counts, places, strict=True) if np.isnan(at) and not is_no_answer(x)
        ]
        unused = [step for place, step in enumerate(order) if place not in places]
        if unlisted and unused or len(order) - len(unused) < 2:
            raise ValueError(
                f"treat[{name!r}] must list the column's values from lowest to highest. It lists "
                f"{unused[:5]}, which the column lacks, and not {unlisted[:5]}."
            )
        return Judgement("rating", written, order)
    if treatment not in TREATMENTS:
        raise ValueError(
            f"treat[{name!r}] must be one of {', '.join(map(repr, TREATMENTS))}, or a list of the "
            f"column's values from lowest to highest, not {treatment!r}."
        )
    if treatment == "category":
        return Judgement("category", written, common(count_labels(written), len(written)))
    if treatment == "ticks":
        options = listed_options(count_labels(written), len(written), is_known=True)
        return Judgement("list of ticks", written, options)
    return (
        judged
        if judged.kind == "date" or judged.kind == "rating" and judged.levels
        else Judgement("number", column)
    )


def _code(judged: Judgement, log: bool | None) -> tuple[list[Coding], str, int]:
    """A column's codings (none if it is of no use), what they do, and how many rows they know."""
    column, name, levels = judged.column, str(judged.column.name), judged.levels
    if judged.kind in ("tick box", "list of ticks"):
        options = f" with {len(levels)} options" * (judged.kind != "tick box")
        return [*judged.ticks()], f"{judged.kind}{options}; a blank is a no", len(column)
    if judged.kind == "category":
        if len(levels) > MAX_LEVELS:
            raise ValueError(
                f"Column {name!r} has {len(levels):,} categories, and the limit is {MAX_LEVELS}. "
                "Merge them into fewer, or leave the column out."
            )
        if len(levels) < 2:
            return [], "fewer than two common values", 0
        coding = Category(name, levels)
        how = "yes/no item, not rescaled" if len(levels) == 2 else f"{len(levels)} categories"
        return [coding], how, int(np.isfinite(coding.values(column)).sum())

    is_date = column.dtype.kind == "M"
    numbers = (
        Category(name, levels).values(column) + 1 if levels else finite_numbers(column, is_date)
    )
    known = numbers[~np.isnan(numbers)]
    # A scale and an average would give away the values of the few who differ.
    usual = np.median(known[: 4 * enough_rows(len(column))]) if len(known) else 0
    if np.count_nonzero(known != usual) < min(enough_rows(len(column)), len(column) // 3 or 1):
        return [], "nearly constant", 0
    scale, how = choose_scale(known, log, are_ranks=judged.kind == "rating")
    if judged.kind == "rating":
        steps = " < ".join(levels) or f"{known.min():g} to {known.max():g}"
        how = f"ordered ({steps}), {how}"
    return [replace(scale, name=name, is_date=is_date, order=levels)], how, len(known)
