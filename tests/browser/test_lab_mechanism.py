import numpy as np
from PIL import Image

SLOW_LAB = """
import time
class SlowLab(seglab.labs.ColorMapLab):
    hint, drawn = "Drag.", []
    def draw(self, state):
        time.sleep(0.3)
        self.drawn.append(self.position)
        super().draw(state)
    def drag(self, ax, x, y):
        self.dragged_to = x
lab = SlowLab(side=10)
"""


def test_the_browser_shows_the_kernels_pixels_and_stores_a_still(notebook):
    (output,) = notebook.show("lab = seglab.labs.KMeansLab()")
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} < set(output["data"])
    notebook.run("lab.still().save('still.png')", cell=1)
    shown = notebook.pixels()
    with Image.open(notebook.folder / "still.png") as still:
        np.testing.assert_array_equal(shown, np.asarray(still)[: len(shown)])


def test_play_pause_step_and_scrub(notebook):
    notebook.show("lab = seglab.labs.ColorMapLab()")
    with notebook.redrawing():
        notebook.click("Play")
    notebook.until("2 < lab.position < 50")
    notebook.click("Pause")
    notebook.until("not lab.screen.playing")
    paused = notebook.value("lab.position")
    notebook.page.wait_for_timeout(400)
    with notebook.redrawing():
        notebook.lab.get_by_role("button", name="Step").press("Enter")
    assert notebook.value("lab.position") == paused + 1
    with notebook.redrawing():
        notebook.press("Frame", "Home")
    notebook.until("lab.state.step == 0")


def test_fast_drags_skip_frames_and_end_in_the_right_place(notebook):
    notebook.show(SLOW_LAB)
    notebook.point("lab.map", (1, 1), (8, 1), steps=40)
    notebook.until("abs(getattr(lab, 'dragged_to', 0) - 8) < 0.1")
    assert notebook.value("len(lab.drawn)") < 25

    notebook.value("lab.drawn.clear()")
    handle = notebook.control("Frame")
    handle.hover()
    box = handle.bounding_box()
    notebook.page.mouse.down()
    notebook.page.mouse.move(box["x"] - 400, box["y"], steps=40)
    notebook.page.mouse.up()
    notebook.until("lab.drawn[-1:] == [0]")
    assert notebook.value("len(lab.drawn)") < 25


def test_playing_waits_for_a_slow_kernel(notebook):
    notebook.show(SLOW_LAB)
    notebook.click("Play")
    notebook.until("lab.position >= 6")
    before = notebook.value("lab.position")
    notebook.click("Pause")
    notebook.until("not lab.screen.playing")
    # Had every tick been sent, nine or more would be waiting by now.
    assert notebook.value("lab.position") - before < 6


def test_running_the_cell_again_leaves_nothing_of_the_old_lab(notebook):
    count = "len(__import__('ipywidgets').widgets.widget._instances)"
    notebook.show("lab = seglab.labs.ColorMapLab()")
    notebook.click("Play")
    notebook.until("lab.screen.playing")
    n_widgets = notebook.value(count)
    notebook.show("old, lab = lab, seglab.labs.ColorMapLab()")
    stopped_at = notebook.value("old.position")
    with notebook.redrawing():
        notebook.press("Cells a side", "ArrowLeft")
    assert notebook.lab.count() == 1 and notebook.value(count) == n_widgets
    assert notebook.value("old.position, old.model.shape") == (stopped_at, (40, 40))


def test_a_message_is_plain_text_and_goes_away(notebook):
    notebook.show("""
table = pd.DataFrame({"a": [1, 2, 4], "b": [3, 1, 2], "<b>$x$</b>": [1, np.inf, 2]})
lab = seglab.labs.KMeansLab(table, 2)""")
    notebook.choose("Up", "<b>$x$</b>")
    notebook.text("problem").get_by_text("column '<b>$x$</b>' is infinite").wait_for()
    notebook.choose("Up", "b")
    notebook.text("caption").get_by_text("Start").wait_for()
    assert notebook.text("problem").inner_text() == ""


def test_the_gif_button(notebook):
    notebook.show("lab = seglab.labs.KMeansLab()")
    notebook.click("Save GIF")
    notebook.text("notice").get_by_text("KMeansLab.gif").wait_for()
    with Image.open(notebook.folder / "KMeansLab.gif") as gif:
        assert gif.n_frames == notebook.value("len(lab.states)")
