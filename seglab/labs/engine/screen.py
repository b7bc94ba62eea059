"""The widget that shows a lab's picture and words. Its browser half is screen.js."""

from pathlib import Path

import anywidget
import numpy as np
import pandas as pd
from PIL import Image
from traitlets import Bool, Bytes, Float, List, Unicode

MOST_TABLE_ROWS = 100


class Screen(anywidget.AnyWidget):
    """Shows what it is given, always as plain text, and sends "press", "drag" and "tick" events.

    >>> screen = Screen()
    >>> table = pd.DataFrame({"age": [30.25, None], "town": ["Leeds", "Hull"]})
    >>> screen.show(Image.new("RGBA", (4, 3)), "Two customers", table)
    >>> screen.table
    [['age', 'town'], ['30.25', 'Leeds'], ['', 'Hull']]
    """

    _esm = Path(__file__).with_name("screen.js")
    _css = Path(__file__).with_name("screen.css")

    size = List([0, 0]).tag(sync=True)
    pixels = Bytes().tag(sync=True)
    caption = Unicode().tag(sync=True)
    problem = Unicode().tag(sync=True)  # why there is nothing to show
    notice = Unicode().tag(sync=True)  # what a button did
    hint = Unicode().tag(sync=True)  # what the pointer does; empty if nothing
    table: List[list[str]] = List().tag(sync=True)
    playing = Bool().tag(sync=True)
    frame_seconds = Float().tag(sync=True)

    def show(self, picture: Image.Image, caption: str, table: pd.DataFrame | None) -> None:
        """Show an RGBA picture, a caption, and the first rows of a table without its index."""
        self.size = list(picture.size)
        self.pixels = _runs(picture)
        self.caption, self.table, self.problem = caption, _rows_of_text(table), ""

    def show_problem(self, problem: str) -> None:
        """Fade the last picture, and say why there is no new one."""
        self.caption, self.table, self.problem = "", [], problem


def _runs(picture: Image.Image) -> bytes:
    """Runs of equal pixels. A browser unpacks a PNG or zlib only later, and misses a refresh."""
    pixels = np.frombuffer(picture.tobytes(), "<u4")
    ends = np.append(np.flatnonzero(pixels[1:] != pixels[:-1]) + 1, len(pixels))
    return pixels[ends - 1].tobytes() + ends.astype("<u4").tobytes()


def _rows_of_text(table: pd.DataFrame | None) -> list[list[str]]:
    if table is None or table.empty:
        return []
    rows = [table.columns, *table.head(MOST_TABLE_ROWS).astype(object).to_numpy()]
    if len(table) > MOST_TABLE_ROWS:
        rows.append([f"{len(table) - MOST_TABLE_ROWS:,} more"])
    return [[_cell_text(value) for value in row] for row in rows]


def _cell_text(value: object) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 100 else f"{value:.2f}".removesuffix(".00")
    return str(value)
