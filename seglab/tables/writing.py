"""Write a file whole or not at all, and never over one that seglab did not write."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class FileInUse(PermissionError, ValueError):
    """A file that cannot be replaced just now, to be caught as either kind of error."""


@contextmanager
def replacing(path: str | os.PathLike[str], is_own: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block ends without error.

    `is_own` tells whether a file that is already there may go.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     with replacing(Path(folder, "note.txt"), begins_with(b"done")) as draft:
    ...         _ = draft.write_text("done", encoding="utf-8")
    ...     Path(folder, "note.txt").read_text(encoding="utf-8")
    'done'
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder. Add a file name.")
    # Beside the target, so that the rename is atomic and the folder's permissions are inherited.
    draft = target.with_name(f".seglab-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists():
            _check_replaceable(target, is_own)
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except PermissionError:
        raise FileInUse(
            f"Cannot write {path}: it is open in Excel or another program, or is read-only. "
            "Close it, or choose another name."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def begins_with(mark: bytes) -> Callable[[Path], bool]:
    """A test of whether a file has `mark` near its start."""

    def has_mark(path: Path) -> bool:
        with path.open("rb") as file:
            return mark in file.read(300)

    return has_mark


def _check_replaceable(target: Path, is_own: Callable[[Path], bool]) -> None:
    if not target.is_file() or target.stat().st_size and not is_own(target):
        raise ValueError(
            f"{target} is not a file of this kind as seglab wrote it, and would be lost. Choose "
            "another name, or delete it first."
        )
    # Only Windows refuses to replace an open file. Elsewhere, Excel and LibreOffice leave a sign.
    if any(
        target.with_name(lock).exists() for lock in (f"~${target.name}", f".~lock.{target.name}#")
    ):
        raise PermissionError
