"""The nearest-centre search that k-means and the SOM share, with its speed tricks.

It computes no more than `((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)`, but:

Blocks. Rows are copied, BLOCK at a time, into a small transposed buffer. The innermost loops
then run over rows, which the processor handles several at once, and no rows-by-centres matrix
is ever built.

Margins. A row's margin is how much farther its second-nearest centre is than its nearest. When
centres move, the margin shrinks by at most the move of the row's own centre plus the longest
move of another. While it stays positive the row cannot have changed sides, so it is skipped.
This is Hamerly's pair of bounds (2010) folded into one number.

Distances are summed from differences. The quicker-looking x.x - 2x.c + c.c loses every digit
on data far from the origin.
"""

from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import in_parallel, kernel, spans
from seglab.methods.validation import Floats, Ints

BLOCK = 64
CACHE_LINE = 64  # bytes; loads that straddle two lines take twice as long


def row_spans(X: Floats, n_centers: int) -> list[tuple[int, int]]:
    """Pieces of X that are worth a thread each, yet short enough to interrupt."""
    work = len(X) * (X.shape[1] + 4) * n_centers
    count = 1
    while work > count * (4e6 if count < 16 else 5e8):
        count *= 2
    return spans(len(X), max(-(-len(X) // count), n_centers))


@kernel(forceinline=True)
def aligned_zeros(n_lines: int, width: int) -> Floats:
    """A table of zeros that starts on a cache line, as each line does if 8 divides `width`."""
    memory = np.zeros(n_lines * width + 8)
    start = -np.intp(memory.ctypes.data) % CACHE_LINE // 8
    return memory[start : start + n_lines * width].reshape((n_lines, width))


@kernel(forceinline=True)
def load_block(X: Floats, rows: Ints, first: int, count: int, block: Floats) -> None:
    """Copy `count` of `rows`, from position `first` on, into the columns of `block`."""
    for i in range(count):
        row = np.uintp(rows[np.uintp(first + i)])  # unsigned spares a test for negative indices
        for j in range(X.shape[1]):
            block[j, i] = X[row, j]


@kernel(fastmath={"contract"}, forceinline=True)
def squared_distances(points: Floats, target: Floats, out: Floats) -> None:
    """Fill `out` with the squared distance from `target` to each *column* of `points`."""
    n_features, n_points = points.shape
    for i in range(n_points):
        out[i] = 0.0
    for four in range(n_features // 4):  # four features a pass: a quarter of the writes to `out`
        j = 4 * four
        a, b, c, d = target[j], target[j + 1], target[j + 2], target[j + 3]
        for i in range(n_points):
            da, db = points[j, i] - a, points[j + 1, i] - b
            dc, dd = points[j + 2, i] - c, points[j + 3, i] - d
            out[i] = out[i] + da * da + db * db + dc * dc + dd * dd
    for j in range(n_features - n_features % 4, n_features):
        a = target[j]
        for i in range(n_points):
            da = points[j, i] - a
            out[i] += da * da


@kernel
def first_smallest(distances: Floats) -> int:
    """`argmin`, many at a time: floats that are not negative sort as their bit patterns do."""
    bits, count = distances.view(np.int64), len(distances)
    least, position = bits[0], count
    for i in range(count):
        least = min(least, bits[i])
    for i in range(count):
        position = min(position, i if bits[i] == least else count)
    return position


def as_columns(points: Floats) -> Floats:
    """Transpose `points` for `squared_distances`, with up to seven columns of padding."""
    columns = aligned_zeros.py_func(points.shape[1], -(-len(points) // 8) * 8)
    columns[:, : len(points)] = points.T
    return columns


@kernel
def search(X: Floats, rows: Ints, centers: Floats, found: Ints, distances: Floats) -> None:
    """For each of `rows`, write its two nearest centres and their squared distances."""
    block, work = aligned_zeros(X.shape[1], BLOCK), aligned_zeros(5, BLOCK)
    distance, best, second, best_at, second_at = work[0], work[1], work[2], work[3], work[4]
    for first in range(0, len(rows), BLOCK):
        count = min(BLOCK, len(rows) - first)
        load_block(X, rows, first, count, block)
        for i in range(BLOCK):
            best[i] = second[i] = np.inf
            best_at[i] = second_at[i] = 0.0
        for center in range(len(centers)):
            squared_distances(block, centers[center], distance)
            for i in range(BLOCK):  # choices, not branches: these too run on many rows at once
                new, leader, leader_at = distance[i], best[i], best_at[i]
                runner_up, runner_up_at = second[i], second_at[i]
                loser = leader if new < leader else new
                loser_at = leader_at if new < leader else float(center)
                best[i] = new if new < leader else leader
                best_at[i] = float(center) if new < leader else leader_at
                second[i] = loser if loser < runner_up else runner_up
                second_at[i] = loser_at if loser < runner_up else runner_up_at
        for i in range(count):
            found[first + i, 0], found[first + i, 1] = best_at[i], second_at[i]
            distances[first + i, 0], distances[first + i, 1] = best[i], second[i]


@kernel
def rows_in_doubt(moves: Floats, labels: Ints, margins: Floats, doubtful: Ints) -> int:
    """Shrink the margins by the centres' moves. List the rows with none left, and count them."""
    farthest, longest, next_longest = 0, 0.0, 0.0
    for center in range(len(moves)):
        next_longest = max(next_longest, min(longest, moves[center]))
        if moves[center] > longest:
            farthest, longest = center, moves[center]
    shrink = np.zeros(len(moves) + 1)  # by label + 1, since a row not yet assigned has label -1
    for center in range(len(moves)):
        shrink[center + 1] = moves[center] + (next_longest if center == farthest else longest)

    count = 0
    for row in range(len(labels)):
        margin = margins[row] - shrink[np.uintp(labels[row] + 1)]
        margins[row] = margin
        doubtful[np.uintp(count)] = row  # always written, kept only if counted: no branch to guess
        count += margin <= 0
    return count


@kernel(fastmath={"contract", "reassoc"})
def inertia_if_added(
    X: Floats, weights: Floats, closest: Floats, candidates: Floats, keep: bool, totals: Floats
) -> None:
    """Add to `totals` the inertia that would remain with each candidate as one more centre.

    `closest` holds each row's squared distance to the centres so far, and is updated if `keep`.
    """
    block, distance = aligned_zeros(X.shape[1], BLOCK), aligned_zeros(1, BLOCK)[0]
    rows = np.empty(BLOCK, np.int32)
    for first in range(0, len(X), BLOCK):
        count = min(BLOCK, len(X) - first)
        for i in range(count):
            rows[i] = first + i
        load_block(X, rows, 0, count, block)
        for candidate in range(len(candidates)):
            squared_distances(block, candidates[candidate], distance)
            total = 0.0
            for i in range(count):
                row = np.uintp(first + i)
                distance[i] = distance[i] if distance[i] < closest[row] else closest[row]
                total += weights[row] * distance[i]
            totals[candidate] += total
            if keep:
                for i in range(count):
                    closest[np.uintp(first + i)] = distance[i]


class Neighbours(NamedTuple):
    """Each row's nearest and second-nearest centre, and the squared distances to them."""

    centers: Ints
    distances: Floats


def two_nearest(X: Floats, centers: Floats) -> Neighbours:
    """Search on all cores. `X` comes from `numeric_matrix`; both results are (rows, 2)."""
    centers = np.array(centers, dtype=np.float64, order="C")
    found, distances = np.empty((len(X), 2), np.int32), np.empty((len(X), 2))

    def search_span(span: tuple[int, int]) -> None:
        rows = slice(*span)
        search(X, np.arange(*span, dtype=np.int32), centers, found[rows], distances[rows])

    in_parallel(search_span, row_spans(X, len(centers)))
    return Neighbours(found, distances)


def nearest(X: Floats, centers: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest centre (the first, in a tie) and its squared distance to it.

    >>> nearest(np.array([[0.0], [9.0]]), np.array([[1.0], [7.0]]))
    (array([0, 1]), array([1., 4.]))
    """
    found, distances = two_nearest(X, centers)
    return found[:, 0].astype(np.intp), distances[:, 0]
