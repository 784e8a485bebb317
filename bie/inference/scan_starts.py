"""First guesses at the outer outline and the calibration, for a round part or any other."""

from dataclasses import replace

import numpy as np
import scipy

from bie.core.contours import Contours
from bie.inference.scan_fit import Trial, descended
from bie.inference.scan_model import Calibration
from bie.inference.scan_pixels import PixelFit
from bie.numerics.relaxation import Recipe

_RIM = 0.3
"""Chords shorter than this share of the diameter are taken to meet no hole."""
_HOLE = 3.0
"""A ray has met a hole if it reads this many σ less than a solid part would."""
_HEADROOM = 5.0
_UNBOUNDED = Recipe(steps=150, variation=0.01 / _HEADROOM, pull=0.0)


def solid_disc(rough: Trial) -> Trial:
    """The circle fitted to the rim, and the calibration to every ray that meets no hole.

    Ever longer chords are let in, as far as they agree with what the shorter ones predict.
    """
    measured, size = rough.measured, rough.calibration.size
    at_rim = rough.chords.lengths < _RIM * size
    rim = replace(rough, measured=replace(measured, weights=measured.weights * at_rim))
    rim = descended(rim.recalibrated(), 3)[0]
    lengths, calibration = rim.chords.lengths, rim.calibration
    for longest in size * np.arange(_RIM + 0.05, 1.05, 0.05):
        residual = measured.data - calibration.predicted(lengths, measured.scanner)
        scores = scipy.ndimage.uniform_filter1d(residual, 3) * np.sqrt(measured.weights)
        is_solid = (lengths < longest) & ~scipy.ndimage.maximum_filter1d(scores < -_HOLE, 5)
        weights = measured.weights * (at_rim | is_solid)
        calibration = calibration.fitted(lengths, replace(measured, weights=weights))
    return replace(rim, measured=measured, calibration=calibration)


def material(rough: Trial, pixels: PixelFit) -> Calibration:
    """With the attenuation that the dense parts of a pixel fit have."""
    calibration = rough.calibration
    for _ in range(4):
        roomy = calibration.scaled(_HEADROOM)
        image = pixels.solved(roomy, [rough.contours], _UNBOUNDED)
        level = float(np.sum(image**4) / max(np.sum(image**3), 1e-100)) or 1.0
        calibration = roomy.scaled(level)
        if level < 0.4:  # else the bound and the variation have held it down
            break
    return calibration


def mirrored(trial: Trial) -> Trial:
    """Along the first view's rays. That view cannot tell, and one at a right angle may not."""
    angle, points = trial.measured.scanner.angles[0], trial.contours.data
    ray = np.array([-np.sin(angle), np.cos(angle)])
    middle = ((points @ ray).min() + (points @ ray).max()) / 2
    loops = [loop - 2 * np.outer(loop @ ray - middle, ray) for loop in trial.contours.loops]
    return replace(trial, contours=Contours.of(loops))
