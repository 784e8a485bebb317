"""The search's pixel fits, which give it its starts and let outlines form anew."""

import numpy as np

from bie.core.contours import Contours
from bie.inference.scan_model import Calibration, Measured
from bie.inference.tracing import Canvas
from bie.numerics.arrays import Array
from bie.numerics.relaxation import Recipe, Relaxation


class PixelFit(Canvas):
    """With pixels as wide as the data's bins."""

    def __init__(self, measured: Measured, outer: Array, is_known: bool, spacing: float) -> None:
        super().__init__(outer, is_known, measured.scanner.pitch, spacing)
        self.measured = measured
        self._relaxation = Relaxation(measured.scanner, self.points, self.free)
        self.smeared = self._relaxation.smeared

    def solved(self, calibration: Calibration, around: list[Contours], recipe: Recipe) -> Array:
        """From the mean of some shapes. Only the change from it suffers from coarse pixels."""
        scanner = self.measured.scanner
        start = np.mean([self.filled(own) for own in around], axis=0)
        lengths, sign = calibration.lengths(self.measured), -1 if self.is_known else 1
        missing = lengths - np.mean([own.chords(scanner).lengths for own in around], axis=0)
        # Few pixels are in holes, and empty pixels cost nothing to project.
        own = self.free * (1 - start if self.is_known else start)
        target = self._relaxation.project(own) + sign * missing
        found = self._relaxation.solved(target, calibration.doubts(lengths, scanner), own, recipe)
        return self.within - found if self.is_known else found
