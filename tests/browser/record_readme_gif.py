"""Film the k-means lab in JupyterLab for the README: python -m tests.browser.record_readme_gif"""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tests.browser.jupyterlab import running_jupyterlab

TARGET = Path(__file__).resolve().parents[2] / "docs/images/kmeans-lab.gif"
# This start gets stuck with two centres in one group, until one of them is dragged out.
START = [[71, 24], [48, 56], [25, 21], [79, 47], [82, 46]]
RESCUED, RESCUED_TO = 3, (35, 88)
ARROW = np.array([(0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)])


def film(notebook):
    """Yield each picture and its milliseconds."""

    def shot(pointer=None):
        notebook.page.wait_for_timeout(400)
        box = notebook.lab.bounding_box()
        picture = Image.open(io.BytesIO(notebook.page.screenshot(clip=box))).convert("RGB")
        if pointer is not None:
            outline = ARROW + pointer - (box["x"], box["y"])
            ImageDraw.Draw(picture).polygon(outline.ravel().tolist(), "white", "black")
        return picture

    def run_to_the_end():
        for _ in range(notebook.value("len(lab.states)") - 1):
            notebook.click("Step")
            yield shot(), 450
        yield shot(), 1300

    notebook.show(f"lab = seglab.labs.KMeansLab(init={START}).go_to(0)")
    yield shot(), 900
    yield from run_to_the_end()
    held = notebook.locate("lab.plane", *notebook.value(f"lab.state.centers[{RESCUED}].tolist()"))
    notebook.page.mouse.move(*held)
    notebook.page.mouse.down()
    yield shot(held), 500
    for pointer in np.linspace(held, notebook.locate("lab.plane", *RESCUED_TO), 10)[1:]:
        notebook.page.mouse.move(*pointer.tolist())
        yield shot(pointer), 110
    notebook.page.mouse.up()
    yield from run_to_the_end()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running_jupyterlab(Path(folder)) as notebook:
        pictures, milliseconds = zip(*film(notebook), strict=True)
    # One palette for all frames, so that each stores only what changed.
    palette = Image.fromarray(np.vstack(pictures[::4])).quantize(255, Image.Quantize.MAXCOVERAGE, 2)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    TARGET.parent.mkdir(exist_ok=True)
    first.save(TARGET, save_all=True, append_images=rest, duration=milliseconds, loop=0)
