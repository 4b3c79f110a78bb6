"""Python programs with one fault each. The argument names it."""

import concurrent.futures
import importlib
import sys
import time


def count(seconds):
    end, total = time.thread_time() + seconds, 0
    while time.thread_time() < end:
        for i in range(20000): total += i * i % 7  # PLACE: count  # noqa: E701


def in_pool(executor):
    with executor(2) as pool:
        list(pool.map(count, [0.5, 0.5]))


def in_every_pool():
    import multiprocessing

    import joblib

    for method in "fork", "spawn", "forkserver":
        with multiprocessing.get_context(method).Pool(2) as pool:
            pool.map(globals()["in_" + method], [0.25, 0.25], chunksize=1)
    joblib.Parallel(2, batch_size=1)(joblib.delayed(in_joblib)(0.25) for _ in range(2))


def in_brief_pools():
    import multiprocessing

    for _ in range(10):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(in_spawn, [0.2])


def in_fork(seconds):
    count(seconds)


def in_spawn(seconds):
    count(seconds)


def in_forkserver(seconds):
    count(seconds)


def in_joblib(seconds):
    count(seconds)


def load():
    # Long enough that the interpreter's own start and end are a small part of the run.
    end = time.thread_time() + 2
    while time.thread_time() < end:
        for name in [name for name in sys.modules if name.startswith(("asyncio", "email", "unittest"))]:
            del sys.modules[name]
        for name in "asyncio", "email.mime.text", "unittest.mock":
            importlib.import_module(name)  # PLACE: load


def multiply():
    import numpy as np

    matrix, end = np.ones((500, 500)), time.monotonic() + 1.5
    while time.monotonic() < end:
        matrix @ matrix


if __name__ == "__main__":
    {
        "threads": lambda: in_pool(concurrent.futures.ThreadPoolExecutor),
        "processes": lambda: in_pool(concurrent.futures.ProcessPoolExecutor),
        "pools": in_every_pool,
        "killed": in_brief_pools,
        "imports": load,
        "blas": multiply,
    }[sys.argv[1]]()
