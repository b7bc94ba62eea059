"""Open JupyterLab on the course, at its first lesson."""

from pathlib import Path
from urllib.parse import quote

from jupyterlab.labapp import LabApp

from seglab.course.folders import lessons_in

# An uploaded file reaches a widget as one message, and past Jupyter's usual 10 MiB it vanishes.
LARGEST_MESSAGE = 500 * 2**20


def serve(folder: Path, *, port: int | None = None, browser: bool = True) -> None:
    """Serve `folder` to this computer alone, behind Jupyter's token, until interrupted."""
    options = [
        "--ServerApp.ip=127.0.0.1",
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/notebooks/{quote(lessons_in(folder)[0].name)}",
        "--allow-root",  # in a container, root is often the only user
    ]
    if port is not None:
        options.append(f"--port={port}")
    if not browser:
        options.append("--no-browser")
    settings = {"websocket_max_message_size": LARGEST_MESSAGE}
    LabApp.initialize_server(options, tornado_settings=settings).start()
