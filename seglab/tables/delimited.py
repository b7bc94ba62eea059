"""Split CSV, TSV and space-aligned text into a grid of cells, leaving nothing out."""

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from seglab.tables.cells import HEAD_ROWS, Grid, too_many_cells

MAX_COLUMNS = 16_384
LARGE_FILE_BYTES = 150_000_000
DIALECT_ROWS = 20


class DelimitedText:
    """UTF-8 text, to be split at `sep` or at the separator that its first lines use."""

    def __init__(self, text: bytes, sep: str | None) -> None:
        import clevercsv

        head = _head(text)
        if sep is None:
            start = "\n".join(head[:DIALECT_ROWS])
            dialect = clevercsv.Detector().detect(start, delimiters=",;\t| ")
            if dialect is None:
                raise ValueError('Cannot tell what separates the columns. Say so, as in sep=";".')
            sep = dialect.delimiter or "\t"  # there is none in a file of one column
        self.aligned = sep == " "
        if self.aligned:
            text, sep = _close_gaps(text, head)
            head = _head(text)
        self.width = max([1, *map(len, csv.reader(head, delimiter=sep))])
        if self.width > MAX_COLUMNS:
            raise ValueError(f"The file has {self.width:,} columns; the limit is {MAX_COLUMNS:,}.")
        self.sep, self.quoted = sep, b'"' in text
        ends = [end for end in (b"\n", b"\r") if self.quoted and end in text]
        self.line_breaks = max((text.count(end, 0, -2) for end in ends), default=0)
        self.text: bytes | Path = text

    def use_file(self, path: Path) -> None:
        """Parse a large text from the file that holds it, so that it is not in memory twice."""
        if not self.aligned and path.stat().st_size > LARGE_FILE_BYTES:
            self.text = path

    def grid(self) -> Grid:
        """Split the text into cells."""
        try:
            columns = self._parse(self.text)
        except pa.ArrowInvalid:
            columns = self._parse_uneven_rows()
        if len(columns[0]) <= self.line_breaks:
            _check_quotes(columns, self.sep)
        return Grid(columns, " " if self.aligned else self.sep)

    def _parse(self, text: bytes | Path, on_uneven_row: Any = None) -> list[pa.ChunkedArray]:
        names = [str(number) for number in range(self.width)]
        with pa.OSFile(str(text)) if isinstance(text, Path) else pa.BufferReader(text) as stream:
            return arrow_csv.read_csv(
                stream,
                # Arrow numbers the uneven rows only when it reads on one thread.
                arrow_csv.ReadOptions(column_names=names, use_threads=on_uneven_row is None),
                arrow_csv.ParseOptions(
                    delimiter=self.sep,
                    newlines_in_values=self.quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_uneven_row,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ).columns

    def _parse_uneven_rows(self) -> list[pa.ChunkedArray]:
        """Arrow sets rows of another length aside. They are padded, parsed and put back."""
        fitted: dict[int, str] = {}
        lengths: list[int] = []
        too_long: list[int] = []

        def set_aside(row: Any) -> str:
            extra = row.actual_columns - self.width
            if extra > 0 and not row.text.endswith(self.sep * extra):
                too_long.append(row.number)
                return "error"
            fitted[row.number - 1] = (
                row.text[:-extra] if extra > 0 else row.text + self.sep * -extra
            )
            lengths.append(row.actual_columns)
            return "skip"

        try:
            columns = self._parse(self.text, set_aside)
            padded = self._parse("\n".join([*fitted.values(), ""]).encode())
        except pa.ArrowInvalid as error:
            if too_long:
                raise too_many_cells(too_long[0]) from None
            if "UTF8" in str(error):
                raise ValueError(
                    'Only part of the file is UTF-8. Name its encoding, as in encoding="cp1252".'
                ) from None
            raise ValueError(
                f"The file is not valid CSV; look for a quotation mark left open. {error!s:.200}"
            ) from None

        n_even = len(columns[0])
        uneven = np.zeros(n_even + len(fitted), dtype=bool)
        uneven[list(fitted)] = True
        order = np.where(uneven, n_even + uneven.cumsum(), (~uneven).cumsum()) - 1
        for number, cells in enumerate(padded):
            cells = pc.if_else(np.greater(lengths, number), cells, None)
            columns[number] = pa.chunked_array(columns[number].chunks + cells.chunks).take(order)
        return columns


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
    uneven = len(set(words[below_title:])) > 1
    if uneven and (words[-1] == 1 or wide_gaps.search(lines[below_title].strip())):
        return b"\n".join(wide_gaps.sub(b"\t", line.strip()) for line in lines), "\t"
    return b"\n".join(b" ".join(line.split()) for line in lines), " "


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
