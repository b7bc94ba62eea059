"""Run a notebook afresh and store its outputs in a form that reads well without a kernel."""

import hashlib
import os
from collections import Counter
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from seglab.course.folders import EDITION
from seglab.tables.writing import replacing

CELL_TIMEOUT = 300
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    "seglab": {"edition": EDITION},
}


def refresh(path: Path, cell_timeout: int = CELL_TIMEOUT) -> None:
    """Execute, clean and replace the notebook at `path`. If a cell fails, the file is untouched."""
    notebook = nbformat.read(path, as_version=4)
    # With no folders to search, the only kernel on offer is this Python.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, kernel, timeout=cell_timeout, coalesce_streams=True, store_widget_state=False
    )
    # Under any backend but Jupyter's own, the figures would be missing.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    try:
        client.execute(cwd=path.parent, env=environment, cleanup_kc=True)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise ValueError(f"{path} did not run to the end, so it is unchanged.\n{error}") from None
    clean(notebook)
    with replacing(path, is_own=lambda _: True) as draft:
        draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def clean(notebook: NotebookNode) -> None:
    """Drop what differs from run to run or needs a live kernel. A lab keeps its still picture."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
