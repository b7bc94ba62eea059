"""From a file to a grid of text cells, with nothing interpreted and nothing left out."""

import csv
import io
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

Source = str | os.PathLike[str] | IO[Any]

MAX_FILE_BYTES = 2_000_000_000
MAX_COLUMNS = 16_384
HEAD_ROWS = 40  # the header is looked for in these
DIALECT_ROWS = 20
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
    if source.seekable() and not isinstance(source, io.TextIOBase):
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
        found = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)
        encoding = found["encoding"]
        if encoding is None:
            raise ValueError("The file is neither text nor a workbook. Save it as CSV or xlsx.")
        if encoding.lower() in ("ascii", "utf-8", "utf-8-sig"):
            return content, "utf-8"
    try:
        return content.decode(encoding).encode(), encoding.lower()
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file cannot be read as {encoding} ({error}). Save it as UTF-8, or name its "
            'encoding, as in encoding="cp1251".'
        ) from None


def text_grid(text: bytes, sep: str | None) -> Grid:
    """Split UTF-8 text at `sep`, or at the separator that its first lines use."""
    import clevercsv

    head = _head(text)
    if sep is None:
        dialect = clevercsv.Detector().detect("\n".join(head[:DIALECT_ROWS]), delimiters=",;\t| ")
        if dialect is None:
            raise ValueError('Cannot tell what separates the columns. Say so, as in sep=";".')
        sep = dialect.delimiter or "\t"  # there is none in a file of one column
    aligned = sep == " "
    if aligned:
        text, sep = _close_gaps(text, head)
        head = _head(text)
    width = max([1, *map(len, csv.reader(head, delimiter=sep))])
    if width > MAX_COLUMNS:
        raise ValueError(f"The file has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    columns = _split(text, sep, width)
    if b'"' in text and len(columns[0]) <= max(text.count(b"\n", 0, -1), text.count(b"\r", 0, -2)):
        _check_quotes(columns, sep)
    return Grid(columns, " " if aligned else sep)


def _head(text: bytes) -> list[str]:
    start = text[: csv.field_size_limit()].replace(b"\0", b"")
    return [line.decode("utf-8-sig", "ignore") for line in start.splitlines()[:HEAD_ROWS]]


def _close_gaps(text: bytes, head: list[str]) -> tuple[bytes, str]:
    """Put one separator in each gap of a table that is aligned with spaces."""
    words = [len(re.findall(r'"[^"]*"|\S+', line)) for line in head]
    while words and not words[-1]:
        words.pop()
    below_title = len(words) - words[::-1].index(0) if 0 in words[:6] else 0
    lines = text.splitlines()
    # Where names or values have spaces of their own, only wider gaps can separate columns.
    wide_gaps = re.compile(rb"\s{2,}|\t")
    if (
        len(set(words[below_title:])) > 1
        and words
        and (words[-1] == 1 or wide_gaps.search(lines[below_title].strip()))
    ):
        return b"\n".join(wide_gaps.sub(b"\t", line.strip()) for line in lines), "\t"
    return b"\n".join(b" ".join(line.split()) for line in lines), " "


def _split(text: bytes, sep: str, width: int) -> list[pa.ChunkedArray]:
    """Parse rows of `width` cells. Arrow sets shorter ones aside; they are padded and put back."""
    short_rows: dict[int, bytes] = {}
    lengths: list[int] = []
    long_rows: list[int] = []

    def set_aside(row: Any) -> str:
        extra = row.actual_columns - width
        if extra > 0 and not row.text.endswith(sep * extra):
            long_rows.append(row.number)
            return "error"
        fitted = row.text[:-extra] if extra > 0 else row.text + sep * -extra
        short_rows[row.number - 1] = fitted.encode()
        lengths.append(row.actual_columns)
        return "skip"

    def parse(rows: bytes, handler: Any) -> list[pa.ChunkedArray]:
        names = [str(number) for number in range(width)]
        return arrow_csv.read_csv(
            pa.BufferReader(rows if rows.endswith(b"\n") or len(rows) > 1e6 else rows + b"\n"),
            # Arrow numbers the rows that it sets aside only when it reads on one thread.
            arrow_csv.ReadOptions(column_names=names, use_threads=handler is None),
            arrow_csv.ParseOptions(
                delimiter=sep,
                newlines_in_values=b'"' in rows,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns

    with suppress(pa.ArrowInvalid):
        return parse(text, None)
    try:
        columns = parse(text, set_aside)
        if not short_rows:
            return columns
        padded = parse(b"\n".join(short_rows.values()), None)
    except pa.ArrowInvalid as error:
        if long_rows:
            raise too_many_cells(long_rows[0]) from None
        raise ValueError(
            f"The file is not valid CSV; look for a quotation mark left open. {error!s:.200}"
        ) from None

    is_short = np.zeros(len(columns[0]) + len(short_rows), dtype=bool)
    is_short[list(short_rows)] = True
    order = np.where(is_short, len(columns[0]) + is_short.cumsum(), (~is_short).cumsum()) - 1
    for number, cells in enumerate(padded):
        cells = cells.take(pa.array(np.arange(len(cells)), mask=np.less_equal(lengths, number)))
        columns[number] = pa.chunked_array(columns[number].chunks + cells.chunks).take(order)
    return columns


def too_many_cells(row: int) -> ValueError:
    """The error for a row whose values cannot be matched to the columns."""
    return ValueError(
        f"Row {row} has more cells than the header. Put quotation marks around any value that "
        "contains the separator, or pass sep= or header_row= if either was misjudged."
    )


def _check_quotes(columns: list[pa.ChunkedArray], sep: str) -> None:
    """A quotation mark left open makes one cell of all the rows up to the next mark."""
    for column in columns:
        cells = pc.utf8_rtrim(column, "\r\n").fill_null("")
        breaks = np.maximum(*(np.asarray(pc.count_substring(cells, end)) for end in "\r\n"))
        if not breaks.any():
            continue
        # In an address or a remark that runs over several lines, a space follows each comma.
        bare = np.subtract(pc.count_substring(cells, sep), pc.count_substring(cells, sep + " "))
        swallows = (breaks > 0) & (bare >= 0.75 * breaks * (len(columns) - 1))
        if swallows.any():
            raise ValueError(
                f"Row {swallows.argmax() + 1} opens a quotation mark that swallows the rows after "
                "it. Close or remove the mark."
            )
