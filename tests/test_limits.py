"""Input past a limit of docs/limits.md is refused before the memory for it is asked for."""

import subprocess
import sys
import zipfile

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")

SCRIPT = """
import resource, sys
import numpy as np, pandas as pd
from seglab import *

rng = np.random.default_rng(0)
tall, names = rng.random((600_000, 2)), pd.DataFrame({"a": np.arange(60_000) // 6, "b": 0.5})
held = next(line for line in open("/proc/self/status") if line.startswith("VmData"))
resource.setrlimit(resource.RLIMIT_DATA, (int(held.split()[1]) * 1024 + 500 * 2**20,) * 2)
for call in sys.argv[1:]:
    try:
        eval(call)
        print("accepted")
    except ValueError as error:
        print(error)
"""
# Each call, with what its message must say: the limit, and what to do instead.
CALLS = {
    "Agglomerative().fit(tall)": ("500,000", "KMeans"),
    "Agglomerative(linkage='average').fit(tall[:50_000])": ("40,000", "Ward"),
    "Divisive().fit(tall[:50_000])": ("40,000", "Ward"),
    "gower(tall[:50_000])": ("40,000", "sample"),
    "SOM((5000, 5000)).fit(tall)": ("250,000", "smaller"),
    "LatentClass().fit(names)": ("1,000", "continuous"),
    "segment(names, columns=['a'], treat={'a': 'category'})": ("100", "Merge"),
    "segment(tall, k=500)": ("50", "KMeans"),
    "read_table('huge.csv')": ("2 GB", "DataFrame"),
    "read_table('wide.csv')": ("16,384", ""),
    "read_table('packed.xlsx')": ("1 GB", "CSV"),
    "load('huge.csv')": ("100 MB", ""),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with (folder / "huge.csv").open("wb") as sparse:
        sparse.truncate(3 * 10**9)
    (folder / "wide.csv").write_text(("1," * 20_000 + "1\n") * 3, encoding="utf-8")
    with (
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(110):
            sheet.write(b" " * 10**7)
    command = [sys.executable, "-c", SCRIPT, *CALLS]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return dict(zip(CALLS, done.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("call", CALLS)
def test_refused_under_a_memory_cap(messages, call):
    limit, advice = CALLS[call]
    assert limit in messages[call]
    assert advice in messages[call]
