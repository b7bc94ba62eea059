"""A column of categories, recognised again however next month's file happens to spell them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from seglab.fast.arrays import Floats
from seglab.methods.columns import factorize
from seglab.tables.text import label_key

FEW_ROWS = 5  # nothing that describes fewer rows than this is kept, for it could point to a person
MAX_LEVELS = 100
SYNONYMS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class Category:
    """A column's common levels, most common first. Any other value counts as missing.

    >>> Category("member", ("No", "Yes")).values(pd.Series([True, " no", "maybe"])).tolist()
    [1.0, 0.0, nan]
    """

    name: str
    levels: tuple[str, ...]

    def values(self, column: pd.Series) -> Floats:
        """Each row's position in `levels`, or NaN."""
        position = {level_key(level): place for place, level in enumerate(self.levels)}
        codes, given = factorize(column, sort=False)
        places = [position.get(level_key(value), np.nan) for value in given]
        return np.array([*places, np.nan]).take(codes)


def common_levels(column: pd.Series) -> Category:
    """The levels that enough rows share.

    >>> common_levels(pd.Series(["north", "south", "South", "south", "north", "moon"], name="area"))
    Category(name='area', levels=('south', 'north'))
    """
    codes, given = factorize(column, sort=False)
    counts = np.bincount(codes + 1, minlength=len(given) + 1)[1:]
    spelling: dict[str, str] = {}
    totals: dict[str, int] = {}
    for place in np.argsort(-counts, kind="stable"):
        key = level_key(given[place])
        spelling.setdefault(key, _as_text(given[place]))
        totals[key] = totals.get(key, 0) + counts[place]
    enough = min(FEW_ROWS, max(2, len(column) // 10))
    keys = [key for key in sorted(totals, key=lambda key: -totals[key]) if totals[key] >= enough]
    return Category(str(column.name), tuple(spelling[key] for key in keys if key))


def level_key(value: object) -> str:
    """One spelling for a value, whether it was read as text, a number or a boolean.

    >>> {level_key(value) for value in (1, 1.0, "01", " +1", True, "Yes")}
    {'1'}
    """
    text = label_key(_as_text(value))
    try:
        return _as_text(float(text))
    except ValueError:
        return SYNONYMS.get(text, text)


def _as_text(value: object) -> str:
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value).strip()
