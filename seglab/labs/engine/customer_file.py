"""The controls that turn a file, given by path or by upload, into a table of customers."""

import io
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd

from seglab.columns.kinds import judge_table
from seglab.columns.preparation import with_text_names
from seglab.labs.engine.controls import choice, half_row
from seglab.labs.engine.upload import Upload
from seglab.tables.names import match_names, meaning, name_words
from seglab.tables.reading import read_table
from seglab.tables.recipe import ReadingNote
from seglab.tables.rfm import rfm


class CustomerFile:
    """Holds a path, an upload or a table. `on_upload` is called when a new file has arrived.

    >>> log = pd.DataFrame({"who": ["Ann", "Ann"], "day": "2024-01-05", "paid": [3.0, 4.0]})
    >>> file = CustomerFile(log, {"customer": "who", "date": "day", "amount": "paid"}, print)
    >>> file.customers()["monetary"].to_dict()
    {'Ann': 7.0}
    """

    def __init__(
        self, source: Any, purchases: Mapping[str, str] | None, on_upload: Callable[[], None]
    ) -> None:
        is_path = isinstance(source, str | Path)
        self._given = None if is_path else source
        self.name = "your table"
        self.notes: list[str] = []  # what the reader left out or changed
        self._named, self._on_upload = dict(purchases or {}), on_upload
        self._table: pd.DataFrame | None = None
        self._customers: dict[tuple[str, ...], pd.DataFrame] = {}
        self._is_first = True

        self.path = widgets.Text(
            str(source) if is_path else "", continuous_update=False, **half_row("File")
        )
        self.path.placeholder = "Type a path and press Enter"
        self.path.observe(lambda _: self.forget(), "value")
        self.upload = Upload(self._take)
        self.is_log = choice("Each row is", {"A customer": False, "A purchase": True})
        self.roles = {role: choice(role.title(), [""]) for role in ("customer", "date", "amount")}
        self.controls = [self.path, self.upload, self.is_log, *self.roles.values()]

    def customers(self) -> pd.DataFrame:
        """The table, or its `rfm` if it is a log; the same object while the settings stay."""
        if self._table is None:
            table = self._read()
            self._offer(table)
            self._table = table
        customer, *others = self.roles.values()
        customer.layout.visibility = None if self.is_log.value else "hidden"  # keeps its half row
        for picker in others:
            picker.layout.display = None if self.is_log.value else "none"
        if not self.is_log.value:
            return self._table
        names = {role: picker.value for role, picker in self.roles.items()}
        if (key := tuple(names.values())) not in self._customers:
            self._customers = {key: rfm(self._table, **names)}
        return self._customers[key]

    def forget(self) -> None:
        """Have the file read afresh when it is next needed."""
        self._table, self._customers = None, {}

    def _read(self) -> pd.DataFrame:
        source = self._given
        if path := self.path.value.strip().strip("\"'"):  # Windows copies a path with quotes
            source, self.name, self._given = path, Path(path).name, None
        elif source is None:
            raise ValueError("Type the path of a file and press Enter, or upload one.")
        self.notes = []
        if isinstance(source, str | io.BytesIO):
            if isinstance(source, io.BytesIO):
                source.seek(0)
            try:
                source, self.notes = _read_with_notes(source)
            except ValueError as error:
                advice = " To pass an argument, run SegmentLab(read_table(path, ...))."
                raise ValueError(f"{self.name}: {error}{advice * ('=' in str(error))}") from None
            self._given = None  # frees an upload's bytes
        return with_text_names(source)

    def _offer(self, table: pd.DataFrame) -> None:
        """List the columns. A file counts as a log if it has those that were named for one."""
        found = match_names(self._named.values(), table.columns)
        is_log = bool(found) and len(found) == len(self._named)
        if self._is_first and self._named and not is_log:
            self._is_first = False
            raise ValueError(f"purchases names {self._named}, but there are {list(table)}.")
        self._is_first, self.is_log.value = False, is_log
        likeliest = {} if is_log else _likeliest(table)
        for role, picker in self.roles.items():
            picker.options = list(table.columns)
            picker.value = found[self._named[role]] if is_log else likeliest[role]

    def _take(self, name: str, file: io.BytesIO) -> None:
        self.forget()
        self.name, self._given = name, file
        self._on_upload()


def _read_with_notes(source: str | io.BytesIO) -> tuple[pd.DataFrame, list[str]]:
    with warnings.catch_warnings(record=True, action="always", category=ReadingNote) as caught:
        table = read_table(source)
    return table, [str(each.message) for each in caught or [] if each.category is ReadingNote]


def _likeliest(table: pd.DataFrame) -> dict[str, str]:
    """A first guess at the columns that hold a log's customer, date and amount."""
    kinds = {name: judged.kind for name, judged in judge_table(table).items()}
    merits: dict[str, Callable[[str], tuple[bool, ...]]] = {
        "customer": lambda name: (kinds[name] == "id", "customer" in name_words(name)),
        "date": lambda name: (kinds[name] == "date",),
        "amount": lambda name: (
            kinds[name] == "number",
            meaning(name) == "amount",
            table[name].dtype.kind == "f",
        ),
    }
    return {role: max(kinds, key=merit) for role, merit in merits.items()}
