"""A button that sends a file of any size to the kernel. Its browser half is upload.js.

Jupyter drops a message over 10 MiB without a word, and ipywidgets' own `FileUpload` sends a file
as one message. This one sends small pieces, each only once the last has been acknowledged.
"""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Int, Unicode

from seglab.tables.sources import MAX_FILE_BYTES


class Upload(anywidget.AnyWidget):
    """Calls `deliver(name, file)` once the whole of a file has arrived.

    >>> upload = Upload(lambda name, file: print(name, file.read()))
    >>> upload.receive(upload, {"name": "a.csv", "size": 4, "start": 0}, [b"x\\n"])
    >>> upload.receive(upload, {"name": "a.csv", "size": 4, "start": 2}, [b"1\\n"])
    a.csv b'x\\n1\\n'
    """

    _esm = Path(__file__).with_name("upload.js")

    description = Unicode("Upload a file").tag(sync=True)
    limit = Int(MAX_FILE_BYTES).tag(sync=True)

    def __init__(self, deliver: Callable[[str, io.BytesIO], None]) -> None:
        super().__init__(layout={"width": "360px"})
        self._deliver, self._file = deliver, io.BytesIO()
        self.on_msg(self.receive)

    def receive(self, _: Any, piece: dict[str, Any], buffers: list[bytes]) -> None:
        """Take the next piece of a file, and tell the browser whether it fitted on to the last."""
        if piece["start"] == 0:
            self._file = io.BytesIO()
        fits = piece["start"] == self._file.tell()
        if fits:
            self._file.writelines(buffers)
        self.send({"fits": fits})
        if fits and self._file.tell() == piece["size"]:
            file, self._file = self._file, io.BytesIO()
            file.seek(0)
            self._deliver(piece["name"], file)
