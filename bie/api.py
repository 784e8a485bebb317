"""BIE from Python: build a graph from nodes, evaluate it, fit it, save it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, cast

import numpy as np

from bie import catalog, nodes
from bie.batch import Batch
from bie.batch.progress import progress_bar
from bie.core.errors import BieError, unknown
from bie.core.fields import Handle
from bie.core.image import Image
from bie.core.model import Ref
from bie.core.node import Node
from bie.core.values import Value, noun
from bie.graph import file, script
from bie.graph.document import Graph
from bie.graph.layout import laid_out
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler
from bie.graph.solving import Watcher, solve
from bie.results import analyses, exports, folder
from bie.results.result import FileName, Result

__all__ = [
    "BieError",
    "Result",
    "build",
    "evaluate",
    "gradient",
    "load",
    "run",
    "run_batch",
    "save",
]

Source = Node | Sequence[Node] | Graph | FileName
"""Nodes with all that feeds them, a graph, a graph file, or the name of an example."""
Settings = Mapping[str, Any]
"""Values by "node.setting", as `bie run --set` takes them."""


def build(*outputs: Node) -> Graph:
    """The graph of some nodes and all that feeds them, laid out for the canvas."""
    return laid_out(script.build(outputs, _as_node)[0])


def load(graph: FileName, settings: Settings | None = None) -> Graph:
    """A graph file or a shipped example."""
    return _resolve(graph, settings)[0]


def save(path: FileName, *sources: Node | Graph | Result) -> None:
    """Save nodes, a graph or a fitted result as a file that opens on the canvas."""
    match sources:
        case [Result(graph=graph) | (Graph() as graph)]:
            file.save(laid_out(graph), Path(path))
        case _ if all(isinstance(source, Node) for source in sources):
            file.save(build(*cast(Sequence[Node], sources)), Path(path))
        case _:
            raise BieError("Expected some nodes, or else one graph or one result.")


def evaluate(node: Node) -> Any:
    """A node's value as it stands, with no fit."""
    graph, names = _resolve(node)
    return Scheduler(graph).value(names[node])


def gradient(node: Node, by: Sequence[Node | Handle]) -> list[Any]:
    """The gradient of a cost or a measure: a number or an array for each setting in `by`."""
    graph, names = _resolve(node)
    scheduler = Scheduler(graph)
    if isinstance(scheduler.value(names[node]), Value):
        raise BieError(f"'{names[node]}' gives {noun(node.output)}, not one number.")
    refs: list[Ref] = [ref for item in by for ref in script.refs(graph, item, names)]
    for ref in refs:
        graph.check_varied(ref)
    values = {ref: scheduler.computed(ref.node).settings[ref.setting] for ref in refs}
    parts = Program(scheduler, names[node], refs).run(values).gradient(refs)
    return [
        part.reshape(values[ref].data.shape) if isinstance(values[ref], Value) else float(part[0])
        for ref, part in zip(refs, parts, strict=True)
    ]


def run(
    source: Source,
    settings: Settings | None = None,
    *,
    then: Sequence[str] = (),
    out: FileName | None = None,
    export: Sequence[str] = (),
    watch: Watcher = lambda *_: False,
) -> Result:
    """Run every solver in a graph, and write the results folder if `out` is given.

    `then` adds analyses of the last fit by name, such as "mcmc", and `export` adds files to the
    folder, such as "svg". `watch` sees each step, and returns True to stop.
    """
    graph, names = _resolve(source, settings, then)
    inputs, export = _graph_file(source), exports.formats(export)
    if out is not None:
        folder.check(Path(out), graph, inputs, export)
    result = Result(solve(Scheduler(graph), watch), names, inputs)
    if out is not None:
        result.write(out, export)
    return result


def run_batch(
    source: Source,
    each: Mapping[str, Any],
    settings: Settings | None = None,
    *,
    out: FileName,
    then: Sequence[str] = (),
    export: Sequence[str] = (),
    figures: bool = True,
    chain: bool = False,
    jobs: int | None = None,
    dask: str | None = None,
    watch: Callable[[Batch], bool | None] | None = None,
) -> Batch:
    """Run a graph for each of some settings' values, as `bie batch` does.

    `watch` takes the place of the progress bar, and returns True to stop.
    """
    graph, own = _resolve(source, settings, then)[0], _graph_file(source)
    batch = Batch(graph, each, Path(out), chain=chain, export=export, figures=figures, inputs=own)
    with nullcontext(watch) if watch else progress_bar(batch) as watcher:
        batch.run(jobs, dask, watcher)
    return batch


def _graph_file(source: Source) -> list[Path]:
    return [_locate(source)] if isinstance(source, str | os.PathLike) else []


def _resolve(
    source: Source, settings: Settings | None = None, then: Sequence[str] = ()
) -> tuple[Graph, dict[Node, str]]:
    names: dict[Node, str] = {}
    if isinstance(source, Graph):
        graph = source
    elif isinstance(source, str | os.PathLike):
        graph = file.load(_locate(source), catalog.node_types())
    else:
        graph, names = script.build([source] if isinstance(source, Node) else source, _as_node)
    for name in [then] if isinstance(then, str) else then:
        graph = analyses.appended(graph, name)
    for dotted, value in (settings or {}).items():
        graph = graph.set(graph.ref(dotted), value)
    return graph, names


def _locate(graph: FileName) -> Path:
    path, examples = Path(graph), catalog.examples()
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path
    if str(graph) not in examples:
        raise unknown("file or example", str(graph), examples)
    return examples[str(graph)]


def _as_node(value: Any, wanted: type) -> Node:
    if wanted is Image and isinstance(value, Image):
        size = None if value.grid.unit == "px" else value.grid.pixel
        return nodes.LoadImage(array=value, pixel_size=size, unit=value.grid.unit or None)
    if wanted is Image and isinstance(value, np.ndarray):
        return nodes.LoadImage(array=value)
    raise BieError(f"Expected a node that gives {noun(wanted)}, not {type(value).__name__}.")
