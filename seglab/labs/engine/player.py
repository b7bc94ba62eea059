"""The row of controls that moves a lab through its states."""

import ipywidgets as widgets

from seglab.labs.engine.screen import Screen


class Player(widgets.HBox):
    """Play, pause, step and scrub. The clock is in the browser, so it stops with the page.

    >>> player = Player(Screen())
    >>> player.resize(5, rewind=True)
    >>> player.step(+1)
    >>> player.scrubber.value
    1
    """

    def __init__(self, screen: Screen, *extras: widgets.Widget) -> None:
        self._screen = screen
        play, back, forward = (
            widgets.Button(description=label, layout={"width": "68px", "flex": "none"})
            for label in ("Play", "Back", "Step")
        )
        play.button_style = "primary"
        play.on_click(lambda _: self.play_or_pause())
        back.on_click(lambda _: self.step(-1))
        forward.on_click(lambda _: self.step(+1))
        screen.observe(
            lambda change: setattr(play, "description", "Pause" if change.new else "Play"),
            "playing",
        )
        self.scrubber = widgets.IntSlider(
            max=0, description="Frame", style={"description_width": "50px"}, layout={"flex": "1"}
        )
        super().__init__([play, back, forward, self.scrubber, *extras], layout={"display": "none"})

    def resize(self, n_states: int, *, rewind: bool) -> None:
        """Span a new run, from its start or from the same share of the way through."""
        share = self.scrubber.value / self.scrubber.max if self.scrubber.max else 1
        with self.scrubber.hold_sync():
            self.scrubber.max = n_states - 1
            self.scrubber.value = 0 if rewind else round(share * self.scrubber.max)
        self.layout.display = None if n_states > 1 else "none"

    def play_or_pause(self) -> None:
        """Pause if playing. Otherwise play on, or from the start if the run is over."""
        if not self._screen.playing and self._is_at_end():
            self.scrubber.value = 0
        self._screen.playing = not self._screen.playing

    def step(self, by: int) -> None:
        """Pause, and move by some frames."""
        self._screen.playing = False
        self.scrubber.value += by

    def tick(self) -> None:
        """Move on by a frame if playing. A tick may arrive just after a pause."""
        if self._screen.playing:
            self.scrubber.value += 1
            self._screen.playing = self._screen.playing and not self._is_at_end()

    def _is_at_end(self) -> bool:
        return bool(self.scrubber.value == self.scrubber.max)
