"""Work on a long recording's pieces side by side, where libraries release the interpreter."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
MAX_THREADS = 4


def map_ahead(work: Callable[[T], R], pieces: Iterable[T]) -> Iterator[R]:
    """`map`, a few pieces ahead. `Executor.map` would take them all into memory at once."""
    threads = min(os.cpu_count() or 1, MAX_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[R]] = deque()
        for piece in pieces:
            started.append(pool.submit(work, piece))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
