from ast import literal_eval
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from seglab import gower, labs, rank_unusual, segment
from seglab.columns.kinds import judge
from seglab.columns.preparation import prepare
from seglab.columns.scales import in_order

random = np.random.default_rng(0)
N = 300
COUNTER = np.arange(1, N + 1)
SCATTERED = random.choice(np.arange(20_000, 99_000), N, replace=False)
SIX_DIGITS = random.choice(np.arange(100_000, 999_999), N, replace=False)
EIGHT_DIGITS = random.lognormal(17.2, 0.25, N).round()
PEOPLE = [f"Ann {letter * 3}" for letter in "abcdefghijklmnopqrst"] * 15

KINDS = {
    "id": [
        ("CustomerID", 15_500_000 + SCATTERED),
        ("x", 15_500_000 + SCATTERED),
        ("Account No", SCATTERED),
        ("customer", SCATTERED),
        ("Loan number", SIX_DIGITS),
        ("Kunde", SIX_DIGITS),
        ("顧客", SIX_DIGITS),
        ("user_id", COUNTER // 3),
        ("Tel", 171_000_000 + COUNTER % 20),
        ("Buyer", PEOPLE),
        (0, COUNTER),
        ("x", random.permutation(COUNTER).astype(float)),
        ("x", pd.array([*COUNTER, None], dtype="Int64")),
        ("x", pd.array(COUNTER, dtype="int64[pyarrow]")),
        ("x", pd.Categorical(COUNTER)),
        ("x", [f"C-{n:04}" for n in COUNTER]),
        ("contact", [f"person{n}@example.com" for n in COUNTER]),
    ],
    "number": [
        ("x", pd.array(COUNTER / 7, dtype="double[pyarrow]")),
        ("x", pd.Series(SCATTERED, dtype=object)),
        ("x", [Decimal(int(n)) / 100 for n in SCATTERED]),
        ("x", SCATTERED),
        ("x", EIGHT_DIGITS),
        ("deposit", 10**7 + 90 * SIX_DIGITS),
        ("Umsatz", 15_500_000 + SCATTERED),
        ("Spend on mobile", [f"${n:,}" for n in SCATTERED]),
        ("Shipping", SCATTERED // 100),
        ("price code", [f"{n / 100}" for n in SCATTERED]),
        ("age", np.arange(18, 70)),
        ("visits", COUNTER % 3),
        ("number of children", COUNTER % 4),
        ("Card limit", SIX_DIGITS),
        ("x", [np.inf, *SCATTERED]),
    ],
    "rating": [("x", COUNTER % 7 + 1), ("x", pd.Categorical(list("abab"), ordered=True))],
    "date": [
        ("x", pd.date_range("2024-01-01", periods=N)),
        ("x", pd.date_range("2024-01-01", periods=N).strftime("%d/%m/%Y")),
    ],
    "category": [
        ("Zip", SCATTERED[COUNTER % 5]),
        ("Postal code", SCATTERED[COUNTER % 40]),
        ("Region code", COUNTER % 5),
        ("code postal", SCATTERED[COUNTER % 5]),
        ("x", ["a;b;c;", "b;a;c;", "c;b;a;", None] * 50),
        ("has_id", COUNTER % 2),
        ("Plan name", ["Basic", "Plus", "Family of four"] * 100),
        ("contact", ["cellular", "telephone", "unknown"] * 100),
        ("x", ["Leeds, UK", "York, UK", "Paris, France"] * 100),
        ("x", ["Yes, always", "Yes", "No, never"] * 100),
        ("x", ["1. White", "2. Black", "3. Asian"] * 100),
        ("x", pd.Categorical(["low", "medium", "high"] * 100)),
    ],
    "tick box": [("Web", ["Web", None] * 50), ("x", [1, np.nan] * 50), ("x", ["X", ""] * 50)],
    "personal details": [
        ("Name", ["Ann", "Bo", "Cy"]),
        ("Billing Name", PEOPLE[:5] * 20),
        ("Tel", ["555-0101", "555-0102", "555-0103"] * 20),
        ("What is your name?", PEOPLE[:10] * 10),
        ("Contact names", [f"{a}; {b}" for a, b in zip(PEOPLE, PEOPLE[1:], strict=False)]),
        ("x", ["+44 7700 900100", "(415) 555-0100", "0171 2345678"] * 20),
        ("x", ["Ann <ann@shop.test>", "Bo <bo@shop.test>", "Cy <cy@shop.test>"] * 20),
        ("to", ["ann@shop.test", "bo@shop.test", "cy@shop.test"] * 20),
    ],
    "free text": [
        ("x", [f"Rang about parcel {n}" for n in COUNTER]),
        ("x", pd.Series(COUNTER).map("Parcel {}".format).convert_dtypes(dtype_backend="pyarrow")),
    ],
    "constant": [("x", ["UK"] * N), ("x", [1] + [np.nan] * N), ("x", [0, np.nan] * N)],
    "empty": [("x", [np.nan] * N), ("x", [None] * N), ("x", [" "] * N)],
}


@pytest.mark.parametrize(
    ("kind", "name", "values"), [(kind, *case) for kind in KINDS for case in KINDS[kind]]
)
def test_kinds_whatever_the_order_of_rows(kind, name, values):
    column = pd.Series(values, name=name)
    assert judge(column).kind == judge(column.sample(frac=1, random_state=0)).kind == kind


def test_long_columns():
    n_rows = 200_000
    assert judge(pd.Series(np.arange(n_rows))).kind == "id"
    for high in 1_000_000, 150_000:
        assert judge(pd.Series(random.integers(high, size=n_rows))).kind == "number"


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree",
        "Disagree strongly|Disagree|Agree|Agree strongly",
        "1 - Strongly Disagree|2 - Disagree|3 - Neutral|4 - Agree",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Extremely satisfied",
        "Not at all likely|Not very likely|Slightly likely|Moderately likely|Very likely",
        "Not at all important|Slightly important|Neutral|Very important|Extremely important",
        "Not at all likely|Not very likely|Neutral|Somewhat likely|Very likely",
        "Never|Almost never|Sometimes|Fairly often|Very often",
        "Under 30 minutes|30-60 minutes|1-2 hours|2+ hours",
        "<$1M|$1M-$10M|$10M-$1B|$1B+",
        "Less than 6 months|6 months to 1 year|1-2 years",
        "1 star|2 stars|3 stars",
        "Very difficult|Difficult|Easy|Very easy",
        "Terrible|Poor|Fair|Good|Very good|Excellent",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Once a year|Every three months|Once a month|Once a week|More than once a week",
        "Less than once a month|A few times a month|2-3 times a week|Daily|Several times a day",
        "Under 18|18-24|25 - 34|35 to 64|65 or older",
        "$0 - $24,999|$25,000 - $49,999|$100,000 - $149,999|$150,000+",
        "<30k|30-60k|90-120k|>120k",
        "unter 1.000 € or less|1.000 - 2.499 €|2.500 - 5.000 €",
        "Less than 6 months|6-12 months|1-2 years|More than 2 years",
        "None|1|2|3+",
        "1 (hate it)|2|3|4|5 (love it)",
    ],
)
def test_scales_keep_their_order(scale):
    steps = scale.split("|")
    assert in_order(sorted([*steps, "Prefer not to say", "9 - Don't know"])) == tuple(steps)


@pytest.mark.parametrize(
    "labels",
    ["Q1|Q2|Q3", "01|02|03", "1-5|3-8|2-9", "Good|Likely|Agree", "6am-9am|9am-12pm|3pm-6pm"],
)
def test_labels_that_make_no_scale(labels):
    assert in_order(labels.split("|")) == ()


def test_the_same_text_is_read_alike_under_any_name():
    prices = [f"{n / 100}" for n in SCATTERED[:20]]
    expected = gower(pd.Series(SCATTERED[:20]))
    for name in "price", "price code":
        np.testing.assert_allclose(gower(pd.DataFrame({name: prices})), expected)


def test_words_count_as_their_ranks_everywhere():
    steps = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    ranks = random.integers(5, size=(200, 3))
    in_words, in_numbers = pd.DataFrame(steps[ranks]), pd.DataFrame(ranks + 1)
    np.testing.assert_allclose(gower(in_words), gower(in_numbers))
    assert segment(in_words, k=3).labels.equals(segment(in_numbers, k=3).labels)
    assert rank_unusual(in_words)["score"].equals(rank_unusual(in_numbers)["score"])
    assert (labs.KMeansLab(in_words).data == labs.KMeansLab(in_numbers).data).all(axis=None)


def test_a_rating_is_modelled_alike_by_segment_and_the_lab():
    table = pd.DataFrame(random.integers(1, 8, size=(200, 3))).add_prefix("q")
    result = segment(table.assign(age=random.normal(40, 9, 200)), method="latent_class", k=2)
    lab = labs.LatentClassLab(table.assign(age=random.normal(40, 9, 200)), 2)
    assert result.decisions.loc["q0", "treatment"].startswith("ordered (1 to 7)")
    assert [name for name, _ in result.model.rule.model["levels"]] == ["q0", "q1", "q2"]
    assert lab.model.means_.index.tolist() == ["age"]


def test_names_match_alike_everywhere():
    table = pd.DataFrame({"Customer ID": COUNTER, "Net Spend": SCATTERED, 0: random.random(N)})
    assert rank_unusual(table, ignore=["net_spend"]).attrs["left_out"][1:] == ["Net Spend"]
    assert rank_unusual(table, ignore=0, id="customer_id").attrs["left_out"] == ["Customer ID", 0]
    assert labs.DendrogramLab(table, columns="net spend").data.columns.tolist() == ["Net Spend"]


def test_the_labs_name_what_they_leave_out():
    table = pd.DataFrame({"Name": PEOPLE, "x": random.random(N), "y": random.random(N)})
    for lab in labs.KMeansLab, labs.DendrogramLab, labs.LatentClassLab, labs.UnusualLab:
        assert "Left out: Name (personal details)." in lab(table).screen.caption


def test_no_answer_is_off_a_declared_scale_too():
    steps = ["Disagree", "Neutral", "Agree", "Don't know"]
    declared = pd.Series(pd.Categorical(steps * 20, steps, ordered=True))
    assert judge(declared).levels == tuple(steps[:3])
    table = pd.DataFrame({"q": declared, "x": random.random(80)})
    np.testing.assert_allclose(gower(table), gower(table.astype({"q": str})))


@pytest.mark.parametrize("own", ["$187,345", "born 1987", "555-0123"])
def test_one_persons_figure_is_no_step_but_a_rare_band_is(own):
    bands = ["Under $25", "$25-$49", "$50-$99"]
    assert judge(pd.Series(bands * 50 + [own])).levels == tuple(bands)
    assert judge(pd.Series(bands * 50 + ["$100+"])).levels == (*bands, "$100+")


@pytest.mark.parametrize(
    "people",
    [
        pd.Categorical(PEOPLE, ordered=True),
        ["; ".join(random.choice(PEOPLE[:20], 2, replace=False)).title() for _ in range(N)],
    ],
)
def test_many_levels_of_any_kind_stay_out_until_asked_for(people):
    table = pd.DataFrame({"x": people, "y": random.random(N)})
    decision = prepare(table).decisions.loc["x"]
    assert decision["role"] == "left out"
    treat = literal_eval(decision["override"].removeprefix("treat="))
    assert prepare(table, treat=treat).sources == ["x", "y"]


@pytest.mark.parametrize("join", [", ", "\n", ";"])
def test_an_option_may_hold_a_comma(join):
    options = np.array(["Social media (Facebook, Instagram)", "TV", "Friends, family or staff"])
    ticked = random.random((N, 3)) < 0.5
    judged = judge(pd.Series([join.join(options[row]) for row in ticked], name="x"))
    found = pd.concat(judged.typed(), axis=1)
    assert (found[[f"x - {option}" for option in options]] == ticked).all(axis=None)
    assert found.shape == (N, 3)


@pytest.mark.parametrize("no", ["Not selected", "Unchecked", "-99", "No", None])
def test_a_later_export_may_spell_an_empty_box(no):
    (box,) = judge(pd.Series(["Web", None] * 50, name="box")).ticks()
    assert box.values(pd.Series(["Web", "1", no])).tolist() == [1, 1, 0]
