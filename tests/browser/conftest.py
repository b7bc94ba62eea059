import pytest

from tests.browser.jupyterlab import Unavailable, running_jupyterlab


@pytest.fixture(scope="session")
def jupyterlab(tmp_path_factory):
    try:
        with running_jupyterlab(tmp_path_factory.mktemp("jupyterlab")) as notebook:
            yield notebook
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture
def notebook(jupyterlab):
    """An open notebook with no outputs. Tests share its kernel, which is slow to start."""
    jupyterlab.clear()
    yield jupyterlab
    assert not jupyterlab.page_errors
