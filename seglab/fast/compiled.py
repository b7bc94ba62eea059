"""How a plain Python loop becomes machine code.

A kernel is serial and releases the GIL. It may call the kernels of this folder and of its own
file. One that Python calls should be brief, fill arrays that it is handed, and return at most
numbers: an interrupt waits for it, and while it returns an array would become a SystemError.

A first fit waits for the compiler, so kernels also avoid what is slow to compile: making arrays,
`min`, `max` and `**`.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

_PRIMITIVES = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))

# A plain function of numbers, which a primitive can also build into its kernels.
formula = register_jitable(error_model="numpy", fastmath=False)


def kernel(function: Callable[..., Any], *, any_order: bool = False) -> Any:
    """Compile `function` when it is first called, and keep the result on disk."""
    # numba's cache notices an edit to a kernel's own file, but not to code that the kernel calls.
    # It files each kernel under its name, so a name that changes with that code is never stale.
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    called = repr([inspect.getsource(each) if callable(each) else each for each in enclosed])
    function.__qualname__ += "_" + hashlib.sha256(_PRIMITIVES + called.encode()).hexdigest()[:12]

    fastmath = {"contract", "reassoc"} if any_order else {"contract"}
    njit = partial(numba.njit, nogil=True, error_model="numpy", inline="always", fastmath=fastmath)
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # numba found no writable folder for its cache
        return njit()(function)


# For a kernel whose long sums may be taken in any order, and so several terms at a time.
summing_kernel = partial(kernel, any_order=True)
