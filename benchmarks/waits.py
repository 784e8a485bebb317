"""What a user waits for at the command line and in the window."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from scenes import scene

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.gui.app import application
from bie.gui.faults import guard_overrides
from bie.gui.window import Window

# The real command, which prints a line once its window is painted and idle, and another, the
# longest stall, once its graph has been computed.
_START = """
import os, sys, time
import gc; gc.disable(); import bie.api  # in the order of the command itself
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from bie import cli

def watched(app):
    (window,) = (own for own in app.topLevelWidgets() if hasattr(own, "autosave"))
    ticks, timer = [], QTimer(interval=5)
    def tick():
        if not ticks:
            window.repaint()
            print(flush=True)
        ticks.append(time.perf_counter())
        if len(ticks) > 1 and (window.session.report.states or not window.session.graph.nodes):
            print(max(b - a for a, b in zip(ticks, ticks[1:])), flush=True)
            os._exit(0)
    timer.timeout.connect(tick)
    timer.start()
    return run()

run, QApplication.exec = QApplication.exec, watched
cli.main(sys.argv[1:])
"""


def seconds(*arguments, repeats=3, **environment):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        command = [sys.executable, "-m", "bie", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - began)
    return f"{np.median(times):.2f} s"


def start_up(*arguments, repeats=3, **environment):
    found = []
    for _ in range(repeats):
        began, command = time.perf_counter(), [sys.executable, "-c", _START, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as own:
            own.stdout.readline()
            usable = time.perf_counter() - began
            stall = float(own.stdout.readline())
            found.append((usable, time.perf_counter() - began, 1e3 * stall))
    return "usable in {:.2f} s, values in {:.2f} s, longest stall {:.0f} ms".format(
        *np.median(found, axis=0)
    )


def wait(is_done):
    """Run the event loop until then. Gives the seconds taken, and the longest stall."""
    ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), is_done() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    timer.timeout.disconnect()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return ticks[-1] - ticks[0], np.diff(ticks).max()


def settle(session):
    return wait(
        lambda: (
            not session.running and session.report.graph is session.graph and session.report.states
        )
    )


def fit(session, image):
    """A fit's time and longest stall; then the slowest answer to Stop at five moments of it."""
    session.open(image)
    settle(session)
    session.run()
    taken, stall = settle(session)
    answers = []
    for share in (0.1, 0.3, 0.5, 0.7, 0.85):
        session.open(image)
        settle(session)
        session.run()
        moment = time.perf_counter() + share * taken
        wait(lambda moment=moment: time.perf_counter() > moment)
        session.stop()
        answers.append(wait(lambda: not session.running)[0])
    return f"{taken:.2f} s", f"{1e3 * stall:.0f} ms", f"{max(answers):.2f} s"


def large_graph(window, path):
    image = n.LoadImage(array=scene(2000, 128, 0.1, 1.0).image)
    ends = [image] * 10
    for index in range(199):
        ends[index % 10] = (n.Blur if index % 3 else n.Rescale)(ends[index % 10], name=f"n{index}")
    bie.save(path, *ends)
    began = time.perf_counter()
    window.session.open(path)
    window.repaint()
    shown = time.perf_counter() - began
    settle(window.session)
    window.repaint()
    return f"drawn in {shown:.2f} s, with every value in {time.perf_counter() - began:.2f} s"


def megabytes():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def cycles(session, image):
    session.open(image)
    sizes = []
    for cycle in range(200):
        session.select("blur" if cycle % 2 else "prior")
        session.set(Ref("blur", "sigma"), 0.9 + 0.001 * cycle)
        session.run()
        settle(session)
        if cycle % 50 == 49:
            sizes.append(f"{megabytes():.0f}")
    return ", ".join(sizes)


def main(folder, parts):
    os.environ["XDG_DATA_HOME"] = str(folder)
    images = {size: folder / f"{size}.tif" for size in (128, 512, 2048)}
    for size, path in images.items():
        tifffile.imwrite(path, scene(2000, size, 0.1, 1.0).image)
    if "command" in parts:
        run = "run", "segment", "--out", folder / "out"
        print("`bie --version`:", seconds("--version"))
        print(
            "First `bie run segment`:", seconds(*run, repeats=1, NUMBA_CACHE_DIR=str(folder / "a"))
        )
        for size, path in images.items():
            print(f"`bie run segment` at {size}²:", seconds(*run, "--set", f"data.file={path}"))
    if "start" in parts:
        print("`bie`:", start_up())
        print("`bie segment`:", start_up("segment"))
        print(
            "The same, compiling:",
            start_up("segment", repeats=1, NUMBA_CACHE_DIR=str(folder / "b")),
        )
    window = Window(folder)
    window.show()
    if "fit" in parts:
        print(
            "\n| Image | Fit with error bars | Longest stall | Stop answers in |\n|---|---|---|---|"
        )
        fit(window.session, images[128])  # loads the kernels
        for size, path in images.items():
            print(f"| {size}² |", " | ".join(fit(window.session, path)), "|", flush=True)
    if "open" in parts:
        print("200 nodes:", large_graph(window, folder / "large.bie"))
    if "memory" in parts:
        print("MB after 50, 100, 150 and 200 edits and fits:", cycles(window.session, images[128]))
    window.autosave.close()
    window.session.close()
    window.deleteLater()
    wait(lambda: True)


if __name__ == "__main__":
    app = application()
    guard_overrides()
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), sys.argv[1:] or ["command", "start", "fit", "open", "memory"])
