"""Running a cell again replaces its labs. ipywidgets alone would keep the old ones for ever."""

from collections.abc import Callable

import ipywidgets as widgets
from IPython.core.getipython import get_ipython

# For each cell: which run of it made labs last, and how to close them.
_made_by_cell: dict[str, tuple[str, list[Callable[[], None]]]] = {}


def close_on_rerun(close: Callable[[], None]) -> None:
    """Call `close` when a later run of the running cell makes a lab. Only in a notebook."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if kernel else {}
    cell = request.get("metadata", {}).get("cellId")
    if cell is None:
        return
    run = request["header"]["msg_id"]
    last_run, closers = _made_by_cell.get(cell, (run, []))
    while last_run != run and closers:
        closers.pop()()
    _made_by_cell[cell] = (run, [*closers, close])


def close_widget(widget: widgets.Widget) -> None:
    """Close a widget with its children, layout and style, which are widgets too."""
    parts = [getattr(widget, "layout", None), getattr(widget, "style", None)]
    widget.close()
    for part in (*getattr(widget, "children", ()), *filter(None, parts)):
        close_widget(part)
