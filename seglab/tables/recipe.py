"""The record of how a file is read, and the question that is asked when the file cannot tell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Literal, Self

Choices = dict[str, dict[str, Any]]  # what the user may know, and the arguments that say so
KINDS = ("number", "date", "text", "boolean")
SEPARATORS = [None, *(chr(code) for code in range(1, 127) if chr(code) not in '"\r\n')]


@dataclass
class Recipe:
    """All that was passed to `read_table` and `rfm`, and all that they decided."""

    encoding: str | None = None
    sep: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    names: dict[str, str] = field(default_factory=dict)  # the file's own, and those given instead
    skip: list[int] = field(default_factory=list)
    keep: list[int] = field(default_factory=list)
    decimal: Literal[".", ","] | None = None
    dayfirst: bool | None = None
    century: Literal[1900, 2000] | None = None
    missing: list[str] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)
    purchases: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, record: Mapping[str, Any] | None) -> Self:
        """The recipe that a table's `attrs["read_table"]` holds; an empty one for None."""
        if not isinstance(record, Mapping | None):
            raise ValueError('like must be the attrs["read_table"] of an earlier table.')
        return cls(**{f.name: record[f.name] for f in fields(cls) if record and f.name in record})

    def check(self) -> None:
        """Refuse a setting that makes no sense."""
        rows = [self.header_row or 0, *self.skip, *self.keep]
        rules = {
            "header_row, skip and keep must be row numbers": all(
                isinstance(row, Integral) and row >= 0 for row in rows
            ),
            'sep must be one ASCII character (" " for runs of spaces)': self.sep in SEPARATORS,
            'decimal must be "." or ","': self.decimal in (None, ".", ","),
            "dayfirst must be True or False": self.dayfirst in (None, True, False),
            "century must be 1900 or 2000": self.century in (None, 1900, 2000),
            f"Each of types must be one of {KINDS} or a date format": all(
                kind in KINDS or re.search("%[a-zA-Z]", str(kind)) for kind in self.types.values()
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError(f"{broken[0]}.")

    def in_words(self) -> list[str]:
        """The recipe for a reader: each setting that has a value, and then the notes.

        >>> Recipe(sep=";", missing=["-999"], notes=["Left out row 9 as a total."]).in_words()
        ["sep=';', missing=['-999']", 'Left out row 9 as a total.']
        """
        long = ("names", "types", "purchases", "notes")
        settings = {n: v for n, v in vars(self).items() if n not in long and v not in (None, [])}
        lines = [", ".join(f"{name}={value!r}" for name, value in settings.items())]
        for kind in dict.fromkeys(self.types.values()):
            lines.append(
                f"Read as {kind}: {', '.join(n for n in self.types if self.types[n] == kind)}."
            )
        if self.purchases:
            log = "Purchases of {amount} on {date} were summed up by {customer}, as of {as_of}."
            lines.append(log.format_map(self.purchases))
        return [line for line in lines + self.notes if line]


class ReadingNote(UserWarning):
    """Says what `read_table` left out or read as missing.

    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=ReadingNote):
    ...     warnings.warn("Left out row 9 as a total.", ReadingNote)
    """


class ReadingQuestion(ValueError):
    """A file can be read in more than one way, or holds something that only its owner can explain.

    `choices` maps each possible answer, in words, to the arguments of `read_table` that give it.
    `row` (counted from 1) and `column` say where, if the question is about one place.

    >>> from io import StringIO
    >>> from seglab import read_table
    >>> try:
    ...     read_table(StringIO("id;spent\\n1;1.250\\n"))
    ... except ReadingQuestion as question:
    ...     print(question.row, question.column, list(question.choices.values()))
    2 spent [{'decimal': '.'}, {'decimal': ','}]
    """

    def __init__(
        self, problem: str, choices: Choices, row: Any = None, column: str | None = None
    ) -> None:
        super().__init__(problem, choices, row, column)
        self.problem, self.choices, self.row, self.column = problem, choices, row, column

    def __str__(self) -> str:
        answers = [
            f"{', '.join(f'{name}={value!r}' for name, value in arguments.items())} if {answer}"
            for answer, arguments in self.choices.items()
        ]
        return f"{self.problem}. Give read_table {', or '.join(answers)}."


def leaves_out(rows: Sequence[int], doubt: str, recipe: Recipe, earlier: Recipe) -> bool:
    """Whether doubtful rows are left out. Only their owner can say, now or for an earlier file."""
    first = rows[0]
    if first in recipe.keep or first in earlier.keep:
        return False
    if first in earlier.skip:
        return True
    choices: Choices = {"it is not data": {"skip": rows}, "it is data": {"keep": [first]}}
    raise ReadingQuestion(f"Row {first} {doubt}", choices, first)
