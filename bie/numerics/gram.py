"""Products of Jacobians with themselves, without making the sparse parts dense."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import sparse

from bie.numerics import elementwise
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.jit import kernel
from bie.numerics.threads import in_bands

_LARGEST_DENSE = 320
_CROWDED, _MOST_CROWDED, _TILE = 8, 8000, 256
_PACKED = 64
"""Rows that meet at an index, from which dense tiles are faster than an index at a time."""


def gram(stacks: Sequence[Sequence[Matrix | None]], counts: Sequence[int], weight: float) -> Matrix:
    """`weight` times the sum of A Aᵀ over `stacks`: a dense array if it is small, else sparse.

    Each A is a stack of blocks with `counts` rows: dense, sparse, or None for zeros.
    """
    firsts, size = np.cumsum([0, *counts]).tolist(), sum(counts)
    empty = np.zeros(0, np.int64)
    entries = [(empty, empty, np.zeros(0))]
    for blocks in stacks:
        present = [
            (first, block if isinstance(block, np.ndarray) else Rows.of(block))
            for first, block in zip(firsts, blocks, strict=False)
            if block is not None
        ]
        for i, (top, a) in enumerate(present):
            for left, b in present[: i + 1]:
                r, c, v = _lower_product(a, b, top == left)
                entries.append((r + top, c + left, v))
    r, c, v = map(np.concatenate, zip(*entries, strict=True))
    v = weight * np.where(r == c, v / 2, v)
    r, c, v = np.concatenate([r, c]), np.concatenate([c, r]), np.concatenate([v, v])
    if size > _LARGEST_DENSE:
        return sparse.csr_array((v, (r, c)), (size, size))
    return np.bincount(r * size + c, v, size * size).reshape(size, size).astype(float, copy=False)


def _lower_product(a: Array | Rows, b: Array | Rows, same: bool) -> tuple[Indices, Indices, Array]:
    """The entries of a bᵀ; only those on and below the diagonal if they are the same block."""
    if isinstance(a, Rows) and isinstance(b, Rows):
        if same and a.shape[0] <= _MOST_CROWDED and len(a.values) > _CROWDED * _span(a):
            return _crowded_product(a)
        if len(b.values) * a.shape[0] > 2 * len(a.values) * b.shape[0]:  # b's rows are read often
            c, r, v = _lower_product(b, a, same)
            return r, c, v
        return _sparse_product(*a.parts, *b.parts, np.zeros(a.shape[1]), same)
    if isinstance(a, Rows):
        product = a.dots(np.asarray(b)).T
    elif isinstance(b, Rows):
        product = b.dots(a)
    else:
        product = a @ b.T if len(a) + len(b) > 2 else np.array([[elementwise.dot(a[0], b[0])]])
    r, c = np.nonzero(np.tril(product) if same and len(product) > 1 else product)
    return r, c, product[r, c]


def _span(a: Rows) -> int:
    """Of the indices, where there are so many values that it is worth finding."""
    return int(np.ptp(a.indices)) + 1 if len(a.values) > max(a.shape[1] / 8, 1e5) else a.shape[1]


def _crowded_product(a: Rows) -> tuple[Indices, Indices, Array]:
    """Where many rows meet at each index, it is several times as fast to go by index."""
    by_index = a.scipy.tocsc()
    by_index.sum_duplicates()
    parts, met = (by_index.data, by_index.indices, by_index.indptr), np.diff(by_index.indptr)
    if np.average(met, weights=met) >= _PACKED:
        return _tiled_product(*parts, a.shape[0])
    total = _outer_products(*parts, np.ones(a.shape[1]), a.shape[0])
    r, c = np.nonzero(total != 0)
    return r, c, total[r, c]


def _tiled_product(
    values: Array, owners: Indices, starts: Indices, size: int
) -> tuple[Indices, Indices, Array]:
    """The sums are kept by how far they lie left of the diagonal, since most lie near it."""
    starts, owners = np.unique(starts).astype(np.int64), owners.astype(np.int64)
    width = 1 + int(np.max(owners[starts[1:] - 1] - owners[starts[:-1]]))

    def band(first: int, stop: int) -> Array:
        total, places = np.zeros((size, width)), np.full(size, -1)
        for own in range(first, stop, _TILE):
            rows, tile = _tile(values, owners, starts[own : min(own + _TILE, stop) + 1], places)
            _add_at(total, rows, tile.T @ tile)
        return total

    total = reduce(np.add, in_bands(band, len(starts) - 1, len(values)))
    r, left = np.nonzero(total != 0)
    return r, r - left, total[r, left]


@kernel
def _tile(
    values: Array, owners: Indices, starts: Indices, places: Indices
) -> tuple[Indices, Array]:
    """The rows that meet some indices, and their values there. `places` is all -1."""
    for p in range(starts[0], starts[-1]):
        places[owners[p]] = 0
    rows, count = np.empty(len(places), np.int64), 0
    for row in range(len(places)):
        if places[row] == 0:
            rows[count], places[row] = row, count
            count += 1
    tile = np.zeros((len(starts) - 1, count))
    for i in range(len(tile)):
        for p in range(starts[i], starts[i + 1]):
            tile[i, places[owners[p]]] += values[p]
    places[:] = -1
    return rows[:count], tile


@kernel
def _add_at(total: Array, rows: Indices, product: Array) -> None:
    for i in range(len(rows)):
        for j in range(i + 1):
            if rows[i] - rows[j] < total.shape[1]:
                total[rows[i], rows[i] - rows[j]] += product[i, j]


@kernel
def _sparse_product(
    a_values: Array,
    a_indices: Indices,
    a_starts: Indices,
    b_values: Array,
    b_indices: Indices,
    b_starts: Indices,
    spread: Array,
    lower: bool,
) -> tuple[Indices, Indices, Array]:
    """Each row of a is spread out in turn, and met by the rows of b that share a block with it."""
    shift = 3  # blocks are runs of 8 indices, or more if the rows are long
    while shift < 6 and len(b_indices) >> (shift + 4) > len(b_starts):
        shift += 1
    latest = np.full((len(spread) >> shift) + 1, -1)  # linked lists of b's rows, by block
    owners, earlier = np.empty(len(b_indices), np.int64), np.empty(len(b_indices), np.int64)
    n = 0
    for j in range(len(b_starts) - 1):
        for p in range(b_starts[j], b_starts[j + 1]):
            block = b_indices[p] >> shift
            if latest[block] < 0 or owners[latest[block]] != j:
                owners[n], earlier[n], latest[block] = j, latest[block], n
                n += 1
    rows, columns, values = [0], [0], [0.0]  # a harmless first entry gives numba the types
    met = np.full(len(b_starts), -1)
    for i in range(len(a_starts) - 1):
        for p in range(a_starts[i], a_starts[i + 1]):
            spread[a_indices[p]] += a_values[p]
        last = -1
        for p in range(a_starts[i], a_starts[i + 1]):
            link = latest[a_indices[p] >> shift] if a_indices[p] >> shift != last else -1
            last = a_indices[p] >> shift
            while link >= 0:
                j, link = owners[link], earlier[link]
                if met[j] != i and (j <= i or not lower):
                    met[j], total = i, 0.0
                    for q in range(b_starts[j], b_starts[j + 1]):
                        total += b_values[q] * spread[np.uint64(b_indices[q])]
                    rows.append(i)
                    columns.append(j)
                    values.append(total)
        for p in range(a_starts[i], a_starts[i + 1]):
            spread[a_indices[p]] = 0
    return np.array(rows), np.array(columns), np.array(values)


def weighted_gram(rows: Rows, weights: Array, size: int) -> Array:
    """A W Aᵀ in the corner of a square of zeros, for rows in which no index repeats."""
    own = rows.scipy.tocsc()
    lower = _outer_products(own.data, own.indices, own.indptr, weights, size)
    return lower + np.tril(lower, -1).T


@kernel
def _outer_products(
    values: Array, owners: Indices, starts: Indices, weights: Array, size: int
) -> Array:
    """On and below the diagonal."""
    total = np.zeros((size, size))
    for index in range(len(weights)):
        first, stop = starts[index], starts[index + 1]
        own, met = values[first:stop], owners[first:stop]
        for p in range(len(own)):
            row, scaled = total[met[p]], weights[index] * own[p]
            for q in range(p + 1):
                row[np.uint64(met[q])] += scaled * own[q]
    return total
