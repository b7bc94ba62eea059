"""Lessons 02 and 04 run on the classic files that their own data stands in for."""

import re

from tests.lessons import shown_for_file


def test_the_fraud_lesson_runs_on_the_classic_applications(shared, tmp_path):
    classic = shared("reference/Credit_Card_Applications.csv")
    shown = shown_for_file("02_fraud_som", classic, tmp_path)
    assert re.search(r"^1 +15\d{6} +A\d+ high", shown, re.MULTILINE), "the top suspect's id"
    assert "Refused, among everyone: 56%" in shown
    assert "exactly the same map: True" in shown
    assert float(re.search(r"runs of the recipe: (\S+)", shown)[1]) < 0.2
    assert float(re.search(r"^rank_unusual .* (\S+)$", shown, re.MULTILINE)[1]) >= 0.8


def test_the_dendrogram_lesson_runs_on_the_classic_shoppers(shared, tmp_path):
    classic = shared("reference/shopping_data.csv")
    shown = shown_for_file("04_shopping_dendrogram", classic, tmp_path)
    rows = re.findall(r"^(\d) +(\d+\.\d) +(0\.\d\d) +(\S+)$", shown, re.MULTILINE)
    assert {k: gap for k, gap, *_ in rows if k in "35"} == {"3": "132.3", "5": "131.8"}
    assert max(rows, key=lambda row: row[2])[0] == "5"
    left = {k: float(share) for k, *_, share in rows}
    assert left["4"] - left["5"] > 4 * (left["5"] - left["6"]), "the elbow"
    sizes = {"Mainstream": 85, "Premium": 39, "Careful": 32, "Thrifty": 23, "Enthusiasts": 21}
    for name, size in sizes.items():
        assert re.search(rf"^{name} .* {size}$", shown, re.MULTILINE)
