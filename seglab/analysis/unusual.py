"""Rank rows by how badly self-organizing maps account for them.

An isolated row lies far from its winning cell. A small odd group draws a cell towards itself,
which leaves that cell far from its neighbours: a high mean interneuron distance, or MID. The score
adds the two distances, and averages over many maps because a single map is noisy. The maps are
kept stiff, with a wide final radius, so that they cannot bend to accommodate the odd rows. Many
odd rows would still pull on them, and inflate the standard deviations. So a few maps first screen
those out, and the columns are scaled and the maps trained on the rest.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seglab.columns.checks import Table, as_table, numeric_matrix
from seglab.columns.kinds import as_quantity, usable
from seglab.fast.arrays import Floats, Ints
from seglab.fast.rows import nearest
from seglab.fast.threads import in_parallel, spans
from seglab.methods import validation
from seglab.methods.som import SOM
from seglab.tables.names import find_names, meaning

STEPS = 4_000
TRAINING_ROWS = 20_000
SCREENING_MAPS = 5
ORDINARY = 0.97  # the share of rows kept; with fewer, a whole minority could go and look odd
LEAST_SPREAD = 0.25  # of a column's own, lest one that is nearly all zeros decide alone
FARTHEST_LEVEL = 5  # standard deviations; a lone blank is no stranger than that
MOST_LEVELS = 50  # a column's rarer values beyond these count as one
MOST_REASONS = 3
Map = tuple[Floats, Floats]  # each cell's weights and MID


class Feature(NamedTuple):
    """A column as the maps see it: z-scores, or codes into `levels`. Its variance is up to 1."""

    values: np.ndarray
    phrases: list[str]  # "low" and "high", or one for each level
    levels: Floats | None = None  # each level's coordinates; rare ones lie farther out

    @property
    def width(self) -> int:
        """How many coordinates it has."""
        return 1 if self.levels is None else len(self.levels)

    def points(self, rows: Ints | slice) -> Floats:
        """The coordinates of some rows."""
        return self.values[rows, None] if self.levels is None else self.levels[self.values[rows]]


class Scores(NamedTuple):
    """Each row's `score`, `mid`, `distance` and `reasons`; the columns `used`, and the rest."""

    scores: pd.DataFrame
    used: pd.DataFrame
    left_out: dict[Hashable, str]  # and why

    @property
    def ids(self) -> list[Hashable]:
        """The columns that name the rows."""
        return [name for name, why in self.left_out.items() if why == "id"]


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
    Distances are in standard deviations. Numbers, ratings, categories, ticks, dates and gaps count.
    Ids, names, free text, constants and `ignore` do not; `attrs["left_out"]` lists them.
    Put any outcome that you will compare the ranking with in `ignore`.

    >>> table = pd.DataFrame({"age": np.arange(99) % 9 + 30, "spend": np.arange(99) % 7})
    >>> table.loc[17, "spend"] = 50
    >>> rank_unusual(table)["reasons"].head(1).to_dict()
    {17: 'spend high'}
    """
    table = as_table(table)
    ranking = score_rows(table, ignore=ignore, id=id, n_maps=n_maps, random_state=random_state)
    ranked = pd.concat([table[ranking.ids], ranking.scores], axis=1)
    ranked = ranked.iloc[np.argsort(-ranking.scores["score"].to_numpy(), kind="stable")]
    ranked.attrs = {"left_out": list(ranking.left_out)}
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
    used, left_out = _choose_columns(table, ignore, id)
    features = [feature for _, column in used.items() for feature in _features(column)]

    def points(rows: Ints | slice) -> Floats:
        return np.hstack([f.points(rows) for f in features])

    rng = validation.random_generator(random_state)
    training = numeric_matrix(points(rng.permutation(len(table))[:TRAINING_ROWS]))
    mid, distance, _ = _misfit(training, _train(training, SCREENING_MAPS, rng))
    ordinary = training[mid + distance <= np.quantile(mid + distance, ORDINARY)]
    is_number = np.repeat([f.levels is None for f in features], [f.width for f in features])
    spreads = np.where(is_number & (np.ptp(ordinary, axis=0) > 0), ordinary.std(axis=0), 1)
    spreads = spreads.clip(min=LEAST_SPREAD)
    maps = _train(ordinary / spreads, n_maps, rng)

    def score(rows: slice) -> pd.DataFrame:
        mid, distance, departures = _misfit(numeric_matrix(points(rows) / spreads), maps)
        reasons = _reasons(departures, features, rows)
        return pd.DataFrame(
            {"score": mid + distance, "mid": mid, "distance": distance, "reasons": reasons}
        )

    scores = pd.concat(in_parallel(score, spans(len(table), 10_000))).set_axis(table.index)
    return Scores(scores, used, left_out)


def _train(X: Floats, n_maps: int, rng: np.random.Generator) -> list[Map]:
    def train(seed: int) -> Map:
        som = SOM((10, 10), n_epochs=STEPS / len(X), sigma=(5, 2), init="sample", random_state=seed)
        return som.fit(X).weights_.reshape(100, -1), som.u_matrix().ravel()

    return in_parallel(train, rng.integers(2**63, size=n_maps))


def _misfit(X: Floats, maps: list[Map]) -> tuple[Floats, Floats, Floats]:
    """Each row's MID, its distance and its departure from its cell, averaged over the maps."""
    mid, distance, expected = np.zeros(len(X)), np.zeros(len(X)), np.zeros_like(X)
    for cells, cell_mids in maps:
        winners, squared, *_ = nearest(X, cells)
        mid += cell_mids[winners]
        distance += np.sqrt(squared)
        expected += cells.take(winners, axis=0)
    return mid / len(maps), distance / len(maps), X - expected / len(maps)


def _reasons(departures: Floats, features: list[Feature], rows: slice) -> np.ndarray:
    """Name each row's largest departures, down to half the size of its very largest."""
    starts = np.cumsum([0, *(f.width for f in features[:-1])])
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


def _choose_columns(
    table: pd.DataFrame, ignore: Iterable[Hashable], id: Hashable | None
) -> tuple[pd.DataFrame, dict[Hashable, str]]:
    """The columns to compare rows by, and why any other was left out."""
    ignored = find_names("ignore", ignore, table.columns)
    why: dict[Hashable, str] = {n: "id" if meaning(n) == "id" else "as asked" for n in ignored}
    why |= dict.fromkeys(find_names("id", [] if id is None else [id], table.columns), "id")
    used, unusable = usable(table, without=why)
    why |= unusable.items()
    left_out = {name: why[name] for name in table.columns if name in why}
    if used.empty:
        raise ValueError(f"No column is left to compare rows by: {left_out}.")
    return used, left_out


def _features(column: pd.Series) -> list[Feature]:
    is_yes_no = column.dtype.kind == "b" or column.dropna().isin([0, 1]).all()
    numbers = None if is_yes_no else as_quantity(column)
    return _categorical(column) if numbers is None else _numeric(numbers)


def _numeric(numbers: pd.Series) -> list[Feature]:
    """Z-scores, with 0 for a gap; the gaps themselves are a yes/no feature of their own."""
    name, missing, known = numbers.name, numbers.isna().to_numpy(), numbers.dropna()
    gaps = _from_codes(missing.astype(int), [f"{name} given", f"{name} missing"])
    numeric_matrix(known)  # refuses values too small to square
    z_scores = ((numbers - known.mean()) / known.std()).fillna(0).to_numpy()
    return [Feature(z_scores, [f"{name} low", f"{name} high"]), *gaps]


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
    reach = (shares * (len(shares) - 1)) ** -0.5
    return [Feature(codes, phrases, np.diag(reach.clip(max=FARTHEST_LEVEL)))]
