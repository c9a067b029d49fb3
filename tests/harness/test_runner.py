"""The cached parallel runner: never stale, and sound after any interruption."""

import inspect
import os
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import pytest
import torch
from joblib import Parallel, delayed
from joblib.externals.loky import process_executor
from runner_jobs import expected, jobs
from threadpoolctl import threadpool_info, threadpool_limits

from replication.harness import runner


def calls(log):
    return sorted(int(path.name.split("-")[0]) for path in log.iterdir())


def cache():
    return Path(os.environ["REPLICATION_CACHE"])


def threads():
    return {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())}


def start(log, fatal=None):
    code = f"import runner_jobs; runner_jobs.main({str(log)!r}, {fatal})"
    return subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[1])


def test_workers_give_the_results_and_a_second_run_computes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("REPLICATION_JOBS", "2")
    assert runner.run(jobs(tmp_path)) == runner.run(jobs(tmp_path)) == expected()
    assert calls(tmp_path) == list(range(8))


def test_a_killed_run_resumes(tmp_path):
    assert start(tmp_path, fatal=5).wait() != 0
    assert len(list(cache().iterdir())) == 5
    assert runner.run(jobs(tmp_path, fatal=5)) == expected()
    assert calls(tmp_path) == [0, 1, 2, 3, 4, 5, 5, 6, 7]


def test_two_runs_at_once_share_a_sound_cache(tmp_path):
    assert [process.wait() for process in [start(tmp_path), start(tmp_path)]] == [0, 0]
    before = calls(tmp_path)
    assert runner.run(jobs(tmp_path)) == expected()
    assert calls(tmp_path) == before and len(list(cache().iterdir())) == 8


def test_a_job_that_another_run_has_done_meanwhile_is_not_done_again(tmp_path):
    other_run = partial(runner.run, jobs(tmp_path))
    assert runner.run({"other": other_run} | jobs(tmp_path)) == {"other": expected()} | expected()
    assert calls(tmp_path) == list(range(8))


def test_a_truncated_result_is_computed_again(tmp_path):
    runner.run(jobs(tmp_path))
    path = next(cache().iterdir())
    path.write_bytes(path.read_bytes()[:100])
    assert runner.run(jobs(tmp_path)) == expected()
    assert len(calls(tmp_path)) == 9


def test_a_dask_cluster_gives_the_same_results_though_a_worker_dies(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        monkeypatch.setenv("REPLICATION_DASK", cluster.scheduler_address)
        assert runner.run(jobs(tmp_path, fatal=4)) == expected()
    assert calls(tmp_path).count(4) == 2


def test_a_cluster_of_one_worker_is_used(monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        monkeypatch.setenv("REPLICATION_DASK", cluster.scheduler_address)
        assert runner.run({"": os.getpid})[""] != os.getpid()


def test_a_job_in_this_process_has_one_thread_and_gives_the_rest_back():
    with threadpool_limits(2):
        before = threads()
        assert runner.run({"": threads})[""] == {1}
        assert threads() == before != {1}


def processes():
    return set(Parallel(2, prefer="threads")(delayed(os.getpid)() for _ in range(4)))


def test_a_job_in_this_process_starts_no_workers_of_its_own():
    assert runner.run({"": processes})[""] == {os.getpid()}


def test_a_replaced_worker_is_no_cause_for_a_warning(recwarn):
    source = inspect.getsource(process_executor)
    assert "A worker stopped while some jobs were given" in source  # joblib still words it so
    runner.run({"": partial(warnings.warn, "A worker stopped while some jobs were given")})
    assert not recwarn
