"""Open JupyterLab on the course, at its first lesson."""

import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyterlab.labapp import LabApp

from seglab.course.folders import lessons_in
from seglab.course.refresh import WIDGET_VIEW


def serve(folder: Path, *, port: int | None = None, browser: bool = True) -> None:
    """Serve `folder` to this computer alone, behind Jupyter's token, until interrupted."""
    options = [
        "--ServerApp.ip=127.0.0.1",
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/notebooks/{quote(lessons_in(folder)[0].name)}",
        f"--ContentsManager.pre_save_hook={__name__}.save_labs_as_stills",
        "--allow-root",  # in a container, root is often the only user
    ]
    if port is not None:
        options.append(f"--port={port}")
    if not browser:
        options.append("--no-browser")
    # If it fails, the lessons compile for themselves and show why.
    command = [sys.executable, "-P", "-m", "seglab.course.warm_up"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as compiling:
        try:
            LabApp.initialize_server(options).start()
        finally:
            compiling.terminate()


def save_labs_as_stills(model: dict[str, Any], **_: Any) -> None:
    """Jupyter's hook before a save. Reopened without its kernel, a live lab would be an error."""
    if model.get("type") == "notebook":
        for cell in model["content"]["cells"]:
            for output in cell.get("outputs", []):
                if "image/png" in output.get("data", {}):
                    output["data"].pop(WIDGET_VIEW, None)
