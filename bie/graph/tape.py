"""The gradient engine: derivatives forward and backward through one run of a graph."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from bie.core.cost import Cost
from bie.core.linear import Linear, dense
from bie.core.model import Ref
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

    def curvatures(self, directions: Mapping[Ref, Matrix]) -> dict[str, Matrix]:
        """Each likelihood's and prior's Gauss-Newton curvature along the rows of `directions`."""
        counts = [rows.shape[0] for rows in directions.values()]
        largest = max(flatten(value).size for value in self._slots.values())
        chunk = max(1, DENSE_LIMIT // largest)
        if any(n > chunk and self._turns_dense(r) for r, n in zip(directions, counts, strict=True)):
            return self._curvatures_in_chunks(directions, chunk)
        pushed = [_forward(self._model, {ref: rows}) for ref, rows in directions.items()]
        return {
            term.name: gram([[_apply(root, own) for own in pushed] for root in term.roots], counts)
            * weight
            for term, weight in self._terms
        }

    def _curvatures_in_chunks(
        self, directions: Mapping[Ref, Matrix], chunk: int
    ) -> dict[str, Matrix]:
        bands: dict[str, list[Array]] = {term.name: [] for term, _ in self._terms}
        for ref, rows in directions.items():
            for first in range(0, rows.shape[0], chunk):
                batch = rows[first : first + chunk]
                pushed = _forward(self._model, {ref: batch})
                for term, weight in self._terms:
                    seeds: dict[Slot, Array] = {
                        other: np.zeros((batch.shape[0], own.shape[1]))
                        for other, own in directions.items()
                    }
                    for root in term.roots:
                        if (image := _apply(root, pushed)) is not None:
                            _accumulate(seeds, root, dense(image), directions)
                    pulled = _backward(self._model, seeds, directions)
                    band = [own @ pulled[other].T for other, own in directions.items()]
                    bands[term.name].append(weight * np.vstack(band))
        return {name: sparse.csr_array(np.hstack(own)) for name, own in bands.items()}

    def _turns_dense(self, ref: Ref) -> bool:
        reached: set[Slot] = {ref}
        stages = [(record.name, record.maps) for record in self._model]
        stages += [(term.name, root) for term, _ in self._terms for root in term.roots]
        for name, maps in stages:
            for slot, linear in maps:
                if slot in reached:
                    if not linear.takes_sparse:
                        return True
                    reached.add(name)
        return False

    @cached_property
    def _model(self) -> list[Record]:
        return [r for r in self._records if not isinstance(self._slots[r.name], Cost)]

    @cached_property
    def _terms(self) -> list[tuple[Record, float]]:
        """Each cost that has a curvature, and how many times it counts in the output."""
        costs = [r for r in self._records if isinstance(self._slots[r.name], Cost)]
        sums = [record for record in costs if not record.roots]
        weights = _backward(sums, {self._output: np.ones((1, 1))}, ())
        return [(record, float(weights[record.name][0, 0])) for record in costs if record.roots]


def _forward(records: Sequence[Record], tangents: Mapping[Ref, Matrix]) -> dict[Slot, Matrix]:
    batches: dict[Any, Matrix] = dict(tangents)
    for name, maps, _ in records:
        if (batch := _apply(maps, batches)) is not None:
            batches[name] = batch
    return batches


def _apply(maps: Maps, batches: Mapping[Slot, Matrix]) -> Matrix | None:
    """The sum of the maps of whichever of their sources have a batch."""
    total = None
    for slot, linear in maps:
        if slot in batches:
            part = linear.push(batches[slot])
            total = part if total is None else total + part
    return total


def _backward(
    records: Sequence[Record], batches: dict[Slot, Array], wanted: Container[Ref]
) -> dict[Slot, Array]:
    for name, maps, _ in reversed(records):
        if name in batches:
            _accumulate(batches, maps, batches.pop(name), wanted)
    return batches


def _accumulate(
    batches: dict[Slot, Array], maps: Maps, batch: Array, wanted: Container[Ref]
) -> None:
    for slot, linear in maps:
        if isinstance(slot, str) or slot in wanted:
            part = linear.pull(batch)
            batches[slot] = batches[slot] + part if slot in batches else part
