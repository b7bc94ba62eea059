"""How work is spread over cores: on Python threads, in pieces that never depend on their number.

numba's own `parallel=True` kills forked workers or aborts under two threads, depending on its
backend.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

import joblib
import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")


class _ThreadState(threading.local):
    stop: threading.Event | None = None  # present while the thread works for `in_parallel`


_this_thread = _ThreadState()
_cores = cache(joblib.cpu_count)  # which follows a container's quota


def thread_count() -> int:
    """The NUMBA_NUM_THREADS variable, or else the cores that this process may use."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or _cores())


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(thread_name_prefix="seglab")


def spans(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into pieces of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def pieces(length: int, work: float) -> list[slice]:
    """Even pieces that are worth a thread each, yet short enough to interrupt.

    `work` is about how many multiplications each of the `length` items takes.
    """
    count = 1
    while length * work > count * (4e6 if count < 16 else 5e8):
        count *= 2
    return spans(length, max(1, -(-length // count)))


def brief_spans(steps: range, work: int) -> Iterator[np.ndarray]:
    """Steps that must be taken in order, a few hundredths of a second's worth at a time."""
    size = 1 + 50_000_000 // (work + 2000)
    for start in steps[::size]:
        check_for_stop()
        yield np.arange(start, min(start + size, steps.stop))


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[work(item) for item in items]`, on all cores. A call from inside `work` stays serial.

    Unlike an executor's `map`, it puts the calling thread to work, and one failure or interrupt
    also ends the items that are under way, at their next `check_for_stop`.
    """
    items = list(items)
    if len(items) < 2 or _this_thread.stop or thread_count() < 2:
        return [_unless_stopped(work, item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting, stop = iter(range(len(items))), threading.Event()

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
