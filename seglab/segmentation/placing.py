"""Put customers into existing segments, and flag those that fit badly."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seglab.columns.categories import Category
from seglab.columns.kinds import judge_table
from seglab.columns.preparation import Coding, best_id, source_of, with_text_names
from seglab.fast.arrays import Floats, Ints
from seglab.fast.threads import spans
from seglab.segmentation.saved import Model
from seglab.tables.names import match_names, meaning
from seglab.tables.reading import read
from seglab.tables.recipe import Recipe
from seglab.tables.rfm import MEASURES, kinds_in_log, rfm_again

CHUNK_ROWS = 20_000


def as_customers(data: Any, like: Recipe, needed: Callable[[str], bool]) -> pd.DataFrame:
    """A table with text column names, from a table, a path or an open file."""
    is_table = isinstance(data, pd.DataFrame | pd.Series)
    if isinstance(data, str | os.PathLike) or (not is_table and hasattr(data, "read")):
        data = read(data, Recipe(), like, needed=needed)
    return with_text_names(data)


def in_chunks(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Runs of rows, so that no prepared copy of a large table is ever made."""
    return (table.iloc[rows] for rows in spans(len(table), CHUNK_ROWS))


def distances(points: Floats, centers: Floats, labels: Ints) -> Floats:
    """How far each point is from its segment's centre, on the coordinates that it has."""
    offsets = points - centers[labels]
    offsets[np.isnan(offsets)] = 0
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def assign(model: Model, new: Any) -> pd.DataFrame:
    """The work of `Segmentation.assign`."""
    id_name = model.preparation.id
    needed = model.preparation.sources
    if _is_one_customer(new, needed):
        new = pd.DataFrame([new])
    table = _new_customers(model, new)
    found = match_names([*needed, id_name] if id_name else needed, table.columns)
    if absent := [name for name in needed if name not in found]:
        raise ValueError(
            f"The data lacks {absent}, which the segments are made from. Its columns are "
            f"{list(table.columns)}. Add or rename them."
        )
    forming = table[[found[name] for name in needed]].set_axis(needed, axis=1)
    result = pd.concat([_place(model, chunk) for chunk in in_chunks(forming)], ignore_index=True)
    names = pd.array([segment.name for segment in model.segments], dtype="str")
    result.insert(1, "segment_name", names.take(result["segment"].to_numpy()))
    if id_name not in found:  # it has another name now, or was the first table's index
        others = judge_table(table, without=found.values())
        id_name = best_id(table, [n for n, j in others.items() if "id" in (j.kind, meaning(n))])
    if id_name is not None:
        title = f"{id_name}_id" if id_name in result.columns else id_name
        result.insert(0, title, table[found.get(id_name, id_name)].array)
    return result.set_axis(table.index)


def _is_one_customer(new: Any, needed: list[str]) -> bool:
    """Whether `new` is a single row, such as `table.iloc[0]` or `{"age": 40}`."""
    if isinstance(new, pd.Series):
        return new.index.dtype.kind in "OU" and bool(match_names(needed, new.index))
    return isinstance(new, Mapping) and all(map(pd.api.types.is_scalar, new.values()))


def _new_customers(model: Model, new: Any) -> pd.DataFrame:
    """Replay the recipe: read a file as the first was read, and summarise a log as it was."""
    recipe, preparation = model.recipe or Recipe(), model.preparation
    log_kinds = kinds_in_log(recipe.purchases)
    # As text, a new code such as "4b" is flagged instead of stopping the whole file.
    codes = {source_of(coding): "text" for coding in preparation.columns if _is_coded(coding)}
    like = replace(recipe, types=recipe.types | codes | log_kinds)
    needed = [*preparation.sources, *log_kinds]
    table = as_customers(new, like, lambda name: bool(match_names([name], needed)))

    def has_all(names: Collection[str]) -> bool:
        return len(match_names(names, [*table, *table.index.names])) == len(names)

    is_log = log_kinds and has_all(log_kinds) and not has_all(MEASURES)
    return rfm_again(table, recipe.purchases) if is_log else table


def _is_coded(coding: Coding) -> bool:
    """Whether a coding reads a list of ticks, or categories that are written in digits."""
    is_digits = isinstance(coding, Category) and all(map(str.isdigit, coding.levels))
    return is_digits or source_of(coding) != coding.name


def _place(model: Model, chunk: pd.DataFrame) -> pd.DataFrame:
    preparation = model.preparation
    values = preparation.values(chunk, capped=False)
    capped, gaps = preparation.cap(values), np.isnan(values)
    labels = model.rule.place(capped, preparation)
    centers = np.array([segment.center for segment in model.segments])
    distance = distances(preparation.points(values), centers, labels)

    unseen = np.full(len(chunk), "", dtype=object)
    for gap, column in zip(gaps.T, preparation.columns, strict=True):
        if gap.any() and (isinstance(column, Category) or column.order):
            given = chunk[column.name]
            for row in np.flatnonzero(gap & given.notna().to_numpy()):
                unseen[row] += f"{'; ' if unseen[row] else ''}{column.name}: {given.iloc[row]}"
    return pd.DataFrame(
        {
            "segment": labels,
            "distance": distance,
            "far": (distance > model.far) | ((values != capped) & ~gaps).any(axis=1),
            "unseen": pd.array(unseen, dtype="str"),
            "missing": gaps.sum(axis=1),
        }
    )
