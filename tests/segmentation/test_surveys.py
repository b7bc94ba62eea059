import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from seglab import gower, load, segment

OPTIONS = np.array(["Web", "App", "Shop", "Phone", "Post", "Agent"])
GROUP = np.arange(400) % 2
CHANCES = np.where(GROUP[:, None] == (np.arange(6) < 3), 0.92, 0.08)
TICKED = np.random.default_rng(0).random((400, 6)) < CHANCES
CODES = np.arange(1, 7).astype(str)


def lists(join, options=OPTIONS, form="{}"):
    return pd.DataFrame({"uses": [form.format(join.join(options[row])) for row in TICKED]})


FORMS = {
    "names": pd.DataFrame(np.where(TICKED, OPTIONS, None)).add_prefix("Q1_"),
    "ones": pd.DataFrame(np.where(TICKED, 1, np.nan), columns=OPTIONS),
    "semicolons": lists(";"),
    "commas": lists(", "),
    "brackets": lists(", ", form="[{}]"),
    "Python": pd.DataFrame({"uses": [str(OPTIONS[row].tolist()) for row in TICKED]}),
    "codes": lists(",", CODES),
}


@pytest.mark.parametrize("form", FORMS)
def test_ticks_are_yes_no_items_however_they_are_written(form, tmp_path):
    text = FORMS[form].to_csv(index_label="id")
    result = segment(io.StringIO(text))
    assert (result.k, result.verdict) == (2, "natural")
    assert adjusted_rand_score(GROUP, result.labels) > 0.9
    assert sorted(result.profile()["All"]) == pytest.approx(sorted(TICKED.mean(axis=0)))
    np.testing.assert_allclose(gower(FORMS[form]), gower(TICKED))

    result.save(tmp_path / "s.json")
    header, *rows = text.splitlines()
    for row in 0, 1, *np.flatnonzero(TICKED.sum(axis=1) == 1)[:2]:
        placed = load(tmp_path / "s.json").assign(io.StringIO(f"{header}\n{rows[row]}\n"))
        assert placed[["segment", "missing"]].iloc[0].tolist() == [result.labels[row], 0]


def test_a_later_list_may_be_joined_otherwise():
    result = segment(FORMS["semicolons"], k=2)
    assert result.assign(FORMS["brackets"])["segment"].equals(result.labels)


def test_treat_gives_any_order():
    steps = ["nie", "selten", "oft", "immer"]
    table = pd.DataFrame(
        {"x": np.take(steps, GROUP * 2 + TICKED[:, 0]), "y": GROUP + CHANCES[:, 0]}
    )
    table.loc[0, "x"] = "weiß nicht"
    result = segment(table, treat={"x": steps}, k=2)
    expected = table["x"].map(dict(zip(steps, [1, 2, 3, 4], strict=True))).mean()
    assert result.profile().loc["x (1 = nie, 4 = immer)", "All"] == pytest.approx(expected)
    assert result.assign(table)["unseen"][0] == "x: weiß nicht"
    with pytest.raises(ValueError, match=r"lists \['offt'\]"):
        segment(table, treat={"x": ["nie", "selten", "offt", "immer"]})


def test_dotted_codes_stay_distinct_categories():
    table = pd.DataFrame({"section": ["1.1", "1.10", "1.2", "1.2"] * 100, "y": GROUP})
    result = segment(io.StringIO(table.to_csv(index=False)), k=2)
    assert result.profile()["All"].tolist()[:3] == [0.5, 0.25, 0.25]
