"""seglab as a user gets it: from a wheel, away from the checkout, in a folder they cannot write."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import tomllib
import zipfile
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from hatchling.builders.wheel import WheelBuilder
from nbformat.v4 import new_code_cell, new_notebook, new_output

from seglab.course.refresh import WIDGET_VIEW
from tests.lessons import LESSONS, ROOT

CONDA_NAMES = {
    "dask[distributed]": "distributed",
    "matplotlib": "matplotlib-base",
    "playwright": "playwright-python",
}


def test_the_conda_environment_agrees_with_pyproject():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = settings["project"]
    wanted = {"pip", "pip:", "-e .", f"python{project['requires-python']}"}
    for requirement in project["dependencies"] + settings["dependency-groups"]["dev"]:
        name = re.split("[<>=]", requirement)[0]
        wanted.add(requirement.replace(name, CONDA_NAMES.get(name, name)))
    listed = (ROOT / "environment.yml").read_text(encoding="utf-8").split("\ndependencies:")[1]
    assert {entry.strip() for entry in re.findall(r"^ +- ([^#\n]+)", listed, flags=re.M)} == wanted


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    # Permissions do not bind root, but nobody can make a cache folder where a file has its name.
    for module in list(folder.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        file.chmod(0o444)
    return folder


def environment(site, home):
    homes = ["HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"]
    inherited = {name: value for name, value in os.environ.items() if "JUPYTER" not in name}
    return inherited | dict.fromkeys(homes, str(home)) | {"PYTHONPATH": str(site)}


def test_the_wheel_holds_the_command_lessons_and_data_and_nothing_else(site):
    bundled = site / "seglab" / "_bundled"
    assert sorted(bundled.glob("notebooks/*")) == [bundled / "notebooks" / x.name for x in LESSONS]
    assert (bundled / "data" / "README.md").exists()
    assert all(path.name.startswith("seglab") for path in site.iterdir())
    assert b"seglab = seglab.cli:main" in next(site.glob("*/entry_points.txt")).read_bytes()


def test_kernels_run_where_there_is_nowhere_to_cache_them(site, tmp_path):
    (tmp_path / "file").touch()
    script = (
        "import seglab; colors = seglab.datasets.load_colors();"
        "print(seglab.__file__, seglab.KMeans(2, init=colors[:2]).fit(colors).labels_.max())"
    )
    homeless = environment(site, tmp_path / "file" / "home")
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=homeless)
    assert printed.decode().strip() == f"{site / 'seglab' / '__init__.py'} 1"
    assert not list(site.rglob("*.nbi"))


def fetch(url, data=None):
    with build_opener(ProxyHandler({})).open(url, data, timeout=30) as response:
        return response.read()


@pytest.fixture(scope="module")
def server(site, tmp_path_factory):
    """What Jupyter records about the server that `seglab lab` starts, once it answers."""
    home = tmp_path_factory.mktemp("home")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from seglab.cli import main; main()", "lab", "my café"]
    process = subprocess.Popen(
        [*command, "--no-browser", f"--port={port}"],
        cwd=home,
        env=environment(site, home) | {"JUPYTER_RUNTIME_DIR": str(home / "runtime")},
    )
    try:
        for _ in range(600):
            assert process.poll() is None
            try:
                info = json.loads(next(home.glob("runtime/jpserver-*.json")).read_bytes())
                fetch(f"{info['url']}api")
                break
            except (StopIteration, ValueError, URLError):
                time.sleep(0.2)
        yield info | {"folder": home / "my café"}
    finally:
        process.terminate()
        process.wait(60)


def test_lab_serves_writable_copies_of_the_lessons(server):
    listing = json.loads(fetch(f"{server['url']}api/contents/notebooks?token={server['token']}"))
    assert sorted(file["name"] for file in listing["content"]) == [path.name for path in LESSONS]
    assert all(file.stat().st_mode & 0o200 for file in server["folder"].glob("*/*"))
    assert (server["folder"] / "data" / "cdnow.csv").exists()
    assert b"JupyterLab" in fetch(f"{server['url']}lab?token={server['token']}")


def test_lab_compiles_in_the_background(server):
    deadline = time.monotonic() + 240
    while not list(server["folder"].parent.rglob("som.learn_online*.nbi")):
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_lab_is_local_and_wants_its_token(server):
    assert server["hostname"] == "127.0.0.1" and len(server["token"]) >= 32
    with pytest.raises(HTTPError, match="403"):
        fetch(f"{server['url']}api/contents")


def test_a_saved_lab_reopens_as_its_still_picture(server):
    live = new_output("display_data", {"image/png": "AAAA", WIDGET_VIEW: {"model_id": "a"}})
    model = {"type": "notebook", "content": new_notebook(cells=[new_code_cell(outputs=[live])])}
    url = f"{server['url']}api/contents/mine.ipynb?token={server['token']}"
    fetch(Request(url, method="PUT"), json.dumps(model).encode())
    (saved,) = json.loads(fetch(url))["content"]["cells"][0]["outputs"]
    assert saved["data"] == {"image/png": "AAAA"}
