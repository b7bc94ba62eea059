"""A run as a row of stills."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from seglab.methods.validation import check_count

State = TypeVar("State")

MOST_PANELS = 64


def filmstrip(
    states: Iterable[State],
    draw: Callable[[State, Axes], object],
    *,
    columns: int = 4,
    panel: tuple[float, float] = (2.5, 2.5),
) -> NDArray[Any]:
    """Call `draw(state, ax)` on one small panel for each state, and return the panels' axes.

    >>> len(filmstrip([1, 2, 3], lambda power, ax: ax.plot(np.arange(9) ** power)))
    3
    """
    states = list(states)
    if not 0 < len(states) <= MOST_PANELS:
        raise ValueError(f"Pass from 1 to {MOST_PANELS} panels to draw, not {len(states)}.")
    columns = min(check_count("columns", columns), len(states))
    rows = -(-len(states) // columns)
    figure = plt.figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    for place, state in enumerate(states, start=1):
        ax = figure.add_subplot(rows, columns, place)
        draw(state, ax)
        ax.title.set_fontsize("medium")
    return np.array(figure.axes)
