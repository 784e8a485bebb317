"""A reader who follows a page of the manual to the letter.

| Fence | The reader |
|---|---|
| `python` | runs it, in one session for the page |
| `sh` | runs each command, as also those in the text |
| `output` | finds each line in what the last command printed |
| any, with `file=PATH` | saves it there |
"""

import ast
import contextlib
import gc
import glob
import importlib.util
import io
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from bie import catalog, cli

ROOT = Path(__file__).parent.parent
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
SCHEDULER = "tcp://127.0.0.1:8786"
"""Stands for the address of the reader's own, which takes whatever port is free."""
_PIECES = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$|`([^`]+)`", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"bie$|(bie|python3?|pip|uv|dask)\s")
_NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
_MEASURE = re.compile(rf"(?<= )({_NUMBER})(?: ± ({_NUMBER}))?")


def pieces(text):
    """Each block's fence and content, and each command in the text as if it were a block."""
    for fence, block, span in _PIECES.findall(text):
        if not span:
            yield fence, block
        elif _COMMAND.match(span):
            yield "span", " ".join(span.split())


def agrees(shown, printed):
    """The same words. A value is within its error bar, and that within 30%; others within 5%."""
    if _MEASURE.sub("#", shown).strip() != _MEASURE.sub("#", printed).strip():
        return False
    for (value, sd), (found, found_sd) in zip(
        *map(_MEASURE.findall, (shown, printed)), strict=True
    ):
        if abs(float(found) - float(value)) > (float(sd) if sd else 0.05 * abs(float(value))):
            return False
        if float(found_sd or 0) != pytest.approx(float(sd or 0), rel=0.3):
            return False
    return True


def forget_plugins():
    catalog._installed.cache_clear()
    catalog.node_types.cache_clear()
    for name in [name for name in sys.modules if name.startswith(("bie_plugins", "bie_lab"))]:
        del sys.modules[name]


def check_benchmark(script):
    """It compiles, and all that it imports from BIE is there. Its peers need not be installed."""
    for statement in ast.walk(ast.parse(script.read_text("utf-8"))):
        if isinstance(statement, ast.ImportFrom) and statement.module.startswith("bie"):
            exec(ast.unparse(statement), {})


class Reader:
    def __init__(self):
        self.names, self.printed, self._spans = {}, "", set()
        self._servers, self._address = [], None

    def follow(self, text):
        for fence, content in pieces(text):
            if saved := re.fullmatch(r"\w+ file=(\S+)", fence):
                (path := Path(saved[1]).expanduser()).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content, "utf-8")
            elif fence == "python":
                exec(content, self.names)
            elif fence == "sh":
                for line in content.replace("\\\n", " ").splitlines():
                    self._type(line)
            elif fence == "span":
                self._mentioned(content)
            elif fence == "output":
                for line in content.splitlines():
                    lines = self.printed.splitlines()
                    assert any(agrees(line, own) for own in lines), f"{line}\n\n{self.printed}"
            else:
                raise AssertionError(f"Nothing tests a block fenced as {fence!r}.")

    def close(self):
        for process in reversed(self._servers):
            process.kill()
            process.wait()

    def _mentioned(self, command):
        """One with placeholders cannot run, but its options must exist."""
        is_synopsis = re.fullmatch(r"bie (run|batch|check)|bie .*\b[A-Z]{3,}\b.*", command)
        if is_synopsis:
            self._bie(*re.findall(r"^bie ([a-z]+)", command), "--help")
            options = set(re.findall(r"--[\w-]+", command))
            assert options <= set(re.findall(r"--[\w-]+", self.printed)), command
        elif command not in self._spans:
            self._spans.add(command)
            self._type(command)

    def _type(self, line):
        words = []
        for word in shlex.split(line, comments=True):
            assert word not in ("|", "&&", ";", ">", "<") and "$" not in word, line
            assert "://" not in word or (word == SCHEDULER and self._address), line
            word = self._address if word == SCHEDULER else os.path.expanduser(word)  # noqa: PTH111
            words += sorted(glob.glob(word)) if "*" in word else [word]  # noqa: PTH207
        getattr(self, f"_{words[0]}")(*words[1:])

    def _bie(self, *words):
        try:
            with contextlib.redirect_stdout(printed := io.StringIO()):
                status = cli.main(words)
        except SystemExit as stop:  # after --help or --version
            status = stop.code
        finally:
            gc.enable()  # opening the window turns it off
        self.printed = printed.getvalue()
        is_meant_to_stick = words[:2] == ("run", "figure2")
        assert status == (1 if is_meant_to_stick else 0), f"bie {shlex.join(words)}\n{self.printed}"

    def _python(self, first, *words):
        if first == "-m":  # rewrites the checkout; test_examples.py holds its files to the same
            assert importlib.util.find_spec(words[0])
        elif first.startswith("benchmarks/"):  # takes minutes
            parts = [word for word in words if word.islower()] * first.endswith("/speed.py")
            for script in first, *(f"benchmarks/{part}.py" for part in parts):
                check_benchmark(ROOT / script)
        else:
            runpy.run_path(first, run_name="__main__")
            forget_plugins()  # the next command would be a new process

    def _dask(self, role, *words):
        """In the background, on loopback."""
        about = Path("scheduler.json").absolute()
        own = ["--no-nanny", "--host", "127.0.0.1", "--local-directory", Path.cwd()]
        own = ["--port", "0", "--scheduler-file", about] if role == "scheduler" else own
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", role, *words, *own, *quiet]
        self._servers.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        deadline = time.monotonic() + 120
        while not (about.exists() and about.read_text().endswith("}")):
            assert time.monotonic() < deadline and self._servers[0].poll() is None
            time.sleep(0.05)
        self._address = json.loads(about.read_text())["address"]

    # These three install from the network, so only what they name is checked.

    def _python3(self, script, *words):
        usage = ast.get_docstring(ast.parse((ROOT / script).read_text("utf-8")))
        assert " ".join(["python3", script, *words, " "]) in usage

    def _pip(self, verb, project):
        extras = re.fullmatch(r"\.(?:\[(.+)\])?", project)[1]
        assert verb == "install" and set(extras.split(",") if extras else ()) <= set(EXTRAS)

    def _uv(self, verb, *words):
        assert verb == "run"
        if words[0] == "--extra":
            assert words[1] in EXTRAS and importlib.util.find_spec(words[2])
        else:
            self._type(shlex.join(words))
