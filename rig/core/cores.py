"""Using every core from Python: loops compiled to release the GIL, and threads to run them."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar, cast

import numba

T = TypeVar("T")
R = TypeVar("R")
Loop = TypeVar("Loop", bound=Callable[..., object])

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def compiled(loop: Loop) -> Loop:
    """Write it element by element: numba takes seconds to compile the filling of a slice from an array or a tuple."""
    return cast(Loop, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(loop))


def spread(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map` over the cores. Not numba's own pool, which aborts when two threads enter it."""
    jobs = list(items)
    if len(jobs) < 2:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, jobs))


def bands(rows: int, least: int = 256) -> list[slice]:
    """Rows split into one band a core, unless that is too little to be worth a thread."""
    step = max(least, -(-rows // CORES))
    return [slice(top, min(top + step, rows)) for top in range(0, rows, step)]


def once_for_the_last(make: Callable[[T], R]) -> Callable[[T], R]:
    """Remembers its last result. Threads that ask for it together wait for one of them to make it."""
    lock, remembered = threading.Lock(), lru_cache(maxsize=1)(make)

    def get(key: T) -> R:
        with lock:
            return remembered(key)

    return get
