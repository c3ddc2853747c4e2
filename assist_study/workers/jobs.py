"""Where jobs run. A job depends only on its arguments, so it can run anywhere, and again."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Any

from assist_common.errors import InputError
from assist_common.optional import require
from assist_common.settings import Range, parse
from assist_study.workers.cluster import on_cluster
from assist_study.workers.cores import on_cores

Progress = Callable[[int], object]  # Told how much more of the work is done.
_Count: Any = Annotated[int, Range(1, 1024)]


def progress_bar(total: int, unit: str) -> Any:
    """Shown only on a terminal. Its `update` is a `Progress`."""
    tqdm = require("tqdm", "A progress bar").tqdm
    return tqdm(total=total, unit=f" {unit}", disable=None, leave=False)


@dataclass(frozen=True)
class Job:
    work: Callable[[], Any]
    size: int = 0  # Its part of the progress.


@dataclass(frozen=True)
class Workers:
    """So many processes here, by default one a core, or else the cluster of a Dask scheduler.

    `preload` names slow modules that are needed after the jobs. They are imported meanwhile.
    """

    count: int | None = None
    scheduler: str | None = None
    preload: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.count is not None:
            parse(_Count, self.count, "--workers")
            if self.scheduler is not None:
                raise InputError("--workers is for this machine; leave it out with --scheduler")

    def run(self, jobs: Sequence[Job], progress: Progress = lambda _: None) -> list[Any]:
        """The results, in the order of the jobs."""
        work = [job.work for job in jobs]
        # Only Linux forks safely, and a fork needs no pickling of a user's policy.
        count = (self.count or len(os.sched_getaffinity(0))) if sys.platform == "linux" else 1
        if self.scheduler is not None:
            finished = on_cluster(work, self.scheduler)
        elif min(count, len(jobs)) > 1:
            finished = on_cores(work, count)
        else:
            finished = ((index, job()) for index, job in enumerate(work))
        results: list[Any] = [None] * len(jobs)
        with closing(finished):
            for index, result in finished:
                results[index] = result
                progress(jobs[index].size)
                for name in self.preload:
                    import_module(name)
        return results

    def here(self, work: Sequence[Callable[[], Any]]) -> list[Any]:
        """The same, for work that cannot leave this machine. A cluster's client does not fork."""
        return Workers(1 if self.scheduler else self.count).run([Job(each) for each in work])
