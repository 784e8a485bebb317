"""The shadow that a radiograph shows beside an object, and whether a blur can account for it."""

import numpy as np
import scipy
from scipy import sparse
from scipy.sparse.linalg import spsolve

from bie.numerics import blur, field, halo, noise
from bie.numerics.arrays import Array, Indices, Mask, Matrix
from bie.numerics.gram import gram

_TAILS = (1.5, 3.0)
"""Widths in pixels, for the instrument's own blur."""
_UNEXPLAINED = 0.05
"""The share of the shadow, in RMS, that a blur may miss and still be believed."""
_NEAR = 0.06
"""The share of the frame, beside the object, in which that is judged."""
_TELLING_CHI2 = 25.0
_STIFFNESS = 0.01


class Shadow:
    """`passed` is the image over its open beam, and `outside` marks what is clear of the object."""

    def __init__(self, passed: Array, outside: Mask, narrowest: float) -> None:
        absorbed = np.where(outside, 0.0, np.nan_to_num(1 - passed))
        self._known = known = outside & np.isfinite(passed)
        self._is_far = scipy.ndimage.distance_transform_edt(outside) > _NEAR * max(passed.shape)
        wide = halo.Halo(passed.shape, (1.0, 1.0))
        self._sigmas: Array = np.exp(
            np.arange(np.log(narrowest), np.log(max(passed.shape) / 4), 0.1)
        )
        tails = [blur.gaussian(absorbed, width) for width in _TAILS]
        halos = [wide.image(own) for own in wide.gains(self._sigmas) * wide.cosines(absorbed)]
        # The open beam is only a first guess, so what a smooth surface can do is left out.
        down, across = (
            field.basis(i / n, 4) for i, n in zip(known.nonzero(), known.shape, strict=True)
        )
        beam = np.linalg.qr(np.einsum("pi,pj->pij", down, across).reshape(len(down), -1))[0]
        self._columns = np.column_stack([own[known] for own in (*tails, *halos, 1 - passed)])
        self._columns -= beam @ (beam.T @ self._columns)
        self._reduced = np.asarray(np.linalg.qr(self._columns, "r"))
        self._shares, self._misfit = self._fitted(np.arange(len(halos)))
        self.depth = np.where(
            known, 1 - passed - np.tensordot(self._shares[: len(tails)], tails, 1), np.nan
        )
        """The shadow, beyond the instrument's own blur."""

    def _fitted(self, halos: Indices) -> tuple[Array, float]:
        from scipy import optimize  # slow to import

        used = np.r_[: len(_TAILS), len(_TAILS) + halos]
        shares, miss = optimize.nnls(self._reduced[:, used], self._reduced[:, -1], maxiter=10_000)
        return shares, float(miss**2)

    @property
    def is_odd_halo(self) -> bool:
        """Whether Gaussian blurs of the object's own shadow explain most of it, but not all."""
        missed = np.full(self._known.shape, np.nan)
        missed[self._known] = self._columns @ np.r_[-self._shares, 1]
        missed[self._is_far] = np.nan
        if not np.isfinite(missed).any():
            return False
        chance = 5 * np.nanvar(missed) / np.sqrt(np.isfinite(missed).sum())
        near = noise.signal_power(np.where(self._is_far, np.nan, self.depth))
        return bool(_UNEXPLAINED**2 * near + chance < noise.signal_power(missed) < near / 4)

    def sigmas(self) -> Array:
        """Of the fewest Gaussians that do about as well as all: none, one or several."""
        enough = self._misfit * (1 + _TELLING_CHI2 / self._known.sum())
        if not len(self._sigmas) or self._fitted(np.arange(0))[1] <= enough:
            return self._sigmas[:0]
        alone = [self._fitted(np.array([k]))[1] for k in range(len(self._sigmas))]
        if min(alone) <= enough:
            return self._sigmas[[np.argmin(alone)]]
        return self._sigmas[self._shares[len(_TAILS) :] > 0]


def faint_density(columns: Matrix, shadow: Array, shape: tuple[int, int]) -> Array:
    """The smooth density whose projection is the shadow. `columns` projects each of its samples."""
    known = np.flatnonzero(np.isfinite(shadow))
    seen = sparse.csr_array(columns)[:, known]
    normal = sparse.csr_array(gram([[seen]], [seen.shape[0]], 1.0))
    steps = [sparse.csr_array(np.diff(np.eye(count), axis=0)) for count in shape]
    rough = sparse.kronsum(steps[1].T @ steps[1], steps[0].T @ steps[0])
    normal += (
        _STIFFNESS * normal.diagonal().mean() * (rough + 1e-4 * sparse.eye_array(rough.shape[0]))
    )
    return np.reshape(spsolve(normal.tocsc(), seen @ shadow.ravel()[known]), shape)
