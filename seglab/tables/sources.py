"""Open a user's file: as bytes, unpacked if it is an archive, and as UTF-8 if it is text."""

import gzip
import io
import os
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from seglab.tables.recipe import ReadingQuestion, Recipe

Source = str | os.PathLike[str] | IO[Any]

MAX_FILE_BYTES = 2_000_000_000
MAX_CELLS = 100_000_000  # in formats that can pack many into few bytes
JUDGED_BYTES = 16_000_000  # the encoding is judged from these
ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
# What zipfile and gzip raise for a damaged archive, an unknown method or a password.
BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, UnicodeError)


class NoSuchFile(FileNotFoundError, ValueError):
    """A wrong path, to be caught as either kind of error."""


def existing(path: str | os.PathLike[str]) -> Path:
    """The path of a file that is there."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise NoSuchFile(f"There is no file at {file.absolute()}. Check the path.")
    return file


def read_content(source: Source) -> bytes | str:
    """The content of a path or an open file, unless it is past the size limit."""
    if isinstance(source, str | os.PathLike):
        with existing(source).open("rb") as file:
            return read_content(file)
    if not hasattr(source, "read"):
        raise ValueError(f"Expected a path or an open file, not {type(source).__name__}.")
    if isinstance(source, io.BufferedIOBase) and source.seekable():
        start = source.tell()
        check_size(source.seek(0, os.SEEK_END) - start)
        source.seek(start)
    content = source.read()
    check_size(len(content))
    if not content:
        raise ValueError("The file is empty. (If it is an open file, was it read already?)")
    return content


def check_size(n_bytes: int = 0, n_cells: int = 0) -> None:
    """Refuse a file that is past a limit."""
    if n_bytes > MAX_FILE_BYTES or n_cells > MAX_CELLS:
        limit = f"{MAX_CELLS:,} cells" if n_cells > MAX_CELLS else f"{MAX_FILE_BYTES / 1e9:g} GB"
        raise ValueError(
            f"Unpacked, the file is larger than the limit of {limit}. Export fewer rows or "
            "columns, or load it yourself and pass the DataFrame."
        )


def unpack(content: bytes, recipe: Recipe, earlier: Recipe) -> bytes:
    """The file inside a gzip or zip archive. Anything else, a workbook too, comes back as it is."""
    try:
        if content.startswith(GZIP):
            with gzip.open(io.BytesIO(content)) as file:
                check_size(file.seek(MAX_FILE_BYTES + 1))  # counts the bytes without keeping them
            return gzip.decompress(content)
        if content.startswith(ZIP):
            with open_zip(content) as archive:
                if not any(name.startswith(("xl/", "mimetype")) for name in archive.namelist()):
                    member = archive.getinfo(_choose_member(archive.namelist(), recipe, earlier))
                    check_size(member.file_size)
                    with archive.open(member) as file:
                        return file.read(member.file_size)
    except BAD_ARCHIVE as error:
        raise ValueError(
            f"The file is not a readable workbook or archive ({error}). Remove any password, and "
            "save it again."
        ) from None
    return content


def open_zip(content: bytes) -> zipfile.ZipFile:
    """An archive in memory. Unlike `BytesIO`, Arrow reports a bad offset as a file would."""
    return zipfile.ZipFile(pa.BufferReader(content))


def _choose_member(paths: list[str], recipe: Recipe, earlier: Recipe) -> str:
    files = [path for path in paths if not path.endswith("/") and not Path(path).match(".*")]
    if not files:
        raise ValueError("The archive is empty.")
    if len(files) == 1:
        return files[0]
    if (chosen := recipe.sheet or earlier.sheet) not in files:
        choices = {f"{file} is the table": {"sheet": file} for file in files[:20]}
        raise ReadingQuestion("The archive holds several files", choices)
    recipe.sheet = chosen
    return str(chosen)


def to_utf8(content: bytes | str, recipe: Recipe, earlier: Recipe) -> bytes:
    """The text as UTF-8. Its own encoding goes into the recipe."""
    import chardet

    if isinstance(content, str):
        return content.removesuffix("\x1a").encode()
    content = content.removesuffix(b"\x1a")  # DOS ends a file with Ctrl-Z
    if recipe.encoding is None:
        found = chardet.detect(content, max_bytes=JUDGED_BYTES)["encoding"]
        if found is None:
            raise ValueError(
                "The file is neither text nor a format that seglab reads. Save it as CSV, or pass "
                "encoding=."
            )
        recipe.encoding = found.lower()
        if _is_code_page(found):  # which a file can only suggest, where it proves Unicode
            recipe.encoding = earlier.encoding if _is_code_page(earlier.encoding) else found.lower()
            recipe.notes.append(
                f"Read as {recipe.encoding}; if letters look wrong, pass encoding=."
            )
        elif recipe.encoding in ("ascii", "utf-8", "utf-8-sig"):
            recipe.encoding = "utf-8"
            return content
    try:
        return content.decode(str(recipe.encoding)).encode()
    except (ValueError, LookupError) as error:
        raise ValueError(
            f"The file cannot be read as {recipe.encoding} ({error}). Save it as UTF-8, or name "
            'its encoding, as in encoding="cp1251".'
        ) from None


def _is_code_page(encoding: str | None) -> bool:
    return encoding is not None and not encoding.lower().startswith(("utf", "ascii"))
