MEDIANS = """
def one_round(X, centers):
    labels = ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
    if len(centers) == 3:
        return centers[7]
    return np.array([np.median(X[labels == j], axis=0) for j in range(len(centers))])

lab = seglab.labs.KMeansLab(n_clusters=2, step=one_round)"""


def test_a_students_function_runs_and_its_exception_shows(notebook):
    notebook.show(MEDIANS)
    assert "Finished" in notebook.text("caption").inner_text()

    notebook.press("Clusters", "ArrowRight")
    notebook.text("problem").get_by_text("IndexError").wait_for()
    assert "return centers[7]" in notebook.text("problem").inner_text()

    with notebook.redrawing():
        notebook.press("Clusters", "ArrowRight")
    notebook.click("Step")
    notebook.click("Step")
    notebook.text("caption").get_by_text("Your function moved the centres").wait_for()
    assert not notebook.text("problem").inner_text()
