"""Radiographs of solids of revolution, by marching along rays. Nothing here comes from BIE."""

from dataclasses import dataclass

import numba
import numpy as np
import shapely
from scipy import fft, ndimage

FINE = 6
"""Samples of the density in each pixel's width."""


def _ellipse(a, b, z=0.0):
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    return shapely.Polygon(np.column_stack([a * np.cos(angles), z + b * np.sin(angles)]))


def _vase(r):
    z = np.linspace(-0.7, 0.7, 300)
    radii = 0.4 + 0.15 * np.sin(r.uniform(3, 6) * z + r.uniform(0, 6))
    return shapely.Polygon([(-1, -0.7), *zip(radii, z, strict=True), (-1, 0.7)])


# Sections in a frame from -1 to 1, from a random generator.
SECTIONS = {
    "ball": lambda r: _ellipse(size := r.uniform(0.4, 0.7), size, r.uniform(-0.1, 0.1)),
    "egg": lambda r: _ellipse(r.uniform(0.3, 0.5), r.uniform(0.6, 0.8)),
    "shell": lambda r: _ellipse(0.65, 0.7) - _ellipse(r.uniform(0.3, 0.55), r.uniform(0.3, 0.55)),
    "notched bar": lambda r: (
        shapely.box(-1, -3, 0.45, 3) - shapely.Point(0.6, r.uniform(-0.2, 0.2)).buffer(0.35)
    ),
    "tube": lambda r: shapely.box(r.uniform(0.2, 0.45), -3, 0.55, 3),
    "vase": _vase,
    "cone": lambda r: shapely.Polygon([(-0.6, -0.6), (r.uniform(0.45, 0.6), -0.6), (0, 0.7)]),
}


@numba.njit(parallel=True, fastmath=True)
def _march(density, half_height, u, v, vergence):
    paths, reach = np.zeros(u.shape), density.shape[1] / FINE - 1
    for i in numba.prange(u.shape[0]):
        for j in range(u.shape[1]):
            a, b, total = u[i, j] * vergence, v[i, j] * vergence, 0.0
            for step in range(int(6 * reach)):
                depth = (step + 0.5) / 3 - reach
                radius = np.hypot(u[i, j] + a * depth, depth)
                if radius < reach:
                    row = (half_height - v[i, j] - b * depth) * FINE
                    total += density[int(row), int(radius * FINE)]
            paths[i, j] = total / 3 * np.sqrt(1 + a * a + b * b)
    return paths


@dataclass
class Radiograph:
    """Lengths are pixels at the object."""

    counts: np.ndarray
    section: shapely.Geometry
    density: object
    settings: dict


def _cone(size):
    return {
        "beam.source_distance": 3 * size,
        "beam.detector_distance": 12 * size,
        "data.pixel_size": 4,
    }


def radiograph(kind, seed, size=256, flux=10_000, is_cone=False, is_graded=False, scatter=0.0):
    """Through an off-centre, tilted axis, an uneven beam, a blur of 1 px and any Gaussian halo."""
    random, half = np.random.default_rng(seed), size / 2
    section = shapely.affinity.scale(SECTIONS[kind](random), half, half, origin=(0, 0))
    section &= shapely.box(0, -size, size, size)
    mu, radius = random.uniform(0.6, 1.5) / half, section.bounds[2]
    dip = random.uniform(-0.3, 0.3) * is_graded

    def density(r, z):
        return mu * (1 + dip * np.exp(-((r / (0.3 * half)) ** 2) - (z / (0.4 * half)) ** 2))

    r = np.arange(0.5, FINE * (radius + 3))[None] / FINE
    z = size - np.arange(0.5, 2 * size * FINE)[:, None] / FINE
    fine = density(r, z) * shapely.contains_xy(section, r, z)
    places = np.arange(0.5, 3 * size) / 3 - half
    x, y = np.meshgrid(places - random.uniform(-0.05, 0.05) * size, -places)
    tilt = 0.0 if kind == "ball" else np.radians(random.uniform(-2, 2))
    u, v = x * np.cos(tilt) + y * np.sin(tilt), y * np.cos(tilt) - x * np.sin(tilt)
    passed = np.exp(-_march(fine, size, u, v, is_cone / (3 * size)))
    passed *= np.exp(-0.05 * ((x / half - 0.3) ** 2 + (y / half) ** 2))
    passed = ndimage.gaussian_filter(passed, 3.0).reshape(size, 3, size, 3).mean((1, 3))
    passed = (1 - scatter) * passed + scatter * ndimage.gaussian_filter(passed, size / 12)
    return Radiograph(
        random.poisson(flux * passed), section, density, _cone(size) if is_cone else {}
    )


def quick_radiograph(size, seed=0):
    """Counts behind a tilted ellipsoid in a cone beam, from its chords at the pixels' centres.

    It fills 70% by 84% of the frame, and has a halo and some hot pixels.
    """
    random, half, tilt = np.random.default_rng(seed), size / 2, np.radians(1.0)
    x, y = np.arange(0.5, size)[None] - 1.03 * half, half - np.arange(0.5, size)[:, None]
    u, v = x * np.cos(tilt) + y * np.sin(tilt), y * np.cos(tilt) - x * np.sin(tilt)
    a, b, source = 0.7 * half, 0.84 * half, 3 * size
    # Along a ray, at depth t: off (1 + t / source)² + (t / a)² = 1.
    off = (u / a) ** 2 + (v / b) ** 2
    square = off / source**2 + a**-2
    depths = 2 * np.sqrt(np.maximum((off / source) ** 2 - square * (off - 1), 0)) / square
    passed = np.exp(-depths * np.sqrt(1 + (u**2 + v**2) / source**2) / half)
    passed = ndimage.gaussian_filter(passed * np.exp(-0.05 * (x**2 + y**2) / half**2), 1.0)
    modes = np.exp(-((np.pi * np.arange(size) / 12) ** 2) / 2)
    halo = fft.idctn(fft.dctn(passed) * modes * modes[:, None])
    counts = random.poisson(10_000 * (0.95 * passed + 0.05 * halo)).astype(np.uint16)
    counts[tuple(random.integers(size, size=(2, 20)))] = 60_000
    section = _ellipse(a, b) & shapely.box(0, -size, size, size)
    return Radiograph(counts, section, lambda r, z: 1 / half + 0 * r * z, _cone(size))
