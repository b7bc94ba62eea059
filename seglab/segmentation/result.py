"""The `Segmentation` that `segment` returns and `load` brings back."""

import os
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, Self

import pandas as pd

from seglab.analysis.profiles import markers
from seglab.analysis.verdict import MEANINGS
from seglab.columns.checks import Table
from seglab.segmentation import page, placing, workbook
from seglab.segmentation.saved import Model, read_model, write_model
from seglab.tables.sources import Source

TOTAL = "All"
FilePath = str | os.PathLike[str]


class Segmentation:
    """Segments, the verdict on them, and the rule that places new customers.

    Segments are numbered from 0, largest first. Show the object for a summary.

    >>> from seglab import segment
    >>> table = pd.DataFrame({"id": range(8), "age": [20, 21, 22, 23, 24, 60, 61, 62]})
    >>> result = segment(table, k=2)
    >>> result.labels.tolist(), result.names
    ([0, 0, 0, 0, 0, 1, 1, 1], {0: 'Low age', 1: 'High age'})
    """

    def __init__(
        self,
        model: Model,
        labels: pd.Series | None = None,
        ids: pd.Series | None = None,
    ) -> None:
        self.model, self._labels, self._ids = model, labels, ids

    @property
    def k(self) -> int:
        """The number of segments."""
        return len(self.model.segments)

    @property
    def method(self) -> str:
        """One of "kmeans", "hierarchical", "latent_class" and "som"."""
        return self.model.method

    @property
    def verdict(self) -> str:
        """One of "natural", "reproducible" and "constructed"."""
        return self.model.verdict

    @property
    def reasons(self) -> list[str]:
        """What the verdict means, its grounds, and why this k was chosen."""
        return [MEANINGS[self.verdict], *self.model.reasons]

    @property
    def notes(self) -> list[str]:
        """How the segments were made, including any sampling."""
        return list(self.model.notes)

    @property
    def labels(self) -> pd.Series:
        """Each row's segment, on the input's index. A loaded segmentation has no rows."""
        if self._labels is None:
            raise ValueError("A saved segmentation holds no customers. Use assign(data).")
        return self._labels.copy(deep=False)

    @property
    def names(self) -> dict[int, str]:
        """Each segment's name: `labels.map(names)` names the rows."""
        return {number: segment.name for number, segment in enumerate(self.model.segments)}

    @property
    def segments(self) -> pd.DataFrame:
        """A row for each segment: `name`, `size`, `share`, `stability` and its `markers`."""
        total = sum(segment.size for segment in self.model.segments)
        rows = [
            (s.name, s.size, s.size / total, s.stability, markers(self.model.profile, number))
            for number, s in enumerate(self.model.segments)
        ]
        columns = ["name", "size", "share", "stability", "markers"]
        return pd.DataFrame(rows, columns=columns).rename_axis("segment")

    @property
    def evidence(self) -> pd.DataFrame:
        """A row for each k that was tried. `plots.evidence(result)` draws it."""
        table = pd.DataFrame(self.model.evidence).set_index("k")
        table = table[[*table.columns.drop("verdict"), "verdict"]]
        table = table.astype(dict.fromkeys(table.columns[:-1], float))
        return table if self.method == "latent_class" else table.drop(columns="bic")

    @property
    def decisions(self) -> pd.DataFrame:
        """A row for each column of the data: its role, its treatment and how to override them."""
        return self.model.preparation.decisions

    @property
    def recipe(self) -> dict[str, Any]:
        """How the data was read and summarised, which `assign` replays. Empty for a plain table."""
        return asdict(self.model.recipe) if self.model.recipe else {}

    def profile(self) -> pd.DataFrame:
        """Means in original units and shares of categories: a column a segment, then "All".

        >>> from seglab import segment
        >>> segment(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2).profile()
             Low age  High age   All
        age     22.0      61.0  37.6
        """
        traits = self.model.profile
        rows = [[*trait.by_segment, trait.overall] for trait in traits]
        return pd.DataFrame(rows, [t.label for t in traits], [*self.names.values(), TOTAL], float)

    def contrasts(self) -> pd.DataFrame:
        """The profile as standard deviations from the overall mean; `plots.profile` draws it."""
        traits = self.model.profile
        rows = [trait.contrasts for trait in traits]
        return pd.DataFrame(rows, [trait.label for trait in traits], [*self.names.values()])

    def rename(self, mapping: Mapping[Any, str]) -> Self:
        """Rename segments, given by number or by current name. Changes this object and returns it.

        >>> from seglab import segment
        >>> segment(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2).rename({1: "Retired"}).names
        {0: 'Low age', 1: 'Retired'}
        """
        if not hasattr(mapping, "items"):
            raise ValueError(f"Give the names by segment, as in {{0: 'Loyal'}}, not {mapping!r}.")
        names = self.names
        number_of: dict[Any, int] = {key: n for n, name in names.items() for key in (n, name)}
        for key, name in mapping.items():
            if key not in number_of:
                raise ValueError(f"There is no segment {key!r}. The segments are {self.names}.")
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"A segment's name must be text, not {name!r}.")
            names[number_of[key]] = name
        if len({*names.values(), TOTAL}) <= self.k:
            raise ValueError(f"Names must differ from each other and from {TOTAL!r}: {names}.")
        renamed = [replace(s, name=names[n]) for n, s in enumerate(self.model.segments)]
        self.model = replace(self.model, segments=renamed)
        return self

    def assign(self, new: Source | Table) -> pd.DataFrame:
        """Place each row of a table or file in a segment. Columns are matched by name.

        Returns the id, `segment`, `segment_name`, `distance` from the segment's centre, and
        three flags: `far` from any segment, `unseen` categories (new, or too rare to have been
        kept), and the number of values that were `missing` or unseen and so played no part.

        >>> from seglab import segment
        >>> result = segment(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2)
        >>> result.assign(pd.DataFrame({"age": [21, 140]}))[["segment", "far"]]
           segment    far
        0        0  False
        1        1   True
        """
        return placing.assign(self.model, new)

    def save(self, path: FilePath) -> None:
        """Write JSON that `load` reads: the rule and the summaries, but no row and no id."""
        write_model(self.model, path)

    def to_html(self, path: FilePath, *, title: str = "Customer segments") -> None:
        """Write a report as one page that needs no network. It lists no customers."""
        page.write_report(self, path, title)

    def to_excel(self, path: FilePath) -> None:
        """Write a workbook: the summary, profile, members (unless loaded), evidence and columns."""
        workbook.write_workbook(self, self._labels, self._ids, path)

    def __repr__(self) -> str:
        lines = [f"{self.k} {self.verdict} segments", *self.reasons, *self.notes]
        sizes = [
            f"{s.Index}  {s.name}: {s.size:,} ({s.share:.0%}), stability {s.stability:.2f}"
            for s in self.segments.itertuples()
        ]
        profile = self.profile().set_axis([*range(self.k), TOTAL], axis=1)
        table = profile.to_string(float_format=page.as_figure)
        return "\n".join([*(textwrap.fill(line, 96) for line in lines), "", *sizes, "", table])

    def _repr_html_(self) -> str:
        return page.summary(self)


def load(path: FilePath) -> Segmentation:
    """Read a file written by `Segmentation.save`. Nothing in it is run as code.

    >>> import pathlib, tempfile
    >>> from seglab import segment
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "segments.json")
    ...     segment(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2).save(path)
    ...     load(path).assign(pd.DataFrame({"age": [58]}))["segment_name"].tolist()
    ['High age']
    """
    return Segmentation(read_model(path))
