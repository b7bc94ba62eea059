"""The map's grid: where its cells are, which ones touch, and how influence fades across it."""

from typing import NamedTuple

import numpy as np

from seglab.methods.compiled import kernel
from seglab.methods.validation import Floats, Ints


class Grid(NamedTuple):
    """Cells are numbered row by row, and neighbours are one unit apart."""

    rows: int
    columns: int
    row_height: float
    odd_row_shift: float

    @classmethod
    def of(cls, rows: int, columns: int, topology: str) -> "Grid":
        """A rectangular grid, or a hexagonal one: squeezed rows, the odd ones shifted right."""
        if topology == "hexagonal":
            return cls(rows, columns, 3**0.5 / 2, 0.5)
        return cls(rows, columns, 1.0, 0.0)

    def positions(self) -> Floats:
        """The x and y of every cell: (rows, columns, 2)."""
        row, column = np.indices((self.rows, self.columns))
        return np.stack([column + row % 2 * self.odd_row_shift, row * self.row_height], axis=-1)

    def touching(self, cells: Ints, others: Ints) -> np.ndarray:
        """Whether each pair shares an edge or a corner: 8 neighbours if square, 6 if hexagonal."""
        xy = self.positions().reshape(-1, 2)
        return ((xy[cells] - xy[others]) ** 2).sum(axis=-1) < 2.5

    def neighbours(self) -> tuple[Ints, Ints]:
        """Every cell paired with each cell that it touches."""
        row, column, down, across = np.indices((self.rows, self.columns, 3, 3)).reshape(4, -1)
        to_row, to_column = row + down - 1, column + across - 1
        inside = (to_row >= 0) & (to_row < self.rows) & (to_column >= 0)
        inside &= to_column < self.columns
        cells = (row * self.columns + column)[inside]
        others = (to_row * self.columns + to_column)[inside]
        keep = (cells != others) & self.touching(cells, others)
        return cells[keep], others[keep]


@kernel
def _bell_curve(step: float, sigma: float, negligible: float, out: Floats) -> int:
    """Set out[i] = exp(-(i step)^2 / 2 sigma^2); return how many of them are not negligible."""
    ratio = np.exp(-0.5 * (step / sigma) ** 2)  # later ratios are its powers, so one exp will do
    value, factor, count = 1.0, ratio, 0
    for i in range(len(out)):
        out[i] = value
        count += value > 0
        value *= factor
        factor *= ratio * ratio
        if value < negligible:
            value = factor = 0.0
    return count


@kernel
def neighbourhood(
    grid: Grid, winner: int, sigma: float, negligible: float, scratch: Floats, influence: Floats
) -> tuple[int, int]:
    """Set `influence` to exp(-d^2 / 2 sigma^2), d being each cell's distance from `winner`.

    As d^2 = dx^2 + dy^2, that is a bell curve down the grid times a bell curve across it; they
    are built in `scratch`. A factor below `negligible` counts as zero. Only the grid rows within
    reach are written, and the range of their cells is returned.
    """
    down, across, line = scratch[0, : grid.rows], scratch[1, : 2 * grid.columns], scratch[2]
    reach = _bell_curve(grid.row_height, sigma, negligible, down)
    _bell_curve(0.5, sigma, negligible, across)  # by half cells, for the shifted rows
    winner_row, winner_column = winner // grid.columns, winner % grid.columns
    top, bottom = max(winner_row - reach + 1, 0), min(winner_row + reach, grid.rows)
    for first_row in range(top, top + 2):  # the even rows share one line, the odd rows another
        shift = int(2 * grid.odd_row_shift) * (first_row % 2 - winner_row % 2)
        for column in range(grid.columns):
            line[column] = across[abs(2 * (column - winner_column) + shift)]
        for row in range(first_row, bottom, 2):
            height, start = down[abs(row - winner_row)], np.uintp(row * grid.columns)
            for column in range(grid.columns):
                influence[start + np.uintp(column)] = height * line[column]
    return top * grid.columns, bottom * grid.columns


@kernel(inline="always")
def scratch_for(grid: Grid) -> Floats:
    """Working space for `neighbourhood`."""
    return np.empty((3, max(grid.rows, 2 * grid.columns)))
