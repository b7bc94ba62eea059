"""Drive a lab without a browser."""

import ipywidgets as widgets


def settings_to_try(control):
    if isinstance(control, widgets.IntSlider | widgets.FloatSlider):
        return "value", [control.min, control.max]
    if isinstance(control, widgets.Checkbox | widgets.ToggleButton):
        return "value", [False, True]
    if isinstance(control, widgets.SelectMultiple):
        return "index", [(), (0,), tuple(range(len(control.options)))]
    if hasattr(control, "options"):
        return "index", list(range(len(control.options)))
    return "value", []


def sweep(lab, check=lambda lab: None):
    """Move each control to its ends and back, and press each button but those that save.

    Every setting must give a message, or else a caption and a model that passes `check(lab)`.
    Returns the messages by (label, setting), so that a test can say which ones it expects.
    """
    problems = {}

    def look(label, setting):
        if lab.screen.problem:
            problems[label, setting] = lab.screen.problem
            return
        assert lab.screen.caption and lab.screen.pixels
        assert lab.model is not None
        check(lab)

    for label, control in lab.controls.items():
        if isinstance(control, widgets.Button):
            if not label.startswith("Save"):
                # Not `click()`, which would log an exception and carry on.
                for handler in control._click_handlers.callbacks:
                    handler(control)
                look(label, None)
            continue
        trait, settings = settings_to_try(control)
        for setting in [*settings, getattr(control, trait)] if settings else []:
            setattr(control, trait, setting)
            look(label, setting)
    return problems


def place(lab, ax, x, y):
    """A point of `ax` in shares of the picture's width and height, as the browser reports it."""
    across, up = lab.stage.figure.transFigure.inverted().transform(ax.transData.transform((x, y)))
    return [float(across), float(1 - up)]


def point(lab, ax, start, *path):
    """Press at `start` and drag along `path`, all in the data coordinates of `ax`."""
    for kind, spot in [("press", start), *(("drag", spot) for spot in path)]:
        lab._on_event(lab.screen, {"type": kind, "at": place(lab, ax, *spot)}, [])
