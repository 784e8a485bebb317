"""The runs of a batch: their settings, and a folder for each."""

import glob
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from bie.core.errors import BieError
from bie.core.fields import File, Number
from bie.core.lists import NumberList
from bie.core.model import Ref
from bie.graph.document import Graph
from bie.io import images

MAX_RUNS = 100_000
TABLE = "table.csv"


class Run(NamedTuple):
    name: str
    """Of its folder."""
    values: dict[Ref, Any]

    def applied(self, graph: Graph) -> Graph:
        return _applied(graph, self.values)


def _applied(graph: Graph, values: Mapping[Ref, Any]) -> Graph:
    for ref, value in values.items():
        graph = graph.set(ref, value)
    return graph


def runs(graph: Graph, each: Mapping[str, Any], out: Path) -> list[Run]:
    """One for every combination of the values, with the last setting changing fastest."""
    if not each:
        raise BieError("A batch needs a setting to go through, such as data.file.")
    given = {graph.ref(dotted): _as_list(values) for dotted, values in each.items()}
    # Which frames there are depends on the file, so they come last.
    stacks = [ref for ref, values in given.items() if _is_all_frames(graph, ref, values)]
    combinations: list[dict[Ref, Any]] = [{}]
    for ref in (ref for ref in given if ref not in stacks):
        values = [value for word in given[ref] for value in _expanded(graph, ref, word)]
        _require_count(len(combinations) * len(values), ref)
        for value in values:
            graph.set(ref, value)
        combinations = [own | {ref: value} for own in combinations for value in values]
    for ref in stacks:
        counts = [_frames(_applied(graph, own), ref, len(combinations)) for own in combinations]
        _require_count(sum(counts), ref)
        pairs = zip(combinations, counts, strict=True)
        combinations = [own | {ref: frame} for own, frames in pairs for frame in range(frames)]
    stems = ["_".join(_stem(graph, *item) for item in own.items()) for own in combinations]
    return list(map(Run, _distinct(stems, out), combinations))


def _require_count(runs: int, ref: Ref) -> None:
    if not runs:
        raise BieError(f"{ref} was given no values.")
    if runs > MAX_RUNS:
        raise BieError(f"{runs:,} runs is over the limit of {MAX_RUNS:,} in a batch.")


def _as_list(values: Any) -> list[Any]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def _is_all_frames(graph: Graph, ref: Ref, values: Sequence[Any]) -> bool:
    is_all = len(values) == 1 and isinstance(values[0], str) and values[0].lower() == "all"
    return is_all and ref.setting == "frame" and "file" in graph[ref.node].kind.settings


def _frames(graph: Graph, ref: Ref, files: int) -> int:
    settings = graph[ref.node].settings
    if "file" not in settings:
        raise BieError(f"To go through all frames, set {ref.node}.file.")
    try:
        with images.opened(settings["file"], settings.get("dataset")) as stack:
            return stack.frames
    except BieError:
        if files == 1:
            raise
        return 1  # its run records why


def _expanded(graph: Graph, ref: Ref, word: Any) -> list[Any]:
    """A pattern as its files, since not every shell does that, and a range as its numbers."""
    setting = graph.setting(ref)
    if not isinstance(word, str):
        return [word]
    if not word.strip():
        raise BieError(f"{ref} was given an empty value.")
    if isinstance(setting, File):
        pattern = os.path.expanduser(word)  # noqa: PTH111 (never raises)
        found = [] if os.path.lexists(pattern) else glob.glob(pattern, recursive=True)  # noqa: PTH207
        return in_natural_order(found) or [word]
    if word.strip().lower() == "auto":
        return [None]
    if isinstance(setting, Number) and re.search("[,: ]", word.strip()):
        try:
            return [f"{number:.15g}" for number in NumberList(doc="").parse(word).data]
        except BieError as error:
            raise BieError(f"{ref}: {error}") from error
    return [word]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """With shot9 before shot10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda own: own[0].zfill(30), name))


def label(value: Any) -> str:
    return "auto" if value is None else " ".join(str(value).splitlines())


def _stem(graph: Graph, ref: Ref, value: Any) -> str:
    if value is not None and isinstance(graph.setting(ref), File):
        return Path(value).stem if Path(value).stem.strip(". ") else "file"
    name = ref.node if ref.setting == "value" else ref.setting
    return re.sub(r"[^\w.,+-]+", "_", f"{name}-{label(value)}")[:60].strip(".")


def _distinct(stems: Sequence[str], out: Path) -> list[str]:
    """A repeated stem is numbered. Some disks do not tell letter cases apart."""
    wanted, taken, names = {stem.casefold() for stem in stems}, {TABLE}, []
    numbers = {stem: count(2) for stem in wanted}
    for stem in stems:
        name = stem
        while (
            name.casefold() in taken
            or (name != stem and name.casefold() in wanted)
            or os.path.isfile(out / name)  # noqa: PTH113 (never raises)
        ):
            name = f"{stem}-{next(numbers[stem.casefold()])}"
        taken.add(name.casefold())
        names.append(name)
    return names
