"""The `bie` command: its arguments, messages and exit status."""

import argparse
import atexit
import gc
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import bie
from bie.cli import commands
from bie.core.errors import BieError

_COMMANDS = ("run", "batch", "check", "nodes", "examples")
_NEGATIVE_VALUES = re.compile(r"-[\d.]+[,:e][\d.,:e+-]+")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
        _spare_collections()
    # argparse would take -5:5:1 for an option, but not with a space in it.
    words = [" " * bool(_NEGATIVE_VALUES.fullmatch(w)) + w for w in argv if w != "--debug"]
    if not words or (words[0] not in _COMMANDS and not words[0].startswith("-")):
        words.insert(0, "open")
    arguments = _parser().parse_args(words)
    try:
        with warnings.catch_warnings():
            if "--debug" not in argv:
                warnings.showwarning = lambda text, *_, **__: commands.say(f"bie: warning: {text}")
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


def _spare_collections() -> None:
    """Full collections visit every library's objects, which takes a quarter of a short run."""
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    atexit.register(gc.freeze)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bie",
        usage="bie [FILE] | bie COMMAND ...",
        description="Fit outlines and densities to images. With no command, opens the window.",
        epilog="Exit status: 0 done; 1 a solver or a run of a batch failed; 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"bie {bie.__version__}")
    parser.add_argument("--debug", action="store_true", help="show a traceback on errors")
    subparsers = parser.add_subparsers(prog="bie", required=True, metavar="COMMAND")

    def command(name: str, about: str) -> argparse.ArgumentParser:
        own = subparsers.add_parser(name, help=about, description=about)
        own.set_defaults(command=getattr(commands, name))
        return own

    def repeated(own: argparse.ArgumentParser, flag: str, metavar: str, about: str) -> None:
        own.add_argument(flag, action="append", default=[], metavar=metavar, help=about)

    window = subparsers.add_parser("open")
    window.add_argument("file", nargs="?", metavar="FILE", help="a graph, an example or an image")
    window.set_defaults(command=commands.window)

    run = command("run", "fit a graph and write a results folder")
    batch = command("batch", "fit a graph for each of many files, frames or values")
    check = command("check", "validate a graph's wiring, files and gradients")
    for own in run, batch, check:
        own.add_argument("graph", metavar="GRAPH", help="a .bie file or an example's name")
        repeated(own, "--set", "NODE.SETTING=VALUE", "change a setting; the VALUE auto clears it")
    for own in run, batch:
        analyses = "laplace, mcmc, probe, lcurve or refits"
        repeated(own, "--then", "ANALYSIS", f"add a node that studies the fit: {analyses}")
        repeated(own, "--export", "FORMAT", "also write roi, roiset, svg, dxf, geojson or labels")
    run.add_argument("--out", metavar="DIR", type=Path, help="default: a new GRAPH-results")
    _add_batch_options(batch)

    nodes = command("nodes", "list the node types, or describe one")
    nodes.add_argument("node", nargs="?", metavar="TYPE", help="such as imaging.blur")
    command("examples", "list the shipped graphs")
    return parser


def _add_batch_options(batch: argparse.ArgumentParser) -> None:
    batch.add_argument(
        "--each",
        action="append",
        nargs="+",
        required=True,
        metavar=("NODE.SETTING", "VALUE"),
        help="files, numbers, start:stop:step, or for a frame all; twice gives every combination",
    )
    batch.add_argument(
        "--out", required=True, metavar="DIR", type=Path, help="runs that it holds are not redone"
    )
    batch.add_argument("--chain", action="store_true", help="start each fit from the last")
    batch.add_argument(
        "--no-figures", dest="figures", action="store_false", help="skip overviews and reports"
    )
    batch.add_argument("--jobs", type=int, metavar="N", help="processes; default: one a core")
    batch.add_argument("--dask", metavar="ADDRESS", help="run on this Dask scheduler instead")
