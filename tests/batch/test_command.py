import subprocess
import sys

import bie
from bie.cli import main


def test_a_killed_batch_leaves_no_process_and_resumes(graph, shot, tmp_path, capsys):
    bie.save(tmp_path / "g.bie", graph)
    files, out = [str(shot(f"{k}.npy", 5 + k)) for k in range(6)], tmp_path / "out"
    words = [
        "batch",
        f"{tmp_path}/g.bie",
        "--no-figures",
        "--out",
        str(out),
        "--each",
        "data.file",
        *files,
    ]
    command = [sys.executable, "-m", "bie", *words, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        assert first.stderr.readline() == "1/6 0: converged.\n"
        first.kill()
        first.stderr.read()  # until the last of its processes has gone
    stamp = (out / "0" / "summary.json").stat().st_mtime_ns
    assert main([*words, f"{tmp_path}/none.npy", "--jobs", "1"]) == 1
    said = capsys.readouterr()
    assert said.out.startswith("6 converged, 1 failed (") and "none.npy: No such file" in said.err
    assert (out / "0" / "summary.json").stat().st_mtime_ns == stamp
    assert main(words) == 0 and "(6 done earlier)" in capsys.readouterr().out


def test_a_bad_batch_exits_2(tmp_path, capsys):
    words = ["batch", "segment", "--out", f"{tmp_path}/out", "--each", "data.pixel_size"]
    for more, reason in [
        (["-5:5:1"], "above 0, not -5"),
        (["1", "--jobs", "0"], "jobs must be from 1"),
        (["1", "--export", "svgg"], "Did you mean 'svg'"),
        (["1", "--dask", " "], "address of a Dask scheduler"),
    ]:
        assert main([*words, *more]) == 2 and reason in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
