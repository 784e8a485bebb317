"""Linear maps, and a node's value together with its derivatives.

Maps act on batches: two-dimensional arrays with one flattened vector in each row. A batch that is
pushed may be a SciPy sparse array, and stays sparse through every map that can keep it so.
"""

from collections.abc import Callable, Sequence
from typing import Generic, Self, TypeVar

import numpy as np
from scipy import sparse

from bie.numerics import elementwise
from bie.numerics.arrays import Array, Indices, Matrix, as_batch
from bie.numerics.compressed import Rows

T = TypeVar("T")
V_co = TypeVar("V_co", covariant=True)
_MOST_KEPT = 1 << 23
"""Numbers. A larger array is made again for each use, since a model has dozens."""


def dense(batch: Matrix) -> Array:
    return batch if isinstance(batch, np.ndarray) else np.asarray(batch.toarray())


class Linear:
    """A linear map J as a pair: `push` applies J to each row, `pull` its transpose.

    Neither may change its argument. Unless `takes_sparse`, `push` is only given dense batches.
    A map that spreads every pixel may name a `sketch`: a sparser map, near enough to stand for
    it in a curvature.

    A map whose pull `reads` few numbers, as an outline's does of an image, may say which. The map
    after it can then save work, if it has a `pull_at` that is right only at given indices.
    """

    __slots__ = ("_push", "pull", "pull_at", "reads", "sketch", "takes_sparse")

    def __init__(
        self,
        push: Callable[[Matrix], Matrix],
        pull: Callable[[Array], Array],
        takes_sparse: bool = False,
        sketch: "Linear | None" = None,
        reads: Callable[[], Indices] | None = None,
        pull_at: Callable[[Array, Indices], Array] | None = None,
    ) -> None:
        self._push, self.pull, self.takes_sparse, self.sketch = push, pull, takes_sparse, sketch
        self.reads, self.pull_at = reads, pull_at

    def push(self, batch: Matrix) -> Matrix:
        return self._push(batch if self.takes_sparse else dense(batch))

    def pull_for(self, inner: "Linear", batch: Array) -> Array:
        """A pull whose result only `inner` will pull further."""
        if self.pull_at and inner.reads:
            return self.pull_at(batch, inner.reads())
        return self.pull(batch)

    def then(self, outer: "Linear") -> "Linear":
        if identity in (self, outer):
            return outer if self is identity else self
        is_sketched = self.sketch or outer.sketch
        return Linear(
            lambda batch: outer.push(self.push(batch)),
            lambda batch: self.pull(outer.pull_for(self, batch)),
            self.takes_sparse and outer.takes_sparse,
            (self.sketch or self).then(outer.sketch or outer) if is_sketched else None,
        )

    def plus(self, other: "Linear") -> "Linear":
        return Linear(
            lambda batch: self.push(batch) + other.push(batch),
            lambda batch: self.pull(batch) + other.pull(batch),
            self.takes_sparse and other.takes_sparse,
        )


def once(make: Callable[[], T]) -> Callable[[], T]:
    """Defer `make` until it is needed, and keep its result unless that is a huge array."""
    kept: list[T] = []

    def get() -> T:
        if kept:
            return kept[0]
        made = make()
        if not (isinstance(made, np.ndarray) and made.size > _MOST_KEPT):
            kept.append(made)
        return made

    return get


identity = Linear(lambda batch: batch, lambda batch: batch, takes_sparse=True)


class _Vector:
    """One vector, made when first needed, and the maps that it defines."""

    __slots__ = ("_made", "_make")

    def __init__(self, make: Callable[[], Array | float]) -> None:
        self._make = make
        self._made: Array | None = None

    def _get(self) -> Array:
        if (made := self._made) is None:
            made = np.asarray(self._make(), np.float64).ravel()
            self._made = made if made.size <= _MOST_KEPT else None
        return made

    def spread(self, batch: Array) -> Array:
        # A lone 1 starts every gradient, and the vector may be a whole image.
        return self._get()[None] if batch.size == 1 and batch[0, 0] == 1 else batch * self._get()

    def project(self, batch: Matrix) -> Array:
        if isinstance(batch, np.ndarray) and len(batch) == 1:
            return np.array([[elementwise.dot(batch[0], self._get())]])
        return np.asarray(batch @ self._get())[:, None]

    def scale(self, batch: Matrix) -> Matrix:
        by = self._get()
        if isinstance(batch, np.ndarray):
            return batch * by
        batch = batch.tocsr()
        scaled = batch.data * (by[batch.indices] if len(by) > 1 else by)
        return sparse.csr_array((scaled, batch.indices, batch.indptr), batch.shape)


def diagonal(make: Callable[[], Array | float]) -> Linear:
    """Multiply each element by its own factor, or all by one."""
    scale = _Vector(make).scale
    return Linear(scale, scale, takes_sparse=True)


def each_image(
    shape: tuple[int, ...], apply: Callable[[Array], Array], transposed: Callable[[Array], Array]
) -> Linear:
    """A map from functions that take one image at a time, each reshaped to `shape`."""

    def batched(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
        return lambda batch: as_batch([function(own.reshape(shape)) for own in batch])

    return Linear(batched(apply), batched(transposed))


def column(make: Callable[[], Array | float]) -> Linear:
    """The derivative of any value by one number."""
    vector = _Vector(make)
    return Linear(vector.spread, vector.project)


def row(make: Callable[[], Array | float]) -> Linear:
    """The derivative of one number by any value: its gradient."""
    vector = _Vector(make)
    return Linear(vector.project, vector.spread, takes_sparse=True)


def stacked(makes: Sequence[Callable[[], Array]]) -> Linear:
    """The derivative of any value by a few numbers. A push makes only the columns that it needs."""
    parts = [column(make) for make in makes]

    def push(batch: Array) -> Array:
        needed = np.flatnonzero(batch.any(axis=0)).tolist() or [0]
        first, *others = (parts[k].push(batch[:, k : k + 1]) for k in needed)
        return np.asarray(sum(others, first))

    return Linear(push, lambda batch: np.hstack([part.pull(batch) for part in parts]))


def columns(make: Callable[[], Rows], reads_few: bool = False) -> Linear:
    """A sparse Jacobian, given as a row for each input that holds its column."""
    rows = once(make)

    def push(batch: Matrix) -> Matrix:
        return rows().mix(batch) if isinstance(batch, np.ndarray) else batch @ rows().scipy

    reads = (lambda: rows().indices) if reads_few else None
    return Linear(push, lambda batch: rows().dots(batch), takes_sparse=True, reads=reads)


def matrix(make: Callable[[], Matrix]) -> Linear:
    """A dense or sparse Jacobian, with a row for each output and a column for each input."""
    return columns(
        lambda: Rows.of(sparse.csr_array(own.T) if isinstance(own := make(), np.ndarray) else own.T)
    )


class Linearized(Generic[V_co]):
    """A node's value and its derivative by each input; a list of them for a port with many wires.

    A number with no derivative given is differenced.
    """

    __slots__ = ("partials", "roots", "value")

    def __init__(self, value: V_co, /, **partials: Linear | Sequence[Linear]) -> None:
        self.value, self.partials = value, partials
        self.roots: list[dict[str, Linear]] = []

    def by(self, port: str) -> Linear:
        partial = self.partials[port]
        assert isinstance(partial, Linear)
        return partial

    def with_curvature(self, **root: Linear) -> Self:
        """For a cost: add RᵀR to its curvature, where R sums these maps of the inputs."""
        self.roots.append(root)
        return self
