"""What lesson 02 promises beyond its stored outputs."""

import re

import nbformat

from seglab.course.refresh import refresh
from tests.lessons import ROOT, code_cells


def test_it_runs_on_the_classic_file(shared, tmp_path):
    classic = shared("reference/Credit_Card_Applications.csv")
    lesson = nbformat.read(ROOT / "notebooks" / "02_fraud_som.ipynb", as_version=4)
    (data_cell,) = [cell for cell in code_cells(lesson) if cell.source.startswith("path = None")]
    data_cell.source = data_cell.source.replace("None", repr(str(classic)), 1)
    copy = tmp_path / "lesson.ipynb"
    nbformat.write(lesson, copy)

    refresh(copy)

    outputs = [o for cell in code_cells(nbformat.read(copy, as_version=4)) for o in cell.outputs]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert re.search(r"^1 +15\d{6} +A\d+ high", shown, re.MULTILINE), "the top suspect's id"
    assert "Refused, among everyone: 56%" in shown
    assert "exactly the same map: True" in shown
    assert float(re.search(r"runs of the recipe: (\S+)", shown)[1]) < 0.2
    assert float(re.search(r"^rank_unusual .* (\S+)$", shown, re.MULTILINE)[1]) >= 0.8
