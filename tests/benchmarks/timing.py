"""What every benchmark module shares. Each has a `run()` that yields `Result`s."""

import shutil
import subprocess
import time
from dataclasses import dataclass, field
from importlib import import_module


@dataclass
class Result:
    """One piece of work, timed in seconds."""

    work: str
    seconds: float
    peers: dict[str, float] = field(default_factory=dict)
    note: str = ""


def timed(call, *, budget=1.5):
    """Return the best time and the result of `call`, repeated for about `budget` seconds.

    Only a call that takes over five seconds is run just once, so warm-up is never what counts.
    """
    time.sleep(0.2)  # lets the last contender's OpenMP and BLAS threads stop spinning
    times = []
    while len(times) < 3 or sum(times[1:]) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if min(times) > 5:
            break
    return min(times), result


def optional(module):
    """Import a peer, or say that it is skipped and return None."""
    try:
        return import_module(module)
    except ImportError:
        print(f"skipped: {module} is not installed")
        return None


def in_r(package, script):
    """Run an R script that prints numbers and return them, or None without R or `package`."""
    rscript = shutil.which("Rscript")
    load = f"suppressMessages(library({package}))"
    if not rscript or subprocess.run([rscript, "-e", load], capture_output=True).returncode:
        print(f"skipped: R's {package} is not installed")
        return None
    done = subprocess.run(
        [rscript, "-"], input=f"{load}\n{script}\n", capture_output=True, text=True, check=True
    )
    return [float(word) for word in done.stdout.split()]
