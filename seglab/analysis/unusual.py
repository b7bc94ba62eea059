"""Rank rows by how badly self-organizing maps account for them.

An isolated row lies far from its winning cell. A small odd group draws a cell towards itself,
which leaves that cell far from its neighbours: a high mean interneuron distance, or MID. The score
adds the two distances, and averages over many maps because a single map is noisy. The maps are
kept stiff, with a wide final radius, so that they cannot bend to accommodate the odd rows.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seglab.fast.arrays import Floats, Ints
from seglab.fast.rows import nearest
from seglab.fast.threads import in_parallel, spans
from seglab.methods import validation
from seglab.methods.som import SOM
from seglab.methods.validation import Table
from seglab.tables.columns import is_free_text, is_id, is_meant_as_numbers

STEPS = 4_000
TRAINING_ROWS = 20_000
MOST_LEVELS = 50  # a column's rarer values beyond these count as one
MOST_REASONS = 3


class Feature(NamedTuple):
    """A column as the maps see it: z-scores, or codes into `levels`. Either has variance 1."""

    values: np.ndarray
    phrases: list[str]  # "low" and "high", or one for each level
    levels: Floats | None = None  # each level's coordinates; rare ones lie farther out

    def points(self, rows: Ints | slice) -> Floats:
        """The coordinates of some rows."""
        return self.values[rows, None] if self.levels is None else self.levels[self.values[rows]]


class Scores(NamedTuple):
    """Each row's `score`, `mid`, `distance` and `reasons`; and the columns that played no part."""

    scores: pd.DataFrame
    ids: list[Hashable]
    left_out: list[Hashable]  # the ids too


def rank_unusual(
    table: Table,
    *,
    ignore: Iterable[Hashable] = (),
    id: Hashable | None = None,
    n_maps: int = 30,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Return a row for each row of `table`, under the same index, the most unusual first.

    The result holds the id columns, `score` (the sum of the next two), `mid`, `distance` and
    `reasons`: up to three columns in which the row departs most from the cell it landed in.
    Distances are in standard deviations. Numbers, categories, dates and missing values all count.
    Ids, free text, constants and the columns in `ignore` do not; `attrs["left_out"]` lists them.
    Put any outcome that you will compare the ranking with in `ignore`.

    >>> table = pd.DataFrame({"age": np.arange(99) % 9 + 30, "spend": np.arange(99) % 7})
    >>> table.loc[17, "spend"] = 50
    >>> rank_unusual(table)["reasons"].head(1).to_dict()
    {17: 'spend high'}
    """
    table = validation.as_table(table)
    ranking = score_rows(table, ignore=ignore, id=id, n_maps=n_maps, random_state=random_state)
    ranked = pd.concat([table[ranking.ids], ranking.scores], axis=1)
    ranked = ranked.iloc[np.argsort(-ranking.scores["score"].to_numpy(), kind="stable")]
    ranked.attrs = {"left_out": ranking.left_out}
    return ranked


def score_rows(
    table: pd.DataFrame,
    *,
    ignore: Iterable[Hashable] = (),
    id: Hashable | None = None,
    n_maps: int = 30,
    random_state: Any = 0,
) -> Scores:
    """What `rank_unusual` finds, with the rows still in the table's order."""
    n_maps = validation.check_count("n_maps", n_maps)
    ids, features, left_out = _choose_features(table, ignore, id)

    def points(rows: Ints | slice) -> Floats:
        return validation.numeric_matrix(np.hstack([f.points(rows) for f in features]))

    rng = validation.random_generator(random_state)
    training = points(rng.permutation(len(table))[:TRAINING_ROWS])

    def train(seed: int) -> tuple[Floats, Floats]:
        epochs = STEPS / len(training)
        som = SOM((10, 10), n_epochs=epochs, sigma=(5, 2), init="sample", random_state=seed)
        return som.fit(training).weights_.reshape(100, -1), som.u_matrix().ravel()

    maps = in_parallel(train, rng.integers(2**63, size=n_maps))

    def score(rows: slice) -> pd.DataFrame:
        X = points(rows)
        mid, distance, expected = np.zeros(len(X)), np.zeros(len(X)), np.zeros_like(X)
        for cells, cell_mids in maps:
            winners, squared, *_ = nearest(X, cells)
            mid += cell_mids[winners] / n_maps
            distance += np.sqrt(squared) / n_maps
            expected += cells.take(winners, axis=0)
        reasons = _reasons(X - expected / n_maps, features, rows)
        return pd.DataFrame(
            {"score": mid + distance, "mid": mid, "distance": distance, "reasons": reasons}
        )

    scores = pd.concat(in_parallel(score, spans(len(table), 10_000))).set_axis(table.index)
    return Scores(scores, ids, left_out)


def _reasons(departures: Floats, features: list[Feature], rows: slice) -> np.ndarray:
    """Name each row's largest departures, down to half the size of its very largest."""
    widths = [1 if f.levels is None else len(f.levels) for f in features]
    starts = np.cumsum([0, *widths[:-1]])
    squared = np.add.reduceat(departures**2, starts, axis=1)
    phrases = np.array([phrase for f in features for phrase in f.phrases], dtype=object)
    which = np.column_stack([
        departures[:, start] > 0 if f.levels is None else f.values[rows]
        for f, start in zip(features, starts, strict=True)
    ]) + np.cumsum([0, *(len(f.phrases) for f in features[:-1])])  # fmt: skip

    order = np.argsort(-squared, axis=1, kind="stable")[:, :MOST_REASONS]
    sizes, which = np.take_along_axis(squared, order, 1), np.take_along_axis(which, order, 1)
    reasons = phrases[which[:, 0]]
    for rank in range(1, order.shape[1]):
        matters = sizes[:, rank] > sizes[:, 0] / 4
        reasons[matters] += (", " + phrases)[which[matters, rank]]
    return reasons


def _choose_features(
    table: pd.DataFrame, ignore: Iterable[Hashable], id: Hashable | None
) -> tuple[list[Hashable], list[Feature], list[Hashable]]:
    """The id columns, the features, and the names of all columns that gave no feature."""
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    named = ignored if id is None else [*ignored, id]
    if absent := [name for name in named if name not in table.columns]:
        raise ValueError(f"There is no column {absent[0]!r}. There are {list(table.columns)}.")

    ids, features, left_out = [], [], []
    for name, column in table.items():
        found = []
        if name not in named:
            column = _as_numbers_if_meant(column)
        if name == id or is_id(column):
            ids.append(name)
        elif name not in ignored and not is_free_text(column):
            found = _numeric(column) if column.dtype.kind in "iufc" else _categorical(column)
        features += found
        left_out += [] if found else [name]
    if not features:
        raise ValueError(
            f"No column is left to compare rows by: each of {left_out} is an id, free text, "
            "constant or ignored."
        )
    return ids, features, left_out


def _as_numbers_if_meant(column: pd.Series) -> pd.Series:
    """Dates become days. Text that is mostly varied numbers must be all numbers."""
    if column.dtype.kind in "mM":
        return (column - column.min()) / pd.Timedelta(days=1)
    if is_meant_as_numbers(column):
        return pd.Series(validation.as_numbers(column), column.index, name=column.name)
    return column


def _numeric(column: pd.Series) -> list[Feature]:
    """Z-scores, with 0 for a gap; the gaps themselves are a yes/no feature of their own."""
    numbers = pd.Series(validation.as_numbers(column), column.index, name=column.name)
    missing, known = numbers.isna().to_numpy(), numbers.dropna()
    gaps = _from_codes(missing.astype(int), [f"{column.name} given", f"{column.name} missing"])
    if known.empty or not np.ptp(validation.numeric_matrix(known)):
        return gaps
    z_scores = ((numbers - known.mean()) / known.std()).fillna(0).to_numpy()
    return [Feature(z_scores, [f"{column.name} low", f"{column.name} high"]), *gaps]


def _categorical(column: pd.Series) -> list[Feature]:
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    by_count = np.argsort(-np.bincount(codes), kind="stable")
    phrases = [
        f"{column.name} missing" if pd.isna(level) else f"{column.name} = {level}"
        for level in levels[by_count[:MOST_LEVELS]]
    ]
    if len(levels) > MOST_LEVELS:
        phrases.append(f"{column.name} rare")
    return _from_codes(by_count.argsort().clip(max=MOST_LEVELS)[codes], phrases)


def _from_codes(codes: Ints, phrases: list[str]) -> list[Feature]:
    shares = np.bincount(codes) / len(codes)
    if np.count_nonzero(shares) < 2:
        return []
    return [Feature(codes, phrases, np.diag((shares * (len(shares) - 1)) ** -0.5))]
