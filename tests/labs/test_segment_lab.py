import numpy as np
import pandas as pd
import pytest

import seglab
from seglab import datasets
from seglab.labs import SegmentLab
from seglab.segmentation.handover import hand_over
from tests.labs.sweep import sweep

LOG = {"customer": "customer_id", "date": "date", "amount": "dollars"}


@pytest.fixture
def lab(tmp_path):
    return SegmentLab(datasets.load_shopping(), k=3, folder=tmp_path / "results")


def upload(lab, name, content, *, starts=(0,)):
    button = lab.controls["Upload a file"]
    for start in starts:
        piece = {"name": name, "size": len(content), "start": start}
        button.receive(button, piece, [content[start : start + 1000]])


def test_it_opens_on_the_cdnow_customers():
    expected = seglab.segment(seglab.rfm(datasets.load_cdnow(), **LOG))
    lab = SegmentLab()
    assert lab.model.labels.equals(expected.labels)
    assert lab.controls["Segments"].value == expected.k


def test_every_setting_gives_its_model_or_a_message():
    def check(lab):
        model = lab.model
        forming = model.decisions.query("role == 'forms segments'").index
        assert set(forming) <= set(lab.controls["Columns"].value)
        assert model.k == lab.controls["Segments"].value == len(lab.screen.table) - 1
        assert lab.controls["Method"].value in ("auto", model.method)

    problems = sweep(SegmentLab(datasets.load_cdnow().head(400), LOG, k=3), check)
    assert "at least one column" in problems["Columns", ()]
    assert {label for label, _ in problems} <= {"Columns", "Customer", "Date", "Amount"}


def test_moving_the_slider_ends_the_automatic_choice():
    shoppers = datasets.load_shopping()
    lab = SegmentLab(shoppers, columns=shoppers.columns[-2:])
    assert lab.model.k == 5 and lab.controls["Let the evidence choose"].value
    lab.controls["Segments"].value = 3
    assert lab.model.k == 3 and not lab.controls["Let the evidence choose"].value


def test_renaming_the_model_leaves_the_lab_alone(lab):
    assert lab.model.rename({0: "Mine"}).names[0] == "Mine" != lab.model.names[0]


def test_a_wrong_path_leaves_no_old_result_to_save(lab, tmp_path):
    lab.controls["File"].value = str(tmp_path / "absent.csv")
    lab.controls["Save results"].click()
    assert "no file" in lab.screen.problem and "no result" in lab.screen.notice
    assert not list(tmp_path.iterdir())

    datasets.load_consumers().to_csv(tmp_path / "mine.csv", index=False)
    lab.controls["File"].value = f'"{tmp_path / "mine.csv"}"'
    assert len(lab.model.labels) == 300 and "in mine.csv" in lab.screen.caption
    datasets.load_consumers().head(250).to_csv(tmp_path / "mine.csv", index=False)
    lab.controls["Read the file again"].click()
    assert len(lab.model.labels) == 250


def test_an_upload_counts_only_when_every_piece_has_come(lab):
    content = datasets.load_consumers().to_csv(index=False).encode()
    starts = range(0, len(content), 1000)
    upload(lab, "gap.csv", content, starts=[*starts[:2], *starts[3:]])
    assert len(lab.data) == 200
    upload(lab, "whole.csv", content, starts=starts)
    assert len(lab.model.labels) == 300 and "in whole.csv" in lab.screen.caption
    upload(lab, "empty.csv", b"")
    assert lab.screen.problem.startswith("empty.csv")


def test_a_logs_columns_are_guessed_and_misspelt_ones_refused():
    log = datasets.load_cdnow().head(400)
    lab = SegmentLab(log, k=2)
    assert "rfm" in lab.screen.caption
    lab.controls["Each row is"].value = True
    pd.testing.assert_frame_equal(lab.data, seglab.rfm(log, **LOG))
    assert "'euros'" in SegmentLab(log, LOG | {"amount": "euros"}).screen.problem


def test_saving_twice_keeps_both(lab, tmp_path):
    for k in (3, 4):
        lab.controls["Segments"].value = k
        lab.controls["Save results"].click()
    first, second = sorted((tmp_path / "results").iterdir())
    assert str(second) in lab.screen.notice
    assert sorted(path.suffix for path in first.iterdir()) == [".html", ".json", ".xlsx"]
    assert seglab.load(first / "segments.json").k == 3
    placed = seglab.load(second / "segments.json").assign(lab.data)
    assert np.array_equal(placed["segment"], lab.model.labels)


def test_a_failed_save_leaves_no_half_written_folder(lab, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("The disk is full")

    monkeypatch.setattr(seglab.Segmentation, "to_excel", fail)
    with pytest.raises(OSError, match="full"):
        hand_over(lab.model, tmp_path)
    assert not list(tmp_path.iterdir())


def test_what_reading_changed_is_told(shared):
    path = shared("samples/Wholesale customers data.csv")
    with pytest.warns(UserWarning) as notes:
        expected = seglab.segment(path, k=2)
    lab = SegmentLab(path, k=2)
    assert lab.model.labels.equals(expected.labels) and str(notes[0].message) in lab.screen.caption
