import numpy as np
import pandas as pd

import seglab


def upload(notebook, path):
    with notebook.page.expect_file_chooser() as chooser:
        notebook.lab.get_by_role("button", name="Upload a file").press("Enter")
    chooser.value.set_files(path)


def test_verdict_lab(notebook):
    notebook.show("lab = seglab.labs.VerdictLab()")
    assert notebook.fits_window()
    assert notebook.value("lab.model.verdict") == "natural"

    with notebook.redrawing():
        for _ in range(6):
            notebook.press("Gap", "ArrowLeft")
    notebook.text("caption").get_by_text("Reproducible").wait_for()
    notebook.until("lab.controls['Gap'].value == 3 and lab.model.verdict == 'reproducible'")

    with notebook.redrawing():
        notebook.choose("Method", "Hierarchical (Ward)")
    assert notebook.value("lab.model.method") == "hierarchical"
    before = notebook.value("lab.data['x'].tolist()")
    with notebook.redrawing():
        notebook.click("New sample")
    assert notebook.value("lab.data['x'].tolist()") != before


def test_segment_lab_from_a_path_to_saved_results(notebook):
    notebook.show("lab = seglab.labs.SegmentLab()")
    assert notebook.fits_window()
    assert notebook.value("len(lab.model.labels)") == 2357

    shoppers = seglab.datasets.load_shopping()
    shoppers.to_csv(notebook.folder / "shoppers.csv", index=False)
    with notebook.redrawing():
        notebook.control("File").fill("shoppers.csv")
        notebook.press("File", "Enter")
    assert notebook.value("len(lab.model.labels)") == 200
    assert not notebook.control("Amount").is_visible()

    with notebook.redrawing():
        notebook.control("Columns").select_option(list(shoppers.columns[-2:]))
    assert notebook.value("(lab.model.k, lab.model.verdict)") == (5, "natural")
    with notebook.redrawing():
        notebook.press("Segments", "ArrowLeft")
    notebook.choose("Method", "Hierarchical (Ward)")
    notebook.until("(lab.model.k, lab.model.method) == (4, 'hierarchical')")

    notebook.click("Save results")
    notebook.text("notice").get_by_text("Saved").wait_for()
    saved = seglab.load(notebook.folder / "results" / "segments-1" / "segments.json")
    assert (saved.k, saved.method) == (4, "hierarchical")


def test_a_file_past_jupyters_message_limit_arrives_whole(notebook, tmp_path):
    """The test server is a plain `jupyter lab`, which drops any message over 10 MiB."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(10**6, size=(600_000, 3)), columns=["a", "b", "c"])
    table.to_csv(tmp_path / "large.csv", index=False)
    assert (tmp_path / "large.csv").stat().st_size > 11 * 2**20

    notebook.show("lab = seglab.labs.SegmentLab(k=2)")
    with notebook.redrawing():
        upload(notebook, tmp_path / "large.csv")
    assert "600,000 customers in large.csv" in notebook.text("caption").inner_text()
    assert notebook.value("lab.data.sum().tolist()") == table.sum().tolist()
    assert notebook.control("File").input_value() == ""

    notebook.run("lab.controls['Upload a file'].limit = 1_000_000", cell=1)
    upload(notebook, tmp_path / "large.csv")
    notebook.text("upload").get_by_text("large.csv was not sent: it is over the limit").wait_for()
