"""Open a user's file as bytes or UTF-8 text, and the grid of text cells that it becomes."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

Source = str | os.PathLike[str] | IO[Any]

MAX_FILE_BYTES = 2_000_000_000
HEAD_ROWS = 40  # the header is looked for in these
JUDGED_BYTES = 16_000_000  # the encoding is judged from these
# A few accented letters cannot tell one old code page from another, so only one is on offer.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@dataclass
class Grid:
    """Position 0 of a column is the file's row 1. A cell is null where its row ended early."""

    columns: list[pa.ChunkedArray]
    sep: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def row(self, position: int) -> list[str]:
        """One row's cells, without the spaces around them."""
        return [(column[position].as_py() or "").strip() for column in self.columns]


def read_bytes(source: Source) -> bytes | str:
    """The content of a path or an open file, unless it is past the size limit."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            raise NoSuchFile(f"There is no file at {path.absolute()}. Check the path.")
        with path.open("rb") as file:
            return read_bytes(file)
    if not hasattr(source, "read"):
        raise ValueError(f"Expected a path or an open file, not {type(source).__name__}.")
    if isinstance(source, io.BufferedIOBase) and source.seekable():
        start = source.tell()
        _check_size(source.seek(0, os.SEEK_END) - start)
        source.seek(start)
    content = source.read()
    _check_size(len(content))
    if not content:
        raise ValueError("The file is empty. (If it is an open file, was it read already?)")
    return content


class NoSuchFile(FileNotFoundError, ValueError):
    """A wrong path, to be caught as either kind of error."""


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(
            f"The file is larger than the limit of {MAX_FILE_BYTES / 1e9:g} GB. Export fewer "
            "rows or columns, or load it yourself and pass the DataFrame."
        )


def to_utf8(content: bytes | str, encoding: str | None) -> tuple[bytes, str | None]:
    """Return the text as UTF-8, and the encoding that it came in."""
    import chardet

    if isinstance(content, str):
        return content.encode(), None
    if encoding is None:
        found = chardet.detect(content, max_bytes=JUDGED_BYTES, include_encodings=ENCODINGS)
        encoding = found["encoding"]
        if encoding is None:
            raise ValueError(
                "The file is neither text nor a workbook. Save it as CSV, or pass encoding=."
            )
        if encoding.lower() in ("ascii", "utf-8", "utf-8-sig"):
            return content, "utf-8"
    try:
        return content.decode(encoding).encode(), encoding.lower()
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file cannot be read as {encoding} ({error}). Save it as UTF-8, or name its "
            'encoding, as in encoding="cp1251".'
        ) from None


def too_many_cells(row: int) -> ValueError:
    """The error for a row whose values cannot be matched to the columns."""
    return ValueError(
        f"Row {row} has more cells than the header. Put quotation marks around any value that "
        "contains the separator, or pass sep= or header_row= if either was misjudged."
    )
