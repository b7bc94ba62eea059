"""Categories and ticks, recognised again however next month's file happens to spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from seglab.columns.checks import factorize
from seglab.fast.arrays import Floats

FEW_ROWS = 5  # nothing that describes fewer rows than this is kept, for it could point to a person
MOST_OPTIONS = 40
SYNONYMS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
PLAIN_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---")
# Qualtrics joins ticks with a bare comma, so that an option may hold a comma and a space.
JOINS = (";", r"\|", r"\r?\n", ",(?! )", ",")
UNTICKED = ("", "0", "-", "-99", "n/a", "nein", "non", "off", "unchecked", "not selected")
WRAPPING = " []{}'\""


@dataclass(frozen=True)
class Category:
    """A column's common levels, most common first. Any other value counts as missing.

    With a `source`, it is a tick: the second level where that column holds the `option`, or (for a
    tick box, which has none) anything but a blank or a no.

    >>> Category("member", ("No", "Yes")).values(pd.Series([True, " no", "maybe"])).tolist()
    [1.0, 0.0, nan]
    >>> Category("app", ("no", "yes"), "uses", "App").values(pd.Series(["Web; App", None])).tolist()
    [1.0, 0.0]
    """

    name: str
    levels: tuple[str, ...]
    source: str | None = None
    option: str | None = None

    def values(self, column: pd.Series) -> Floats:
        """Each row's position in `levels`, or NaN."""
        codes, given = factorize(column, sort=False)
        if self.source is not None:
            return np.array([*map(self._is_ticked, given), False], dtype=float).take(codes)
        position = {level_key(level): place for place, level in enumerate(self.levels)}
        exactly = {level: place for place, level in enumerate(self.levels)}
        places = [exactly.get(as_text(v), position.get(level_key(v), np.nan)) for v in given]
        return np.array([*places, np.nan]).take(codes)

    def _is_ticked(self, value: object) -> bool:
        if self.option is None:
            return level_key(value) not in UNTICKED
        edge = f"[{re.escape(WRAPPING)}]*"
        alone = rf"(^|[;,|]){edge}{re.escape(label_key(self.option))}{edge}($|[;,|])"
        return bool(re.search(alone, label_key(as_text(value).replace("\n", ";"))))


def enough_rows(n_rows: int) -> int:
    """How many rows must share a value before it may be named."""
    return min(FEW_ROWS, max(2, n_rows // 10))


def tally(values: Iterable[object], counts: Iterable[int]) -> Counter[str]:
    """How often each label occurs, under its commonest spelling. Blanks are left out.

    >>> tally(["north", "North.", "1.1", "1.10", " "], [1, 9, 2, 3, 4])
    Counter({'North.': 10, '1.10': 3, '1.1': 2})
    """
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for value, count in sorted(zip(values, counts, strict=True), key=lambda pair: -pair[1]):
        # In a code, every character counts.
        if (label := as_text(value)) and count:
            key = label if re.search(r"\d", label) and " " not in label else level_key(value)
            totals[spellings.setdefault(key, label)] += int(count)
    return totals


def count_labels(column: pd.Series) -> Counter[str]:
    """The `tally` of a column."""
    codes, given = factorize(column, sort=False)
    return tally(given, np.bincount(codes + 1, minlength=len(given) + 1)[1:])


def common(counts: Counter[str], n_rows: int) -> tuple[str, ...]:
    """The labels that enough rows share, most common first."""
    return tuple(label for label, count in counts.most_common() if count >= enough_rows(n_rows))


def listed_options(counts: Counter[str], n_rows: int, *, is_known: bool = False) -> tuple[str, ...]:
    """The options of a column whose cells list several ticks; none if it is no such column.

    In a list, what follows a comma also turns up in front. In "Leeds, UK" it does not.

    >>> listed_options(Counter({"Web, App": 5, "App": 4, "Web": 1}), 10)
    ('App', 'Web')
    """
    for join in JOINS:
        leading, following = Counter[str](), Counter[str]()
        for (first, *rest), count in zip(_split(counts, join), counts.values(), strict=True):
            leading[first] += count
            following.update(dict.fromkeys(rest, count))
        ticks = tally(*zip(*(leading + following).items(), strict=True))
        shared = common(ticks, n_rows)
        options = tuple(option for option in shared if ticks[option] < n_rows)
        moves = sum(count for option, count in following.items() if option in leading)
        is_ranking = all(ticks[option] == counts.total() for option in shared)
        is_list = moves >= max(enough_rows(n_rows), following.total() / 3) and not is_ranking
        is_closed = sum(ticks[option] for option in shared) >= 0.8 * ticks.total()
        if is_list and is_closed and len(options) <= MOST_OPTIONS:
            return options
        if is_known and (following or join == JOINS[-1]):
            return options
    return ()


def _split(counts: Counter[str], join: str) -> Iterator[list[str]]:
    """Each cell's options. Parts that only ever occur together are one option with a comma."""
    cells = [[part.strip(WRAPPING) for part in re.split(join, cell)] for cell in counts]
    parts = Counter(part for cell in cells for part in cell)
    pairs = Counter(pair for cell in cells for pair in pairwise(cell))
    for cell in cells:
        options = cell[:1]
        for before, part in pairwise(cell):
            is_one = join == "," and pairs[before, part] == parts[before] == parts[part]
            options.append(f"{options.pop()}, {part}" if is_one else part)
        yield options


def label_key(label: str) -> str:
    """What is left of a label without its letter case, spacing and typography.

    >>> label_key(" Self-Employed. ") == label_key("self–employed")
    True
    """
    plain = unicodedata.normalize("NFKC", label).translate(PLAIN_PUNCTUATION).casefold()
    return re.sub(r"(?<=[^\W\d])\.$", "", " ".join(plain.split()))


def level_key(value: object) -> str:
    """One spelling for a value, whether it was read as text, a number or a boolean.

    >>> {level_key(value) for value in (1, 1.0, "01", " +1", True, "Yes")}
    {'1'}
    """
    text = label_key(as_text(value))
    try:
        return as_text(float(text))
    except ValueError:
        return SYNONYMS.get(text, text)


def as_text(value: object) -> str:
    """A value as a level is written."""
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value).strip()
