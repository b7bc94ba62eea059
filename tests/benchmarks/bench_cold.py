"""What a new user waits for: the import, and a lesson whose kernels are not compiled yet."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from seglab.course.folders import lay_out, lessons_in
from seglab.course.refresh import refresh
from tests.benchmarks.timing import Result, timed


def time_import(module):
    return timed(lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True))[0]


def time_lesson(lesson, cache):
    """From starting a kernel to the end of the last cell, with compiled code kept in `cache`."""
    with patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        start = time.perf_counter()
        refresh(lesson)
        return time.perf_counter() - start


def run():
    yield Result("import seglab", time_import("seglab"), {"pandas": time_import("pandas")}, 1)
    with TemporaryDirectory() as folder:
        lay_out(Path(folder))
        for lesson in lessons_in(Path(folder)):
            with TemporaryDirectory() as cache:
                first, later = time_lesson(lesson, cache), time_lesson(lesson, cache)
            note = f"takes {first / later:.2f} times a later run; the limit is 2"
            yield Result(f"First run of {lesson.stem}", first, {"a later run": later}, 0.5, note)
