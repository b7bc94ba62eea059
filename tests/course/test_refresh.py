import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from seglab.course.refresh import refresh
from tests.lessons import ROOT

WIDGET = "import ipywidgets\nipywidgets.IntSlider()"
SOURCE = "import json\nfrom seglab.course import show_source\nshow_source(json.loads)"


def write(path, *sources):
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)
    return path


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("stored") / "a.ipynb", "print(6 * 7)", WIDGET, SOURCE)
    refresh(path)
    return path.read_text(encoding="utf-8")


def test_a_refreshed_notebook_has_outputs_but_no_widget_state_or_timings(stored):
    assert '"42\\n"' in stored and "```python" in stored
    assert "vnd.jupyter.widget" not in stored and "iopub" not in stored


def test_the_same_cells_always_give_the_same_file(stored, tmp_path):
    refresh(write(tmp_path / "b.ipynb", "print(6 * 7)", WIDGET, SOURCE))
    assert (tmp_path / "b.ipynb").read_text(encoding="utf-8") == stored


@pytest.mark.parametrize(
    ("source", "cause"), [("1 / 0", "ZeroDivision"), ("import time; time.sleep(60)", "timed out")]
)
def test_a_failing_or_hanging_cell_leaves_the_file_alone(tmp_path, source, cause):
    path = write(tmp_path / "a.ipynb", source)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=cause):
        refresh(path, cell_timeout=3)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_plain_pytest_fails_on_a_changed_number_and_on_nothing_else(stored, tmp_path):
    path = tmp_path / "changed.ipynb"
    path.write_text(stored.replace('"42\\n"', '"43\\n"'), encoding="utf-8")
    options = ["-c", ROOT / "pyproject.toml", "--rootdir", tmp_path]
    done = subprocess.run([sys.executable, "-m", "pytest", *options, path], capture_output=True)
    assert done.returncode == 1 and b"1 failed, 2 passed" in done.stdout
