"""A run ends at the optimum nearest to its start, which need not be the best. So starts race."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from seglab.fast.arrays import Floats, Ints
from seglab.fast.threads import check_for_stop, in_parallel

Start = TypeVar("Start")
State = TypeVar("State")

WORTH_THREADS = 1_000_000  # multiplications a step; below it, threads only queue for Python


def finish(run: Iterable[State]) -> State:
    """The last state of a run."""
    for state in run:  # noqa: B007
        check_for_stop()
    return state


def race(
    run: Callable[[Start], Iterable[State]],
    starts: Sequence[Start],
    loss: Callable[[State], float],
    *,
    level: float,
    work: float,
) -> list[tuple[Start, State]]:
    """Run every start to its end, and return the (start, end) pairs from the least loss up.

    Runs whose losses are within `level` of each other have found the same optimum,
    so only the first is listed. `work` is about how many multiplications one step takes.

    >>> race(lambda x: [x, x % 3], [5, 4, 7], float, level=0.1, work=1)
    [(4, 1), (5, 2)]
    """

    def end_of(start: Start) -> State:
        return finish(run(start))

    ends = in_parallel(end_of, starts) if work > WORTH_THREADS else list(map(end_of, starts))
    losses = np.array([loss(end) for end in ends])
    _, ranking = np.unique((losses - losses.min()) // level, return_index=True)
    return [(starts[number], ends[number]) for number in ranking]


def draw_rows(chances: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Draw row numbers in proportion to `chances`."""
    cumulative = chances.cumsum()
    return cumulative[:-1].searchsorted(rng.random(count) * cumulative[-1], side="right")


def sample_rows(chances: Floats, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The same, with a draw from each equal stretch of the table: the rows, and how often drawn."""
    cumulative = chances.cumsum()
    marks = (np.arange(count) + rng.random(count)) * (cumulative[-1] / count)
    return np.unique(cumulative[:-1].searchsorted(marks, side="right"), return_counts=True)
