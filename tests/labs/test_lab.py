import io

import numpy as np
import pytest
from PIL import Image

from seglab.labs import ColorMapLab, KMeansLab, Lab
from seglab.labs.engine.controls import checkbox, slider
from seglab.labs.engine.stage import Stage
from tests.labs.sweep import point, sweep


class CountingLab(Lab):
    def __init__(self, n=4):
        self.n, self.bold = slider("Count", n, 0, 9), checkbox("Bold")
        self.n_computed, self.pointed = 0, []
        super().__init__(settings=[self.n], options=[self.bold])

    def compute(self):
        self.n_computed += 1
        if not self.n.value:
            raise ValueError("Nothing to count in <b>$5 to $9</b>.")
        return range(self.n.value)

    def set_up(self, figure):
        self.ax = figure.add_subplot(xlim=(0, 10), ylim=(0, 100))

    def draw(self, state):
        self.ax.plot(state, 50, "o", ms=20 if self.bold.value else 10)

    def describe(self, state):
        return f"At {state}"

    def model_at(self, state):
        return state

    def press(self, ax, x, y):
        self.pointed.append((x, y))

    drag = press


def test_settings_refit_and_options_only_redraw():
    lab = CountingLab()
    before = lab.screen.pixels
    lab.bold.value = True
    assert lab.n_computed == 1 and lab.screen.pixels != before
    with lab.updating():
        lab.n.value = 5
        lab.n.value = 7
    assert (lab.n_computed, lab.model) == (2, 6)


def test_playing_starts_over_and_stops_at_the_end():
    lab = CountingLab()
    lab.controls["Play"].click()
    assert (lab.model, lab.controls["Play"].description) == (0, "Pause")
    seen = []
    for _ in range(5):
        lab.player.tick()
        seen.append(lab.model)
    assert seen == [1, 2, 3, 3, 3] and lab.controls["Play"].description == "Play"
    lab.controls["Back"].click()
    lab.player.tick()
    assert lab.model == 2


def test_an_impossible_setting_gives_a_message_and_no_stale_model(tmp_path):
    lab = CountingLab()
    assert list(sweep(lab)) == [("Count", 0)]
    lab.n.value = 0
    assert lab.screen.problem.startswith("Nothing to count") and not lab.screen.caption
    with pytest.raises(ValueError, match="Nothing to count"):
        _ = lab.model
    with pytest.raises(ValueError, match="Nothing to count"):
        lab.save_gif(tmp_path / "run.gif")
    assert lab.still().getextrema()[0][0] < 100  # the message is in the still picture


def test_a_lab_that_opens_on_an_impossible_setting_recovers():
    lab = CountingLab(0)
    assert lab._repr_mimebundle_()["image/png"]
    lab.n.value = 3
    assert lab.model == 2 and not lab.screen.problem


def test_a_bug_is_shown_and_raised():
    lab = CountingLab()
    lab.draw = lambda state: 1 / 0
    with pytest.raises(ZeroDivisionError):
        lab.redraw()
    assert "ZeroDivisionError" in lab.screen.problem


def test_the_pointer_arrives_in_data_coordinates_and_stays_on_the_axes():
    lab = CountingLab()
    point(lab, lab.ax, (2, 30), (7, 80), (15, -20))
    point(lab, lab.ax, (-0.2, 50), (5, 50))
    np.testing.assert_allclose(lab.pointed, [(2, 30), (7, 80), (10, 0)], atol=1e-9)


def test_one_bundle_holds_the_view_a_still_and_stable_text():
    lab = CountingLab()
    bundle = lab._repr_mimebundle_()
    assert bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == lab.widget.model_id
    assert Image.open(io.BytesIO(bundle["image/png"])).size == (740, 430)
    assert bundle["text/plain"] == repr(CountingLab())
    lab.close()
    assert set(lab._repr_mimebundle_()) == {"text/plain", "image/png"} and lab.model == 3


def test_gifs_hold_every_frame_and_never_replace_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = CountingLab().go_to(1)
    shown = lab.screen.pixels
    (tmp_path / "CountingLab.gif").write_bytes(b"mine")
    lab.controls["Save GIF"].click()
    assert "CountingLab-2.gif" in lab.screen.notice
    with Image.open("CountingLab-2.gif") as gif:
        assert gif.n_frames == 4
    with pytest.raises(ValueError, match="exists already"):
        lab.save_gif("CountingLab.gif")
    assert (tmp_path / "CountingLab.gif").read_bytes() == b"mine"
    assert lab.position == 1 and lab.screen.pixels == shown


@pytest.mark.parametrize("make", [KMeansLab, ColorMapLab])
def test_a_frame_does_not_depend_on_the_frames_before_it(make):
    lab = make()
    first = lab.go_to(3).screen.pixels
    n_artists = len(lab.stage.figure.findobj())
    for position in (0, -1, 5, 3):
        lab.go_to(position)
    assert lab.screen.pixels == first and len(lab.stage.figure.findobj()) == n_artists


@pytest.mark.parametrize(
    "change", [{"ylim": (0, 9)}, {"xlabel": "age"}, {"title": "Now"}, {"yscale": "log"}]
)
def test_the_kept_background_follows_the_axes(change):
    stage = Stage((3, 2), lambda figure: figure.add_subplot(ylim=(1, 5)))
    stage.paint(lambda: stage.figure.axes[0].set(xlabel="years", title="Then"))
    picture = stage.paint(lambda: stage.figure.axes[0].set(**change))
    stage.figure.canvas.draw()
    np.testing.assert_array_equal(picture, stage.figure.canvas.buffer_rgba())
