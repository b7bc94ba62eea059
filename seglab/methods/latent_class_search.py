"""Where EM should start. It climbs the nearest hill, which need not be the highest."""

from collections import deque
from dataclasses import replace

import numpy as np

from seglab.methods.compiled import in_parallel
from seglab.methods.latent_class_answers import BLANK
from seglab.methods.latent_class_em import EM, Parameters

# Each round of the search: the most rows it looks at, and the gain per row at which runs stop.
ROUNDS = ((2_000, 1e-5), (20_000, 1e-8))
KEEP_ONE_IN = 10
WORTH_THREADS = 4_000  # patterns times classes; below it, threads only queue for Python


def random_starts(em: EM, n_classes: int, n: int, rng: np.random.Generator) -> list[Parameters]:
    """Starts in which each class lies part of the way from the average row to a random row."""
    data = em.patterns
    flat = np.ones((1, len(data.values)))
    average = em.step(Parameters.of(np.ones(1), np.ones((1, em.edges[-1])), flat, 0 * flat))[1]
    rows = rng.choice(len(data), (n, n_classes), p=data.weights / data.weights.sum())
    pulls = rng.uniform(0.2, 0.8, (n, n_classes, 1))
    column_of = np.repeat(np.arange(len(data.answers)), np.diff(em.edges))
    shares = np.full(n_classes, 1 / n_classes)
    starts = []
    for seeds, pull in zip(rows, pulls, strict=True):
        given = data.answers[:, seeds].T[:, column_of]
        probabilities = average.probabilities.repeat(n_classes, axis=0)
        towards = (given == np.arange(1, em.edges[-1])) - probabilities[:, 1:]
        probabilities[:, 1:] += pull * towards * (given != BLANK)
        means = pull * np.nan_to_num(data.values[:, seeds].T)
        starts.append(Parameters.of(shares, probabilities, np.ones_like(means), means))
    return starts


def best_start(
    em: EM, starts: list[Parameters], max_iter: int, rng: np.random.Generator
) -> Parameters:
    """Run every start roughly, run the best tenth to the end, and return the winner.

    A large table is sampled, and a run then carries on from what the sample taught it.
    """
    for (n_rows, tol), n_kept in zip(ROUNDS, (-(-len(starts) // KEEP_ONE_IN), 1), strict=True):
        if len(starts) == 1:
            break
        sampled = len(em.patterns) > n_rows
        trial = replace(em, patterns=em.patterns.sample(n_rows, rng)) if sampled else em
        ends = _run_all(trial, starts, tol, max_iter)
        if sampled:  # a trace of the start revives answers that the sample happened to lack
            starts = [
                start.like(0.999 * end.vector + 0.001 * start.vector)
                for start, (_, end) in zip(starts, ends, strict=True)
            ]
        heights = np.array([height for height, _ in ends])
        # Runs that end level keep their order, so that rounding does not pick the winner.
        behind = (heights.max() - heights) // (tol * trial.patterns.weights.sum())
        starts = [starts[run] for run in np.argsort(behind, kind="stable")[:n_kept]]
    return starts[0]


def _run_all(
    em: EM, starts: list[Parameters], tol: float, max_iter: int
) -> list[tuple[float, Parameters]]:
    def run(start: Parameters) -> tuple[float, Parameters]:
        return deque(em.climb(start, tol, max_iter), maxlen=1).pop()

    if len(em.patterns) * len(starts[0].shares) < WORTH_THREADS:
        return [run(start) for start in starts]
    return in_parallel(run, starts)
