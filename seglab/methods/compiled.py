"""How kernels are compiled, and how they are spread over cores.

Kernels are serial and release the GIL; Python threads supply the parallelism. numba's own
`parallel=True` kills forked workers or aborts under two threads, depending on its backend.

A kernel should fill arrays that it is handed and return at most numbers. It then compiles
faster, and an interrupt arrives as KeyboardInterrupt rather than as SystemError.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")


class _ThreadState(threading.local):
    stop: threading.Event | None = None  # set while the thread works for `in_parallel`


_this_thread = _ThreadState()


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function with numba: `@kernel`, or `@kernel(fastmath=...)` to add options."""
    if function is None:
        return partial(kernel, **options)
    njit = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # numba found no writable folder for its cache
        return njit()(function)


# For kernels that neither make nor return an array. numba then stops counting references to the
# arrays that they are handed, which is a third of the time that a small tree takes. The kernels
# that they call inherit the option, and so the same restriction.
inner_kernel = kernel(_nrt=False)


def _forget_stale_kernels() -> None:
    """numba recompiles a kernel when its own file changes, but not when a kernel it calls does."""
    folder = Path(__file__).parent
    edited = max(source.stat().st_mtime for source in folder.glob("*.py"))
    for index in folder.glob("__pycache__/*.nbi"):
        with suppress(OSError):  # read-only, or another process got there first
            if index.stat().st_mtime < edited:
                index.unlink()


_forget_stale_kernels()


def thread_count() -> int:
    """One thread a core, or as many as the NUMBA_NUM_THREADS variable allows."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(thread_name_prefix="seglab")


def spans(length: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(length)` into (start, stop) pieces of at most `size`.

    The pieces never depend on the thread count, so neither do sums taken piece by piece.
    """
    return [(start, min(start + size, length)) for start in range(0, length, size)]


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `[work(item) for item in items]`, computed on all cores.

    A call from inside `work` stays on its thread.
    """
    items = list(items)
    if len(items) == 1 and _this_thread.stop is None:  # small data, where each microsecond shows
        return [work(items[0])]
    if len(items) < 2 or thread_count() < 2 or _this_thread.stop:
        return [_unless_stopped(work, item) for item in items]
    return _share_out(work, items)


def _share_out(work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))
    stop = threading.Event()

    def take_items() -> None:
        try:
            _this_thread.stop = stop
            for position in waiting:
                results[position] = _unless_stopped(work, items[position])
        except CancelledError:
            pass  # the thread that set `stop` raises the real error
        except BaseException:
            stop.set()
            raise
        finally:
            _this_thread.stop = None

    pool = _pool(os.getpid())
    helpers = [pool.submit(take_items) for _ in range(min(thread_count(), len(items)) - 1)]
    try:
        take_items()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    except BaseException:
        stop.set()
        wait(helpers)
        raise
    return results


def _unless_stopped(work: Callable[[Item], Result], item: Item) -> Result:
    check_for_stop()
    return work(item)


def check_for_stop() -> None:
    """Inside `in_parallel`, give up here if another thread has failed or been interrupted."""
    if _this_thread.stop and _this_thread.stop.is_set():
        raise CancelledError
