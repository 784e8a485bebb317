"""The data files that a graph reads: finding them again, and packing them with it."""

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from bie.core.errors import BieError
from bie.core.files import Inputs, file_errors, write_atomically
from bie.core.model import Ref
from bie.graph import file
from bie.graph.document import Graph, numbered


def paths(graph: Graph, among: Iterable[str] | None = None) -> dict[Ref, Path]:
    return {
        Ref(name, key): value
        for name in (graph.nodes if among is None else among)
        for key, value in graph[name].settings.items()
        if isinstance(value, Path)
    }


def inputs(graph: Graph, others: Iterable[Path] = ()) -> Inputs:
    """What its results must not replace."""
    return Inputs([*paths(graph).values(), *others])


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (never raises)


def missing(graph: Graph) -> list[Path]:
    return [path for path in dict.fromkeys(paths(graph).values()) if not _exists(path)]


def relinked(graph: Graph, lost: Path, found: Path) -> Graph:
    """The graph reading `found`, and the other lost files too if they moved along with it."""
    moves = {lost: found}
    for other in missing(graph):
        for old, new in zip(lost.parents, found.parents, strict=False):
            if other.is_relative_to(old):
                if _exists(guess := new / other.relative_to(old)):
                    moves.setdefault(other, guess)
                break
    return _reading(graph, moves)


def _reading(graph: Graph, moves: Mapping[Path, Path]) -> Graph:
    for (name, key), path in paths(graph).items():
        if path in moves:
            graph = graph.changed(name, settings={**graph[name].settings, key: moves[path]})
    return graph


def pack(graph: Graph, archive: Path) -> None:
    """Write a zip of one folder: the graph, and its data in `data`."""
    if lost := missing(graph):
        raise BieError(f"Cannot pack the graph: {lost[0]} is missing.")
    folder, moves = archive.resolve().parent / archive.stem, dict[Path, Path]()
    used: dict[str, set[str]] = {}
    for path in dict.fromkeys(paths(graph).values()):
        # Files of one name get folders of their own, even where only their case differs.
        own = numbered("data", used.setdefault(path.name.casefold(), set()))
        used[path.name.casefold()].add(own)
        moves[path] = folder / own / path.name
    content = io.BytesIO()
    with zipfile.ZipFile(
        content, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as packed:
        text = file.dumps(_reading(graph, moves), folder)
        packed.writestr(f"{folder.name}/{folder.name}.bie", text)
        for path, inside in moves.items():
            with file_errors("read", path):
                packed.write(path, inside.relative_to(folder.parent))
    write_atomically(archive, content.getvalue())
