"""Where EM should start. It climbs the nearest hill, which need not be the highest."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice

import numpy as np
from numpy.random import Generator

from seglab.fast.arrays import Floats, Ints
from seglab.fast.people import BLANK, People
from seglab.methods.em import Classes, Round, maximize
from seglab.methods.restarts import draw_rows, race, sample_rows

# Each heat of the race: the most rows that it looks at, the gain per row at which its runs stop,
# and how many of them go through.
HEATS = ((2_000, 1e-5, 10), (20_000, 1e-8, 1))
SAMPLE_TOL = 1e-6  # smaller gains on a sample are lost in its noise
HOPELESS = 0.02  # log-likelihood per row behind the leader
WORK_A_MEMBERSHIP = 100  # in multiplications; its exponential is dear
SEED_ROWS = 500  # the sample from which starts draw their rows

Run = Callable[[People, float, Classes], Iterator[Round]]  # EM until the gain per row is that small


def random_starts(people: People, n_classes: int, n: int, rng: Generator) -> list[Classes]:
    """Starts in which each class lies part of the way from the average row to a random row.

    Bold starts, with narrow classes on rows far apart, find small separate groups. Timid ones,
    with wide classes near the average, do better on groups that overlap. They take turns.
    """
    average = maximize(people, np.ones((1, len(people))), np.zeros(len(people.values))).chances
    pool = _sample(people, SEED_ROWS, rng)
    answers, values = pool.answers.T, np.nan_to_num(pool.values.T)
    question_of = np.repeat(np.arange(answers.shape[1]), np.diff(people.edges))
    shares = np.full(n_classes, 1 / n_classes)
    starts = []
    for bold in islice(cycle([True, False]), n):
        seeds = _spread_rows(answers, values, pool.weights, n_classes, 6 if bold else 0, rng)
        pull = rng.uniform(0.2, 0.8) * rng.uniform(0.95, 1, (n_classes, 1))
        given = answers[seeds].take(question_of, axis=1)
        towards = (given == np.arange(len(question_of))) - average
        chances = average + pull * towards * (given != BLANK)
        means = values[seeds] * (1 if bold else pull)
        starts.append(Classes(shares, chances, np.full_like(means, 0.1 if bold else 1.0), means))
    return starts


def _spread_rows(
    answers: Ints, values: Floats, weights: Floats, n: int, power: int, rng: Generator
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


def start_from_groups(people: People, membership: Floats, least_variances: Floats) -> Classes:
    """A start with a class for each group; `membership` is (groups, people)."""
    shares = np.maximum((membership * people.weights).sum(axis=1) / people.weights.sum(), 1e-6)
    shares /= shares.sum()
    # A trace of everyone in each class, because EM cannot bring a zero chance back.
    start = maximize(people, membership + 0.01 * shares[:, None], least_variances)
    return start._replace(shares=shares)


def best_start(people: People, starts: list[Classes], run: Run, rng: Generator) -> Classes:
    """Run every start roughly, run the most promising to the end, and return the winner.

    A long table is sampled, and a run then carries on from what the sample taught it.
    """
    for n_rows, tol, n_kept in HEATS:
        if len(starts) == 1:
            break
        some = _sample(people, n_rows, rng) if len(people) > n_rows else people
        total = some.weights.sum()
        ranked = race(
            partial(run, some, tol if some is people else max(tol, SAMPLE_TOL)),
            starts,
            lambda end: -end.log_likelihood,
            level=total * tol / 10,
            work=WORK_A_MEMBERSHIP * len(some) * len(starts[0].shares),
        )
        cutoff = ranked[0][1].log_likelihood - total * HOPELESS
        kept = [
            (start, end.classes) for start, end in ranked[:n_kept] if end.log_likelihood > cutoff
        ]
        if some is not people:  # a trace of the start revives answers that the sample lacked
            starts = [_blend(start, end) for start, end in kept]
        else:  # a short table is climbed again from the start, for those who watch
            starts = [start if len(people) <= HEATS[0][0] else end for start, end in kept]
    return starts[0]


def _blend(start: Classes, end: Classes) -> Classes:
    return Classes(*(0.001 * a + 0.999 * b for a, b in zip(start, end, strict=True)))


def _sample(people: People, size: int, rng: Generator) -> People:
    rows, times = sample_rows(people.weights, size, rng)
    return people.take(rows, times.astype(np.float64))
