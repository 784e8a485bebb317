"""`bie batch segment`, with figures and reports: on one job, on two, resumed, and on Dask."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import write_scene
from distributed import LocalCluster
from timing import Row

COUNT = 40


def timed(files, out, *options):
    """Seconds, and how many cores were busy on average."""
    command = [sys.executable, "-m", "bie", "batch", "segment", "--each", "data.file", *files]
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "--out", out, *options], check=True, capture_output=True)
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, (sum(after[:2]) - sum(before[:2])) / seconds


def small_images(root):
    files = [write_scene(root, 128, seed) for seed in range(COUNT)]
    timed(files[:1], root / "warm")
    one, _ = timed(files, root / "one", "--jobs", "1")
    two, _ = timed(files, root / "two", "--jobs", "2")
    yield Row(f"{COUNT} images of 128² on two jobs", two, "s", "one job", one)
    yield Row("Resuming the finished batch", timed(files, root / "two")[0])
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, **local, **quiet) as cluster:
        seconds, _ = timed(files, root / "dask", "--dask", cluster.scheduler_address)
    yield Row("The same on two Dask workers", seconds, "s", "one job", one)
    yield differences(root, "one", "two", "dask")


def large_images(root):
    files = [write_scene(root, 2048, seed) for seed in range(2)]
    one, busy = timed(files, root / "large-one", "--jobs", "1")
    two, _ = timed(files, root / "large-two", "--jobs", "2")
    yield Row("2 images of 2048² on two jobs", two, "s", "one job", one)
    yield Row("Cores that the one job keeps busy", busy, "cores")
    yield differences(root, "large-one", "large-two")


def differences(root, *folders):
    tables = {(root / name / "table.csv").read_bytes() for name in folders}
    return Row("Tables that differ among those", len(tables) - 1, "", most=0)


def rows():
    with tempfile.TemporaryDirectory() as name:
        yield from small_images(Path(name))
        yield from large_images(Path(name))
