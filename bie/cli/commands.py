"""What each command does. Imports are deferred, so that each waits only for what it uses."""

import argparse
import gc
import itertools
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bie
from bie.core.errors import BieError


def _settings(assignments: Sequence[str]) -> dict[str, str | None]:
    settings = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise BieError(f"Expected --set NODE.SETTING=VALUE, not '{assignment}'.")
        if not value.strip():
            # As from an unset shell variable. A template would quietly fit its demo data.
            raise BieError(
                f"{name.strip()} was given no value. To make it automatic, set it to auto."
            )
        settings[name.strip()] = None if value.strip().lower() == "auto" else value.strip()
    return settings


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def _progress() -> Iterator[Callable[[Any, Any], bool]]:
    """Shows an analysis's steps on a terminal. During one, Ctrl+C stops it and keeps its work."""
    note, is_stopping, is_shown = "", False, sys.stderr.isatty()

    def show(text: str) -> None:
        if is_shown and text != note:
            print(f"\r{text:{len(note)}}\r", end="", file=sys.stderr, flush=True)

    def watch(_: Any, step: Any) -> bool:
        nonlocal note
        show(step.note)
        note = step.note
        return is_stopping

    def interrupted(*_: Any) -> None:
        nonlocal is_stopping
        if is_stopping or not note:
            raise KeyboardInterrupt
        is_stopping = True

    usual = signal.signal(signal.SIGINT, interrupted)
    try:
        yield watch
    finally:
        signal.signal(signal.SIGINT, usual)
        show("")


def window(arguments: argparse.Namespace) -> int:
    from bie.gui.system import require_display

    require_display()
    gc.disable()  # the window collects for itself
    import_module("bie.api")  # before Qt, which reads the source of every module imported after it
    from bie.gui.app import launch

    return launch(arguments.file)


def run(arguments: argparse.Namespace) -> int:
    from bie.core.values import summary
    from bie.numerics.jit import announcing_compilation

    stem = f"{Path(arguments.graph).stem}-results"
    fresh = (Path(stem if number == 1 else f"{stem}-{number}") for number in itertools.count(1))
    out = arguments.out or next(path for path in fresh if not path.exists())
    with announcing_compilation(say), _progress() as watch:
        options = {"then": arguments.then, "export": arguments.export, "watch": watch}
        result = bie.run(arguments.graph, _settings(arguments.set), out=out, **options)
    for reason in result.left_out:
        say(f"Left out of the results: {reason}")
    for name, fit in result.fits.items():
        print(f"{name}: {fit.stop_reason}")
        if fit.history and (chi2 := fit.last.reduced_chi2) is not None:
            doubt = ": the model leaves much unexplained, so look at overview.png" * (chi2 > 2)
            print(f"  χ² per pixel is {chi2:.4g}{doubt}")
    for name, value in result.quantities.items():
        print(f"  {name} = {summary(value)}")
    print(f"Results are in {out}")
    return 0 if result.converged else 1


def batch(arguments: argparse.Namespace) -> int:
    each: dict[str, list[str]] = {}
    for name, *values in arguments.each:
        each.setdefault(name, []).extend(values)
    names = "out", "then", "export", "figures", "chain", "jobs", "dask"
    options = {name: getattr(arguments, name) for name in names}
    try:
        done = bie.run_batch(arguments.graph, each, _settings(arguments.set), **options)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise
    print(f"{done}. The table is {done.table}")
    return 0 if done.converged else 1


def check(arguments: argparse.Namespace) -> int:
    from bie import checks
    from bie.numerics.jit import announcing_compilation

    with announcing_compilation(say):
        for line in checks.check(bie.load(arguments.graph, _settings(arguments.set))):
            print(line)
    return 0


def nodes(arguments: argparse.Namespace) -> int:
    from bie.catalog import node_types
    from bie.core.errors import unknown
    from bie.results.reference import describe

    kinds = node_types()
    if arguments.node is None:
        for id, kind in kinds.items():
            print(f"{id:24} {kind.title:22} {kind.headline()}")
    elif arguments.node in kinds:
        print(describe(kinds[arguments.node]))
    else:
        raise unknown("node type", arguments.node, kinds)
    return 0


def examples(_: argparse.Namespace) -> int:
    from bie import catalog

    for name, path in catalog.examples().items():
        try:
            headline = bie.load(path).notes.partition("\n")[0]
        except BieError as error:
            headline = str(error)
        print(f"{name:17} {headline}")
    return 0
