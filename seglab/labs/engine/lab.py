"""What all labs share: settings give a list of states, and one state at a time is on show.

To write a lab, subclass `Lab`. Make its controls (see controls.py), pass them to `Lab.__init__`
last of all, and write these methods; labs/kmeans.py is a full example.

- `compute()` reads the settings and returns the states. With several, the lab can be played. A
  ValueError is shown in the lab as a message. To run a student's function, call it through
  `OwnStep`, and collect the states with `until_it_fails`.
- `set_up(figure)` adds the axes, once. Whatever it draws stays, at no further cost. To have it run
  again, because what it drew or the room that labels need has changed, call `self.stage.reset()`.
- `draw(state)` calls the ordinary plot functions on those axes. What it adds is wiped before the
  next frame. It is quickest with no legend and unchanged limits, ticks and titles.
- `describe(state)` is the caption, to which `notes` are added; `excerpt` gives those on sampling.
- `model_at(state)` is what `lab.model` returns.
- If wanted: `tabulate(state)` for a table below, and `press(ax, x, y)` and `drag(ax, x, y)` with a
  `hint`. These two may set controls or call `refit()`; one redraw follows. They work from the
  keyboard as well.
"""

import io
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from seglab.labs.engine.gif import unused_path, write_gif
from seglab.labs.engine.own_step import StepError
from seglab.labs.engine.player import Player
from seglab.labs.engine.reruns import close_on_rerun, close_widget
from seglab.labs.engine.screen import Screen
from seglab.labs.engine.stage import Stage, with_caption

MOST_GIF_FRAMES = 120


class Lab(ABC):
    """A live picture with controls. Changing one of `settings` refits; `options` only redraw.

    >>> from seglab.labs.engine.controls import slider
    >>> class PowersLab(Lab):
    ...     def __init__(self):
    ...         self.base = slider("Base", 2, 1, 9)
    ...         super().__init__(settings=[self.base])
    ...     def compute(self): return [self.base.value**n for n in range(4)]
    ...     def set_up(self, figure): self.ax = figure.add_subplot(ylim=(0, 800))
    ...     def draw(self, state): self.ax.bar(0, state)
    ...     def describe(self, state): return f"Now at {state}"
    ...     def model_at(self, state): return state
    >>> lab = PowersLab()
    >>> lab.controls["Base"].value = 3
    >>> lab.model, lab.go_to(1).model
    (27, 3)
    """

    size = (7.4, 3.9)  # inches; any wider would not fit a small window
    hint = ""  # what clicking or dragging does
    notes: Sequence[str] = ()  # what every caption ends with
    frame_seconds = 0.5
    rewinds = False  # whether new settings go back to the first state, or keep their place

    def __init__(
        self,
        settings: Sequence[widgets.Widget] = (),
        options: Sequence[widgets.Widget] = (),
        buttons: Sequence[widgets.Widget] = (),
    ) -> None:
        self.states: Sequence[Any] = []
        self.stage = Stage(self.size, self.set_up)
        self.screen = Screen(hint=self.hint, frame_seconds=self.frame_seconds)
        self.screen.on_msg(self._on_event)
        self.player = Player(self.screen, self.button("Save GIF", self._save_gif_here))
        self.player.scrubber.observe(lambda _: self.redraw(), "value")
        self._picture = Image.new("RGB", (740, 40), "white")
        self._held: Axes | None = None
        self._filming: int | None = None
        self._lock = threading.RLock()  # JupyterLab may run controls beside a running cell
        self._is_updating = False
        self._needs_refit = True
        self._failure = ""  # why the run ends where it does, if a student's function failed

        for control in settings:
            control.observe(lambda _: self.refit(), "value")
        for control in options:
            control.observe(lambda _: self.redraw(), "value")
        controls = [*settings, *options, *buttons]
        self.controls = {each.description: each for each in (*controls, *self.player.children)}
        panel = widgets.Box(controls, layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([panel, self.player, self.screen]).add_class("seglab-lab")
        self.redraw()
        close_on_rerun(self.close)

    @abstractmethod
    def compute(self) -> Sequence[Any]:
        """The states that the current settings lead to; at least one."""

    @abstractmethod
    def set_up(self, figure: Figure) -> None:
        """Add the axes, and draw what is the same in every frame."""

    @abstractmethod
    def draw(self, state: Any) -> None:
        """Draw one state on the axes."""

    @abstractmethod
    def describe(self, state: Any) -> str:
        """A sentence or two to go below the picture."""

    @abstractmethod
    def model_at(self, state: Any) -> Any:
        """A model of that state, which later use of the lab must leave unchanged."""

    def opening_position(self) -> int:
        """Which state to show first: the result."""
        return len(self.states) - 1

    def tabulate(self, state: Any) -> pd.DataFrame | None:
        """A table to go below the picture. Its index is left out."""
        return None

    def press(self, ax: Axes, x: float, y: float) -> None:  # noqa: B027
        """Respond to a click, or to the start of a drag, in the data coordinates of `ax`."""

    def drag(self, ax: Axes, x: float, y: float) -> None:  # noqa: B027
        """Respond to the pointer's move after a press on `ax`."""

    @property
    def position(self) -> int:
        """The number of the state on show."""
        return int(self.player.scrubber.value) if self._filming is None else self._filming

    @property
    def state(self) -> Any:
        """The state on show."""
        with self._lock:
            self._require_states()
            return self.states[self.position]

    @property
    def model(self) -> Any:
        """The model on show, ready for use in the next cell."""
        with self._lock:
            return self.model_at(self.state)

    def go_to(self, position: int) -> Self:
        """Show another state; -1 is the last."""
        with self.updating():
            self._refit_if_needed()
            self.player.scrubber.value = position + len(self.states) * (position < 0)
        return self

    @property
    def is_finished(self) -> bool:
        """Whether the state on show ends a run that nothing cut short."""
        return self.position == len(self.states) - 1 and not self._failure

    def refit(self) -> None:
        """Compute the states again, and redraw."""
        with self.updating():
            self._needs_refit = True

    def redraw(self) -> None:
        """Draw the state on show again."""
        with self.updating():
            pass

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Make several changes, with at most one refit and one redraw after them all."""
        with self._lock:
            if self._is_updating:
                yield
                return
            self._is_updating = True
            try:
                with self.screen.hold_sync():
                    self.screen.notice = ""
                    yield
                    self._refit_if_needed()
                    self._show()
            finally:
                self._is_updating = False

    def until_it_fails(self, run: Iterable[Any]) -> list[Any]:
        """The states of a run. If a student's function fails, the last frame says how."""
        states = []
        try:
            for state in run:
                states.append(state)
        except StepError as error:
            self._failure = str(error)
        return states

    def button(self, label: str, action: Callable[[], str | None]) -> widgets.Button:
        """A button. The text that `action` returns, or the error that stops it, is shown."""

        def on_click(_: widgets.Button) -> None:
            with self.updating():
                try:
                    self.screen.notice = action() or ""
                except (ValueError, OSError) as error:
                    self.screen.notice = str(error)

        button = widgets.Button(description=label, layout={"width": "auto", "min_width": "68px"})
        button.on_click(on_click)
        return button

    def save_gif(self, path: str | Path | None = None) -> Path:
        """Save the whole run as an animation and return its path. No file is ever replaced."""
        path = unused_path(type(self).__name__) if path is None else Path(path)
        with self.updating():
            self._require_states()
            n_frames = min(len(self.states), MOST_GIF_FRAMES)
            positions = np.linspace(0, len(self.states) - 1, n_frames).round()
            write_gif(map(self._frame, positions.astype(int).tolist()), path, self.frame_seconds)
        return path

    def still(self) -> Image.Image:
        """The picture on show, with its caption."""
        picture = self._picture if self.states else Image.new("RGB", (self._picture.width, 0))
        return with_caption(picture, self.screen.problem or self.screen.caption)

    def close(self) -> None:
        """Take the lab off the page and free its widgets. `model` still works."""
        close_widget(self.widget)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in JupyterLab to use it>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        live = self.widget._repr_mimebundle_() if self.widget.comm else {}
        png = io.BytesIO()
        self.still().save(png, "png")
        return {**live, "text/plain": repr(self), "image/png": png.getvalue()}

    def _require_states(self) -> None:
        if not self.states:
            raise ValueError(f"The lab has no result. {self.screen.problem}")

    def _refit_if_needed(self) -> None:
        if not self._needs_refit:
            return
        self.states, self._failure = [], ""
        self.screen.playing = False
        with self._reporting_problems():
            self.states = list(self.compute())
            is_first = not self.screen.pixels
            opening = self.opening_position()
            self.player.resize(len(self.states), rewind=self.rewinds)
            if is_first:
                self.player.scrubber.value = opening
        self._needs_refit = False

    def _show(self) -> None:
        if not self.states:
            return
        with self._reporting_problems():
            self._picture = self.stage.paint(lambda: self.draw(self.state))
            self.screen.show(self._picture, self._caption(), self.tabulate(self.state))
            if self._failure and self.position == len(self.states) - 1:
                self.screen.show_problem(self._failure)

    def _caption(self) -> str:
        return " ".join(filter(None, [self.describe(self.state), *self.notes]))

    @contextmanager
    def _reporting_problems(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:
            self.screen.show_problem(str(error))
        except BaseException as error:  # a bug or an interrupt, which a callback would hide
            self.screen.show_problem(f"The lab stopped: {error!r}")
            raise

    def _frame(self, position: int) -> Image.Image:
        self._filming = position  # leaves the scrubber where it is
        try:
            picture = self.stage.paint(lambda: self.draw(self.state))
            return with_caption(picture, self._caption())
        finally:
            self._filming = None

    def _save_gif_here(self) -> str:
        return f"Saved {self.save_gif()} in the notebook's folder."

    def _on_event(self, _: Screen, event: dict[str, Any], buffers: Any) -> None:
        try:
            if event["type"] == "tick":
                self.player.tick()
            elif self.states:
                self._on_pointer(event["type"], *event["at"])
        finally:
            self.screen.send("ready")

    def _on_pointer(self, kind: str, across: float, down: float) -> None:
        with self.updating():
            if kind == "press":
                self._held = self.stage.axes_at(across, down)
            if self._held is not None and self._held in self.stage.figure.axes:
                respond = self.press if kind == "press" else self.drag
                respond(self._held, *self.stage.to_data(self._held, across, down))
