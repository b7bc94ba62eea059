"""Influence across a map's grid, h = exp(-d^2 / 2 sigma^2).

As d^2 = dx^2 + dy^2, it is a bell curve down the grid times a bell curve across it. `grid` is
(rows, columns, the height of a row, how far the odd rows are shifted).
"""

import math

import numpy as np
from scipy.ndimage import gaussian_filter

from seglab.fast.arrays import Floats
from seglab.fast.compiled import kernel

Grid = tuple[int, int, float, float]

REACH = math.sqrt(2 * math.log(1e6))  # radii; any farther, h is under a millionth
BLUR_REACH = 18  # far enough to lend a cell the average of distant rows, and short of underflow


@kernel
def neighbourhood(grid: Grid, winner: int, sigma: float) -> tuple[int, Floats]:
    """The first cell within reach of `winner`, and the influence on it and those that follow.

    >>> first, influence = neighbourhood((2, 2, 1.0, 0.0), 0, 1.5)
    >>> squared = (np.indices((2, 2)) ** 2).sum(axis=0).ravel()
    >>> np.allclose(influence, np.exp(-squared / (2 * 1.5**2))[first:])
    True
    """
    rows, columns, height, shift = grid
    winner_row, reach = int(winner / columns), REACH * sigma
    winner_x = winner - winner_row * columns + (winner_row & 1) * shift
    span = int(reach / height) if reach < rows else rows
    top = winner_row - span if winner_row > span else 0
    bottom = winner_row + span + 1 if winner_row + span < rows else rows
    influence, across = np.zeros((bottom - top) * columns), np.zeros(columns)
    stride = 2 if shift else 1  # unshifted rows share one curve, and shifted rows another
    for first_row in range(top, top + stride):
        for column in range(columns):
            dx = (column + (first_row & 1) * shift - winner_x) / sigma
            if abs(dx) <= REACH:
                across[column] = math.exp(-0.5 * dx * dx)
            else:
                across[column] = 0.0
        for row in range(first_row, bottom, stride):
            dy = (row - winner_row) * height / sigma
            down, start = math.exp(-0.5 * dy * dy), np.uintp((row - top) * columns)
            for column in range(columns):
                influence[start + np.uintp(column)] = down * across[column]
    return top * columns, influence


def blur(grid: Grid, values: Floats, sigma: float) -> Floats:
    """`h @ values` up to a constant factor, where `h[a, b]` is cell a's influence on cell b.

    >>> cells, values = np.arange(3), np.array([[1.0], [0.0], [5.0]])
    >>> h = np.exp(-((cells[:, None] - cells) ** 2) / (2 * 1.5**2))
    >>> ratio = blur((1, 3, 1.0, 0.0), values, 1.5) / (h @ values)
    >>> np.allclose(ratio, ratio[0])
    True
    """
    rows, columns, height, shift = grid
    fine = 2 if shift else 1  # shifted rows fall on a lattice of half cells
    row, column = np.divmod(np.arange(rows * columns), columns)
    places = row, fine * column + row % fine
    lattice = np.zeros((rows, fine * columns, values.shape[1]))
    lattice[places] = values
    sigmas = np.array([sigma / height, sigma * fine])
    radii = np.minimum(BLUR_REACH * sigmas, lattice.shape[:2]).astype(int)
    return gaussian_filter(lattice, sigmas, mode="constant", radius=radii, axes=(0, 1))[places]
