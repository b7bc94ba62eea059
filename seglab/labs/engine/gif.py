"""Saving a lab's frames as an animation."""

import io
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from PIL import Image

LAST_FRAME_SECONDS = 2


def write_gif(pictures: Iterable[Image.Image], path: Path, frame_seconds: float) -> None:
    """Write a looping GIF that lingers on its last frame. An existing file is never replaced."""
    if path.exists():
        raise ValueError(f"{path} exists already. Choose another name, or delete it first.")
    first, *rest = (picture.quantize(dither=Image.Dither.NONE) for picture in pictures)
    milliseconds = [1000 * frame_seconds] * len(rest) + [1000 * LAST_FRAME_SECONDS]
    gif = io.BytesIO()
    first.save(gif, "gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)
    with path.open("xb") as file:
        file.write(gif.getvalue())


def unused_path(stem: str) -> Path:
    """The first of stem.gif, stem-2.gif, ... that is not in the working folder.

    >>> unused_path("first-run").name
    'first-run.gif'
    """
    paths = (Path(f"{stem}-{number}.gif" if number > 1 else f"{stem}.gif") for number in count(1))
    return next(path for path in paths if not path.exists())
