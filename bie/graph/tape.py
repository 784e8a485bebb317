"""The gradient engine: derivatives forward and backward through one run of a graph."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bie.core.cost import Cost
from bie.core.curves import Curves
from bie.core.image import Image
from bie.core.linear import Linear, dense, once
from bie.core.model import Ref
from bie.core.stopping import checkpoint
from bie.core.values import flatten
from bie.numerics.arrays import Array, Matrix
from bie.numerics.gram import gram

Slot = str | Ref
"""Where a value comes from: a node's output, or a setting being varied."""
Maps = Sequence[tuple[Slot, Linear]]

DENSE_LIMIT = 1 << 24
"""The most numbers that a batch of directions may hold where a node cannot keep it sparse."""


class Record(NamedTuple):
    name: str
    maps: Maps
    roots: Sequence[Maps]


class Tape:
    """Every node's value and linearisation. Batches hold a flattened direction in each row."""

    def __init__(self, output: str, records: list[Record], slots: Mapping[Slot, Any]) -> None:
        self._output, self._records, self._slots = output, records, slots

    def value(self, node: str) -> Any:
        return self._slots[node]

    @property
    def output(self) -> Any:
        return self._slots[self._output]

    @property
    def cost(self) -> Cost:
        cost: Cost = self._slots[self._output]
        return cost

    def push(self, tangents: Mapping[Ref, Matrix]) -> Matrix:
        """How the output changes for each row of changes to the settings."""
        return _forward(self._records, tangents)[self._output]

    def pull(self, cotangents: Array, refs: Sequence[Ref]) -> list[Array]:
        """The transpose of `push`."""
        pulled = _backward(self._records, {self._output: cotangents}, refs)
        return [pulled[ref] for ref in refs]

    def gradient(self, refs: Sequence[Ref]) -> list[Array]:
        return [batch[0] for batch in self.pull(np.ones((1, 1)), refs)]

    @property
    def terms(self) -> dict[str, Cost]:
        return {name: self._slots[name] for name in self._terms}

    @property
    def outlines(self) -> list[Curves]:
        imaging = (r for r in self._records if isinstance(self._slots[r.name], Image))
        sources = dict.fromkeys(slot for record in imaging for slot, _ in record.maps)
        return [self._slots[slot] for slot in sources if isinstance(self._slots[slot], Curves)]

    def curvatures(
        self, directions: Mapping[Ref, Matrix], terms: Sequence[str]
    ) -> dict[str, Matrix]:
        counts = [rows.shape[0] for rows in directions.values()]
        records = [
            record._replace(maps=[(slot, own.sketch or own) for slot, own in record.maps])
            for record in self._feeding(terms)
        ]
        chunk = max(1, DENSE_LIMIT // max(flatten(v).size for v in self._slots.values()))
        large = {ref for ref, rows in directions.items() if rows.shape[0] > chunk}
        if large and self._turns_dense(large, records, terms):
            return {term: self._curvature_in_chunks(term, directions, chunk) for term in terms}
        roots = [root for term in terms for root in self._terms[term][0].roots]
        pushed = [_forward(records, {ref: rows}, roots) for ref, rows in directions.items()]
        return {
            term: gram(
                [[_apply(root, own) for own in pushed] for root in record.roots], counts, weight
            )
            for term in terms
            for record, weight in [self._terms[term]]
        }

    def curvature_times(
        self, term: str, tangents: Mapping[Ref, Matrix], refs: Sequence[Ref]
    ) -> list[Array]:
        (record, weight), records = self._terms[term], self._feeding([term])
        count = next(iter(tangents.values())).shape[0]
        pushed = _forward(records, tangents, record.roots)
        seeds: dict[Slot, Array] = {
            r: np.zeros((count, flatten(self._slots[r]).size)) for r in refs
        }
        for root in record.roots:
            if (image := _apply(root, pushed)) is not None:
                _accumulate(seeds, root, dense(image), refs)
        pulled = _backward(records, seeds, refs)
        return [weight * pulled[ref] for ref in refs]

    def rooted(self, term: str, tangents: Mapping[Ref, Matrix]) -> Array | None:
        record, weight = self._terms[term]
        image = _apply(record.roots[0], _forward(self._feeding([term]), tangents, record.roots))
        return None if image is None else np.sqrt(weight) * dense(image)

    def random_pulls(self, refs: Sequence[Ref], random: np.random.Generator) -> list[Array]:
        seeds: dict[Slot, Array] = {r: np.zeros((1, flatten(self._slots[r]).size)) for r in refs}
        for record, weight in self._terms.values():
            for root in filter(None, record.roots):
                slot, linear = root[0]
                shape = linear.push(np.ones((1, flatten(self._slots[slot]).size))).shape
                _accumulate(seeds, root, np.sqrt(weight) * random.standard_normal(shape), refs)
        pulled = _backward(self._feeding(list(self._terms)), seeds, refs)
        return [pulled[ref][0] for ref in refs]

    def _curvature_in_chunks(
        self, term: str, directions: Mapping[Ref, Matrix], chunk: int
    ) -> Matrix:
        bands = []
        for ref, rows in directions.items():
            for first in range(0, rows.shape[0], chunk):
                parts = self.curvature_times(
                    term, {ref: rows[first : first + chunk]}, [*directions]
                )
                pairs = zip(directions.values(), parts, strict=True)
                bands.append(np.vstack([own @ part.T for own, part in pairs]))
        return np.hstack(bands)

    def _feeding(self, terms: Sequence[str]) -> list[Record]:
        needed = {slot for term in terms for slot, _ in self._terms[term][0].maps}
        for name, maps, _ in reversed(self._records):
            if name in needed:
                needed.update(slot for slot, _ in maps)
        return [record for record in self._records if record.name in needed]

    def _turns_dense(self, refs: set[Ref], records: list[Record], terms: Sequence[str]) -> bool:
        reached: set[Slot] = {*refs}
        stages = [(record.name, record.maps) for record in records]
        stages += [(term, root) for term in terms for root in self._terms[term][0].roots]
        for name, maps in stages:
            for slot, linear in maps:
                if slot in reached:
                    if not linear.takes_sparse:
                        return True
                    reached.add(name)
        return False

    @cached_property
    def _terms(self) -> dict[str, tuple[Record, float]]:
        """Each cost that has a curvature, and how many times it counts in the output."""
        costs = [r for r in self._records if isinstance(self._slots[r.name], Cost)]
        sums = [record for record in costs if not record.roots]
        weights = _backward(sums, {self._output: np.ones((1, 1))}, ())
        return {r.name: (r, float(weights[r.name][0, 0])) for r in costs if r.roots}


def _forward(
    records: Sequence[Record], tangents: Mapping[Ref, Matrix], roots: Iterable[Maps] = ()
) -> dict[Slot, Matrix]:
    """A batch may be a large image, so it is dropped after its last use unless `roots` need it."""
    batches: dict[Any, Matrix] = dict(tangents)
    last_users = {slot: name for name, maps, _ in records for slot, _ in maps}
    last_users |= {slot: "" for root in roots for slot, _ in root}
    for name, maps, _ in records:
        if (batch := _apply(maps, batches)) is not None:
            batches[name] = batch
            for slot, _ in maps:
                if last_users[slot] == name:
                    batches.pop(slot, None)
    return batches


def _apply(maps: Maps, batches: Mapping[Slot, Matrix]) -> Matrix | None:
    """The sum of the maps of whichever of their sources have a batch."""
    checkpoint()
    total = None
    for slot, linear in maps:
        if slot in batches:
            part = linear.push(batches[slot])
            total = part if total is None else total + part
    return total


def _backward(
    records: Sequence[Record], batches: dict[Slot, Array], wanted: Container[Ref]
) -> dict[Slot, Array]:
    lone_maps = once(lambda: {name: maps[0][1] for name, maps, _ in records if len(maps) == 1})
    for name, maps, _ in reversed(records):
        if name in batches:
            checkpoint()
            _accumulate(batches, maps, batches.pop(name), wanted, lone_maps)
    return batches


def _accumulate(
    batches: dict[Slot, Array],
    maps: Maps,
    batch: Array,
    wanted: Container[Ref],
    lone_maps: Callable[[], Mapping[Any, Linear]] = dict,
) -> None:
    """`lone_maps` gives the map of each node that has only one."""
    for slot, linear in maps:
        if isinstance(slot, str) or slot in wanted:
            inner = linear.pull_at and lone_maps().get(slot)
            part = linear.pull_for(inner, batch) if inner else linear.pull(batch)
            batches[slot] = batches[slot] + part if slot in batches else part
