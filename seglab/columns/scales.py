"""Find the order in answers that are written as words: agreement, frequency, or numeric bands."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from statistics import median

from seglab.columns.categories import label_key

NO_ANSWER = (
    r"(i )?(don'?t|do not) know.*|not sure|unsure|no (opinion|answer|response)|can'?t say|dk"
    r"|.*not to (say|answer)|.*rather not.*|n/?a|not applicable|.*(n't|not) apply|refused|unknown"
    r"|other.*|unable to.*|not used|weiss nicht|keine angabe|ne sait pas|no sabe.*"
)
# Any one word can make a scale: "very happy", "slightly unhappy". These say how much of it.
DEGREES = {
    **{"not at all": -6, "not": -3, "not very": -1, "not so": -1, "not too": -1, "a little": 1},
    **{"slightly": 1, "somewhat": 2, "tend to": 2, "fairly": 2.2, "moderately": 2.5, "": 3},
    **{"quite": 3.5, "mostly": 2.7, "very": 4, "highly": 4, "strongly": 4, "definitely": 4.5},
    **{"very strongly": 5, "extremely": 5, "completely": 5, "totally": 5},
}
OPPOSITES = {"difficult": "easy", "hard": "easy", "poor": "good", "bad": "good", "low": "high"}
MIDDLE = r"neither.*|neutral|indifferent|undecided|average|fair|ok(ay)?|medium|mid|middle|moderate"
EXTREMES = {"terrible": -7, "awful": -7, "excellent": 7, "outstanding": 8}
DAYS = {
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "fortnight": 14,
    "month": 30,
    "quarter": 91,
    "year": 365,
}
COUNTS = {"once": 1, "twice": 2, "other": 2, "two": 2, "three": 3, "few": 3, "several": 4, "six": 6}
# Times a year, as far as words tell. The vague ones only need to fall in the right order.
RATES = {
    **{"never": 0, "almost never": 0.1, "hardly ever": 0.1, "very rarely": 0.2, "rarely": 0.3},
    **{"seldom": 0.35, "less often": 0.4, "occasionally": 0.5, "sometimes": 0.6},
    **{"not often": 0.37, "not very often": 0.38, "fairly often": 0.63, "quite often": 0.64},
    **{"about half the time": 0.62, "often": 0.65, "frequently": 0.7, "very often": 0.75},
    **{"very frequently": 0.76, "usually": 0.8, "most of the time": 0.82, "almost always": 0.85},
    **{"always": 1e5, "daily": 365, "weekly": 52, "monthly": 12, "quarterly": 4, "yearly": 1},
    "annually": 1,
}
PADDING = r"^\d ?[-.=:)] *(?=\D)| ?\(\d\)$|(?<=[a-z])(?=[A-Z])|_"  # of "1 - StronglyAgree"
BELOW = r"<|≤|less|under|below|up to|younger|fewer"
ABOVE = r">|≥|\d[kmb]? ?\+|more|over|above|older|and up|plus"
NUMBER = r"(?<![\w.,])([-+]?\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?) ?([kmb]\b)?"
SIZES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}


def is_no_answer(label: str) -> bool:
    """Whether an answer stands outside any scale, as "Don't know" does."""
    return bool(re.fullmatch(rf"(-?\d+ ?[-.=:)] *)?({NO_ANSWER})", label_key(label)))


def in_order(labels: Sequence[str]) -> tuple[str, ...]:
    """The labels from lowest to highest if they are three or more steps of one scale; else none.

    >>> in_order(["Agree", "Strongly disagree", "Neutral", "Disagree", "Don't know"])
    ('Strongly disagree', 'Disagree', 'Neutral', 'Agree')
    >>> in_order(["Daily", "Never", "Twice a month"]), in_order(["60+", "Under 30", "30-59"])
    (('Never', 'Twice a month', 'Daily'), ('Under 30', '30-59', '60+'))
    >>> in_order(["Store 1", "Store 2", "Store 3"])
    ()
    """
    steps = [label for label in labels if not is_no_answer(label)]
    keys = list(map(label_key, steps))
    words = [label_key(re.sub(PADDING, " ", step)) for step in steps]
    for ranks in (_degrees(words), list(map(_rate, words)), _bands(keys)) if len(keys) > 2 else ():
        if None not in ranks and len(set(ranks)) == len(steps):
            return tuple(step for _, step in sorted(zip(ranks, steps, strict=True)))
    return ()


def _degrees(keys: list[str]) -> list[float | None]:
    how_much = "|".join(sorted(filter(None, DEGREES), key=len, reverse=True))
    degrees = [next(iter(re.findall(rf"^(?:{how_much})\b|\b(?:{how_much})$", k)), "") for k in keys]
    words = [key.replace(degree, "", 1).strip() for key, degree in zip(keys, degrees, strict=True)]
    ranks: list[float | None] = []
    stems = set()
    for key, degree, word in zip(keys, degrees, words, strict=True):
        if re.fullmatch(MIDDLE, key) or key in EXTREMES:
            ranks.append(EXTREMES.get(key, 0))
            continue
        bare = re.sub("^(dis|un|in|im)", "", word)
        stem = OPPOSITES.get(word, bare if bare in words else word)
        stems.add(stem)
        ranks.append(DEGREES[degree] * (1 if stem == word else -1))
    if "not at all" in degrees and 0 in ranks:  # with only one pole, the middle is halfway up
        ranks[ranks.index(0)] = median(filter(None, ranks))
    return ranks if len(stems - {""}) <= 1 else [None]


def _rate(key: str) -> float | None:
    period = re.search(rf"\b(?:a|per|every|each)\b(.*?)({'|'.join(DAYS)})s?\b", key)
    if key in RATES or not period:
        return RATES.get(key)

    def count(text: str) -> float:
        found = [
            int(word[:9]) if word.isdecimal() else COUNTS.get(word)
            for word in re.findall(r"\w+", text)
        ]
        return sum(known) / len(known) if (known := list(filter(None, found))) else 1

    nudge = 0.9 if re.search(f"{BELOW}|almost|nearly", key) else 1.1 if re.search(ABOVE, key) else 1
    times, periods = (period[1], "") if "times" in period[1] else (key[: period.start()], period[1])
    return nudge * count(times) * 365 / DAYS[period[2]] / count(periods)


def _bands(keys: list[str]) -> list[float | None]:
    """Ranks for ranges such as "$10k to $25k", or for numbers with words: "5 - Love it"."""
    spans = [span for span in map(_span, keys) if span]
    ordered = sorted(spans)
    if len(spans) < len(keys) or any(a[1] > b[0] for a, b in pairwise(ordered)):
        return [None]
    # "Store 3" and "01" only name something. A range ranks it, and so do words at a scale's ends.
    n_bare = sum(bool(re.fullmatch(r"[-+]?\d+", key)) for key in keys)
    is_worded = 0 < n_bare < len(keys) or all(re.fullmatch(r"\d stars?", key) for key in keys)
    are_steps = is_worded and all(b[0] - a[0] == 1 for a, b in pairwise(ordered))
    is_ranked = are_steps or any(low < high for low, high in spans)
    return [*map(ordered.index, spans)] if is_ranked else [None]


def _span(key: str) -> tuple[float, float] | None:
    """The lowest and highest number that a label stands for; a length of time in days."""
    # A dash between two numbers is no minus sign.
    found = list(re.finditer(NUMBER, key := re.sub(r"(?<=[\dkmb]) ?- ?(?=\D?\d)", " to ", key)))
    if len(found) not in (1, 2) or re.search(r"\d ?[ap]m\b", key):
        return (0, 0) if key == "none" else None

    def value(number: re.Match[str]) -> float:
        digits = re.sub(r"[.,' ](?=\d{3})", "", number[1]).replace(",", ".")
        unit = re.search("|".join(DAYS), key[number.end() :])
        days = DAYS[unit[0]] if unit else 1
        return round(float(digits) * SIZES[number[2] or found[-1][2] or ""] * days, 9)

    low, high = value(found[0]), value(found[-1])
    if len(found) == 1:
        low, high = -inf if re.search(BELOW, key) else low, inf if re.search(ABOVE, key) else high
    return (low, high) if low <= high else None


def is_own_value(label: str) -> bool:
    """Whether a label is an exact figure, such as one person might write in among bands."""
    span = _span(label_key(label))
    return span is not None and span[0] == span[1] > 10
