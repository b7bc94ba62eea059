"""Lesson 07 is a template: another file needs changes to its first cell alone."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

from seglab import datasets
from tests.lessons import ROOT, code_cells

pytestmark = pytest.mark.filterwarnings("ignore:.*non-interactive", "ignore::UserWarning")


@pytest.fixture
def run_with(tmp_path, monkeypatch):
    """Run the lesson in an empty working folder, with some of its settings changed."""
    settings, *cells = code_cells(nbformat.read(ROOT / "notebooks/07_your_own_data.ipynb", 4))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(**changes):
        variables = {"display": repr}
        exec(settings.source, variables)
        variables |= changes
        for cell in cells:
            exec(cell.source, variables)
        variables["scratch"].cleanup()
        assert not variables["lab"].screen.problem
        return variables

    return run


def test_a_table_with_no_numbers_is_saved_twice_and_scored(run_with, tmp_path):
    table = datasets.load_consumers().select_dtypes(exclude="number")
    table.to_csv(tmp_path / "june.csv", index=False)
    table.tail(7).to_csv(tmp_path / "july.csv", index=False)
    earlier = Path("kept/segments-1/segments.json")
    earlier.parent.mkdir(parents=True)
    earlier.write_text("mine", encoding="utf-8")

    files = {"FILE": tmp_path / "june.csv", "NEXT_FILE": tmp_path / "july.csv", "SAVE_IN": "kept"}
    ran = run_with(**files, PURCHASES=None, CHOICES={"k": 2}, NAMES={0: "$Most$"})
    assert ran["placed"]["segment"].tolist() == ran["result"].labels.tail(7).tolist()
    assert earlier.read_text(encoding="utf-8") == "mine"
    members = pd.read_excel("kept/segments-2/segments.xlsx", "Members", engine="calamine")
    assert len(members) == 300 and members["segment_name"].mode().item() == "$Most$"


@pytest.mark.parametrize(
    ("name", "purchases", "n_customers"),
    [
        ("eu_superstore.csv", ("customer id", "Order Date", "sales"), 368),
        ("Wholesale customers data.csv", None, 440),
        ("marketing_campaign.csv", None, 2240),
    ],
)
def test_users_files(run_with, shared, name, purchases, n_customers):
    columns = purchases and dict(zip(["customer", "date", "amount"], purchases, strict=True))
    ran = run_with(FILE=str(shared(f"samples/{name}")), PURCHASES=columns)
    assert len(ran["result"].labels) == n_customers and ran["same"].all()
    assert ran["lab"].model.k == ran["result"].k
    assert "Lapsed" not in ran["result"].names.values()
    assert not list(Path.cwd().iterdir())
