"""The line about which an image is most nearly its own reflection."""

from functools import cached_property
from math import cos, degrees, radians, sin
from typing import NamedTuple

import numpy as np
import scipy

from bie.numerics import blur, detect, pixels
from bie.numerics.affine import Affine
from bie.numerics.arrays import Array, Mask

_COARSEST = 96
_FINEST_PIXELS = 1_200_000
_SMOOTHING = 1.2
_TILTS = np.radians(sorted(np.arange(-20, 20.1, 2.0), key=abs))
_CLEARLY = 4.0
"""Standard errors, beyond which a tilt is believed."""
_ROUND = 0.004
"""An object that turning changes this little is round, and has no tilt to find."""


class Line(NamedTuple):
    """It crosses the middle row `x` pixels right of the centre, turned counter-clockwise."""

    x: float
    tilt: float
    likeness: float = 0.0
    """The correlation of the image's slopes with their reflection's."""
    error: float = np.inf


def mirror_line(image: Array, tilt: float | None = None) -> Line:
    """A line within 20° of upright, or at a given tilt. Tilts are in degrees."""
    levels = [_Level(np.ascontiguousarray(image), 1, image.shape)]
    while levels[-1].values.shape[1] > _COARSEST:
        levels.append(levels[-1].halved())
    tilt = 0.0 if tilt is None and len(image) < 8 else tilt
    tilts = _TILTS if tilt is None else [radians(tilt)]
    found = [levels[-1].search(own) for own in tilts]
    most = max(strength for strength, _ in found)
    upright = found[0][1]
    best = next(line for strength, line in found if strength >= most - 0.01 * abs(most))
    while min(levels[-1].values.shape) >= 48:  # where noise hides least
        levels.append(levels[-1].halved())
    usable = [own for own in levels[::-1] if own.values.size <= _FINEST_PIXELS] or levels[-1:]
    if tilt is None:
        best, tilt_error = _refined(usable, best, may_turn=True)
    if tilt is not None or not abs(best.tilt) > _CLEARLY * tilt_error:
        best = _refined(usable, upright, may_turn=False)[0]
    return best._replace(tilt=degrees(best.tilt) if tilt is None else tilt)


def _refined(levels: list["_Level"], line: Line, may_turn: bool) -> tuple[Line, float]:
    """Go finer for as long as that sharpens the estimate: a smooth image is best seen binned."""
    tilt_error, likeness = np.inf, 0.0
    for level in levels:
        new, new_tilt_error = level.polished(line, may_turn)
        likeness = max(likeness, new.likeness)
        if new.error < line.error:
            line, tilt_error = new, new_tilt_error
        elif level.values.shape[1] > _COARSEST:
            break
    return line._replace(likeness=likeness), tilt_error


class _Level:
    def __init__(self, values: Array, binning: int, frame: tuple[int, ...]) -> None:
        self.values, self.binning, self.frame = values, binning, frame

    def halved(self) -> "_Level":
        values = pixels.halve(self.values, 1.0 * np.isfinite(self.values))[0]
        return _Level(values, 2 * self.binning, self.frame)

    def _upright(self, images: list[Array], line: Line) -> tuple[list[Array], Mask]:
        """The images with the line down their middle, and what of that lies in the frame."""
        (rows, columns), c, s = self.values.shape, cos(line.tilt), sin(line.tilt)
        width = 2 * int((columns * abs(c) + rows * abs(s) + 1) / 2)
        height = round(rows * abs(c) + columns * abs(s))
        u, v = (1 - width) / 2, (1 - height) / 2
        down, across = self.frame[0] / 2 / self.binning, (self.frame[1] / 2 + line.x) / self.binning
        places = np.array([[c, -s, down + c * v - s * u], [s, c, across + s * v + c * u]])
        affine = Affine(places, (rows, columns), (height, width))
        return [affine.sampled(own) for own in images], affine.inside()

    @cached_property
    def _smooth(self) -> list[Array]:
        known = np.isfinite(self.values)
        return [detect.smoothed(self.values, _SMOOTHING), blur.gaussian(1.0 * known, _SMOOTHING)]

    def search(self, tilt: float) -> tuple[float, Line]:
        """The best line at a tilt, and how strongly the slopes on its two sides agree."""
        (image, _), inside = self._upright(self._smooth, Line(0.0, tilt))
        slopes = np.diff(image) * inside[:, 1:] * inside[:, :-1]
        length = 2 * slopes.shape[1]
        agreement = -scipy.fft.irfft((scipy.fft.rfft(slopes, length) ** 2).sum(axis=0), length)
        aside = (agreement.argmax() + 1 - slopes.shape[1]) / 2 * self.binning
        return float(agreement.max()), Line(float(aside / cos(tilt)), tilt)

    def polished(self, line: Line, may_turn: bool) -> tuple[Line, float]:
        """Newton's method on the asymmetry. Returns the line and its tilt's standard error."""
        for _ in range(8):
            (image, known), inside = self._upright(self._smooth, line)
            both = inside & (known > 0.8)
            both[:, [0, -1]] = False
            both = both & both[:, ::-1]
            v, u = (np.arange(count) - (count - 1) / 2 for count in image.shape)
            slope = np.gradient(image, axis=1) * both
            changes = [slope]  # of the image, as the line shifts and as it turns
            if may_turn:
                changes.append(v[:, None] * slope - u * np.gradient(image, axis=0) * both)
            own, reflected = (np.array([c[:, ::way].ravel() for c in changes]) for way in (1, -1))
            gap, aside = ((image - image[:, ::-1]) * both).ravel(), (u * both).ravel()
            # A beam that is brighter to one side is no reason to move the axis.
            gap -= aside * (aside @ gap) / max(aside @ aside, 1.0)
            # The two sides' noise is independent, so their product holds only the signal.
            curvature, pulls = -4 * own @ reflected.T, (own - reflected) * gap
            roundness = _ROUND * np.diag([1e-9 * slope.ravel() @ own[0], v**2 @ (slope**2).sum(1)])
            if np.linalg.eigvalsh(curvature - roundness[: len(own), : len(own)]).min() <= 0:
                return line._replace(error=np.inf), np.inf
            inverse = np.linalg.inv(curvature)
            shift, turn = np.append(-inverse @ pulls.sum(axis=1), 0.0)[:2]
            furthest = abs(shift) + abs(turn) * v[-1]
            shift, turn = np.array([shift, turn]) / max(1.0, furthest / 2)
            line = Line(float(line.x + self.binning * shift / cos(line.tilt)), line.tilt + turn)
            if furthest < 0.003:
                break
        scatter = 4 * np.pi * _SMOOTHING**2 * pulls @ pulls.T
        errors = np.sqrt(np.diag(inverse @ scatter @ inverse))
        # Also weighted toward the steepest slopes, for a small object in a wide, noisy frame.
        power, agreement = own[0] ** 2 + reflected[0] ** 2, -2 * own[0] * reflected[0]
        likeness = max(float(w @ agreement / (w @ power)) for w in (power**0, power / power.max()))
        return Line(line.x, float(line.tilt), likeness, self.binning * errors[0]), float(errors[-1])
