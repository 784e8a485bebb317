"""The window, drawn offscreen: selecting, editing, saving, large graphs and memory.

A deed is timed until its values are painted.
"""

import ctypes
import gc
import os
import time
from pathlib import Path

import numpy as np
from scenes import scene
from timing import Row
from windowed import image_file, opened, seconds, settle

import bie
from bie import nodes as n
from bie.core.model import Ref


def megabytes():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or freed memory would count, and hide the next use
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def deeds(session, names, sigma, path):
    """The median seconds of what a user does to the open graph."""
    selecting = [seconds(session, session.select, name) for name in names]
    setting = [seconds(session, session.set, sigma, 1.1 + 0.01 * k) for k in range(3)]
    undoing = [seconds(session, session.undo) for _ in setting]
    saving = [seconds(session, session.save, path) for _ in setting]
    times = {"select a node": selecting, "edit a blur": setting, "undo": undoing, "save": saving}
    return {deed: np.median(own) for deed, own in times.items()}


def fitted_graphs(window, folder):
    session, saved = window.session, folder / "fitted.bie"
    for size in 128, 2048:
        session.open(image_file(folder, size))
        seconds(session, session.run)
        times = deeds(session, [*session.graph.nodes], Ref("blur", "sigma"), saved)
        seconds(session, session.open, None)
        times["reopen"] = seconds(session, session.open, saved)
        yield from (Row(f"A fit of {size}²: {deed}", own) for deed, own in times.items())


def chains(count, path):
    """A graph of ten chains from one image, which every seventh node takes as well."""
    ends = [image := n.LoadImage(array=scene(count, 128, 0.1, 1.0).image)] * 10
    for k in range(count - 1):
        last, name, own = ends[k % 10], f"n{k}", 1 + 0.01 * (k % 10)
        if k % 7 == 6:
            ends[k % 10] = n.Add([last, image], name=name)
        else:
            kind, setting = (n.Rescale, "gain") if k % 3 == 1 else (n.Blur, "sigma")
            ends[k % 10] = kind(last, name=name, **{setting: own})
    bie.save(path, *ends)


def large_graphs(window, folder):
    session, path, smaller = window.session, folder / "chains.bie", {}
    chains(10, path)
    seconds(session, session.open, path)  # loads the kernels
    for count in 20, 200, 2000:
        chains(count, path)
        seconds(session, session.open, None)
        before, began = megabytes(), time.perf_counter()
        session.open(path)
        window.repaint()
        times = {"draw": time.perf_counter() - began}
        settle(session)
        times["open, with every value"] = time.perf_counter() - began
        memory = megabytes() - before
        times |= deeds(session, ["n1", "n2", "n3"], Ref("n0", "sigma"), path)
        for deed, own in times.items():
            most = 1 if count == 200 and deed.startswith("open") else None
            yield Row(f"{count:,} nodes: {deed}", own, most=most)
        yield Row(f"{count:,} nodes: memory", memory, "MB")
        if smaller:
            worst = max(times[deed] / smaller[deed] for deed in times)
            yield Row("Ten times the nodes: the time that grows most", worst, "×", most=12)
            yield Row("Ten times the nodes: memory", memory / smaller["memory"], "×", most=12)
        smaller = times | {"memory": memory}


def cycles(window, folder):
    session, sizes = window.session, []
    session.open(image_file(folder, 128))
    for cycle in range(200):
        session.select("blur" if cycle % 2 else "prior")
        session.set(Ref("blur", "sigma"), 0.9 + 0.001 * cycle)
        seconds(session, session.run)
        if cycle % 50 == 49:
            sizes.append(megabytes())
    yield Row("Memory gained from 50 to 200 edits and fits", sizes[-1] - sizes[0], "MB", most=5)


def rows():
    with opened() as (window, folder):
        for part in large_graphs, fitted_graphs, cycles:
            yield from part(window, folder)
