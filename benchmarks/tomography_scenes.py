"""Simulated parts and their scans, made without BIE's projectors."""

import numpy as np
import shapely
from shapely import affinity

DISC_KINDS = ("cells", "crosses", "shards", "mixed")
SOURCE, DETECTOR, BINS, BIN = 410.66, 553.74, 560, 0.2
"""The Helsinki scanner, in mm."""


def smooth_shape(seed, radius=36.0):
    random = np.random.default_rng(seed)
    turns, orders = np.linspace(0, 2 * np.pi, 400, endpoint=False), np.arange(2, 6)[:, None]
    waves = np.cos(orders * turns + random.uniform(0, 2 * np.pi, orders.shape))
    radii = radius * np.exp(random.uniform(0, 0.45, 4) / orders.ravel() @ waves)
    points = radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    return shapely.Polygon(points + random.uniform(-6, 6, 2))


def _cells(random):
    """A dozen cells parted by walls of 1.5 to 2.5 mm."""
    inner, sites = shapely.Point(0, 0).buffer(31), random.uniform(-22, 22, (12, 2))
    for _ in range(2):
        cells = shapely.voronoi_polygons(shapely.MultiPoint(sites), extend_to=inner).geoms
        cells = [cell & inner for cell in cells]
        sites = [cell.centroid.coords[0] for cell in cells]
    wall = random.uniform(1.5, 2.5)
    return [cell.buffer(-wall / 2 - 0.6).buffer(0.6) for cell in cells]


def _hole(kind, random):
    if kind == "mixed":
        kind = random.choice(["crosses", "shards", "ovals", "hooks"])
    a, b = random.uniform(5, 9), random.uniform(1.3, 2.4)
    if kind == "crosses":
        return shapely.box(-a, -b, a, b) | shapely.box(-b, -a, b, a)
    if kind == "hooks":
        return shapely.box(-a, -b, a, b) | shapely.box(a - 2 * b, 0, a, a)
    if kind == "ovals":
        return affinity.scale(shapely.Point(0, 0).buffer(1), a, 2 * b)
    turns = (np.arange(count := random.integers(3, 6)) + random.uniform(0, 0.6, count)) / count
    return shapely.Polygon(a * np.column_stack([f(2 * np.pi * turns) for f in (np.cos, np.sin)]))


def hard_disc(kind, seed):
    """A 70 mm disc with up to a dozen holes, as close together as 1.5 mm."""
    random = np.random.default_rng(seed)
    holes = _cells(random) if kind == "cells" else []
    for _ in range(3000):
        if len(holes) == 12:
            break
        hole = affinity.rotate(_hole(kind, random), random.uniform(0, 360))
        hole = affinity.translate(hole, *random.uniform(-28, 28, 2))
        is_inside = np.hypot(*shapely.get_coordinates(hole).T).max() < 32
        if is_inside and all(hole.distance(other) > 1.5 for other in holes):
            holes.append(hole)
    disc = shapely.Point(0, 0).buffer(35, quad_segs=90) - shapely.union_all(holes)
    return affinity.translate(disc, *random.uniform(-1, 1, 2))


def lengths(region, degrees, bins, size=1.0, source=None, detector=None, rays=4):
    """The mean length inside a region of several rays through each bin."""
    oriented = [shapely.geometry.polygon.orient(part) for part in shapely.get_parts(region)]
    rings = [np.array(ring.coords) for ring in shapely.get_rings(oriented)]
    starts, ends = (np.vstack([ring[cut] for ring in rings]) for cut in np.s_[:-1, 1:])
    places = (np.arange(0.5, bins * rays) / rays - bins / 2)[:, None] * size
    views = []
    for t in np.radians(degrees):
        across, along = np.array([np.cos(t), np.sin(t)]), np.array([-np.sin(t), np.cos(t)])
        origins = -source * along + 0 * places if source else places * across
        ways = places * across + detector * along if source else along + 0 * places
        ways = ways / np.hypot(*ways.T)[:, None]
        normals = ways[:, ::-1] * (1, -1)
        a, b = (normals @ p.T - np.sum(normals * origins, 1)[:, None] for p in (starts, ends))
        ray, edge = np.nonzero((a > 0) != (b > 0))
        a, b = a[ray, edge], b[ray, edge]
        hits = starts[edge] + (ends - starts)[edge] * (a / (a - b))[:, None]
        depths = np.sum(hits * ways[ray], 1) * np.sign(a - b)
        views.append(np.bincount(ray, depths, len(places)).reshape(bins, rays).mean(axis=1))
    return np.array(views)


def disc_scan(region, degrees, seed):
    """With the hardening, scatter, blur, drift, stripes and noise of a laboratory scanner."""
    from scipy.ndimage import gaussian_filter1d

    random = np.random.default_rng(seed)
    path = lengths(region, degrees, BINS, BIN, SOURCE, DETECTOR, rays=2)
    path *= 1 + 0.004 * np.sin(np.radians(degrees) * 2 + seed)[:, None]
    passed = gaussian_filter1d(0.6 * np.exp(-0.024 * path) + 0.4 * np.exp(-0.072 * path), 0.6)
    passed = 0.985 * passed + 0.015 * gaussian_filter1d(passed, 40)
    stripes, flicker = random.normal(0, 0.002, BINS), random.normal(0, 0.001, (len(degrees), 1))
    return 0.015 - np.log(random.poisson(6e4 * passed) / 6e4) + stripes + flicker
