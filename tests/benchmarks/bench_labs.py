"""From a control to changed pixels in real JupyterLab: a lab against `interact`.

`interact` gets a slider with the same range, and does the same work through the lab's own methods,
but on a new figure each time.
"""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import Result
from tests.browser.jupyterlab import Unavailable, running_jupyterlab

MOVES = 12
SET_UP = """
import ipywidgets, matplotlib.pyplot as plt
from sklearn.datasets import make_blobs
blobs = make_blobs(2000, centers=5, cluster_std=1.5, random_state=3)[0]

def with_interact(lab, label):
    control = lab.controls[label]
    lab._show = lambda: None

    def draw(value):
        control.value = value
        lab.set_up(plt.figure(figsize=lab.size, dpi=100, layout="constrained"))
        lab.draw(lab.state)
        plt.show()
        print(lab.describe(lab.state))
        if (table := lab.tabulate(lab.state)) is not None:
            display(table)

    ends = {name: getattr(control, name) for name in ("min", "max", "step")}
    ipywidgets.interact(draw, value=type(control)(control.value, description=label, **ends))
"""
# Presses a key on the slider, and waits for the screen refresh that shows the new picture.
TIME_A_MOVE = """async ([cell, label, key]) => {
    const output = document.querySelectorAll(".jp-Notebook .jp-Cell-outputArea")[cell];
    output.scrollIntoView();
    await new Promise(done => setTimeout(done, 100 + 17 * Math.random()));
    const slider = [...output.querySelectorAll(".widget-slider")]
        .find(each => each.querySelector("label").textContent === label);
    const once = {capture: true, once: true};
    const loaded = new Promise(done =>
        output.addEventListener("load", event => done(event.target), once));
    const start = performance.now();
    slider.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {key}));
    await (await loaded).decode?.();
    await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""


def side_by_side(notebook, lab, label):
    """The median seconds of the lab and of `interact`, which take turns."""
    notebook.clear()
    notebook.show(f"lab = seglab.labs.{lab}")
    notebook.run(f"with_interact(seglab.labs.{lab}, {label!r})", cell=1)
    notebook.page.locator(".jp-OutputArea img").wait_for()
    keys = ["ArrowLeft" if move % 6 < 3 else "ArrowRight" for move in range(MOVES)]
    times = [
        [notebook.page.evaluate(TIME_A_MOVE, [cell, label, key]) for cell in (0, 1)] for key in keys
    ]
    return np.median(times, axis=0).tolist()


def run():
    try:
        with tempfile.TemporaryDirectory() as folder, running_jupyterlab(Path(folder)) as notebook:
            notebook.run(SET_UP)
            ours, plain = side_by_side(notebook, "KMeansLab(blobs)", "Clusters")
            yield Result(
                "k-means lab, 2,000 rows, from slider to pixels", ours, {"`interact`": plain}
            )
    except Unavailable as reason:
        print(f"skipped: timing the labs {reason}")
