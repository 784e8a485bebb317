"""Products of Jacobians with themselves, without making the sparse parts dense."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bie.numerics import pixels
from bie.numerics.arrays import Array, Indices, Matrix


def gram(stacks: Sequence[Sequence[Matrix | None]], counts: Sequence[int]) -> Matrix:
    """The sum of A Aᵀ over `stacks`, as a sparse array.

    Each A is a stack of blocks with `counts` rows: dense, sparse, or None for zeros.
    """
    firsts = np.concatenate([[0], np.cumsum(counts)])
    empty = np.zeros(0, np.int64)
    rows, columns, values = [empty], [empty], [np.zeros(0)]
    for blocks in stacks:
        present = [(firsts[i], block) for i, block in enumerate(blocks) if block is not None]
        for i, (top, a) in enumerate(present):
            for left, b in present[: i + 1]:
                r, c, v = _lower_product(a, b, top == left)
                r, c = r + top, c + left
                mirrored = r != c
                rows += [r, c[mirrored]]
                columns += [c, r[mirrored]]
                values += [v, v[mirrored]]
    entries = np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))
    return sparse.csr_array(entries, (firsts[-1], firsts[-1]))


def _lower_product(a: Matrix, b: Matrix, same: bool) -> tuple[Indices, Indices, Array]:
    """The entries of a bᵀ; only those on and below the diagonal if they are the same block."""
    if sparse.issparse(a) and sparse.issparse(b):
        entries = (a @ b.T).tocoo()
        keep = entries.row >= entries.col if same else slice(None)
        return entries.row[keep], entries.col[keep], entries.data[keep]
    if sparse.issparse(b):
        product = (b @ a.T).T
    elif sparse.issparse(a) or len(a) > 1 or len(b) > 1:
        product = a @ b.T
    else:
        product = np.array([[pixels.dot(a[0], b[0])]])
    r, c = np.nonzero(np.tril(product) if same else product)
    return r, c, product[r, c]
