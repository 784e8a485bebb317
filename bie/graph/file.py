"""Graph files: versioned JSON that holds data only. docs/file-format.md describes it."""

import json
import os
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from bie.core.errors import BieError
from bie.core.fields import File
from bie.core.files import file_errors, write_atomically
from bie.core.model import Ref
from bie.core.node import Node, Solver
from bie.graph.bypass import whole
from bie.graph.document import Entry, Fitted, Graph, Label, parse, require_count
from bie.graph.outcome import Outcome
from bie.graph.placeholder import Placeholder, placeholder

VERSION = 2
MAX_MEGABYTES = 1000
Catalog = Mapping[str, type[Node]]
_REACH = 1e7
_Coordinate = Annotated[float, msgspec.Meta(ge=-_REACH, le=_REACH)]
_Length = Annotated[float, msgspec.Meta(ge=1, le=_REACH)]


class _Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class FittedValue(_Strict):
    origin: str
    value: Any


class SolverResult(_Strict):
    key: str
    zlib_msgpack: bytes


class GraphLabel(_Strict):
    kind: Literal["frame", "note"]
    text: str
    position: tuple[_Coordinate, _Coordinate]
    size: tuple[_Length, _Length]


class GraphNode(_Strict):
    type: str
    position: tuple[_Coordinate, _Coordinate] | None = None
    inputs: dict[str, list[str]] = {}
    vary: list[str] = []
    settings: dict[str, Any] = {}
    fitted: dict[str, FittedValue] = {}
    bypassed: bool = False
    result: SolverResult | None = None


class GraphFile(_Strict, kw_only=True):
    format: Literal["bie"]
    version: Literal[1, 2]
    notes: str = ""
    nodes: dict[str, GraphNode]
    labels: list[GraphLabel] = []


def schema() -> dict[str, Any]:
    return msgspec.json.schema(GraphFile)


def save(graph: Graph, path: Path) -> None:
    write_atomically(path, dumps(graph, path.resolve().parent).encode())


def load(path: Path, catalog: Catalog) -> Graph:
    with file_errors("read", path):
        if path.stat().st_size > MAX_MEGABYTES * 1e6:
            raise BieError(f"Cannot open {path}: it is over the limit of {MAX_MEGABYTES:,} MB.")
        content = path.read_bytes()
    try:
        return loads(content, path.resolve().parent, catalog)
    except BieError as error:
        raise BieError(f"Cannot open {path}: {error}") from error


def dumps(graph: Graph, folder: Path) -> str:
    graph = whole(graph)
    labels = [
        GraphLabel(own.kind, own.text, _held(own[2:4]), _held(own[4:])) for own in graph.labels
    ]
    nodes = {name: _stored(entry, folder) for name, entry in graph.nodes.items()}
    file = GraphFile(format="bie", version=2, notes=graph.notes, nodes=nodes, labels=labels)
    text = json.dumps(msgspec.to_builtins(file), indent=1, ensure_ascii=False, allow_nan=False)
    # Lists of one or two items on one line: a point, a position, a wire.
    text = re.sub(r"\[\n *([^\n]*?)(?:(,)\n *( [^\n]*))?\n *\]", r"[\1\2\3]", text)
    # A file name that is not UTF-8 holds lone surrogates, which become JSON's escapes.
    return text.encode("utf-8", "backslashreplace").decode() + "\n"


def loads(content: bytes | str, folder: Path, catalog: Catalog) -> Graph:
    try:
        raw = json.loads(content, object_pairs_hook=_unique, parse_constant=_not_finite)
        if not isinstance(raw, dict) or raw.get("format") != "bie":
            raise BieError("It is not a BIE graph.")
        if isinstance(version := raw.get("version"), int) and version > VERSION:
            raise BieError(
                f"It has format version {version}, from a newer BIE; this one reads up to "
                f"{VERSION}. Upgrade BIE."
            )
        file = msgspec.convert(raw, GraphFile)
    except msgspec.ValidationError as error:
        raise BieError(f"{error}.") from error
    except (ValueError, RecursionError) as error:
        raise BieError(f"It is not a BIE graph, or is damaged ({error}).") from error
    require_count(len(file.nodes))
    varied = [_ref(dotted) for node in file.nodes.values() for dotted in node.vary]
    bare = Graph({name: Entry(_kind(name, n, catalog, varied)) for name, n in file.nodes.items()})
    nodes = {name: _entry(bare, name, node, folder) for name, node in file.nodes.items()}
    labels = tuple(Label(own.kind, own.text, *own.position, *own.size) for own in file.labels)
    return Graph(nodes, file.notes, labels).checked()


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        raise ValueError(f"'{next(a for a, b in pairwise(keys) if a == b)}' appears twice")
    return mapping


def _not_finite(word: str) -> None:
    raise ValueError(f"{word} is not a finite number")


def _ref(dotted: str) -> Ref:
    node, _, setting = dotted.rpartition(".")
    return Ref(node, setting)


def _kind(name: str, node: GraphNode, catalog: Catalog, varied: list[Ref]) -> type[Node]:
    if node.type in catalog:
        return catalog[node.type]
    settings = [*node.settings, *node.fitted, *(ref.setting for ref in varied if ref.node == name)]
    return placeholder(node.type, settings, node.inputs)


def _held(pair: tuple[float, float]) -> tuple[float, float]:
    """Within the canvas, since a file that went beyond it would not open."""
    x, y = (float(min(max(own, -_REACH), _REACH)) for own in pair)
    return x, y


def _stored(entry: Entry, folder: Path) -> GraphNode:
    def encoded(key: str, value: Any) -> Any:
        if not isinstance(value, Path):
            return entry.kind.settings[key].encode(value)
        # Marked as a path, so that it can be kept right even where the node type is unknown.
        same_drive = value.drive == folder.drive
        return {"path": Path(os.path.relpath(value, folder) if same_drive else value).as_posix()}

    kept = entry.outcome
    return GraphNode(
        entry.kind.id,
        entry.position and _held(entry.position),
        {port: list(sources) for port, sources in entry.inputs.items()},
        [str(ref) for ref in entry.vary],
        {key: encoded(key, value) for key, value in entry.settings.items()},
        {key: FittedValue(f.origin, encoded(key, f.value)) for key, f in entry.fitted.items()},
        entry.bypassed,
        SolverResult(kept.key, kept.packed) if kept and kept.packed else None,
    )


def _entry(bare: Graph, name: str, node: GraphNode, folder: Path) -> Entry:
    def decoded(key: str, raw: Any) -> Any:
        setting = bare.setting(Ref(name, key))
        marked = isinstance(raw, dict) and list(raw) == ["path"] and isinstance(raw["path"], str)
        if marked or (isinstance(setting, File) and isinstance(raw, str)):
            raw = Path(os.path.normpath(folder / (raw["path"] if marked else raw)))
        return parse(Ref(name, key), setting, raw)

    kind = bare[name].kind
    if node.vary and not issubclass(kind, Solver | Placeholder):
        raise BieError(f"'{name}' is not a solver, so it cannot vary anything.")
    return Entry(
        kind,
        {key: decoded(key, raw) for key, raw in node.settings.items()},
        {key: Fitted(decoded(key, f.value), f.origin) for key, f in node.fitted.items()},
        {port: tuple(sources) for port, sources in node.inputs.items() if sources},
        tuple(dict.fromkeys(map(_ref, node.vary))),
        node.position,
        bypassed=node.bypassed,
        outcome=Outcome(node.result.key, node.result.zlib_msgpack) if node.result else None,
    )
