"""Jobs in forked processes, which are replaced when one is killed and never outlive the command.

joblib's workers take seconds to start, and go on working after the command is killed.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from assist_common.errors import AssistError

MAX_DEATHS = 3  # In a row, with no job finished in between.
_jobs: Sequence[Callable[[], Any]] = ()  # In a worker.


def on_cores(
    jobs: Sequence[Callable[[], Any]], count: int
) -> Generator[tuple[int, Any], None, None]:
    """Each job's place and result, as it finishes."""
    waiting, deaths = dict.fromkeys(range(len(jobs))), 0
    while waiting:
        lifeline = os.pipe()
        context = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(min(count, len(waiting)), context, _enlist, (jobs, *lifeline))
        try:
            futures = {pool.submit(_run, index): index for index in waiting}
            for future in as_completed(futures):
                yield futures[future], future.result()
                del waiting[futures[future]]
                deaths = 0
        except BrokenProcessPool:
            if (deaths := deaths + 1) == MAX_DEATHS:
                raise AssistError(
                    f"a worker died {MAX_DEATHS} times in a row, perhaps for lack of memory; "
                    "use fewer --workers"
                ) from None
        finally:
            for end in lifeline:
                os.close(end)
            pool.shutdown()


def _enlist(jobs: Sequence[Callable[[], Any]], lifeline: int, parents_end: int) -> None:
    global _jobs
    _jobs = jobs
    gc.freeze()  # A collection would go through the parent's objects, and so copy their pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.close(parents_end)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    with suppress(ImportError):  # Without it, each worker's BLAS competes for every core.
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)


def _exit_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)


def _run(index: int) -> Any:
    return _jobs[index]()
