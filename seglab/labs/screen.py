"""The widget that shows a lab's picture and words. Its browser half is screen.js."""

from pathlib import Path

import anywidget
from traitlets import Bool, Bytes, Float, Unicode


class Screen(anywidget.AnyWidget):
    """Shows what it is given, and sends "press", "drag" and "tick" events, one at a time.

    >>> Screen(caption="Round 1").caption
    'Round 1'
    """

    _esm = Path(__file__).with_name("screen.js")
    _css = Path(__file__).with_name("screen.css")

    png = Bytes().tag(sync=True)
    caption = Unicode().tag(sync=True)
    problem = Unicode().tag(sync=True)  # why there is nothing to show
    notice = Unicode().tag(sync=True)  # what a button did
    hint = Unicode().tag(sync=True)  # what the pointer does; empty if nothing
    table_html = Unicode().tag(sync=True)  # the only one that is not shown as plain text
    playing = Bool().tag(sync=True)
    frame_seconds = Float().tag(sync=True)
