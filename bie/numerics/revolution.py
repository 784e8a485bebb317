"""Where rays enter and leave a solid of revolution, averaged over each pixel, with no raster.

The rays of one column of pixels cut the solid in a closed curve of depth against row. A pixel's
path is the area of that curve within its row, which is a sum over the pieces of the outline.

A density is linear in the square of the radius between its samples, and in the height between their
rows, so it integrates in closed form. Nothing is kept for each pixel: a derivative walks again.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any, Self, TypeVar

import numpy as np
from scipy import sparse

from bie.numerics import bezier
from bie.numerics import revolution_kernels as kernels
from bie.numerics.arrays import Array, Indices, Mask, Matrix, as_batch
from bie.numerics.rays import Mesh, Rays
from bie.numerics.revolution_kernels import WIDTH, Entries, Knots, Pieces
from bie.numerics.threads import in_bands

T = TypeVar("T")
_LONGEST = 32
"""Rows that a piece may span. Across, it spans one column."""
_NOTHING = np.zeros((0, 0))
_NO_ENTRIES = np.zeros(0), np.zeros(0, np.int32)
_NO_MESH = Mesh(0, 1, 1.0, 1.0, 0.0, 0.0)


def _aligned(count: int, dtype: np.dtype[Any]) -> Any:
    """An empty array that begins on a cache line, so that no vector straddles two."""
    room = np.empty(count * dtype.itemsize + 64, np.uint8)
    return np.frombuffer(room, dtype, count, -room.ctypes.data % 64)


@lru_cache(maxsize=8)
def _columns(rays: Rays) -> Any:
    columns = _aligned(-(-rays.columns // WIDTH), kernels.COLUMNS)
    places = np.arange(len(columns) * WIDTH, dtype=float).reshape(-1, WIDTH)
    for name, part in ("inner", 0.0), ("square", 0.5), ("outer", 1.0):
        columns[name] = rays.passing(places + part)[0] ** 2
    columns["cosine"] = rays.passing(places + 0.5)[1]
    return columns


def _knots(mesh: Mesh, columns: Any) -> Knots:
    squares, samples = mesh.knots()
    depths = np.sqrt(np.maximum(squares[:, None] - columns["square"][:, None], 0))
    firsts = np.searchsorted(squares, columns["square"][:, 0], side="right") - 1
    return Knots(mesh, squares, samples, firsts, depths)


class Solid:
    """The part of some loops of (radius, height) that lies right of the axis, revolved.

    `signs` is +1 for each edge of a loop that runs counter-clockwise around matter, else -1.
    With a mesh it takes a density, and without one its density is 1.
    """

    def __init__(
        self, points: Array, after: Indices, signs: Array, rays: Rays, mesh: Mesh | None = None
    ) -> None:
        self._rays, self._columns, self._points = rays, _columns(rays), len(points)
        mesh = mesh or _NO_MESH
        self._knots, self._samples = _knots(mesh, self._columns), mesh.rows * mesh.columns
        edges = np.flatnonzero(np.maximum(points[:, 0], points[after, 0]) > 0)
        spans = np.abs(points[after[edges]] - points[edges]) / (rays.dx, _LONGEST * rays.dy)
        # A power of two, so that the pieces rarely change as the outline moves.
        counts = 1 << np.ceil(np.log2(np.clip(spans.max(axis=1), 1, 1 << 14))).astype(np.int64)
        # An edge needs a last joint of its own, unless the next edge begins there.
        sizes = counts + (after[edges] != np.r_[edges[1:], -1])
        steps = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        edges, self._shares = edges.repeat(sizes), (steps / counts.repeat(sizes))[:, None]
        self._ends = np.column_stack([edges, after[edges]])
        joints = points[edges] + self._shares * (points[after[edges]] - points[edges])
        firsts = np.flatnonzero(self._shares < 1)
        self._pieces = Pieces(joints, firsts, signs[edges[firsts]])
        # Columns near the axis take longest, so each core gets some from all over.
        self._bundles = np.argsort(np.arange(len(self._columns)) * 0.382 % 1)
        rows_met = len(firsts) + _LONGEST * spans[:, 1].sum()
        self._work = rows_met * rays.columns * (3 + mesh.columns)

    @classmethod
    def filling(cls, rays: Rays, mesh: Mesh) -> Self:
        """A cylinder as wide as the mesh, whose ends no ray meets."""
        height = 2 * (abs(rays.top) + rays.rows * rays.dy)
        corners = np.array([(0, -height), (mesh.edge, -height), (mesh.edge, height), (0, height)])
        return cls(corners, np.array([1, 2, 3, 0]), np.ones(4), rays, mesh)

    @cached_property
    def _to_joints(self) -> Matrix:
        weights = np.hstack([1 - self._shares, self._shares])
        return bezier.rows_matrix(weights, self._ends, self._points)

    def _sweep(
        self,
        task: int,
        density: Array,
        image: Array = _NOTHING,
        moves: Array = _NOTHING,
        entries: Entries = _NO_ENTRIES,
        pieces: Pieces | None = None,
        bundles: Indices | None = None,
    ) -> tuple[int, int]:
        geometry = self._rays, self._columns, pieces or self._pieces, self._knots
        bundles = self._bundles if bundles is None else bundles
        scratch = _aligned(2, kernels.JOINT), _aligned(1, kernels.STRETCH)[0]
        return kernels.sweep(task, *geometry, density, image, moves, entries, bundles, *scratch)

    def _shared(self, run: Callable[[Indices], T], share: float = 1.0) -> list[T]:
        """Call `run(bundles)` on each core, for some share of the pieces."""
        bundles = self._bundles
        return in_bands(lambda i, j: run(bundles[i:j]), len(bundles), int(share * self._work))

    def _image(self) -> Array:
        return np.zeros((self._rays.rows, self._rays.columns))

    def paths(self, density: Array) -> Array:
        """The integral along each ray. Without a mesh, give an empty density."""
        image = self._image()
        self._shared(lambda own: self._sweep(kernels.PROJECT, _flat(density), image, bundles=own))
        return image

    def push_density(self, batch: Matrix) -> Matrix:
        if sparse.issparse(batch):
            wanted = np.bincount(batch.tocsr().indices, None, self._samples) > 0
            return batch @ self.projections(wanted)
        return as_batch([self.paths(density) for density in batch])

    def pull_density(self, batch: Array) -> Array:
        def one(image: Array, bundles: Indices) -> Array:
            self._sweep(kernels.SPREAD, density := np.zeros(self._samples), image, bundles=bundles)
            return density

        return np.array([sum(self._shared(partial(one, own))) for own in self._images(batch)])

    def projections(self, wanted: Mask) -> Matrix:
        """A row for each sample of the density, with the projection of those `wanted`.

        A pixel may appear in it many times.
        """
        self._sweep(kernels.LIST, counts := np.where(wanted, 0.0, -1.0))
        starts = np.r_[0, np.cumsum(counts * wanted)]
        entries = np.empty(int(starts[-1])), np.empty(int(starts[-1]), np.int32)
        self._sweep(kernels.LIST, np.where(wanted, starts[:-1], -1.0), entries=entries)
        shape = self._samples, self._rays.rows * self._rays.columns
        return sparse.csr_array((*entries, starts.astype(np.int32)), shape)

    def push_points(self, density: Array, batch: Matrix) -> Matrix:
        is_sparse, (count, _) = sparse.issparse(batch), batch.shape
        by_point = (batch.toarray() if is_sparse else batch).T.reshape(self._points, 2 * count)
        by_joint = (self._to_joints @ by_point).reshape(len(self._shares), 2, count)
        each = by_joint.transpose(2, 0, 1).copy()
        if not is_sparse:
            images = [self._image() for _ in batch]
            for moves, image in zip(each, images, strict=True):
                self._push(density, moves, image)
            return as_batch(images)
        image, values, pixels = self._image(), [np.zeros(0)], [np.zeros(0, np.int32)]
        for moves in each:
            top, bottom = self._push(density, moves, image)
            band = image[top:bottom].ravel()
            changed = np.flatnonzero(band != 0)
            values.append(band[changed])
            pixels.append((changed + top * self._rays.columns).astype(np.int32))
            band[:] = 0
        starts = np.cumsum([len(own) for own in values], dtype=np.int32)
        parts = np.concatenate(values), np.concatenate(pixels), starts
        return sparse.csr_array(parts, (count, image.size))

    def _push(self, density: Array, moves: Array, image: Array) -> tuple[int, int]:
        """Add the change as the joints move to an image. Returns the span of rows that hold it."""
        (joints, firsts, signs), has_move = self._pieces, (moves[:, 0] != 0) | (moves[:, 1] != 0)
        moved = np.flatnonzero(has_move[firsts] | has_move[firsts + 1])
        pieces = Pieces(joints, firsts[moved], signs[moved])
        run = partial(self._sweep, kernels.PUSH, _flat(density), image, moves, _NO_ENTRIES, pieces)
        tops, bottoms = zip(*self._shared(run, len(moved) / (len(firsts) or 1)), strict=True)
        return min(tops), max(bottoms)

    def pull_points(self, density: Array, batch: Array) -> Array:
        def one(image: Array, bundles: Indices) -> Array:
            moves = np.zeros(self._pieces.joints.shape)
            self._sweep(kernels.PULL, _flat(density), image, moves, bundles=bundles)
            return moves

        pulled = (sum(self._shared(partial(one, own))) for own in self._images(batch))
        return as_batch([self._to_joints.T @ moves for moves in pulled])

    def _images(self, batch: Array) -> Array:
        return np.require(batch, float, ["C", "W"]).reshape(-1, self._rays.rows, self._rays.columns)


def _flat(density: Array) -> Array:
    """Writable, or numba would compile the kernel a second time."""
    return np.require(density, float, ["C", "W"]).ravel()
