"""A segmentation as HTML: the summary that a notebook shows, and the full report."""

import base64
import io
import os
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from seglab.analysis.profiles import MARKER
from seglab.analysis.verdict import STABLE
from seglab.tables.writing import begins_with, replacing


def summary(result: Any) -> str:
    """The verdict, sizes and profile. It has no pictures, so stored notebooks can compare it."""
    return _templates().get_template("summary.html").render(result=result)


def write_report(result: Any, path: str | os.PathLike[str], title: str) -> None:
    """Write the summary, the plots and the workings as one page."""
    from matplotlib.figure import Figure

    from seglab import plots
    from seglab.plots.segments import profile_size

    profile = Figure(profile_size(result), layout="constrained")
    plots.profile(result, profile.subplots())
    n_panels = 4 if result.method == "latent_class" else 3
    evidence = Figure((9.6, 3.2), layout="constrained")
    plots.evidence(result, evidence.subplots(1, n_panels))
    template = _templates().get_template("report.html")
    html = template.render(result=result, title=title, pictures=map(_as_png, (profile, evidence)))
    with replacing(path, begins_with(b'<meta name="generator" content="seglab">')) as draft:
        draft.write_text(html, encoding="utf-8")


def as_figure(value: float | None, kind: str = "mean") -> str:
    """A number to about three digits.

    >>> as_figure(52247.25), as_figure(0.04162), as_figure(0.416, "share")
    ('52,247', '0.042', '42%')
    """
    if value is None or np.isnan(value):
        return "–"
    if kind == "share":
        return f"{value:.0%}"
    size = abs(value)
    if size >= 1e15 or 0 < size < 0.1:
        return f"{value:.2g}"
    if size >= 10_000:  # and not before, or a year would read 1,972
        return f"{value:,.0f}"
    return f"{value:.{0 if size >= 100 else 1 if size >= 10 else 2}f}"


def _as_png(figure: Any) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode("ascii")


@cache
def _templates() -> Environment:
    from seglab.plots.style import group_color

    templates = Environment(
        loader=PackageLoader("seglab.segmentation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["figure"] = as_figure
    templates.globals.update(color=group_color, MARKER=MARKER, STABLE=STABLE)
    return templates
