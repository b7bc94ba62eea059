"""Where EM should start. It climbs the nearest hill, which need not be the highest."""

from collections import deque
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from seglab.methods.compiled import in_parallel
from seglab.methods.kmeans_starts import draw_rows
from seglab.methods.latent_class_answers import BLANK
from seglab.methods.latent_class_em import EM, Parameters
from seglab.methods.validation import Floats, Ints

# Each round of the search: the most rows that it looks at, the gain per row at which its runs
# stop, and how many of them go through.
ROUNDS = ((2_000, 1e-5, 10), (20_000, 1e-8, 1))
SAMPLE_TOL = 1e-6  # smaller gains on a sample are lost in its noise
HOPELESS = 0.02  # log-likelihood per row behind the leader
SEED_ROWS = 500  # the sample from which starts draw their rows
WORTH_THREADS = 4_000  # patterns times classes; below it, threads only queue for Python


def random_starts(em: EM, n_classes: int, n: int, rng: np.random.Generator) -> list[Parameters]:
    """Starts in which each class lies part of the way from the average row to a random row.

    Bold starts, with narrow classes on rows far apart, find small separate groups. Timid ones,
    with wide classes near the average, do better on groups that overlap. They take turns.
    """
    average = _one_class(em)
    pool = em.patterns.sample(SEED_ROWS, rng)
    answers, values = pool.answers.T, np.nan_to_num(pool.values.T)
    column_of = np.repeat(np.arange(answers.shape[1]), np.diff(em.edges))
    shares = np.full(n_classes, 1 / n_classes)
    starts = []
    for bold in islice(cycle([True, False]), n):
        seeds = _spread_rows(answers, values, pool.weights, n_classes, 6 if bold else 0, rng)
        pull = rng.uniform(0.2, 0.8) * rng.uniform(0.95, 1, (n_classes, 1))
        given = answers[seeds][:, column_of]
        probabilities = average.probabilities.repeat(n_classes, axis=0)
        towards = (given == np.arange(1, em.edges[-1])) - probabilities[:, 1:]
        probabilities[:, 1:] += pull * towards * (given != BLANK)
        means = values[seeds] * (1 if bold else pull)
        variances = np.full_like(means, 0.1 if bold else 1.0)
        starts.append(Parameters.of(shares, probabilities, variances, means))
    return starts


def _spread_rows(
    answers: Ints, values: Floats, weights: Floats, n: int, power: int, rng: np.random.Generator
) -> list[int]:
    """Draw `n` rows as k-means++ does: by distance from those already drawn, to a `power`."""
    rows, chance, nearest = [], weights, np.full(len(weights), 100.0)  # farther counts as 100
    for _ in range(n):
        row = int(draw_rows(chance, 1, rng)[0])
        distance = (answers != answers[row]).sum(1) + ((values - values[row]) ** 2).sum(1) / 2
        nearest = np.minimum(nearest, distance)
        chance = weights * nearest**power * (nearest > 0)
        rows.append(row)
    return rows


def start_from_groups(em: EM, people: Floats) -> Parameters:
    """A start with a class for each group. `people[k, i]` is group k's weight on pattern i."""
    everyone = em.patterns.weights
    shares = np.maximum(people.sum(axis=1) / everyone.sum(), 1e-6)
    shares /= shares.sum()
    # A trace of everyone in each class, because EM cannot bring a zero probability back.
    weights = people + 0.01 * np.outer(shares, everyone)
    classes = [_one_class(replace(em, patterns=replace(em.patterns, weights=w))) for w in weights]
    parts = zip(*((one.probabilities, one.variances, one.means) for one in classes), strict=True)
    return Parameters.of(shares, *map(np.vstack, parts))


def _one_class(em: EM) -> Parameters:
    """The best single class for the patterns. One step finds it."""
    ones = np.ones((1, len(em.floors)))
    anything = Parameters.of(np.ones(1), np.ones((1, em.edges[-1])), ones, 0 * ones)
    return em.step(anything)[1]


def best_start(
    em: EM, starts: list[Parameters], max_iter: int, rng: np.random.Generator
) -> Parameters:
    """Run every start roughly, run the most promising to the end, and return the winner.

    A large table is sampled, and a run then carries on from what the sample taught it.
    """
    for n_rows, tol, n_kept in ROUNDS:
        if len(starts) == 1:
            break
        sampled = len(em.patterns) > n_rows
        trial = replace(em, patterns=em.patterns.sample(n_rows, rng)) if sampled else em
        ends = _run_all(trial, starts, max(tol, SAMPLE_TOL) if sampled else tol, max_iter)
        if sampled:  # a trace of the start revives answers that the sample happened to lack
            starts = [
                start.like(0.999 * end.vector + 0.001 * start.vector)
                for start, (_, end) in zip(starts, ends, strict=True)
            ]
        elif len(em.patterns) > ROUNDS[0][0]:  # too long a table to climb twice
            starts = [end for _, end in ends]
        heights = np.array([height for height, _ in ends])
        behind = (heights.max() - heights) / trial.patterns.weights.sum()
        # Runs that end level have found the same hill, so only the first of them goes through.
        ranking = np.unique(behind // (tol / 10), return_index=True)[1]
        starts = [starts[run] for run in ranking[:n_kept] if behind[run] < HOPELESS]
    return starts[0]


def _run_all(
    em: EM, starts: list[Parameters], tol: float, max_iter: int
) -> list[tuple[float, Parameters]]:
    def run(start: Parameters) -> tuple[float, Parameters]:
        return deque(em.climb(start, tol, max_iter), maxlen=1).pop()

    if len(em.patterns) * len(starts[0].shares) < WORTH_THREADS:
        return [run(start) for start in starts]
    return in_parallel(run, starts)
