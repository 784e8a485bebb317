import csv
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pytest
from helpers import disc

import bie
from bie import batch
from bie.batch import Batch, pools, work
from bie.core.fields import Input
from bie.core.image import Image
from bie.core.node import Node
from bie.numerics import threads


class InProcess:
    """Stands in for the processes where they are not what is tested."""

    size = cores = 2

    def __init__(self, jobs):
        pass

    def submit(self, job):
        (future := Future()).set_result(work.fit(job))
        return future

    def outcome(self, done):
        return done.result()

    def close(self):
        pass


@pytest.fixture
def run(monkeypatch, tmp_path):
    def running(graph, each, out="out", watch=lambda _: False, **options):
        with monkeypatch.context() as patch:
            patch.setattr(batch, "Processes", InProcess)
            (own := Batch(graph, each, tmp_path / out, figures=False, **options)).run(watch=watch)
        return own

    return running


def table(own):
    with own.table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def listed(folder):
    return {path.name for path in folder.iterdir()}


def radii(own):
    return [row["area"] and round((float(row["area"]) / np.pi) ** 0.5, 1) for row in table(own)]


def test_a_run_that_goes_alone_shares_its_work_and_finds_the_same(run, graph, shot, monkeypatch):
    shared, pool = [], ThreadPoolExecutor(1)
    monkeypatch.setattr(threads, "_THREADS", 2)
    monkeypatch.setattr(threads, "_LEAST_WORK", 100)
    monkeypatch.setattr(threads, "_pool", lambda _: shared.append(True) or pool)
    files = [shot("a.npy", 6), shot("b.npy", 9)]
    with pool:
        among_others = table(run(graph, {"data.file": files}, "both"))[0]
        assert not shared
        assert table(run(graph, {"data.file": files[:1]}, "one")) == [among_others] and shared


def test_bad_files_are_recorded_and_the_rest_go_on(run, graph, shot, tmp_path):
    (tmp_path / "=cut.npy").write_bytes(b"\x93NUMPY")
    files = [shot("a/x.npy", 6), tmp_path / "=cut.npy", tmp_path / "none.npy", shot("b/x.npy", 9)]
    done = run(graph, {"data.file": files}, export=["svg,labels"])
    rows = table(done)
    assert radii(done) == [6, "", "", 9] and not done.converged
    assert [row["folder"] for row in rows] == ["x", "'=cut", "none", "x-2"]
    assert "=cut.npy" in rows[1]["message"] and "No such file" in rows[2]["message"]
    assert {"outlines.svg", "labels.tif", "summary.json"} < listed(done.out / "x-2")
    again = bie.run(done.out / "x-2" / "fitted.bie")
    assert again.quantities["area"] == float(rows[3]["area"])


def test_a_batch_redoes_just_what_changed(run, graph, shot):
    each = {"data.file": [shot(f"{k}.npy", 5 + k) for k in range(4)]}
    stopped = run(graph, each, watch=lambda own: own.rows[0].status != "waiting")
    assert table(stopped)[-1]["status"] == "waiting"
    first = run(graph, each)
    assert first.rows[0].resumed and not first.rows[3].resumed and radii(first) == [5, 6, 7, 8]
    shot("1.npy", 10)
    (first.out / "2" / "outlines.csv").unlink()
    each["data.file"][3].write_bytes(b"")
    (first.out / "3" / "mine.txt").write_text("notes")
    second = run(graph.changed("data", position=(9, 9)), each)
    assert [row.resumed for row in second.rows] == [True, False, False, False]
    assert radii(second) == [5, 10, 7, ""] and listed(first.out / "3") == {"mine.txt"}
    third = run(graph.set(graph.ref("data.pixel_size"), 2), each)
    assert radii(third) == [10, 20, 14, ""]


def test_a_chain_starts_each_fit_from_the_last(run, graph, tmp_path):
    """It follows one object while a larger one, which a fresh start would take, comes into view."""
    frames = [disc(7, (k - 20, 0), noise=0.02) + disc(9, (20, 0)) * (k > 0) for k in range(3)]
    np.save(tmp_path / "stack.npy", frames)
    each = {"data.file": tmp_path / "stack.npy", "data.frame": "all"}
    places = [row.quantities["circle.x"] for row in run(graph, each, chain=True).rows]
    assert places == pytest.approx([-20, -19, -18], abs=0.1)
    assert all(row.resumed for row in run(graph, each, chain=True).rows)
    assert run(graph, each).rows[2].quantities["circle.x"] == pytest.approx(20, abs=0.1)


def test_a_full_disk_stops_the_batch_and_keeps_what_was_done(run, graph, shot, monkeypatch):
    def fill(own):
        if own.rows[0].status != "waiting":
            patch.setattr(os, "fsync", full)

    def full(_):
        raise OSError(28, "No space left on device")

    each = {"data.file": [shot(f"{k}.npy", 5 + k) for k in range(3)]}
    with monkeypatch.context() as patch, pytest.raises(bie.BieError, match="No space left"):
        run(graph, each, watch=fill)
    done = run(graph, each)
    assert done.rows[0].resumed and radii(done) == [5, 6, 7] and not [*done.out.rglob("*.tmp")]


def test_a_process_that_dies_takes_only_its_own_run(run, graph, shot, tmp_path):
    class Fragile(Node, id="test.fragile"):
        image = Input(Image, gradient=False, doc="")
        output = Image

        @staticmethod
        def evaluate(image):
            return os._exit(1) if image.data.sum() < 100 else image

    each = {"data.file": [shot(f"{k}.npy", radius) for k, radius in enumerate([7, 5, 8])]}
    fragile = graph.add("fragile", Fragile).changed("fragile", inputs={"image": ("data",)})
    (done := Batch(fragile, each, tmp_path / "apart", figures=False)).run(jobs=2)
    assert radii(done) == [7, "", 8] and "process died" in done.rows[1].message
    assert table(done)[::2] == table(run(graph, each))[::2]


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers of the test's own, on loopback."""
    about, started = tmp_path / "scheduler.json", []
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path]
    try:
        for words in ["scheduler", "--port", "0"], worker, worker:
            command = [sys.executable, "-m", "dask", *words, *shared, "--scheduler-file", about]
            started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        deadline = time.monotonic() + 120
        while not (about.exists() and about.read_text().endswith("}")):
            assert time.monotonic() < deadline and started[0].poll() is None
            time.sleep(0.05)
        yield json.loads(about.read_text())["address"], started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_dask_gives_the_same_table_though_a_worker_is_killed(cluster, run, graph, shot, tmp_path):
    import distributed

    (address, workers), deadline = cluster, time.monotonic() + 300
    each = {"data.file": [shot(f"{k}.npy", 5 + k / 4) for k in range(16)]}
    local, lost = run(graph, each), []
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        ids = client.run(os.getpid)

        def kill_a_busy_worker(own):
            if not lost and any(row.status != "waiting" for row in own.rows):
                busy, lost[:] = max(client.processing().items(), key=lambda item: len(item[1]))
                next(worker for worker in workers if worker.pid == ids[busy]).kill()
            return time.monotonic() > deadline

        far = Batch(graph, each, tmp_path / "far", figures=False)
        far.run(dask=address, watch=kill_a_busy_worker)
    assert lost and far.converged and far.table.read_bytes() == local.table.read_bytes()


def test_a_scheduler_that_does_not_answer_is_named(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(bie.BieError, match=f"Cannot reach a Dask scheduler at {address}"):
            Batch(graph, {"data.file": "a.tif"}, tmp_path / "out").run(dask=address)
