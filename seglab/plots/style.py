"""The look that all plots share. A group keeps its colour and marker everywhere."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe palette, then Paul Tol's. Markers repeat at another period,
# so groups stay distinct after the colours run out.
COLORS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#999933", "#882255", "#44AA99", "#663311", "#222222"),
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "h")
NEUTRAL = "#8A8A8A"
INK = "#222222"


def group_color(group: int) -> str:
    """The colour of group number `group`; grey for a negative one, which means no group."""
    return COLORS[group % len(COLORS)] if group >= 0 else NEUTRAL


def group_marker(group: int) -> str:
    """The marker of group number `group`."""
    return MARKERS[max(group, 0) % len(MARKERS)]


def as_text(value: object) -> str:
    """Users' text for a label. Between two dollar signs, matplotlib would read it as maths."""
    return str(value).replace("$", r"\$")


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """The given axes, or those of a new figure of `size` inches."""
    if ax is None:
        ax = plt.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def shortened(value: object, width: int = 24) -> str:
    """A label cut in the middle, since the options of one question differ only at the end.

    >>> shortened("Where do you usually shop? - Web")
    'Where do …ly shop? - Web'
    """
    text, head = str(value), width * 2 // 5
    return as_text(text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}")
