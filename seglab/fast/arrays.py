"""The array types, and the memory layout that suits the processor's vector instructions."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seglab.fast.compiled import formula, kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]

CACHE_LINE = 64  # bytes
BLOCK = 128  # points that are measured in one go


def aligned_zeros(*shape: int) -> Floats:
    """`np.zeros(shape)`, starting on a cache line. A load that straddles two takes twice as long.

    >>> aligned_zeros(2, 3).ctypes.data % CACHE_LINE
    0
    """
    size = math.prod(shape)
    memory = np.zeros(size + CACHE_LINE // 8)
    start = -memory.ctypes.data % CACHE_LINE // 8
    return memory[start : start + size].reshape(shape)


def as_columns(points: Floats) -> Floats:
    """`points.T` with every line aligned, thanks to up to 15 more points, infinitely far off."""
    columns = aligned_zeros(points.shape[1], -(-len(points) // 16) * 16)
    columns[:, : len(points)], columns[:, len(points) :] = points.T, math.inf
    return columns


def as_blocks(points: Floats) -> Floats:
    """Blocks for `squared_distances`: (blocks, features, BLOCK). Padding is infinitely far off."""
    padded = np.pad(points, ((0, -len(points) % BLOCK), (0, 0)), constant_values=math.inf)
    blocks = aligned_zeros(len(padded) // BLOCK, padded.shape[1], BLOCK)
    blocks[:] = padded.reshape(len(blocks), BLOCK, -1).swapaxes(1, 2)
    return blocks


def unit_for(magnitudes: Floats) -> float:
    """A scale that keeps squares in range. Being a power of two, it divides without rounding."""
    return 2.0 ** math.frexp(magnitudes.max())[1]


@kernel
def squared_distances(block: Floats, target: Floats, out: Floats) -> None:
    """From `target` to each *column* of `block`.

    With the points innermost, the processor takes several at once. Four features a pass means a
    quarter of the writes. Differences keep their digits far from the origin, where the
    quicker-looking x.x - 2x.c + c.c loses them all.

    >>> block, target, out = np.arange(8.0).reshape(4, 2), np.ones(4), np.empty(2)
    >>> squared_distances(block, target, out)
    >>> np.allclose(out, ((block.T - target) ** 2).sum(axis=1))
    True
    """
    for four in range(len(target) >> 2):
        j = four << 2
        a, b, c, d = target[j], target[j + 1], target[j + 2], target[j + 3]
        for i in range(len(out)):
            da, db = block[j, i] - a, block[j + 1, i] - b
            dc, dd = block[j + 2, i] - c, block[j + 3, i] - d
            out[i] = (out[i] if four else 0.0) + da * da + db * db + dc * dc + dd * dd
    for j in range(len(target) >> 2 << 2, len(target)):
        a = target[j]
        for i in range(len(out)):
            da = block[j, i] - a
            out[i] = (out[i] if j else 0.0) + da * da


@formula
def argmin(values: Floats) -> int:
    """`values.argmin()` for values from 0 up. Compared as integers, many can go at a time.

    >>> argmin(np.array([3.0, 1.0, 1.0]))
    1
    """
    position = count = len(values)
    least = np.float64(math.inf).view(np.int64)
    for i in range(count):
        bits = np.float64(values[i]).view(np.int64)
        least = bits if bits < least else least
    for i in range(count):
        found = i if np.float64(values[i]).view(np.int64) == least else count
        position = found if found < position else position
    return position
