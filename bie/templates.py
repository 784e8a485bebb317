"""The examples that a user can point at a file of their own, and which of them suit a file."""

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from bie import catalog
from bie.core.errors import BieError
from bie.core.fields import File
from bie.core.model import Ref
from bie.graph import file
from bie.graph.document import Graph
from bie.graph.scheduler import Scheduler
from bie.io.instruments import is_dicom
from bie.io.scans import is_scan
from bie.nodes import LoadImage, LoadScan

DATA = Ref("data", "file")
_FIRST = ("segment", "deblur", "radiograph", "abel", "tomography", "perforated_disc", "support")


def templates() -> dict[str, Graph]:
    """The examples whose data.file is for a user to set, the most general first."""
    examples, found = catalog.examples(), {}
    for name in dict.fromkeys([*(own for own in _FIRST if own in examples), *examples]):
        with suppress(BieError):
            graph = file.load(examples[name], catalog.node_types())
            # A demonstration, whose settings suit only its own data, is told by its notes.
            is_users = examples[name].parent == catalog.plugin_folder()
            is_meant = is_users or not graph.notes or str(DATA) in graph.notes
            if is_meant and isinstance(graph.setting(DATA), File):
                found[name] = graph
    return found


def _patterns(graph: Graph) -> list[str]:
    setting = graph.setting(DATA)
    return setting.patterns.split() if isinstance(setting, File) else []


def patterns() -> str:
    """Of every file that some template opens, for a file dialog."""
    return " ".join(dict.fromkeys(p for graph in templates().values() for p in _patterns(graph)))


def suited(path: Path) -> list[str]:
    """The templates for a file, the likeliest first. It may read a table or a scan."""
    with suppress(OSError):
        name = "image.dcm" if is_dicom(path) else path.name.lower()
        graphs = {
            key: graph
            for key, graph in templates().items()
            if any(fnmatch(name, pattern) for pattern in _patterns(graph))
        }
        loaders = {key: graph[DATA.node].kind for key, graph in graphs.items()}
        if is_scan(path):
            return [key for key, loader in loaders.items() if loader is LoadScan]
        # Any table of numbers passes for an image, so a loader that asks more of it wins.
        general = [key for key, loader in loaders.items() if loader in (LoadImage, LoadScan)]
        particular = [key for key in graphs if key not in general and _loads(graphs[key], path)]
        return particular or general
    return []


def _loads(graph: Graph, path: Path) -> bool:
    with suppress(BieError):
        Scheduler(graph.set(DATA, path)).value(DATA.node)
        return True
    return False
