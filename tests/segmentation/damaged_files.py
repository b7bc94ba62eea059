"""Random damage to the examples of saved segmentations."""

import json
import warnings
from pathlib import Path

import numpy as np

from seglab import load
from tests.segmentation.customers import SAVED, customers
from tests.tables.random_files import damaged, is_plain

SCRAPS = [
    None,
    "x",
    "",
    "%",
    [],
    {},
    [[]],
    ["x"],
    float("nan"),
    -1,
    0,
    2,
    1e308,
    1e-320,
    10**30,
    True,
]


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def damaged_content(example, rng):
    if rng.random() < 0.1:
        return damaged(example.read_bytes(), rng)
    saved = json.loads(example.read_bytes())
    part = saved[rng.choice(list(saved))]  # so that short parts are hit as often as long ones
    found = list(places(part if part and isinstance(part, dict | list) else saved))
    node, key = found[rng.integers(len(found))]
    node[key] = SCRAPS[rng.integers(len(SCRAPS))]
    if rng.random() < 0.2:
        del node[key]
    return json.dumps(saved).encode()


def survives_loading(seed, folder):
    """Whether a damaged file was "loaded" and works, or was "refused". Anything else fails."""
    rng = np.random.default_rng(seed)
    example = rng.choice(sorted(SAVED.glob("*.json")))
    (path := Path(folder, "damaged.json")).write_bytes(damaged_content(example, rng))
    try:
        result = load(path)
    except ValueError as error:
        assert "damaged.json" in str(error), seed
        return "refused"
    new = SAVED / "file.csv" if example.name.startswith("file") else customers(120).head(3)
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", UserWarning)
        assert result._repr_html_()
        try:
            assert result.assign(new)["segment"].between(0, result.k - 1).all(), seed
        except ValueError as error:  # a column has another name or type now
            assert is_plain(error), seed
    return "loaded"
