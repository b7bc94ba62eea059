"""Try each number of segments on the data, on resamples of it and on data with no clusters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import pairwise_distances, silhouette_score
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from seglab.analysis.partitions import METHODS, Partition, Rows, partitions
from seglab.analysis.reference import Reference, fit_reference
from seglab.analysis.separation import separation
from seglab.analysis.stability import segment_stability
from seglab.analysis.verdict import SEPARATE, SEPARATE_ANSWERS, Trial
from seglab.columns.checks import Table
from seglab.columns.preparation import Preparation, prepare, with_text_names
from seglab.fast.arrays import Ints
from seglab.fast.threads import thread_count
from seglab.methods.validation import check_choice, check_count, random_generator

EVIDENCE_ROWS = 2_000
MAX_K = 50
USUAL_KS = range(2, 9)
HANDY_K, HANDY_SHARE = 5, 0.05  # slices of a continuum should be few and large enough to act on
# A bar appears by the amount of work, not by the clock, so a notebook's output is always the same.
LONG_WORK = 60_000_000
COST = {"kmeans": 1, "hierarchical": 2, "latent_class": 5, "som": 2}
THREADED_CELLS = 100_000  # on a smaller table, threads only queue for Python


@dataclass(frozen=True)
class Evidence:
    """What `weigh_evidence` found: a `Trial` for each k, on the rows at positions `sample`."""

    method: str
    trials: dict[int, Trial]
    sample: Ints
    rows: Rows
    fits: dict[int, Partition]
    refits: dict[int, list[Ints]]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each k. `stability` is the weakest segment's; `no_clusters` is the separation
        in cluster-free data, and `needed` the separation that counts as natural."""
        table = pd.DataFrame(
            {
                "smallest": trial.smallest,
                "silhouette": trial.silhouette,
                "stability": trial.stability.min(),
                "separation": trial.separation,
                "no_clusters": np.median(trial.reference) if len(trial.reference) else np.nan,
                "needed": trial.needed if len(trial.reference) else np.nan,
                "bic": trial.bic,
                "verdict": trial.verdict,
            }
            for trial in self.trials.values()
        ).set_axis(pd.Index(self.trials, name="k"))
        return table if self.method == "latent_class" else table.drop(columns="bic")

    @property
    def k(self) -> int:
        """The number of segments that the evidence favours."""
        return self._choice()[0]

    @property
    def verdict(self) -> str:
        """The verdict on the favoured k."""
        return self.trials[self.k].verdict

    @property
    def reasons(self) -> list[str]:
        """The grounds for the verdict and for the choice of k."""
        return self.trials[self.k].reasons + self.about_k()

    def about_k(self) -> list[str]:
        """Why this k was chosen, and which measures disagree."""
        if len(self.trials) == 1:
            return []
        (k, why), table = self._choice(), self.table
        best = {"silhouette": table["silhouette"], "stability": table["stability"].round(2)}
        if "bic" in table:
            best["BIC"] = -table["bic"]
        others = [f"{name} prefers {s.idxmax()}" for name, s in best.items() if s[k] < s.max()]
        dissent = (
            f"The measures disagree: {', '.join(others)}." if others else "The measures agree."
        )
        *fewer, most = sorted(self.trials)
        is_range = most - fewer[0] == len(fewer)
        tried = f"{fewer[0]} to" if is_range else f"{', '.join(map(str, fewer))} or"
        return [f"Of {tried} {most} segments, {k} is {why}. {dissent}"]

    def with_labels(self, k: int, labels: Ints) -> "Evidence":
        """The evidence with k measured again, for other labels of the sampled rows."""
        trial = replace(
            self.trials[k],
            labels=labels,
            stabilities=segment_stability(labels, self.refits[k]),
            separation=_closest(self.rows, labels),
        )
        return replace(self, trials=self.trials | {k: trial})

    def _choice(self) -> tuple[int, str]:
        trials = self.trials
        # Merging two real groups leaves every pair separate, but splitting one does not.
        if natural := [k for k, trial in trials.items() if trial.verdict == "natural"]:
            return max(natural), "the most at which every segment is a separate group"
        large = [k for k, trial in trials.items() if trial.smallest >= HANDY_SHARE]
        if stable := [k for k in large if k <= HANDY_K and trials[k].verdict == "reproducible"]:
            return max(stable), f"the most, up to {HANDY_K}, at which each is stable and sizeable"
        if usable := large or [k for k, trial in trials.items() if not trial.has_sliver]:
            return max(usable, key=lambda k: trials[k].stability.min()), "the most stable choice"
        return max(trials, key=lambda k: trials[k].smallest), "the choice with the most even sizes"


# The matrices here are small: BLAS threads would only spin and slow the real work down.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def weigh_evidence(
    data: Table,
    k: int | Iterable[int] | None = None,
    *,
    method: str = "auto",
    preparation: Preparation | None = None,
    n_resamples: int = 20,
    n_references: int = 10,
    progress: bool | None = None,
    random_state: Any = 0,
) -> Evidence:
    """Measure stability and separation for each k, by default 2 to 8, on up to 2,000 rows.

    Resamples run through joblib, so `joblib.parallel_config(backend="dask")` sends them to a
    cluster. `progress=None` shows a bar only for long work.

    >>> rng = np.random.default_rng(0)
    >>> cloud = rng.normal(size=(300, 2))
    >>> evidence = weigh_evidence(cloud + np.repeat([[0, 0], [8, 0], [0, 8]], 100, axis=0))
    >>> evidence.k, evidence.verdict
    (3, 'natural')
    >>> weigh_evidence(cloud @ [[1, 1], [0, 0.5]], k=2).verdict
    'reproducible'
    """
    table, ks = with_text_names(data), candidate_ks(k)
    check_choice("method", method, ["auto", *METHODS])
    check_count("n_resamples", n_resamples)
    check_count("n_references", n_references, at_least=3)
    preparation = preparation or prepare(table)
    rng = random_generator(random_state)
    sample, rows = sample_rows(table, preparation, EVIDENCE_ROWS, rng)
    method, fits, bic_of_one = _fit(rows, method, ks, int(rng.integers(2**31)))

    ks, found = list(fits), {k: fit.labels for k, fit in fits.items()}
    reference = fit_reference(rows.filled, preparation, rng)
    seeds = rng.integers(2**31, size=n_resamples + n_references).tolist()
    jobs = [delayed(_resample)(rows, method, found, seed) for seed in seeds[:n_resamples]]
    jobs += [
        delayed(_cut_noise)(reference, preparation, method, ks, s) for s in seeds[n_resamples:]
    ]
    if progress is None:
        progress = rows.points.size * sum(ks) * len(jobs) * COST[method] > LONG_WORK
    n_jobs = thread_count() if rows.points.size * COST[method] >= THREADED_CELLS else 1
    results = Parallel(n_jobs, prefer="threads", return_as="generator")(jobs)
    if progress:
        results = tqdm(results, "Resampling", len(jobs), leave=False)
    done = list(results)

    distances = pairwise_distances(rows.points)
    floor = SEPARATE_ANSWERS if preparation.is_category.all() else SEPARATE
    trials, refits, best_bic = {}, {}, bic_of_one
    for k, (labels, _, bic) in fits.items():
        # A resample that cannot be cut into k counts as one in which nothing was found again.
        refits[k] = [refit.get(k, np.zeros_like(labels)) for refit in done[:n_resamples]]
        in_noise = np.array([gaps[k] for gaps in done[n_resamples:] if k in gaps])
        silhouette = np.nan
        if k < len(labels):
            silhouette = float(silhouette_score(distances, labels, metric="precomputed"))
        stabilities, gap = segment_stability(labels, refits[k]), _closest(rows, labels)
        trials[k] = Trial(labels, stabilities, gap, in_noise, silhouette, bic, best_bic, floor)
        best_bic = min(best_bic, bic)
    return Evidence(method, trials, sample, rows, fits, refits)


def candidate_ks(k: int | Iterable[int] | None) -> list[int]:
    """The numbers of segments to try. A range may start at 1, which needs no trial.

    >>> candidate_ks(3), candidate_ks(range(1, 5))
    ([3], [2, 3, 4])
    """
    given: Any = USUAL_KS if k is None else k
    many = isinstance(given, Iterable) and not isinstance(given, str)
    ks = set()
    for value in given if many else [given]:
        ks.add(check_count("k", value, at_least=1 if many else 2))
        if value > MAX_K:
            raise ValueError(
                f"k={value} is past the limit of {MAX_K} segments. For more, use KMeans."
            )
    if not ks - {1}:
        raise ValueError(f"k must hold at least one number from 2 up, not {k!r}.")
    return sorted(ks - {1})


def sample_rows(
    table: pd.DataFrame, preparation: Preparation, most: int, rng: np.random.Generator
) -> tuple[Ints, Rows]:
    """The positions of up to `most` random rows, and those rows prepared."""
    sample = np.arange(len(table))
    if len(table) > most:
        sample = np.sort(rng.choice(len(table), most, replace=False))
    values = preparation.values(table[preparation.sources].iloc[sample])
    return sample, Rows.of(preparation, values, rng)


def _fit(
    rows: Rows, method: str, ks: list[int], seed: int
) -> tuple[str, dict[int, Partition], float]:
    """Settle the method and fit each k that the rows allow. The last item is one class's BIC."""
    methods = [method]
    if method == "auto":  # a few yes/no items cannot identify latent classes
        categorical = rows.preparation.is_category.mean() >= 0.5
        methods = ["latent_class", "kmeans"] if categorical else ["kmeans"]
    for method in methods:
        fits = partitions(rows, method, [1, *ks] if method == "latent_class" else ks, seed)
        bic_of_one = fits.pop(1).bic if 1 in fits else np.nan
        fits = {k: fit for k, fit in fits.items() if _uses_all(fit, k, rows)}
        if fits:
            return method, fits, bic_of_one
    raise ValueError(
        f"These {len(rows.values):,} rows are too few or too alike for {METHODS[method]} to make "
        f"{ks[0]} segments. Use a smaller k, more rows or columns, or another method."
    )


def _uses_all(fit: Partition, k: int, rows: Rows) -> bool:
    """A segment may be empty, or may hold only rows that filling their gaps put there."""
    placed = fit.rule.place(rows.values, rows.preparation)
    return len(np.unique(fit.labels)) == len(np.unique(placed)) == k


def _resample(rows: Rows, method: str, found: dict[int, Ints], seed: int) -> dict[int, Ints]:
    n = len(rows.values)
    counts = np.bincount(np.random.default_rng(seed).integers(n, size=n), minlength=n)
    fits = partitions(rows, method, list(found), seed, counts=counts, quick=True, rivals=found)
    return {k: fit.labels for k, fit in fits.items()}


def _cut_noise(
    reference: Reference, preparation: Preparation, method: str, ks: list[int], seed: int
) -> dict[int, float]:
    rng = np.random.default_rng(seed)
    rows = Rows.of(preparation, reference.draw(rng), rng)
    fits = partitions(rows, method, ks, seed, quick=True)
    return {k: _closest(rows, fit.labels) for k, fit in fits.items()}


def _closest(rows: Rows, labels: Ints) -> float:
    return float(separation(rows.points, labels, rows.preparation).min()) if labels.any() else 0.0
