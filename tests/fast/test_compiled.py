"""Kernels stay in bounds, are kept between processes, and never run stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seglab

FIT = """
import seglab
from seglab.fast.clusters.centers import _looking
from seglab.methods.agglomerative import ward_squared

print(seglab.Agglomerative(1).fit([[0], [3]]).linkage_matrix_[0, 2])
print("kept" if _looking(ward_squared, False).stats.cache_hits else "compiled")
"""


def run(arguments, folder, **settings):
    settings |= {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_no_kernel_reads_out_of_bounds(tmp_path):
    # The cache does not record whether checks were on, so these kernels need one of their own.
    run([Path(__file__).with_name("small_cases.py")], tmp_path, NUMBA_BOUNDSCHECK="1")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("fast/arrays.py", "if j else 0.0) + da * da", "if j else 0.0) + 4 * da * da"),
        ("methods/agglomerative.py", "return squared * 2 *", "return squared * 8 *"),
    ],
)
def test_an_edit_to_code_that_a_kernel_calls_takes_effect(tmp_path, file, old, new):
    package = tmp_path / "seglab"
    shutil.copytree(Path(seglab.__file__).parent, package, ignore=shutil.ignore_patterns("*.nb?"))
    assert run(["-c", FIT], tmp_path) == ["3.0", "compiled"]
    assert run(["-c", FIT], tmp_path) == ["3.0", "kept"]
    source = (package / file).read_text(encoding="utf-8")
    (package / file).write_text(source.replace(old, new), encoding="utf-8")
    assert run(["-c", FIT], tmp_path) == ["6.0", "compiled"]
