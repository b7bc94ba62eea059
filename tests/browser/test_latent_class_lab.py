import pytest


def test_latent_class_lab(notebook):
    notebook.show("lab = seglab.labs.LatentClassLab()")
    assert notebook.fits_window()
    assert notebook.value("np.bincount(lab.model.labels_).tolist()") == [174, 77, 49]

    with notebook.redrawing():
        notebook.press("Classes", "ArrowRight")
    assert notebook.value("len(lab.model.shares_)") == 4

    with notebook.redrawing():
        notebook.press("Split numbers at the median", "Space")
    assert notebook.value("float(lab.model.bic_)") == pytest.approx(2329.796, abs=1e-3)

    with notebook.redrawing():
        notebook.point("lab.bic", (2, 2300))
    assert notebook.value("float(lab.model.bic_)") == pytest.approx(2269.984, abs=1e-3)

    with notebook.redrawing():
        notebook.click("New start")
    with notebook.redrawing():
        notebook.point("lab.climb", (0, 10))
    assert notebook.value("(lab.model.accelerate, lab.model.n_iter_)") == (False, 0)

    with notebook.redrawing():
        notebook.click("Play")
    notebook.until("lab.model.n_iter_ >= 3")
    notebook.click("Pause")
    assert notebook.value("lab.model.log_likelihood_ > lab.states[0].log_likelihood")
