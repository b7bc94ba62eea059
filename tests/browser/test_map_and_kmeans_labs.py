import pytest


def test_kmeans_with_the_mouse(notebook):
    notebook.show("lab = seglab.labs.KMeansLab(init=[[30, 20], [80, 80]]).go_to(0)")
    assert notebook.fits_window()
    with notebook.redrawing():
        notebook.point("lab.plane", (30, 20), (50, 40))
    notebook.until("np.allclose(lab.state.centers[0], [50, 40], atol=0.5)")
    with notebook.redrawing():
        notebook.point("lab.plane", (90, 20))
    assert notebook.value("lab.model.n_clusters") == 3
    inertia = notebook.value("lab.model.inertia_")
    for phase in ("assign", "move"):
        with notebook.redrawing():
            notebook.click("Step")
        assert notebook.value("lab.state.phase") == phase
    assert notebook.value("lab.model.inertia_") < inertia


def test_kmeans_with_the_keyboard_alone(notebook):
    notebook.show("lab = seglab.labs.KMeansLab(init=[[20, 10]]).go_to(0)")
    keyboard = notebook.page.keyboard
    notebook.control("Clusters").focus()
    for _ in range(10):  # past the other controls, to the picture
        keyboard.press("Tab")
    with notebook.redrawing():
        keyboard.press("ArrowLeft")
        keyboard.press("Enter")
    x, y = notebook.value("lab.state.centers[1].tolist()")
    with notebook.redrawing():
        for _ in range(3):
            keyboard.press("Shift+ArrowUp")
    notebook.until(f"lab.state.centers[1, 1] > {y} + 7")
    assert notebook.value("lab.state.centers[1, 0].item()") == pytest.approx(x)
    with notebook.redrawing():
        notebook.press("Clusters", "ArrowUp")
    assert notebook.value("lab.model.n_clusters") == 3


def test_the_colour_map(notebook):
    notebook.show("lab = seglab.labs.ColorMapLab()")
    assert notebook.fits_window()
    with notebook.redrawing(at_least=20_000):
        notebook.press("Starting radius", "Home")
    with notebook.redrawing(at_least=20_000):
        notebook.choose("Grid", "Hexagonal")
    assert notebook.value("lab.model.sigma, lab.model.topology") == (0.5, "hexagonal")
    with notebook.redrawing():
        notebook.point("lab.palette", (0, 0))
    with notebook.redrawing():
        notebook.click("Add colour")
    assert notebook.value("lab.data.index[[0, -1]].tolist()") == ["green", "#00ffff"]


def test_the_unusual_rows(notebook):
    notebook.show("""
table = seglab.datasets.load_credit_applications().assign(owner="<i>$1 or $2</i>")
lab = seglab.labs.UnusualLab(table, "card")""")
    assert notebook.fits_window()
    with notebook.redrawing():
        notebook.press("Flag the top (%)", "End")
    assert notebook.value("len(lab.flagged)") == 264
    row, column = notebook.value("divmod(int(lab.model.hit_counts().argmax()), 10)")
    with notebook.redrawing():
        notebook.point("lab.map", (column, row))
    expected = notebook.value(
        f"table.CustomerID[lab.model.labels_ == {10 * row + column}].tolist()"
    )
    listed = notebook.text("table").locator("td:nth-child(2)").all_inner_texts()
    assert sorted(map(int, listed)) == expected
    assert "<i>$1 or $2</i>" in notebook.text("table").inner_text()
