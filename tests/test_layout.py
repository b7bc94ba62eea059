"""The rules that keep the package readable."""

import ast
import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import seglab

PACKAGE = Path(seglab.__file__).parent
# A layer may import those below it.
LAYERS = ["cli", "course", "labs", "exercises", "segmentation", "plots", "analysis", "methods"]
LAYERS += ["columns", "fast", "tables"]
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path.name} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def public_names():
    for name in seglab.__all__:
        found = getattr(seglab, name)
        if inspect.ismodule(found):
            members = getattr(found, "__all__", [n for n in vars(found) if n.startswith("load_")])
            yield from (pytest.param(getattr(found, member), id=member) for member in members)
        else:
            yield pytest.param(found, id=name)


def test_imports_point_down():
    for path in MODULES:
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if layer == "__main__":
            continue
        allowed = [*LAYERS[LAYERS.index(layer) :], "__version__"]
        for name in imports(path):
            assert name[0] != "seglab" or name[1] in allowed, f"{path} imports {'.'.join(name)}"
            if layer in ("analysis", "methods", "columns", "fast", "tables"):
                assert name[0] not in ("matplotlib", "ipywidgets", "anywidget"), path


@pytest.mark.parametrize("public", list(public_names()))
def test_every_public_name_has_an_example(public):
    assert doctest.DocTestParser().get_examples(public.__doc__ or "")


def test_importing_seglab_loads_no_library():
    script = "import sys, seglab; print(sorted({'numpy', 'numba', 'pandas'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
