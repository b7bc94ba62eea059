def test_drag_the_cut_switch_linkage_and_replay(notebook):
    notebook.show("lab = seglab.labs.DendrogramLab()")
    assert notebook.fits_window()
    before = notebook.pixels()
    with notebook.redrawing():
        notebook.point("lab.branches", (100, 150), (100, 330))
    notebook.until("lab.model.n_clusters_ == 3")
    notebook.text("caption").filter(has_text="3 groups").wait_for()
    changed = (notebook.pixels() != before).any(axis=2)
    assert changed[:, :300].sum() > 100 and changed[:, -300:].sum() > 100  # tree and scatter

    with notebook.redrawing():
        notebook.click("Cut at the longest gap")
    notebook.until("lab.model.n_clusters_ == 5")
    with notebook.redrawing():
        notebook.choose("Linkage", "Single")
    assert notebook.value("np.bincount(lab.model.labels_).tolist()") == [117, 35, 25, 22, 1]
    with notebook.redrawing():
        notebook.press("Groups", "ArrowRight")
    notebook.until("lab.model.n_clusters_ == 6")

    with notebook.redrawing():
        notebook.click("Play")
    notebook.until("lab.model.n_clusters_ == 1 and not lab.screen.playing")
    assert notebook.value("lab.controls['Groups'].value") == 1
    assert not notebook.page_errors
