"""Lay the course out in a folder: `notebooks/` beside `data/`, as in a checkout."""

import json
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from seglab.tables.datasets import bundled_folder

SOLUTIONS_HEADING = "## Worked solutions"
EDITION = 2  # of the lessons, kept in their metadata; raise it when old copies would no longer run


def own_course() -> Path:
    """The folder that holds seglab's own lessons and data."""
    return bundled_folder("notebooks").parent


def lessons_in(course: Path) -> list[Path]:
    """The notebooks of a course folder, in order."""
    lessons = sorted((course / "notebooks").glob("*.ipynb"))
    if not lessons:
        raise ValueError(
            f"There are no lessons in {course / 'notebooks'}. "
            "Give the folder that holds notebooks/ and data/."
        )
    return lessons


def copy_missing(source: Path, target: Path) -> None:
    """Copy the files that `target` lacks. They are writable even if the originals are not."""
    target.mkdir(parents=True, exist_ok=True)
    for file in source.glob("[!.]*"):
        if file.is_file() and not (target / file.name).exists():
            shutil.copyfile(file, target / file.name)


def lay_out(folder: Path) -> None:
    """Give `folder` whichever lessons and data it lacks. No file that it has is changed."""
    copy_missing(own_course() / "data", folder / "data")
    if not _is_handout(folder):  # there, a missing lesson was held back on purpose
        copy_missing(own_course() / "notebooks", folder / "notebooks")


def old_lessons(folder: Path) -> list[Path]:
    """The copies of seglab's lessons in `folder` that were made for an earlier release."""
    return [copy for copy in _copies_in(folder) if _edition(copy) < EDITION]


def _copies_in(folder: Path) -> list[Path]:
    copies = [folder / "notebooks" / lesson.name for lesson in lessons_in(own_course())]
    return [copy for copy in copies if copy.exists()]


def _edition(lesson: Path) -> int:
    try:
        return int(json.loads(lesson.read_bytes())["metadata"].get("seglab", {}).get("edition", 1))
    except (OSError, ValueError, LookupError, TypeError):  # for Jupyter to complain of
        return EDITION


def _is_handout(folder: Path) -> bool:
    contents = [copy.read_bytes() for copy in _copies_in(folder)]
    return bool(contents) and not any(SOLUTIONS_HEADING.encode() in text for text in contents)


def hand_out(course: Path, folder: Path) -> None:
    """Copy `course` to `folder` without the worked solutions."""
    lessons = lessons_in(course)
    # Replacing them could destroy someone's work, and keeping them could hand out solutions.
    if any((folder / "notebooks").glob("*.ipynb")):
        raise ValueError(f"{folder} already holds lessons. Choose a new folder for the handout.")
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    for lesson in lessons:
        notebook = nbformat.read(lesson, as_version=4)
        nbformat.write(_without_solutions(notebook), folder / "notebooks" / lesson.name)
    copy_missing(course / "data", folder / "data")


def _without_solutions(notebook: NotebookNode) -> NotebookNode:
    kept = []
    for cell in notebook.cells:
        if cell.source.startswith(SOLUTIONS_HEADING):
            break
        if "solution" not in cell.metadata.get("tags", []):
            kept.append(cell)
    notebook.cells = kept
    return notebook
