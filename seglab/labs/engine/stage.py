"""One matplotlib figure, reused for every frame of a lab.

Most of the time that a figure takes goes into making axes and drawing their ticks and labels.
So the axes are made once, their picture is kept, and a frame paints only its own artists on top.
"""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from seglab.plots.style import as_text

DPI = 100
MOST_BACKGROUNDS = 16


class Stage:
    """A figure of `size` inches, whose axes and fixed parts are made by `set_up(figure)`.

    >>> stage = Stage((3, 2), lambda figure: figure.add_subplot())
    >>> stage.paint(lambda: stage.figure.axes[0].plot([1, 3, 2])).size
    (300, 200)
    """

    def __init__(self, size: tuple[float, float], set_up: Callable[[Figure], object]) -> None:
        self.figure = Figure(size, dpi=DPI, facecolor="white")
        self._canvas = FigureCanvasAgg(self.figure)
        self._set_up = set_up
        self._fixed: dict[Axes, set[Artist]] = {}
        self._autoscaling: dict[Axes, dict[str, bool]] = {}
        self._backgrounds: dict[str, Any] = {}

    def reset(self) -> None:
        """Have the next frame start from an empty figure, and be laid out afresh."""
        self._backgrounds.clear()

    def paint(self, draw: Callable[[], object]) -> Image.Image:
        """Wipe the last frame, call `draw`, and return the picture."""
        if self._backgrounds:
            self._wipe()
        else:
            self._build()
        draw()
        if not self._backgrounds:
            ConstrainedLayoutEngine().execute(self.figure)
            self.figure.set_layout_engine("none")  # or the axes would shift under the pointer

        artists = sorted(self._frame_artists(), key=Artist.get_zorder)
        self._paint_background([artist for artist in artists if artist.get_visible()])
        for artist in artists:
            self.figure.draw_artist(artist)
        return _picture(self._canvas)

    def axes_at(self, across: float, down: float) -> Axes | None:
        """The axes under a place that is given in shares of the picture's width and height."""
        pixel = self.figure.transFigure.transform((across, 1 - down))
        return next((ax for ax in self.figure.axes if ax.bbox.contains(*pixel)), None)

    def to_data(self, ax: Axes, across: float, down: float) -> tuple[float, float]:
        """Such a place in the data coordinates of `ax`, or else the nearest place on them."""
        pixel = self.figure.transFigure.transform((across, 1 - down))
        x, y = ax.transData.inverted().transform(np.clip(pixel, ax.bbox.min, ax.bbox.max))
        return float(x), float(y)

    def _build(self) -> None:
        self.figure.clear()
        self.figure.set_layout_engine("constrained")
        self._set_up(self.figure)
        for ax in self.figure.axes:
            if ax.has_data():
                ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
        self._fixed = {ax: set(ax.get_children()) for ax in self.figure.axes}
        self._autoscaling = {
            ax: {"autoscalex_on": ax.get_autoscalex_on(), "autoscaley_on": ax.get_autoscaley_on()}
            for ax in self.figure.axes
        }

    def _frame_artists(self) -> list[Artist]:
        return [
            artist
            for ax, fixed in self._fixed.items()
            for artist in ax.get_children()
            if artist not in fixed
        ]

    def _wipe(self) -> None:
        for artist in self._frame_artists():
            artist.remove()
        for ax, autoscaling in self._autoscaling.items():
            ax.containers.clear()
            ax.ignore_existing_data_limits = True
            ax.set_prop_cycle(None)
            ax.set(**autoscaling)

    def _paint_background(self, hidden: list[Artist]) -> None:
        look = repr([_look(ax) for ax in self.figure.axes])
        if look in self._backgrounds:
            self._canvas.restore_region(self._backgrounds[look])
            return
        for artist in hidden:
            artist.set_visible(False)
        self._canvas.draw()
        for artist in hidden:
            artist.set_visible(True)
        self._backgrounds[look] = self._canvas.copy_from_bbox(self.figure.bbox)
        if len(self._backgrounds) > MOST_BACKGROUNDS:
            del self._backgrounds[next(iter(self._backgrounds))]


def with_caption(picture: Image.Image, caption: str) -> Image.Image:
    """The picture with up to two lines of text below it, for stills and GIFs.

    >>> with_caption(Image.new("RGB", (740, 100)), "Round 1").size
    (740, 140)
    """
    strip = Figure((picture.width / DPI, 0.4), dpi=DPI, facecolor="white")
    lines = textwrap.fill(caption, picture.width // 8, max_lines=2, placeholder=" …")
    strip.text(0.5, 0.5, as_text(lines), ha="center", va="center", fontsize=10)
    canvas = FigureCanvasAgg(strip)
    canvas.draw()
    both = Image.new("RGB", (picture.width, picture.height + 40), "white")
    both.paste(picture)
    both.paste(_picture(canvas), (0, picture.height))
    return both


def _picture(canvas: FigureCanvasAgg) -> Image.Image:
    return Image.fromarray(np.array(canvas.buffer_rgba()))


def _look(ax: Axes) -> list[Any]:
    """What decides how empty axes look. While it stays the same, their picture can be reused."""
    titles = [ax.get_title(place) for place in ("left", "center", "right")]
    look = [ax.get_position().bounds, ax.viewLim.bounds, ax.get_visible(), ax.axison, titles]
    for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
        ticks = axis.get_majorticklocs()
        tick_labels = axis.get_major_formatter().format_ticks(list(ticks))
        look += [axis.get_label_text(), axis.get_scale(), list(ticks), tick_labels]
    return look
