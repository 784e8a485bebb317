"""What a user waits for at the command line, from start to exit."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from scenes import scene
from timing import Row, command_seconds


def write_scene(root, side, seed=2000):
    tifffile.imwrite(path := root / f"{side}-{seed}.tif", scene(seed, side, 0.1, 1.0).image)
    return path


def first_fit(out, root):
    """With no kernel compiled, and no list of fonts made."""
    empty = {"NUMBA_CACHE_DIR": str(root / "kernels"), "MPLCONFIGDIR": str(root / "fonts")}
    command = [sys.executable, "-m", "bie", "run", "segment", "--out", out]
    began, told = time.perf_counter(), np.inf
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=os.environ | empty
    ) as process:
        for line in process.stderr:
            if b"Compiling" in line:
                told = time.perf_counter() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    yield Row("The first `bie run segment` after installing", time.perf_counter() - began, most=20)
    yield Row("… says that it is compiling after", told, most=20)


def rows():
    with tempfile.TemporaryDirectory() as name:
        out = (root := Path(name)) / "results"
        run = "run", "segment", "--out", out
        command_seconds(*run, repeats=1)
        yield Row("`bie --version`", command_seconds("--version"), most=0.2)
        yield Row("`bie run segment`", command_seconds(*run), most=2)
        for side in 512, 2048:
            seconds = command_seconds(
                *run, "--set", f"data.file={write_scene(root, side)}", repeats=1
            )
            fit = json.loads((out / "summary.json").read_bytes())["fit"]["seconds"]
            yield Row(f"… on a {side}² file", seconds)
            yield Row("… of which outside the solvers", seconds - fit)
        for command in "check segment", "nodes", "examples":
            yield Row(f"`bie {command}`", command_seconds(*command.split(), repeats=3))
        yield from first_fit(out, root)
