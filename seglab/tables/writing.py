"""Write a file so that a failure part-way leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block ends without error.

    >>> with TemporaryDirectory() as folder:
    ...     with replacing(Path(folder, "note.txt")) as draft:
    ...         _ = draft.write_text("done", encoding="utf-8")
    ...     Path(folder, "note.txt").read_text(encoding="utf-8")
    'done'
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder. Add a file name.")
    # Beside the target, because a rename is atomic only within one file system.
    with TemporaryDirectory(dir=target.parent, prefix=".seglab-") as folder:
        draft = Path(folder, target.name)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
