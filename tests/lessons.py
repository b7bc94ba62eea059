"""Reading the lessons, for the tests that need them."""

import ast
from pathlib import Path

import nbformat

from seglab.course.refresh import refresh

ROOT = Path(__file__).resolve().parents[1]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def code_cells(notebook, tag=None):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if tag is None or tag in cell.metadata.get("tags", [])]


def shown_for_file(name, path, folder):
    """Run a copy of a lesson in `folder` with its `path` set, and return all the text it shows."""
    lesson = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    (data_cell,) = [cell for cell in code_cells(lesson) if cell.source.startswith("path = None")]
    data_cell.source = data_cell.source.replace("None", repr(str(path)), 1)
    copy = folder / "lesson.ipynb"
    nbformat.write(lesson, copy)
    refresh(copy)
    outputs = [o for cell in code_cells(nbformat.read(copy, as_version=4)) for o in cell.outputs]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    return "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)


def assert_solutions_pass(name, **variables):
    """Run a lesson's imports, then its worked solutions, and require four correct answers.

    `variables` stands in for whatever else the solutions use from earlier in the lesson.
    """
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    for cell in code_cells(notebook):
        for statement in ast.parse(cell.source).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                exec(ast.unparse(statement), variables)
    replies = []
    for cell in code_cells(notebook, "solution"):
        *work, last = map(ast.unparse, ast.parse(cell.source).body)
        exec("\n".join(work), variables)
        replies.append(eval(last, variables))
    assert [reply.status for reply in replies] == ["correct"] * 4, replies
