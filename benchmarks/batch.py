"""`bie batch` over 200 images: on one job, on two, resumed, and on a local Dask cluster."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile


def write_images(folder: Path, count: int, side: int) -> list[Path]:
    y, x = np.mgrid[:side, :side] / side - 0.5
    for seed in range(count):
        random = np.random.default_rng(seed)
        (x0, y0), (a, b) = random.uniform(-0.1, 0.1, 2), random.uniform(0.15, 0.3, 2)
        inside = np.clip(0.5 + side * a * (1 - np.hypot((x - x0) / a, (y - y0) / b)), 0, 1)
        tifffile.imwrite(folder / f"{seed:03}.tif", random.normal(inside, 0.2).astype("f4"))
    return sorted(folder.glob("*.tif"))


def timed(label: str, files: list[Path], out: Path, *options: str) -> float:
    command = [sys.executable, "-m", "bie", "batch", "segment", "--each", "data.file", *files]
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*command, "--out", out, *options], capture_output=True, text=True)
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = sum(after[:2]) - sum(before[:2])
    print(f"{label:8} {seconds:6.1f} s, {cpu:6.1f} s of CPU: {done.stdout.partition('.')[0]}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--side", type=int, default=128)
    parser.add_argument("--no-dask", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        files = write_images(folder := Path(name), options.count, options.side)
        timed("warm-up", files[:2], folder / "warm")
        one = timed("1 job", files, folder / "one", "--jobs", "1")
        two = timed("2 jobs", files, folder / "two", "--jobs", "2")
        print(f"Two jobs are {one / two:.2f} times as fast as one.", flush=True)
        tables = {(folder / own / "table.csv").read_bytes() for own in ("one", "two")}
        timed("resumed", files, folder / "two")
        if not options.no_dask:
            from distributed import LocalCluster

            local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
            quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
            with LocalCluster(n_workers=2, **local, **quiet) as cluster:
                timed("Dask", files, folder / "dask", "--dask", cluster.scheduler_address)
            tables.add((folder / "dask" / "table.csv").read_bytes())
        print("The tables are", "identical." if len(tables) == 1 else "DIFFERENT.")


if __name__ == "__main__":
    main()
