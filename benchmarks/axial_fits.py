"""Whole runs of `radiograph` and `abel`, with error bars and results, as the image grows.

It takes several minutes, most of them for the 4096² radiograph.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from inversions import Phantom, compared
from solids import quick_radiograph
from timing import Row

import bie

# In a process of its own, since a child's peak starts at its parent's.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(template, image, settings):
    """Seconds and peak resident GiB for `bie run`."""
    with tempfile.TemporaryDirectory() as folder:
        tifffile.imwrite(file := Path(folder, "image.tif"), image)
        arguments = [sys.executable, "-m", "bie", "run", template, "--out", f"{folder}/out"]
        for key, value in {"data.file": file, **settings}.items():
            arguments += ["--set", f"{key}={value}"]
        began = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", MEASURE, *arguments])
        return time.perf_counter() - began, int(peak) / 2**20


def radiograph(size):
    scene = quick_radiograph(size)
    return command("radiograph", scene.counts, scene.settings)


def inversion(size):
    """A shell and a blob, with noise of 5%."""
    phantom = Phantom(3, size)
    # It is smooth, so a projection at every eighth column will do.
    x, coarse = np.arange(size) - size / 2 - 2.3, np.arange(-size // 2 - 8, size // 2 + 8, 8.0)
    image = np.array([np.interp(x, coarse, row) for row in phantom.projection(coarse)])
    return command("abel", phantom.random.normal(image, 0.05 * image.max()), {})


def growth(template, run, small, large, most_memory=None):
    (seconds, memory), (more_seconds, more_memory) = run(small), run(large)
    yield Row(f"`bie run {template}`, {small}²", seconds)
    yield Row(f"`bie run {template}`, {large}²", more_seconds)
    yield Row("its peak memory", more_memory, "GiB", most=most_memory)
    yield Row("ten times the pixels: time", more_seconds / seconds, "times", most=12)
    yield Row("ten times the pixels: memory", more_memory / memory, "times", most=12)


def rows():
    for template in ("abel", "radiograph"):
        bie.run(template)  # compiles
    for size in (101, 257):
        _, _, ours, theirs = np.median([compared(seed, size, 0.05) for seed in range(5)], axis=0)
        yield Row(f"`abel`, {size}²", ours, peer="`daun`, tuned on the truth", theirs=theirs)
    yield from growth("abel", inversion, 649, 2049)
    yield from growth("radiograph", radiograph, 1296, 4096, most_memory=4)
