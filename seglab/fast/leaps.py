"""Extrapolation along EM's path, over all of a model's arrays at once."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import dnrm2 as length  # unlike NumPy's norm, it cannot overflow

from seglab.fast.arrays import Floats


def extrapolate(path: Sequence[Sequence[Floats]], reach: float) -> tuple[list[Floats], float]:
    """Follow the parabola through three models. Returns where it leads, and the stride taken.

    The stride is speed over bend, from 1, which lands on the third model, up to `reach`. All but
    a model's last array stay positive, because EM cannot bring a zero back.

    >>> extrapolate([[np.array([x])] for x in (0.0, 4.0, 6.0)], reach=9)
    ([array([8.])], 2.0)
    """
    a, b, c = np.concatenate([*path[0], *path[1], *path[2]], axis=None).reshape(3, -1)
    velocity = b - a
    acceleration = c - b - velocity
    speed, bend = length(velocity), length(acceleration)
    stride = min(max(speed / bend, 1.0), reach) if bend else 1.0
    guess = a + 2 * stride * velocity + stride**2 * acceleration
    positive = guess[: len(guess) - path[0][-1].size]
    np.fmax(positive, c[: len(positive)] / 10, out=positive)
    parts, start = [], 0
    for part in path[0]:
        parts.append(guess[start : (start := start + part.size)].reshape(part.shape))
    return parts, stride
