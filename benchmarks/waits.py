"""What a user waits for at the command line and in the window."""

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

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from bie.gui.window import Window


def seconds(*arguments, repeats=3, **environment):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        command = [sys.executable, "-m", "bie", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - began)
    return f"{np.median(times):.2f} s"


def wait(session, is_done):
    loop = QEventLoop()
    session.reported.connect(loop.quit)
    while not is_done():
        loop.exec()
    QApplication.processEvents()
    session.reported.disconnect(loop.quit)


def in_window(image):
    """Frames a second while a point is dragged; a fit's time; the longest stall during it."""
    window = Window()
    session = window.session
    session.open(image)
    window.show()
    wait(session, lambda: session.report.shapes)
    ((ref, shape),) = session.report.shapes.items()
    began = time.perf_counter()
    for frame in range(30):
        points, shown = shape.data.copy(), session.report
        points[0] += 0.1 * (frame + 1)
        session.preview(lambda graph, points=points: graph.set(ref, shape.like(points)))
        wait(session, lambda shown=shown: session.report is not shown)
    rate = 30 / (time.perf_counter() - began)

    ticks, timer = [time.perf_counter()], QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    session.run()
    wait(session, lambda: not session.running)
    session.close()
    return (
        f"{rate:.0f} frames/s",
        f"{ticks[-1] - ticks[0]:.2f} s",
        f"{1e3 * np.diff(ticks).max():.0f} ms",
    )


def main():
    _app = QApplication([])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = "run", "segment", "--out", folder / "out"
        print("`bie --version`:", seconds("--version"))
        print("First `bie run segment`:", seconds(*run, repeats=1, NUMBA_CACHE_DIR=name))
        print(
            "\n| Image | `bie run segment` | Dragging a point | Fit in the window | Longest stall |"
        )
        print("|---|---|---|---|---|")
        for size in (128, 512, 2048):
            tifffile.imwrite(image := folder / "image.tif", scene(2000, size, 0.1, 1.0).image)
            if size == 128:
                in_window(image)  # loads the kernels
            cells = seconds(*run, "--set", f"data.file={image}"), *in_window(image)
            print(f"| {size}² |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
