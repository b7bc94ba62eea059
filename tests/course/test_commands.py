import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from seglab.cli import main
from seglab.course.folders import lay_out
from tests.lessons import LESSONS, code_cells


def seglab(*arguments):
    main(list(map(str, arguments)))


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        seglab(*arguments)
    assert stop.value.code == 1
    return capsys.readouterr().err


@pytest.fixture
def course(tmp_path):
    lessons = {
        "1 première": [
            new_markdown_cell("# Début\n\nSee [the next](b.ipynb#Part), where $x_1 < 2$."),
            new_code_cell("secret = 1", metadata={"tags": ["solution"]}),
        ],
        "b": [
            new_markdown_cell("# Second\n\n[Elsewhere](https://example.org/a.ipynb)"),
            new_markdown_cell("## Worked solutions"),
            new_markdown_cell("The secret, in words."),
        ],
    }
    (tmp_path / "mine" / "notebooks").mkdir(parents=True)
    for name, cells in lessons.items():
        nbformat.write(new_notebook(cells=cells), tmp_path / "mine/notebooks" / f"{name}.ipynb")
    return tmp_path / "mine"


def test_laying_out_again_keeps_edits_and_restores_what_is_missing(tmp_path):
    lay_out(tmp_path)
    edited, deleted = tmp_path / "notebooks" / LESSONS[0].name, tmp_path / "data" / "colors.csv"
    edited.write_bytes(b"my work")
    deleted.unlink()
    lay_out(tmp_path)
    assert edited.read_bytes() == b"my work" and deleted.exists()


def test_lab_names_copies_of_the_lessons_from_an_older_release(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("seglab.course.server.serve", lambda *_, **__: None)
    seglab("lab", tmp_path)
    assert "older" not in capsys.readouterr().out
    old, own = tmp_path / "notebooks" / LESSONS[2].name, tmp_path / "notebooks" / "mine.ipynb"
    for path in (old, own):
        nbformat.write(new_notebook(), path)
    (tmp_path / "notebooks" / LESSONS[0].name).write_bytes(b"damaged")
    seglab("lab", tmp_path)
    assert f"older seglab, and may not run: {old.name}.\n" in capsys.readouterr().out
    assert not nbformat.read(old, as_version=4).cells


def test_the_handout_keeps_every_exercise_and_no_solution(tmp_path):
    seglab("handout", tmp_path)
    assert (tmp_path / "data" / "README.md").exists()
    for lesson in LESSONS:
        notebook = nbformat.read(tmp_path / "notebooks" / lesson.name, as_version=4)
        assert len(code_cells(notebook, "exercise")) == 4 and not code_cells(notebook, "solution")
        assert "worked solution" not in nbformat.writes(notebook).lower()


def test_opening_a_handout_does_not_bring_back_a_lesson_that_was_held_back(tmp_path):
    seglab("handout", tmp_path)
    held_back = tmp_path / "notebooks" / LESSONS[-1].name
    held_back.unlink()
    lay_out(tmp_path)
    assert not held_back.exists()


def test_a_handout_of_your_own_lessons_drops_solutions_wherever_they_are(course, tmp_path):
    seglab("handout", tmp_path / "out", "--from", course)
    files = [path.read_bytes() for path in (tmp_path / "out" / "notebooks").iterdir()]
    assert len(files) == 2 and not any(b"secret" in file for file in files)


def test_a_handout_never_lands_on_other_lessons(course, capsys):
    assert "already holds lessons" in refusal(capsys, "handout", course)
    assert b"secret" in (course / "notebooks" / "b.ipynb").read_bytes()


def test_the_exported_course_has_no_broken_link_and_loads_nothing(tmp_path):
    seglab("export", tmp_path)
    pages = list(tmp_path.rglob("*.html"))
    assert len(pages) == len(LESSONS) + 1
    for page in pages:
        html = page.read_text(encoding="utf-8")
        assert "<script" not in html and ("data:image/png" in html or page.name == "index.html")
        for link in re.findall(r'<a href="(?!https?:)([^"#]+)', html):
            assert (page.parent / link).is_file(), (page.name, link)


def test_exported_pages_have_titles_formulas_and_links_to_each_other(course, tmp_path):
    for _ in range(2):  # an export may replace an earlier one
        seglab("export", tmp_path / "site", "--from", course)
    first, second = (
        page.read_text(encoding="utf-8") for page in sorted(tmp_path.glob("site/notebooks/*"))
    )
    assert "<title>Début</title>" in first and "<math" in first
    assert 'href="b.html#Part"' in first and 'href="b.html">Next' in first
    assert 'href="1%20premi%C3%A8re.html">Previous' in second and "example.org/a.ipynb" in second


def test_an_export_never_replaces_someone_elses_page(course, tmp_path, capsys):
    (tmp_path / "index.html").write_bytes(b"my home page")
    assert "not made by seglab" in refusal(capsys, "export", tmp_path, "--from", course)
    assert (tmp_path / "index.html").read_bytes() == b"my home page"


def test_wrong_paths_get_a_message(tmp_path, capsys):
    file = tmp_path / "notes.txt"
    file.write_bytes(b"not a notebook")
    assert "no lessons" in refusal(capsys, "export", tmp_path, "--from", tmp_path)
    assert "notes.txt" in refusal(capsys, "lab", file)
    assert "missing.ipynb" in refusal(capsys, "refresh", tmp_path / "missing.ipynb")
    assert "JSON" in refusal(capsys, "refresh", file)
