"""ipywidgets controls, sized so that two sit side by side in a lab."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as widgets


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider, of whole numbers if `step` is an int. It stretches to take in `value`.

    >>> slider("Clusters", 14, 1, 10).max
    14
    """
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    ends = {"min": min(low, value), "max": max(high, value), "step": step}
    decimals = len(str(step).partition(".")[2])
    return kind(value, readout_format=f".{decimals}f", **ends, **half_row(label))


def choice(label: str, options: Mapping[str, Any] | Iterable[Any], value: Any = None) -> Any:
    """A drop-down list of values, or of the keys of `{text: value}`. The first is the default.

    >>> choice("Grid", {"Square": "rectangular", "Hexagonal": "hexagonal"}).value
    'rectangular'
    """
    if isinstance(options, Mapping):
        pairs = list(options.items())
    else:
        pairs = [(str(each), each) for each in options]
    values = [each for _, each in pairs]
    if value is not None and value not in values:
        raise ValueError(f"{label} must be one of {values}, not {value!r}.")
    index = 0 if value is None else values.index(value)
    return widgets.Dropdown(options=pairs, index=index, **half_row(label))


def checkbox(label: str, value: bool = False) -> widgets.Checkbox:
    """A box to tick.

    >>> checkbox("Show regions", True).value
    True
    """
    return widgets.Checkbox(value, **half_row(label))


def half_row(label: str) -> dict[str, Any]:
    """The arguments that give any other ipywidgets control the same look.

    >>> widgets.Text("customers.csv", **half_row("File")).description
    'File'
    """
    return {
        "description": label,
        "style": {"description_width": "120px"},
        "layout": {"width": "360px"},
    }
