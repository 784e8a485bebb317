"""Seeded test scenes, drawn with no BIE code, and how far an outline is from their truth."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage


@dataclass
class Scene:
    image: np.ndarray
    truth: shapely.Polygon  # x right, y up, from the image's centre, in pixels
    poor_start: tuple[float, tuple[float, float]]  # a circle's radius and centre

    def error(self, loops):
        """Mean boundary error in pixels: the symmetric difference over the true perimeter."""
        found = shapely.Polygon()
        for loop in loops:
            found = found.symmetric_difference(shapely.make_valid(shapely.Polygon(loop)).buffer(0))
        return found.symmetric_difference(self.truth).area / self.truth.length


def notched(random, bent):
    """A smooth blob of about unit radius with two V notches; if `bent`, curled into a crescent."""
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radius = 1 + sum(
        random.uniform(0, 0.25 / k) * np.cos(k * angles + random.uniform(0, 7)) for k in range(2, 6)
    )
    points = radius * np.exp(1j * angles)
    shape = shapely.Polygon(np.column_stack([points.real, points.imag]))
    first = random.uniform(0, 2 * np.pi)
    for angle in (first, first + random.uniform(1.5, 4.8)):
        tip = np.interp(angle % (2 * np.pi), angles, radius) * random.uniform(0.55, 0.75)
        spread = np.exp(1j * random.uniform(0.35, 0.7))
        wedge = (tip + 3 * np.array([0, spread, spread.conjugate()])) * np.exp(1j * angle)
        shape -= shapely.Polygon(np.column_stack([wedge.real, wedge.imag]))
    x, y = shapely.get_coordinates(shape.segmentize(0.003).exterior).T
    points = (1 + 0.45 * y) * np.exp(1j * 2.0 * x) if bent else x + 1j * y
    points *= np.exp(1j * random.uniform(0, 7))
    points -= (
        complex(points.real.max() + points.real.min(), points.imag.max() + points.imag.min()) / 2
    )
    points /= max(np.abs(points.real).max(), np.abs(points.imag).max())
    return np.column_stack([points.real, points.imag])


def coverage(shape, size):
    """The fraction of each pixel inside `shape`, by clipping each pixel that its boundary meets."""
    x, y = np.meshgrid(np.arange(size) - (size - 1) / 2, (size - 1) / 2 - np.arange(size))
    shapely.prepare(shape)
    image = shapely.contains_xy(shape, x, y).astype(float)
    near = ndimage.maximum_filter(image, 5) > ndimage.minimum_filter(image, 5)
    boxes = shapely.box(x[near] - 0.5, y[near] - 0.5, x[near] + 0.5, y[near] + 0.5)
    cut = shapely.intersects(shape.boundary, boxes)
    image.ravel()[np.flatnonzero(near)[cut]] = shapely.area(shapely.intersection(boxes[cut], shape))
    return image


def scene(seed, size=128, noise=0.1, blur=0.0):
    """Contrast 1. Even seeds are star-shaped, odd ones crescents."""
    random = np.random.default_rng(seed)
    points = notched(random, bent=seed % 2) * size * random.uniform(0.28, 0.38)
    truth = shapely.Polygon(points + random.uniform(-0.05, 0.05, 2) * size).simplify(0.001)
    image = ndimage.gaussian_filter(coverage(truth, size), blur)
    radius = np.sqrt(truth.area / np.pi)
    offset = radius * random.uniform(0, 1) * np.exp(1j * random.uniform(0, 7))
    centre = (truth.centroid.x + offset.real, truth.centroid.y + offset.imag)
    start = (radius * random.uniform(0.5, 1.5), centre)
    return Scene(random.normal(image, noise), truth, start)


def cells(count, seed=0):
    """Ellipses of various levels, one in each square of 40 pixels, with a blur of 1.2 and noise."""
    random, across = np.random.default_rng(seed), round(count**0.5)
    y, x = np.mgrid[-20:20, -20:20]
    tiles = np.zeros((-(-count // across) * across, 40, 40))
    for tile in tiles[:count]:
        (a, b), (u, v) = random.uniform(8, 13, 2), random.uniform(-3, 3, 2)
        tile += random.uniform(0.7, 1.3) * (np.hypot((x - u) / a, (y - v) / b) < 1)
    image = np.vstack([np.hstack(row) for row in tiles.reshape(-1, across, 40, 40)])
    return random.normal(ndimage.gaussian_filter(image, 1.2), 0.1)
