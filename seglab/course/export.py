"""The course as web pages that need no kernel, scripts or network."""

import re
from pathlib import Path

import nbformat
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from seglab.course.folders import copy_missing, lessons_in
from seglab.course.refresh import clean

SIGNATURE = '<meta content="seglab" name="generator"/>'
TEMPLATE = f"""
{{% extends "lab/index.html.j2" %}}
{{% block html_head_js %}}{SIGNATURE}{{% endblock %}}
{{% block html_head_js_mathjax %}}{{% endblock %}}
{{% block html_head_js_mermaidjs %}}{{% endblock %}}
{{% block html_head_css %}}<style>
  main {{ max-width: 60rem; margin: auto; }}
  .jp-RenderedHTMLCommon pre {{ font-family: var(--jp-code-font-family); font-size: 13px; }}
  math {{ font-size: 1.15em; }}
  math[display="block"] {{ margin: 1em 0; }}
</style>{{% endblock %}}
"""
INDEX = """# Customer segmentation

These pages show each lesson with its results. To use the labs and have your exercises checked,
install seglab and run `seglab lab`.

"""


class _Renderer(IPythonRenderer):
    """Formulas become MathML, which browsers draw themselves. Links lead to the other pages."""

    def block_math(self, body: str) -> str:
        return convert(body, display="block")

    def inline_math(self, body: str) -> str:
        return convert(body)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, re.sub(r"^([^:]+)\.ipynb(?=#|$)", r"\1.html", url), title)


class _Exporter(HTMLExporter):
    def markdown2html(self, source: str) -> str:
        return MarkdownWithMath(renderer=_Renderer(escape=False)).render(source)


def export(course: Path, folder: Path) -> None:
    """Write `index.html` and a page a lesson into `folder`, replacing only an earlier export."""
    pages = _pages(lessons_in(course))
    for page in (folder / name for name in pages):
        if page.exists() and SIGNATURE.encode() not in page.read_bytes():
            raise ValueError(f"{page} was not made by seglab. Move it or choose another folder.")
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    exporter = _Exporter(raw_template=TEMPLATE, exclude_input_prompt=True)
    exporter.exclude_output_prompt = True
    exporter.log.setLevel("ERROR")  # it would warn, for every page, that plots have no alt text
    for name, notebook in pages.items():
        title = _title(notebook, name)
        clean(notebook)
        html, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
        (folder / name).write_text(html, encoding="utf-8")
    copy_missing(course / "data", folder / "data")


def _pages(lessons: list[Path]) -> dict[str, NotebookNode]:
    """The index, and each lesson between two rows of links, by the name of its page."""
    notebooks = {f"{path.stem}.html": nbformat.read(path, as_version=4) for path in lessons}
    titles = {name: _title(notebook, name) for name, notebook in notebooks.items()}
    contents = [f"- [{title}](<notebooks/{name}>)" for name, title in titles.items()]
    pages = {"index.html": new_notebook(cells=[new_markdown_cell(INDEX + "\n".join(contents))])}
    names = list(notebooks)
    for place, (name, notebook) in enumerate(notebooks.items()):
        links = ["[All lessons](../index.html)"]
        links += [f"[Previous](<{other}>)" for other in names[:place][-1:]]
        links += [f"[Next](<{other}>)" for other in names[place + 1 :][:1]]
        top, bottom = (new_markdown_cell(" · ".join(links)) for _ in range(2))
        notebook.cells = [top, *notebook.cells, bottom]
        pages[f"notebooks/{name}"] = notebook
    return pages


def _title(notebook: NotebookNode, otherwise: str) -> str:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, flags=re.MULTILINE)
    return heading[1] if heading else otherwise
