"""Run jobs in parallel, and keep each result on disk as it arrives.

``REPLICATION_CACHE`` names the cache folder, ``REPLICATION_JOBS`` the number of local workers,
and ``REPLICATION_DASK`` the address of a Dask scheduler to use in their place.
"""

import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from replication.atomic import replacing
from replication.harness.fingerprint import Fingerprints

Key = TypeVar("Key")
Result = TypeVar("Result")
Jobs = Mapping[str, Callable[[], Any]]
_ABSENT = object()


def run(jobs: Mapping[Key, Callable[[], Result]], title: str = "") -> dict[Key, Result]:
    """Return the result of each job, under the job's key.

    A job is a ``functools.partial`` of a module-level function that takes all its data and
    settings as arguments. Jobs start in order, on one thread each: put the longest first.
    """
    folder = Path(os.environ.get("REPLICATION_CACHE") or Path.home() / ".cache" / "replication")
    folder.mkdir(parents=True, exist_ok=True)
    fingerprint = Fingerprints()
    names = {key: f"{fingerprint(job)}.pkl" for key, job in jobs.items()}
    results = {name: _load(folder / name) for name in dict.fromkeys(names.values())}
    missing = {name: jobs[key] for key, name in names.items() if results[name] is _ABSENT}
    if missing:
        address = os.environ.get("REPLICATION_DASK")
        arrivals = _on_cluster(missing, address) if address else _on_this_machine(missing, folder)
        # The process's own stderr, so that a notebook's saved outputs hold no progress bar.
        bar = tqdm(desc=title, total=len(missing), unit="job", file=sys.__stderr__, leave=False)
        with closing(arrivals), bar:  # type: ignore[type-var]
            for name, result in arrivals:
                with replacing(folder / name) as temporary:
                    temporary.write_bytes(result)
                results[name] = pickle.loads(result)
                bar.update()
    return {key: results[name] for key, name in names.items()}


def _load(path: Path) -> Any:
    try:
        return pickle.loads(path.read_bytes())
    except (FileNotFoundError, EOFError, pickle.UnpicklingError):
        return _ABSENT


def _call(name: str, job: Callable[[], Any]) -> tuple[str, bytes]:
    """Run a job on one thread, wherever this is: in a worker, or in the caller's own process."""
    with ExitStack() as limits:
        if "torch" in sys.modules:
            from replication.models.devices import at_most

            limits.enter_context(at_most(1))
        # Or a job's own joblib would start workers, whose time its ``fit_seconds`` would miss.
        limits.enter_context(parallel_config("sequential"))
        limits.enter_context(threadpool_limits(1))
        return name, pickle.dumps(job())


def _unless_done(path: Path, job: Callable[[], Any]) -> tuple[str, bytes]:
    """Run a job, unless another run that shares the cache has done it in the meantime."""
    return _call(path.name, job) if _load(path) is _ABSENT else (path.name, path.read_bytes())


def _on_this_machine(jobs: Jobs, folder: Path) -> Iterator[tuple[str, bytes]]:
    workers = int(os.environ.get("REPLICATION_JOBS") or -1)
    with (
        parallel_config("loky", n_jobs=workers, inner_max_num_threads=1),
        warnings.catch_warnings(),
    ):
        # joblib replaces a worker that has idled or grown, and loses no job by it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        parallel = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
        yield from parallel(delayed(_unless_done)(folder / name, jobs[name]) for name in jobs)


def _on_cluster(jobs: Jobs, address: str) -> Iterator[tuple[str, bytes]]:
    # Not joblib's Dask backend, which runs the jobs here if the cluster has one worker.
    from distributed import Client, as_completed

    with Client(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a job carries its own data
        futures = [
            client.submit(_call, name, job, key=name, priority=-place)
            for place, (name, job) in enumerate(jobs.items())
        ]
        for future in as_completed(futures):
            yield future.result()
            future.release()
