"""Tell the columns that describe customers from those that only name them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

ID_WORDS = {"id", "uid", "uuid", "guid", "identifier"}
# These name an id only when the values differ too: "Account No", but not "Region code".
NUMBERING_WORDS = {"no", "nr", "number", "code", "key", "ref", "reference"}
CATALOGUE_WORDS = {"code", "zip", "zipcode", "postcode", "plz", "sku"}
CODE_WORDS = {*NUMBERING_WORDS, *CATALOGUE_WORDS, "phone", "telephone", "mobile", "invoice"}
ID_OWNERS = "customer|cust|client|user|member|account|acct|order|invoice|transaction|row|record"
ID_NAME = re.compile(
    rf"({ID_OWNERS})(id|no|nr|num|number|key|code|ref)|rownames|unnamed0|.*(kunden|konto)(nr|nummer)"
)
MEASURE_WORDS = {
    *("age", "amount", "balance", "cost", "count", "days", "income", "monetary", "price"),
    *("profit", "recency", "revenue", "salary", "sales", "score", "spend", "spending", "spent"),
    *("tenure", "total", "turnover", "value", "year", "frequency", "quantity", "visits"),
}
TEXT_WORDS = {"name", "surname", "address", "email", "comment", "comments", "note", "notes"}
PERSON_NAME = re.compile(
    r"(customer|client|user|member|account|contact)(name)?|(first|last|full|sur)name"
)
# A table that did not come from read_table may still hold amounts and dates as text.
AMOUNT = r"[-(]?[$€£] ?-?[\d.,]+\)?|-?[\d., ]+[$€£%]|-?\d{1,3}(,\d{3})+(\.\d+)?|-?[\d.]+,\d\d"
DATE = r"\d{4}-\d\d(-\d\d([ T].*)?)?|\d\d?[/.]\d\d?[/.]\d{2,4}( .*)?"
FEWEST_ROWS = 10  # below this, values that all differ are no evidence of anything
SAMPLE_ROWS = 5_000


def name_words(name: object) -> list[str]:
    """Split a column's name into lower-case words.

    >>> name_words("CustomerID"), name_words("order_date")
    (['customer', 'id'], ['order', 'date'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(name))
    return re.findall(r"[^\W_]+", spaced.replace("#", " no ").lower())


def match_names(wanted: Iterable[Any], present: Collection[Any]) -> dict[Any, Any]:
    """Find each wanted name among those present: exactly, or else but for case and word breaks.

    >>> match_names(["CustomerID", "age"], ["customer_id", "income"])
    {'CustomerID': 'customer_id'}
    """

    def key(name: object) -> str:
        plain = unicodedata.normalize("NFKC", str(name)).casefold()
        return re.sub(r"[\s_]|(?<=[^\W\d])[-.](?=[^\W\d])", "", plain)

    wanted = list(wanted)
    found = {name: name for name in wanted if name in present}
    for name in wanted:
        if name not in found:
            alike = [other for other in present if key(other) == key(name)]
            if len(alike) == 1 and alike[0] not in found.values():
                found[name] = alike[0]
    return found


def has_id_name(name: object) -> bool:
    """Whether a name alone marks its column as an id.

    >>> has_id_name("customerid"), has_id_name("Amount paid")
    (True, False)
    """
    words = name_words(name)
    return bool(ID_WORDS.intersection(words[:1] + words[-1:]) or ID_NAME.fullmatch("".join(words)))


def has_code_name(name: object) -> bool:
    """Whether a name says that any digits in its column are a code, not a quantity.

    >>> has_code_name("Zip"), has_code_name("StockCode"), has_code_name("No of orders")
    (True, True, False)
    """
    return has_id_name(name) or bool(CODE_WORDS.intersection(name_words(name)[-1:]))


def is_id(column: pd.Series) -> bool:
    """Whether a column labels its rows, by its name or its values, instead of measuring them.

    >>> is_id(pd.Series([15776156, 15739548], name="CustomerID"))
    True
    >>> is_id(pd.Series([41250, 38900], name="income"))
    False
    """
    values = _sample(column)
    numeric = values.dtype.kind in "iuf"
    if (
        values.empty
        or values.dtype.kind in "bmM"
        or (numeric and not _are_whole(values.to_numpy(dtype=np.float64)))
    ):
        return False
    distinct = values.nunique()
    if has_id_name(column.name):
        # "has_id" is a yes/no item, whatever its name.
        return distinct > 2 or distinct == len(values)
    words = name_words(column.name)
    if words[-1:] and words[-1] in CATALOGUE_WORDS and distinct > 2 * FEWEST_ROWS:
        return True
    if not numeric and distinct < 0.5 * len(values):
        # People who recur, as in a log, must not become categories and so be named in reports.
        is_person = distinct > FEWEST_ROWS and PERSON_NAME.fullmatch("".join(words))
        return bool(is_person) or _nearly_all(values.drop_duplicates(), r"\S+@\S+\.\w+")
    if distinct < 0.95 * len(values) or (numeric and MEASURE_WORDS.intersection(words)):
        return False
    if len(values) < FEWEST_ROWS:
        return False
    if NUMBERING_WORDS.intersection(words[-1:]) or re.fullmatch(ID_OWNERS, "".join(words)):
        return True
    if numeric:
        return _are_serial_numbers(
            pd.to_numeric(column, errors="coerce").dropna().to_numpy(np.float64)
        )
    return _nearly_all(values, r"\S*[\d@]\S*") and not _nearly_all(values, f"{AMOUNT}|{DATE}")


def is_free_text(column: pd.Series) -> bool:
    """Whether a column holds names or remarks, too varied to count as categories.

    >>> is_free_text(pd.Series([f"Called about order {n}" for n in range(30)]))
    True
    >>> is_free_text(pd.Series(["Every three months", "Once a year"] * 15))
    False
    """
    values = _sample(column)
    if values.empty or values.dtype.kind not in "OU":
        return False
    distinct = values.nunique()
    if TEXT_WORDS.intersection(name_words(column.name)) and distinct > min(0.5 * len(values), 50):
        return True
    return len(values) >= FEWEST_ROWS and distinct > max(0.5 * len(values), FEWEST_ROWS - 1)


def is_meant_as_numbers(column: pd.Series) -> bool:
    """Whether a text column holds measurements, perhaps spoilt by a blank or a stray word.

    >>> is_meant_as_numbers(pd.Series([*map(str, range(20)), "unknown"]))
    True
    >>> is_meant_as_numbers(pd.Series(["0", "1", "2", "3+"]))
    False
    """
    if column.dtype.kind not in "OU" or column.dtype == "category" or has_code_name(column.name):
        return False
    distinct = _sample(column).drop_duplicates()
    if len(distinct) <= FEWEST_ROWS:
        return False
    numbers = pd.to_numeric(distinct.astype(str), errors="coerce")
    if numbers.notna().mean() < 0.9:
        return _nearly_all(distinct, rf"{AMOUNT}|-?\d+(\.\d+)?")
    # Text that is nothing but digits may be codes.
    return distinct.dtype.kind in "iuf" or not _are_whole(numbers.to_numpy(dtype=np.float64))


def _sample(column: pd.Series) -> pd.Series:
    """Some of the values present, drawn at random because tables often repeat in cycles."""
    values = column.dropna()
    if len(values) > SAMPLE_ROWS:
        values = values.iloc[np.random.default_rng(0).choice(len(values), SAMPLE_ROWS, False)]
    if values.dtype.kind == "O":  # numbers and dates can hide among objects and categories
        values = values.astype(object).infer_objects()
    return values.astype(float) if pd.api.types.infer_dtype(values) == "decimal" else values


def _nearly_all(values: pd.Series, pattern: str) -> bool:
    return bool(values.astype(str).str.fullmatch(f"(?:{pattern})").mean() >= 0.9)


def _are_whole(numbers: np.ndarray) -> bool:
    return bool(np.all(np.isfinite(numbers) & (numbers == np.round(numbers))))


def _are_serial_numbers(numbers: np.ndarray) -> bool:
    """Whole numbers that were handed out, not measured: a counter, or long codes of one width."""
    ordered = np.sort(numbers)
    steps = np.diff(ordered)
    if np.mean(steps == 0) > 0.01:
        return False
    if np.mean(steps == 1) >= 0.8:
        return True
    low, high = ordered[0], ordered[-1]
    return bool(low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}"))
