"""Small random truths with their exact area or mass. None is a spline, and none comes from BIE."""

from typing import NamedTuple

import numpy as np
import scenes
import shapely
import tomography_scenes
from scipy import ndimage
from shapely import affinity

_TURN = np.linspace(0, 2 * np.pi, 1500, endpoint=False)
_RAYS = 7
"""Along each side of a radiograph's pixel."""


class Case(NamedTuple):
    kind: str
    settings: dict
    truth: float
    region: shapely.Geometry | None


def _polar(radii, angles=_TURN):
    return shapely.Polygon(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))


def _blob(r):
    orders = np.arange(2, 7)[:, None]
    waves = np.cos(orders * _TURN + r.uniform(0, 7, orders.shape))
    return _polar(np.exp(r.uniform(0, 0.35, 5) / orders.ravel() @ waves))


def _squircle(r):
    power = r.uniform(2.5, 5)
    return _polar((abs(np.cos(_TURN)) ** power + abs(np.sin(_TURN)) ** power) ** (-1 / power))


def _polygon(r):
    count = r.integers(4, 8)
    return _polar(
        r.uniform(0.8, 1.1, count),
        (np.arange(count) + r.uniform(0, 0.4, count)) / count * 2 * np.pi,
    )


OUTLINES = {
    "blob": _blob,
    "ellipse": lambda r: _polar(np.ones(len(_TURN))),
    "squircle": _squircle,
    "polygon": _polygon,
    "notched": lambda r: shapely.Polygon(scenes.notched(r, bent=False)),
    "ring": lambda r: (
        _blob(r) - shapely.Point(r.uniform(-0.15, 0.15, 2)).buffer(r.uniform(0.3, 0.45), 200)
    ),
}


def _outline(random, seed, size):
    kind = list(OUTLINES)[seed % len(OUTLINES)]
    shape = affinity.scale(OUTLINES[kind](random), 1, random.uniform(0.65, 1), origin=(0, 0))
    shape = affinity.rotate(shape, random.uniform(0, 360), origin=(0, 0))
    scale = size * random.uniform(0.27, 0.37) / np.hypot(*shapely.get_coordinates(shape).T).max()
    shape = affinity.scale(shape, scale, scale, origin=(0, 0))
    return kind, affinity.translate(shape, *random.uniform(-0.03, 0.03, 2) * size)


def _log_uniform(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _image(seed, blurs, noises):
    random = np.random.default_rng(seed)
    size = int(random.integers(56, 100))
    kind, shape = _outline(random, seed, size)
    if blur := random.uniform(*blurs):  # before the pixels, as in an instrument
        fine = scenes.coverage(affinity.scale(shape, 2, 2, origin=(0, 0)), 2 * size)
        image = ndimage.gaussian_filter(fine, 2 * blur).reshape(size, 2, size, 2).mean((1, 3))
    else:
        image = scenes.coverage(shape, size)
    noisy = random.normal(image, _log_uniform(random, *noises))
    levels = random.uniform(0, 200) + random.choice([-1, 1]) * random.uniform(1, 100) * noisy
    return Case(kind, {"data.array": levels}, shape.area, shape)


def segment(seed):
    return _image(seed, (0, 0), (0.03, 0.4))


def deblur(seed):
    return _image(seed, (1, 3), (0.02, 0.2))


def tomography(seed):
    random = np.random.default_rng(seed)
    bins, views = int(random.integers(56, 100)), round(_log_uniform(random, 4, 30))
    kind, shape = _outline(random, seed, bins)
    angles = random.uniform(0, 180) + np.arange(views) * 180 / views
    clean = tomography_scenes.lengths(shape, angles, bins, rays=8) * random.uniform(0.01, 0.05)
    noisy = random.normal(clean, _log_uniform(random, 0.005, 0.04) * clean.max())
    return Case(kind, {"data.array": noisy, "scan.angles": angles}, shape.area, shape)


def _round(t):
    return np.sqrt(np.maximum(1 - t * t, 0))


# The radius at heights t from -1 to 1, from two numbers between 0 and 1.
PROFILES = {
    "ellipsoid": lambda t, a, b: _round(t),
    "pear": lambda t, a, b: _round(t) * (1 + 0.25 * a * np.sin(3 * t + 6 * b)) / (1 + 0.25 * a),
    "capsule": lambda t, a, b: np.maximum(1 - abs(t) ** (2.5 + 3 * a), 0) ** (1 / (2.5 + 3 * a)),
    "frustum": lambda t, a, b: (abs(t) < 1) * (1 - 0.25 * a * (1 + t)),
    "shell": lambda t, a, b: _round(t),
}


def radiograph(seed):
    """Poisson counts in a parallel, uneven beam, about an off-centre axis."""
    random = np.random.default_rng(seed)
    size, kind = int(random.integers(64, 100)), list(PROFILES)[seed % len(PROFILES)]
    (radius, height), shape = random.uniform(0.2, 0.36, 2) * size, random.uniform(0, 1, 2)
    inner, mu = random.uniform(0.4, 0.65) * (kind == "shell"), random.uniform(0.3, 0.9) / radius

    def squared_radii(z):
        cavity = inner * _round(z / height / inner) if inner else 0 * z
        return (radius * np.array([PROFILES[kind](z / height, *shape), cavity])) ** 2

    places = np.arange(0.5, _RAYS * size) / _RAYS - size / 2
    x, z = places[None] + random.uniform(-3, 3), places[:, None] + random.uniform(-3, 3)
    whole, hollow = 2 * np.sqrt(np.maximum(squared_radii(z) - x * x, 0))
    mass = mu * np.pi * float(np.sum(np.subtract(*squared_radii(z)))) / _RAYS
    beam = 1 - random.uniform(0, 0.05) * ((2 * x / size - 0.3) ** 2 + (2 * z / size) ** 2)
    passed = ndimage.gaussian_filter(np.exp(-mu * (whole - hollow)), random.uniform(0, 1.5) * _RAYS)
    mean = (beam * passed).reshape(size, _RAYS, size, _RAYS).mean((1, 3))
    counts = random.poisson(_log_uniform(random, 500, 3e4) * mean)
    return Case(kind, {"data.array": counts}, mass, None)
