"""The bar that every lesson meets. nbval shows that the stored outputs read here are current."""

import re
from copy import deepcopy
from statistics import median

import nbformat
import pytest

from seglab.course.refresh import clean
from tests.lessons import LESSONS, ROOT, code_cells

pytestmark = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
KINDS = ["predict", "implement", "diagnose", "decide"]


@pytest.fixture
def lesson(path):
    return nbformat.read(path, as_version=4)


def prose(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def count_words(cells):
    text = re.sub(r"```.*?```|\$\$.*?\$\$", "", prose(cells), flags=re.DOTALL)
    return sum(any(map(str.isalnum, word)) for word in text.split())


def pictures(cell):
    return sum("image/png" in output.get("data", {}) for output in cell.get("outputs", []))


def is_lab(cell):
    return bool(re.search(r"\wLab\(", cell.source))


def texts(cell):
    return [output.get("text") or output.data["text/plain"] for output in cell.outputs]


def test_prose_has_1500_to_2200_words(lesson):
    assert 1500 <= count_words(lesson.cells) <= 2200


def test_a_picture_comes_within_150_words(lesson):
    first = next(place for place, cell in enumerate(lesson.cells) if pictures(cell))
    assert count_words(lesson.cells[:first]) <= 150


def test_the_median_cell_has_at_most_four_lines(lesson):
    lines = [list(filter(str.strip, cell.source.splitlines())) for cell in code_cells(lesson)]
    assert median(map(len, lines)) <= 4


def test_there_are_8_to_12_figures_besides_the_labs(lesson):
    assert 8 <= sum(pictures(cell) for cell in code_cells(lesson) if not is_lab(cell)) <= 12


def test_one_or_two_labs_each_leave_a_still_picture(lesson):
    assert [pictures(cell) for cell in code_cells(lesson) if is_lab(cell)] in ([1], [1, 1])


@pytest.mark.parametrize(("tag", "reply"), [("exercise", "Not attempted"), ("solution", "Correct")])
def test_four_exercises_await_an_answer_and_four_solutions_pass(lesson, tag, reply):
    cells = code_cells(lesson, tag)
    kinds = [kind for cell in cells for kind in re.findall(r"\bcheck\.(\w+)\(", cell.source)]
    assert sorted(kinds) == sorted(KINDS)
    assert [texts(cell)[-1].split(".")[0] for cell in cells] == [reply] * 4


def test_solutions_come_last_under_their_own_heading(lesson):
    starts = [cell.source.startswith("## Worked solutions") for cell in lesson.cells]
    assert starts.count(True) == 1
    ending = [cell for cell in lesson.cells[starts.index(True) :] if cell.cell_type == "code"]
    assert ending == code_cells(lesson, "solution")


def test_every_cell_was_run_in_order_and_is_compared(lesson):
    cells = code_cells(lesson)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not re.search("nbval|raises-exception", nbformat.writes(lesson), flags=re.IGNORECASE)


def test_no_output_is_an_error_a_warning_or_particular_to_one_machine(lesson):
    for cell in code_cells(lesson):
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", cell.source
        for text in texts(cell):
            paths = r"(?<![\w.])/(home|root|tmp|usr|var|work|Users)/|\b[A-Z]:\\|site-packages"
            assert not re.search(rf"{paths}| at 0x|np\.(float|int)\d|it/s", text), cell.source


def test_the_stored_form_is_clean_and_small(lesson, path):
    nbformat.validate(lesson)
    cleaned = deepcopy(lesson)
    clean(cleaned)
    assert cleaned == lesson, "run `seglab refresh`"
    assert path.stat().st_size < 1_500_000


def test_a_lesson_on_a_method_imports_only_names_that_the_manual_documents(lesson, path):
    if path not in LESSONS[:5]:
        pytest.skip("this lesson takes `segment` apart")
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    documented = set(re.findall(r"\w+", " ".join(re.findall("`[^`\n]+`", manual))))
    source = "\n".join(cell.source for cell in code_cells(lesson))
    for module, names in re.findall(r"^from (seglab\S*) import (.*)", source, flags=re.M):
        wanted = {*module.split("."), *(name.split()[0] for name in names.split(","))}
        assert wanted <= documented


def test_links_lead_to_lessons_or_files_that_travel_with_them(lesson, path):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose(lesson.cells)):
        linked = (path.parent / target).resolve()
        assert linked.exists() and linked.parent in (ROOT / "notebooks", ROOT / "data"), target
