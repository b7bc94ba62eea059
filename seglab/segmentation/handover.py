"""Save everything about a segmentation in one new folder."""

import os
import shutil
from itertools import count
from pathlib import Path

from seglab.segmentation.result import Segmentation


def hand_over(result: Segmentation, folder: str | os.PathLike[str]) -> Path:
    """Write segments.html, segments.xlsx and segments.json in a new folder, and return its path.

    That is segments-1 inside `folder`, or else segments-2 and so on: nothing is ever replaced.

    >>> import pandas as pd, seglab, tempfile
    >>> result = seglab.segment(pd.DataFrame({"age": [20, 22, 24, 60, 62]}), k=2)
    >>> with tempfile.TemporaryDirectory() as place:
    ...     [hand_over(result, place).name for _ in range(2)]
    ['segments-1', 'segments-2']
    """
    if not str(folder).strip():
        raise ValueError("Name a folder to save the results in.")
    parent = Path(folder).expanduser().resolve()
    paths = (parent / f"segments-{number}" for number in count(1))
    new = next(path for path in paths if not path.exists())
    new.mkdir(parents=True)
    try:
        result.to_html(new / "segments.html")
        result.to_excel(new / "segments.xlsx")
        result.save(new / "segments.json")
    except BaseException:
        shutil.rmtree(new)
        raise
    return new
