"""The `bie` command. Imports are deferred, so that each command waits only for what it uses."""

import argparse
import itertools
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bie
from bie.core.errors import BieError

_COMMANDS = ("run", "check", "nodes", "examples")


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    words = [word for word in argv if word != "--debug"]
    if not words or (words[0] not in _COMMANDS and not words[0].startswith("-")):
        words.insert(0, "open")
    arguments = _parser().parse_args(words)
    try:
        status: int = arguments.command(arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        return 141
    except Exception as error:
        if "--debug" in argv:
            raise
        unexpected = f"{type(error).__name__}: {error}. Run with --debug to see where."
        print(f"bie: {error if isinstance(error, BieError) else unexpected}", file=sys.stderr)
        return 2 if isinstance(error, BieError) else 1
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bie",
        usage="bie [FILE] | bie COMMAND ...",
        description="Fit outlines and densities to images. With no command, opens the window.",
        epilog="Exit status: 0 done; 1 a solver did not converge; 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"bie {bie.__version__}")
    parser.add_argument("--debug", action="store_true", help="show a traceback on errors")
    commands = parser.add_subparsers(prog="bie", required=True, metavar="COMMAND")

    window = commands.add_parser("open")
    window.add_argument("file", nargs="?", metavar="FILE", help="a graph, an example or an image")
    window.set_defaults(command=_open)

    run = commands.add_parser("run", help="fit a graph and write a results folder")
    check = commands.add_parser("check", help="validate a graph's wiring, files and gradients")
    for command, action in ((run, _run), (check, _check)):
        command.add_argument("graph", metavar="GRAPH", help="a .bie file or an example's name")
        command.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="NODE.SETTING=VALUE",
            help="change a setting; the VALUE auto clears it",
        )
        command.set_defaults(command=action)
    run.add_argument(
        "--then",
        action="append",
        default=[],
        metavar="ANALYSIS",
        help="add a node that studies the fit: laplace, mcmc, probe, lcurve or refits",
    )
    run.add_argument("--out", metavar="DIR", type=Path, help="default: a new GRAPH-results")

    nodes = commands.add_parser("nodes", help="list the node types, or describe one")
    nodes.add_argument("node", nargs="?", metavar="TYPE", help="such as imaging.blur")
    nodes.set_defaults(command=_nodes)
    commands.add_parser("examples", help="list the shipped graphs").set_defaults(command=_examples)
    return parser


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


def _say(message: str) -> None:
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


def _open(arguments: argparse.Namespace) -> int:
    from bie.gui.system import require_display

    require_display()
    from bie.gui.app import launch

    return launch(arguments.file)


def _run(arguments: argparse.Namespace) -> int:
    from bie.core.values import summary
    from bie.numerics.jit import announcing_compilation

    stem = f"{Path(arguments.graph).stem}-results"
    fresh = (Path(stem if number == 1 else f"{stem}-{number}") for number in itertools.count(1))
    out = arguments.out or next(path for path in fresh if not path.exists())
    with announcing_compilation(_say), _progress() as watch:
        settings = _settings(arguments.set)
        result = bie.run(arguments.graph, settings, then=arguments.then, out=out, watch=watch)
    for reason in result.left_out:
        _say(f"Left out of the results: {reason}")
    for name, fit in result.fits.items():
        print(f"{name}: {fit.stop_reason}")
        if fit.history and (chi2 := fit.last.reduced_chi2) is not None:
            doubt = ": the model leaves much unexplained, so look at overview.png" * (chi2 > 2)
            print(f"  χ² per pixel is {chi2:.4g}{doubt}")
    for name, value in result.quantities.items():
        print(f"  {name} = {summary(value)}")
    print(f"Results are in {out}")
    return 0 if result.converged else 1


def _check(arguments: argparse.Namespace) -> int:
    from bie.checks import check
    from bie.numerics.jit import announcing_compilation

    with announcing_compilation(_say):
        for line in check(bie.load(arguments.graph, _settings(arguments.set))):
            print(line)
    return 0


def _nodes(arguments: argparse.Namespace) -> int:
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


def _examples(_: argparse.Namespace) -> int:
    from bie.catalog import examples

    for name in examples():
        print(f"{name:17} {bie.load(examples()[name]).notes.splitlines()[0]}")
    return 0
