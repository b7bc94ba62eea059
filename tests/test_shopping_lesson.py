"""What lesson 04 promises beyond its stored outputs."""

import re

import nbformat

from seglab.course.refresh import refresh
from tests.lessons import ROOT, code_cells


def test_it_runs_on_the_classic_file(shared, tmp_path):
    classic = shared("reference/shopping_data.csv")
    lesson = nbformat.read(ROOT / "notebooks" / "04_shopping_dendrogram.ipynb", as_version=4)
    (data_cell,) = [cell for cell in code_cells(lesson) if cell.source.startswith("path = None")]
    data_cell.source = data_cell.source.replace("None", repr(str(classic)), 1)
    copy = tmp_path / "lesson.ipynb"
    nbformat.write(lesson, copy)

    refresh(copy)

    outputs = [o for cell in code_cells(nbformat.read(copy, as_version=4)) for o in cell.outputs]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    rows = re.findall(r"^(\d) +(\d+\.\d) +(0\.\d\d) +(\S+)$", shown, re.MULTILINE)
    assert {k: gap for k, gap, *_ in rows if k in "35"} == {"3": "132.3", "5": "131.8"}
    assert max(rows, key=lambda row: row[2])[0] == "5"
    left = {k: float(share) for k, *_, share in rows}
    assert left["4"] - left["5"] > 4 * (left["5"] - left["6"]), "the elbow"
    sizes = {"Mainstream": 85, "Premium": 39, "Careful": 32, "Thrifty": 23, "Enthusiasts": 21}
    for name, size in sizes.items():
        assert re.search(rf"^{name} .* {size}$", shown, re.MULTILINE)
