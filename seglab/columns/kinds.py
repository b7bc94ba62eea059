"""The one judgement of what a column is. Everything that takes a user's table asks here."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from seglab.columns import categories
from seglab.columns.categories import FEW_ROWS, Category, common, enough_rows, level_key
from seglab.columns.checks import factorize
from seglab.columns.scales import in_order, is_no_answer, is_own_value
from seglab.columns.scaling import finite_numbers
from seglab.fast.threads import in_parallel
from seglab.tables.dates import looks_like_date
from seglab.tables.names import meaning, name_key, name_words
from seglab.tables.numbers import possible_marks
from seglab.tables.recipe import ReadingQuestion
from seglab.tables.text import spread
from seglab.tables.values import kind_of, read_column

Kind = Literal[
    "number", "rating", "date", "category", "tick box", "list of ticks",
    # These say nothing that may be shown or compared.
    "id", "personal details", "free text", "about the survey", "constant", "empty",
]  # fmt: skip
USABLE = ("number", "rating", "date", "category", "tick box", "list of ticks")

USUAL_LEVELS = 12  # text with more may be people's names
MOST_STEPS = 30
CODE_LEVELS = 4  # one-digit numbers with no more values than this are codes
FEWEST_ROWS = 10  # below this, values that all differ are no evidence of anything
GLANCE = 2_000  # values that are enough to rule a kind out
FULL_NAME, EMAIL = r"[A-Z][\w.]*,? [A-Z]\w+.*", r".*\S@\S+\.\w+>?"
PHONE = r"\+?([ ().-]*\d){9,15}"
# What Qualtrics and SurveyMonkey add to each response. Five of these names prove such an export.
PAPERWORK = re.compile(
    r"(start|end|recorded)date|status|responsetype|ipaddress|progress|duration.*inseconds.*|finished"
    r"|location(latitude|longitude)|distributionchannel|userlanguage|external(data)?reference"
    r"|collectorid|customdata1|q(recaptcha|relevantid).*|.*metainfo-.*"
    r"|.*-(firstclick|lastclick|pagesubmit|clickcount|displayorder.*)"
)


@dataclass(frozen=True)
class Judgement:
    """A column's `kind`, and the column itself, as numbers or dates if its text proved to be.

    `levels` are a worded rating's steps in order, a list's options, or the common categories.
    """

    kind: Kind
    column: pd.Series
    levels: tuple[str, ...] = ()

    @property
    def has_many_levels(self) -> bool:
        """Whether its levels could be people, and so stay out of reports until asked for."""
        if len(self.levels) <= USUAL_LEVELS:
            return False
        if self.kind == "list of ticks":
            return _mostly(self.levels, FULL_NAME)
        return self.kind == "category" or not in_order(self.levels)

    def ticks(self) -> list[Category]:
        """A yes/no item for a tick box, or for each option of a list."""
        name = str(self.column.name)
        if self.kind == "list of ticks":
            return [Category(f"{name} - {each}", ("no", "yes"), name, each) for each in self.levels]
        held = level_key(self.levels[0])
        is_plain = len(held) < 3 or held in categories.label_key(name) or held.endswith("checked")
        return [Category(name if is_plain else f"{name} - {self.levels[0]}", ("no", "yes"), name)]

    def typed(self) -> Iterator[pd.Series]:
        """A usable column with a dtype that says what it is; for a list, a column an option."""
        column = self.column
        if self.kind in ("tick box", "list of ticks"):
            for tick in self.ticks():
                name = column.name if tick.name == tick.source else tick.name
                yield pd.Series(tick.values(column) > 0, column.index, name=name)
        elif self.kind in ("date", "constant"):
            yield column
        elif self.kind == "category" and column.dtype.kind not in "O":
            is_code = not {*map(level_key, self.levels)} <= {"0", "1"}
            yield column.astype("category") if is_code else column
        elif isinstance(column.dtype, pd.CategoricalDtype) and self.kind == "category":
            yield column
        elif self.levels or self.kind == "category":
            is_rating = self.kind == "rating"
            levels = self.levels if is_rating else tuple(sorted(categories.count_labels(column)))
            codes = np.nan_to_num(Category("", levels).values(column), nan=-1).astype(int)
            values = pd.Categorical.from_codes(codes, levels, ordered=is_rating)
            yield pd.Series(values, column.index, name=column.name)
        elif column.dtype.kind in "iuf":
            yield column
        else:
            yield pd.Series(finite_numbers(column), column.index, name=column.name)


def judge_table(table: pd.DataFrame, without: Collection[Any] = ()) -> dict[Any, Judgement]:
    """The judgement of each column, by name, but for those to go `without`."""
    paperwork = [name for name in table.columns if PAPERWORK.fullmatch(name_key(name))]
    columns = {name: column for name, column in table.items() if name not in without}
    found = in_parallel(judge, columns.values())
    return {
        name: Judgement("about the survey", each.column)
        if name in paperwork and len(paperwork) >= 5 and each.kind in USABLE
        else each
        for name, each in zip(columns, found, strict=True)
    }


def usable(
    table: pd.DataFrame, kinds: Collection[str] = USABLE, without: Collection[Any] = ()
) -> tuple[pd.DataFrame, dict[Any, Kind]]:
    """The columns of the given kinds, `typed`; and the kind of each that was left out.

    >>> table = pd.DataFrame({"id": range(4), "uses": ["Web;App", "App", "Web;App", None]})
    >>> kept, left_out = usable(table)
    >>> kept.sum().to_dict(), left_out
    ({'uses - App': 3, 'uses - Web': 2}, {'id': 'id'})
    """
    judged = judge_table(table, without)
    parts = [part for each in judged.values() if each.kind in kinds for part in each.typed()]
    kept = pd.concat(parts, axis=1) if parts else table.iloc[:, :0]
    return kept, {name: each.kind for name, each in judged.items() if each.kind not in kinds}


def as_quantity(typed: pd.Series) -> pd.Series | None:
    """A `typed` column as floats: ranks for a rating, days for a date. None for a category."""
    if not isinstance(typed.dtype, pd.CategoricalDtype):
        return pd.Series(
            finite_numbers(typed, typed.dtype.kind == "M"), typed.index, name=typed.name
        )
    ranks = pd.Series(typed.array.codes + 1.0, typed.index, name=typed.name)
    return ranks.where(ranks > 0) if typed.cat.ordered else None


def left_out_note(left_out: Mapping[Any, str]) -> list[str]:
    """A sentence that names the columns that were left out, if any were."""
    named = ", ".join(f"{name} ({kind})" for name, kind in left_out.items())
    return [f"Left out: {named}."] if left_out else []


def judge(column: pd.Series) -> Judgement:
    """What a column is, from its values and, where values cannot tell, its name.

    >>> [judge(pd.Series(values * 10, name=name)).kind for name, values in [
    ...     ("Kunde", range(20)), ("paid", ["$1,200", "$80.50"]), ("Web", ["Web", None]),
    ...     ("age", ["18-29", "30-44", "45+"]), ("area", [1, 2, 3]), ("stars", [1, 2, 3, 4, 5]),
    ... ] for values in [list(values)]]
    ['id', 'number', 'tick box', 'rating', 'category', 'rating']
    """
    if column.dtype == object:
        column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind in "OU" and not isinstance(column.dtype, pd.CategoricalDtype):
        try:
            column = _as_values(column)
        except ReadingQuestion:  # whoever needs the numbers is told which value is in the way
            if column.nunique() > USUAL_LEVELS or pd.api.types.infer_dtype(column) != "string":
                return Judgement("number", column)
    known = column.dropna()
    if known.empty:
        return Judgement("empty", column)
    if column.dtype.kind in "mMc":
        kind: Kind = "date" if column.dtype.kind == "M" else "number"
        return Judgement("constant" if known.min() == known.max() else kind, column)
    if column.dtype.kind in "iuf":
        return _judge_numbers(column, known)
    return _judge_labels(column, known)


def _as_values(column: pd.Series) -> pd.Series:
    """Text as the numbers or dates that `read_table` would make of it. Bare digits may be codes."""
    values = factorize(spread(column.dropna(), 200), sort=False)[1]
    some = [str(value).strip() for value in values]
    if any(isinstance(value, bool) for value in values):
        return column
    if 2 * sum(map(looks_like_date, some)) > len(some):
        try:
            return read_column(column)
        except ReadingQuestion:
            return column
    is_digits = all(isinstance(value, str) and value.isdecimal() for value in values)
    if is_digits or 2 * sum(bool(possible_marks(value)) for value in some) <= len(some):
        return column
    read = read_column(column)
    return read if kind_of(read) == "number" else column


def _judge_numbers(column: pd.Series, known: pd.Series) -> Judgement:
    values, says = known.to_numpy(dtype=np.float64), meaning(column.name)
    low, high = values.min(), values.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        return Judgement("number", column)
    if not all(np.all(part == np.round(part)) for part in (values[:GLANCE], values)):
        is_constant = high - low <= 1e-13 * abs(high)  # as 0.1 + 0.2 and 0.3 differ
        return Judgement("constant" if is_constant else "number", column)
    if says == "id" and len(known) > 1 and (known.nunique() > 2 or known.is_unique):
        return Judgement("id", column)
    is_small = low >= -10 and high <= 10 and high - low <= 10
    if is_small or says == "code" or known.min() == known.max():
        counts = categories.count_labels(column)
        if len(counts) == 1:
            return _one_value(column, counts) if 0 < low <= 50 else Judgement("constant", column)
        is_few = len(counts) <= CODE_LEVELS and low >= 0 and high <= 9 and says != "amount"
        if says == "code" or (low, high) == (0, 1) or is_few and min(counts.values()) >= FEW_ROWS:
            return _categories(column, counts)
    if says != "amount" and _labels_rows(known, says):
        return Judgement("id", column)
    return Judgement("rating" if is_small and says != "amount" else "number", column)


def _labels_rows(known: pd.Series, says: str | None) -> bool:
    """Whether whole numbers were handed out rather than measured."""
    if says == "contact" and known.min() >= 1e5:
        return True
    if says == "owner" and known.nunique() > USUAL_LEVELS:
        return True
    repeats = (part.duplicated().mean() > 0.02 for part in (known.iloc[:GLANCE], known))
    if len(known) < FEWEST_ROWS or any(repeats):
        return False
    ordered = np.sort(known.to_numpy(dtype=np.float64))
    low, high = ordered[0], ordered[-1]
    if says in ("owner", "numbering") or np.mean(np.diff(ordered) == 1) >= 0.8:
        return True
    # Amounts differ in size and pile up somewhere. Long ids start alike, or are spread evenly.
    evenly = np.abs((ordered - low) / (high - low) - np.linspace(0, 1, len(ordered))).max()
    is_even = len(ordered) >= 50 and evenly < min(0.11, 1.7 / np.sqrt(len(ordered)))
    return low >= 1e5 and len(f"{low:.0f}") == len(f"{high:.0f}") and (is_even or high < 1.05 * low)


def _judge_labels(column: pd.Series, known: pd.Series) -> Judgement:
    says, is_declared = meaning(column.name), isinstance(column.dtype, pd.CategoricalDtype)
    codes, given = factorize(known, sort=False)
    # Rare labels matter only in how many rows they take up.
    totals = np.bincount(codes)
    commonest = np.argsort(-totals, kind="stable")[:GLANCE]
    counts = categories.tally([given[code] for code in commonest], totals[commonest])
    if len(counts) < 2:
        return _one_value(column, counts) if counts else Judgement("empty", column)
    is_varied = len(known) >= FEWEST_ROWS and len(given) >= 0.95 * len(known)
    if says == "id" and (len(counts) > 2 or len(given) == len(known)):
        return Judgement("id", column)
    if is_varied and (says in ("owner", "numbering") or _mostly(counts, r"[^\s,;]*[\d@][^\s,;]*")):
        return Judgement("id", column)
    if says in ("owner", "contact") and _are_people(counts, column.name):
        return Judgement("id" if says == "owner" else "personal details", column)
    if is_declared and column.cat.ordered:
        levels = map(categories.as_text, column.cat.categories)
        return Judgement("rating", column, tuple(x for x in levels if not is_no_answer(x)))
    steps = () if is_declared else _steps(counts, len(column))
    if sum(counts[step] for step in steps) >= len(known) / 2:
        return Judgement("rating", column, steps)
    if _mostly(counts, f"{EMAIL}|{PHONE}"):
        return Judgement("personal details", column)
    if options := categories.listed_options(counts, len(column)):
        return Judgement("list of ticks", column, options)
    return _categories(column, counts)


def _are_people(counts: Counter[str], name: object) -> bool:
    """Whether a column such as "Member" or "Contact" lists people, rather than yes or "phone"."""
    is_name = name_words(name)[-1].endswith(("name", "names"))
    return is_name or len(counts) > USUAL_LEVELS or _mostly(counts, r".*(\w \w|\d{3}).*")


def _steps(counts: Counter[str], n_rows: int) -> tuple[str, ...]:
    """A scale's steps in order: with its rare ones if they fit, and otherwise without."""
    shared = common(counts, n_rows)
    if len(counts) > MOST_STEPS:
        return in_order(shared) if len(shared) <= MOST_STEPS else ()
    return in_order([x for x in counts if x in shared or not is_own_value(x)]) or in_order(shared)


def _mostly(labels: Collection[str], pattern: str) -> bool:
    return sum(bool(re.fullmatch(pattern, label)) for label in labels) >= 0.8 * len(labels)


def _one_value(column: pd.Series, counts: Counter[str]) -> Judgement:
    is_tick = min(counts.total(), len(column) - counts.total()) >= enough_rows(len(column))
    is_tick = is_tick and level_key(next(iter(counts))) != "0"
    return (
        Judgement("tick box", column, tuple(counts)) if is_tick else Judgement("constant", column)
    )


def _categories(column: pd.Series, counts: Counter[str]) -> Judgement:
    levels = common(counts, len(column))
    is_rare = sum(counts[level] for level in levels) < column.count() / 2
    is_free = is_rare and len(counts) >= FEWEST_ROWS
    return Judgement("free text", column) if is_free else Judgement("category", column, levels)
