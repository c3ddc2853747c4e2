import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial

import pytest

from assist_common.errors import AssistError, InputError
from assist_study.cohorts import synthesize
from assist_study.evaluation.study import hold_contests, make_plan
from assist_study.workers import Job, Workers, cluster


def killer(flag):
    """Gives 7, but kills the first worker that runs it."""

    def work():
        if not flag.exists():
            flag.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return 7

    return Job(work, 1)


def regrets(workers):
    grid = synthesize("stress", operators=12, events=20).grid
    plan = make_plan(grid, policies=["linucb"], sizes=[3], teams=210)
    return hold_contests(plan, workers)[0].regret["linucb"].tolist()


def test_results_do_not_depend_on_the_number_of_workers():
    assert regrets(Workers(1)) == regrets(Workers(3))


def test_modules_for_later_are_imported_while_jobs_run(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    loaded = []
    Workers(2, preload=("colorsys",)).run(
        [Job(int)] * 2, lambda _: loaded.append("colorsys" in sys.modules)
    )
    assert loaded == [False, True]


def test_a_killed_workers_job_is_done_again(tmp_path):
    jobs, done = [Job(partial(abs, -n), 1) for n in range(6)], []
    jobs.insert(3, killer(tmp_path / "flag"))
    assert Workers(2).run(jobs, done.append) == [0, 1, 2, 7, 3, 4, 5]
    assert sum(done) == 7


def test_a_job_that_always_kills_its_worker_is_reported():
    with pytest.raises(AssistError, match="died 3 times"):
        Workers(2).run([Job(partial(os._exit, 1))] * 2)


def test_an_error_ends_the_other_workers_at_once():
    before, started = multiprocessing.active_children(), time.monotonic()
    with pytest.raises(ZeroDivisionError):
        Workers(2).run([Job(partial(time.sleep, 120)), Job(lambda: 1 / 0)])
    assert time.monotonic() - started < 60
    assert multiprocessing.active_children() == before


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_S", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "", "odd://"):
            with pytest.raises(InputError, match="cannot connect"):
                Workers(scheduler=address).run([Job(int)])


def test_dask_gives_the_same_results_and_survives_a_killed_worker(tmp_path, monkeypatch):
    dask = pytest.importorskip("distributed")
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with dask.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **here) as site:
        workers = Workers(scheduler=site.scheduler_address)
        with monkeypatch.context() as patch, pytest.raises(AssistError, match="no worker"):
            patch.setattr(cluster, "IDLE_S", 0)
            workers.run([Job(int)])
        command = [sys.executable, "-m", "dask", "worker", site.scheduler_address, "--no-nanny"]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
        command += ["--nthreads=1", f"--local-directory={tmp_path}"]
        processes = [subprocess.Popen(command) for _ in range(2)]
        try:
            assert workers.run([Job(int), killer(tmp_path / "flag"), Job(str)]) == [0, 7, ""]
            assert regrets(workers) == regrets(Workers(1))
            assert {process.poll() for process in processes} == {None, -signal.SIGKILL}
        finally:
            for process in processes:
                process.kill()
                process.wait()
