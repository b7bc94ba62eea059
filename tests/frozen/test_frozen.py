"""Release 0.1.0's results, and what its saved files predict."""

import numpy as np
import pytest

from tests.frozen.cases import CASES, run, stored

STORED = stored()
# EM stops when the likelihood is flat, which pins its parameters down only this far.
LOOSER = {"shares": 1e-4, "means": 1e-4, "fit": 1e-5}


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_as_stored(name):
    found = run(name)
    assert found.keys() == STORED[name].keys()
    for part, expected in STORED[name].items():
        if np.asarray(expected).dtype.kind == "U":
            assert found[part] == expected, part
        else:
            tolerance = LOOSER.get(part, 1e-6)
            np.testing.assert_allclose(found[part], expected, tolerance, 1e-12, err_msg=part)
