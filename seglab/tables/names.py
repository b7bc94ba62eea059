"""Column names: finding one however it is spelt, and what one says about its column."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any, Literal

Meaning = Literal["id", "owner", "contact", "code", "numbering", "date", "amount"]

IDS = "id|uid|uuid|guid|identifier"
OWNERS = (
    "customer|cust|cliente?|user|member|account|acct|buyer|respondent|participant|patient|order"
    "|invoice|transaction|row|record|kunden?|konto|mitglied|klant|klient"
)
CONTACTS = (
    "name|surname|first|last|full|billing|shipping|recipient|contact|owner|person|e|mail|email"
    "|tel|phone|telephone|mobile|cell|address|vor|nach|nom|nombre|naam"
    "|names|holder|guest|what is your|ship to|bill to|telefon|handy"
)
NUMBERINGS = "no|nr|num|number|nummer|key|ref|reference"
CODES = "code|zip|zipcode|postcode|postal|pincode|plz|postleitzahl|cep|sku|version"
DATES = "date|dt|datum|dob|birthdate|birthday|datetime|timestamp"
AMOUNTS = (
    "age|amount|balance|cost|count|days|deposit|frequency|income|monetary|price|profit|quantity"
    "|recency|revenue|salary|sales|score|spend|spending|spent|tenure|total|turnover|value|visits"
    "|year|bill|limit|loan|ltv|points|premium|rating|number of|no of"
    "|umsatz|betrag|gehalt|saldo|montant|salaire|importe|ingresos"
)
# The first that fits a name's words, with a space after each, is its meaning.
MEANINGS: dict[Meaning, str] = {
    "id": rf"({IDS}) .*|.* ({IDS}) |({OWNERS}) ?(id|code|{NUMBERINGS}) |rownames |unnamed 0 ",
    "owner": rf"({OWNERS}) ",
    "contact": rf"(({OWNERS}|{CONTACTS}) ?)+(({NUMBERINGS}) )?",
    "code": rf"(.* )?({CODES}) ",
    "amount": rf"(?!.* ({NUMBERINGS}) $)(.* )?({AMOUNTS}|to date) .*",
    "date": rf"(.* )?({DATES}) .*",
    "numbering": rf"(.* )?({NUMBERINGS}) ",
}


def name_words(name: object) -> list[str]:
    """Split a column's name into lower-case words.

    >>> name_words("CustomerID"), name_words("order_date")
    (['customer', 'id'], ['order', 'date'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(name))
    return re.findall(r"[^\W_]+", spaced.replace("#", " no ").lower())


def meaning(name: object) -> Meaning | None:
    """What a name suggests. It can keep digits from counting as a quantity, which values cannot.

    >>> [meaning(name) for name in ("customerid", "Billing Name", "Zip", "Spend on mobile", "x")]
    ['id', 'contact', 'code', 'amount', None]
    """
    words = "".join(f"{word} " for word in name_words(name))
    return next((what for what, pattern in MEANINGS.items() if re.fullmatch(pattern, words)), None)


def name_key(name: object) -> str:
    """What is left of a name without its letter case and word breaks."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\s_]|(?<=[^\W\d])[-.](?=[^\W\d])", "", plain)


def match_names(wanted: Iterable[Any], present: Collection[Any]) -> dict[Any, Any]:
    """Find each wanted name among those present: exactly, or else but for case and word breaks.

    >>> match_names(["CustomerID", "age"], ["customer_id", "income"])
    {'CustomerID': 'customer_id'}
    """
    wanted = list(wanted)
    found = {name: name for name in wanted if name in present}
    alike: dict[str, list[Any]] = {}
    for other in present:
        alike.setdefault(name_key(other), []).append(other)
    for name in wanted:
        others = alike.get(name_key(name), [])
        if name not in found and len(others) == 1 and others[0] not in found.values():
            found[name] = others[0]
    return found


def listed(given: Any) -> list[Any]:
    """An argument that may be one item or several, as a list."""
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def find_names(argument: str, given: Any, present: Collection[Any]) -> list[Any]:
    """The columns that an argument names, be it one name or several. Each must be present.

    >>> find_names("ignore", "customer_id", ["Customer ID", "age"])
    ['Customer ID']
    """
    names = listed(given)
    found = match_names(names, present)
    if absent := [name for name in names if name not in found]:
        raise ValueError(f"{argument} names {absent}, but the columns are {list(present)}.")
    return [found[name] for name in names]
