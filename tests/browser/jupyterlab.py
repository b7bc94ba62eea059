"""A real JupyterLab in Chromium, for tests and benchmarks.

notebook.show("lab = seglab.labs.KMeansLab()")
with notebook.redrawing():
    notebook.press("Clusters", "ArrowRight")
assert notebook.value("lab.model.n_clusters") == 6
"""

import ast
import base64
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import numpy as np
from PIL import Image

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE = 120  # seconds; the first fit compiles
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
RUN_CELL = """async ([index, code]) => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = index;
    notebook.activeCell.model.sharedModel.setSource(code);
    await jupyterapp.commands.execute("notebook:run-cell");
    return notebook.activeCell.model.outputs.toJSON();
}"""
EVALUATE = """async (expression) => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const request = {code: "", silent: true, user_expressions: {expression}};
    return (await kernel.requestExecute(request).done).content.user_expressions.expression;
}"""
KERNEL_IS_IDLE = """() =>
    window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === "idle"
"""


class Unavailable(Exception):
    """This machine cannot run browser tests."""


@contextmanager
def running_jupyterlab(folder):
    """Yield a `Notebook` in a 1280-pixel window, served from `folder` to this machine alone."""
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None:
        raise Unavailable("needs Chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        raise Unavailable("needs the playwright package") from None

    work = folder / "work"
    work.mkdir()
    cells = [nbformat.v4.new_code_cell() for _ in range(3)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), work / "test.ipynb")
    with _server(folder, work) as (address, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{address}lab/tree/test.ipynb?token={token}")
        page.wait_for_function(KERNEL_IS_IDLE)
        notebook = Notebook(page, work)
        notebook.run("import numpy as np, pandas as pd, seglab, seglab.labs")
        page.set_default_timeout(30_000)
        yield notebook
        browser.close()


@contextmanager
def _server(folder, work):
    for name, settings in SETTINGS.items():
        path = folder / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings), encoding="utf-8")
    token = secrets.token_hex()
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment["JUPYTER_TOKEN"] = token
    for kind in ("config", "data", "runtime"):
        environment[f"JUPYTER_{kind.upper()}_DIR"] = str(folder / kind)
    environment["IPYTHONDIR"] = str(folder / "ipython")
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=work, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in (said := log.read_text(encoding="utf-8", errors="replace")):
            assert server.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.1)
        time.sleep(0.3)
        (info,) = (folder / "runtime").glob("jpserver-*.json")
        yield json.loads(info.read_text(encoding="utf-8"))["url"], token
    finally:
        server.terminate()
        server.wait(PATIENCE)


class Notebook:
    """An open notebook of three cells. `folder` is its kernel's working folder."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.lab = page.locator(".seglab-lab")
        self.picture = self.lab.locator(".seglab-image")
        self.page_errors = []
        page.on("pageerror", lambda error: self.page_errors.append(error))

    def run(self, code, cell=0):
        """Run `code` in a cell and return its outputs. An exception in it fails the test."""
        outputs = self.page.evaluate(RUN_CELL, [cell, code])
        errors = [output for output in outputs if output["output_type"] == "error"]
        assert not errors, "\n".join(errors[0]["traceback"])
        return outputs

    def show(self, code):
        """Run `code`, which must make `lab`, and wait until that is on the page."""
        outputs = self.run(f"{code}\nlab")
        self.lab.locator(".seglab-caption:not(:empty), .seglab-problem:not(:empty)").wait_for()
        while self.text("caption").inner_text() and not self.pixels().any():
            self.page.wait_for_timeout(10)
        self.lab.scroll_into_view_if_needed()
        return outputs

    def clear(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
        self.page_errors.clear()

    def value(self, expression):
        """The value of a Python expression in the kernel. It must be a literal: use `tolist()`."""
        reply = self.page.evaluate(EVALUATE, f"repr(({expression}))")
        assert reply["status"] == "ok", reply
        return ast.literal_eval(ast.literal_eval(reply["data"]["text/plain"]))

    def until(self, condition):
        """Wait for a Python expression to be true in the kernel."""
        deadline = time.monotonic() + 30
        while not self.value(f"bool({condition})"):
            assert time.monotonic() < deadline, f"never became true: {condition}"
            self.page.wait_for_timeout(30)

    def text(self, part):
        """A locator for the lab's "caption", "problem", "notice", "hint" or "table"."""
        return self.lab.locator(f".seglab-{part}")

    def pixels(self):
        """The lab's picture, as it is in the browser."""
        png = base64.b64decode(self.picture.evaluate("canvas => canvas.toDataURL()").split(",")[1])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))

    @contextmanager
    def redrawing(self, at_least=50):
        """Wait, after the block, until at least so many pixels of the picture have changed."""
        before = self.pixels()
        yield
        deadline = time.monotonic() + 30
        while (after := self.pixels()).shape == before.shape:
            if (after != before).any(axis=2).sum() >= at_least:
                break
            assert time.monotonic() < deadline, "the picture did not change"
            self.page.wait_for_timeout(20)

    def control(self, label):
        """The focusable part of the slider, list, box or field with this label."""
        row = self.lab.locator(
            f".widget-inline-hbox:has(label :text-is('{label}'), label:text-is('{label}'))"
        )
        return row.locator(".noUi-handle, select, input").first

    def press(self, label, key):
        self.control(label).press(key)

    def choose(self, label, option):
        self.control(label).select_option(label=option)

    def click(self, label):
        self.lab.get_by_role("button", name=label, exact=True).click()

    def locate(self, ax, x, y):
        """Where on the page a data point is. `ax` names the axes, as in "lab.plane"."""
        pixel = f"{ax}.transData.transform(({x}, {y}))"
        across, up = self.value(f"({pixel} / lab.stage.figure.bbox.size).tolist()")
        self.picture.scroll_into_view_if_needed()
        box = self.picture.bounding_box()
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def point(self, ax, start, end=None, steps=5):
        """Click at the data point `start`, or drag from there to `end`."""
        first, last = self.locate(ax, *start), end and self.locate(ax, *end)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        if last:
            self.page.mouse.move(*last, steps=steps)
        self.page.mouse.up()

    def fits_window(self):
        """Whether the whole lab shows, at full size, with no sideways scrolling."""
        return self.lab.evaluate("""lab => {
            const edge = lab.closest(".jp-OutputArea-output").getBoundingClientRect().right;
            const image = lab.querySelector(".seglab-image");
            const parts = [image, ...lab.querySelectorAll(".jupyter-widgets")];
            const labels = [...lab.querySelectorAll(".widget-label, button")];
            return parts.every(part => part.getBoundingClientRect().right <= edge)
                && labels.every(label => label.scrollWidth <= label.clientWidth)
                && image.clientWidth === image.width;
        }""")
