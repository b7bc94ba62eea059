import re

import openpyxl
import pandas as pd
import pytest

from seglab import load, plots, segment
from tests.segmentation.customers import customers

TRICKS = ["=1+1", "<script>alert(1)</script>", "$\\frac{1$ {{ 7*7 }}"]


@pytest.fixture(scope="module")
def tricky():
    table = customers()[["customer_id", "age", "spend", "plan"]]
    table["plan"] = table["plan"].map(dict(zip(["01", "02", "03"], TRICKS, strict=True)))
    table.loc[:3, "customer_id"] = ["=1+1", "{=1+1}", "https://example.com", "@SUM(A1)"]
    table = table.rename(columns={"age": "=A1<b>", "spend": "_$x^$"})
    return segment(table, k=3).rename(dict(enumerate(TRICKS)))


def test_the_page_is_offline_and_keeps_text_as_text(tricky, tmp_path):
    tricky.to_html(tmp_path / "s.html", title="<i>Q3</i>")
    page = (tmp_path / "s.html").read_text(encoding="utf-8")
    for html in page, tricky._repr_html_():
        assert not re.search("<script|<b>|<i>", html)
        assert "&lt;script&gt;" in html and "{{ 7*7 }}" in html and "3 natural segments" in html
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 2
    assert "007310" not in page


def test_the_workbook_has_profile_and_members_and_no_formula(tricky, tmp_path):
    tricky.to_excel(tmp_path / "s.xlsx")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)
    ids, numbers, names = zip(*list(book["Members"].values)[1:], strict=True)
    assert ids[:5] == ("=1+1", "{=1+1}", "https://example.com", "@SUM(A1)", "007310068")
    assert list(numbers) == tricky.labels.tolist() and names[0] == "=1+1"
    profile = pd.read_excel(book, "Profile", index_col=0, engine="openpyxl").drop("Customers")
    pd.testing.assert_frame_equal(profile, tricky.profile(), check_names=False)


def test_long_ids_stay_exact_and_members_run_on_to_more_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr("seglab.segmentation.workbook.SHEET_ROWS", 200)
    table = customers()[["age", "spend"]].assign(id=range(10**17, 10**17 + 240))
    segment(table, k=2).to_excel(tmp_path / "s.xlsx")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    ids = [row[0] for name in ("Members", "Members 2") for row in list(book[name].values)[1:]]
    assert ids == table["id"].astype(str).tolist()


def test_a_loaded_segmentation_reports_too(result, tmp_path):
    result.save(tmp_path / "s.json")
    again = load(tmp_path / "s.json")
    again.to_excel(tmp_path / "s.xlsx")
    assert "Members" not in openpyxl.load_workbook(tmp_path / "s.xlsx").sheetnames
    assert again._repr_html_() == result._repr_html_()


@pytest.mark.parametrize("export", ["save", "to_html", "to_excel"])
def test_a_failed_export_leaves_the_old_file_whole(result, export, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "old"
    getattr(result, export)(path)
    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        getattr(result.rename({0: "New"}), export)(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
    with pytest.raises(ValueError, match="does not exist"):
        getattr(result, export)(tmp_path / "nowhere" / "new")


def test_the_plots_show_the_results_numbers(tricky):
    from matplotlib.figure import Figure

    ax, *panels = Figure().subplots(1, 4)
    assert plots.profile(tricky, ax) is ax
    for line, (_, contrasts) in zip(ax.lines[1:], tricky.contrasts().items(), strict=True):
        assert sorted(line.get_xdata()) == sorted(contrasts)
    drawn = [panel.lines[0].get_ydata()[0] for panel in plots.evidence(tricky, panels)]
    assert drawn == tricky.evidence.loc[3, ["separation", "stability", "silhouette"]].tolist()
