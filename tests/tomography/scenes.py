"""Sinograms that owe nothing to BIE's projectors."""

from functools import reduce

import numpy as np
import shapely

FAN = {"source_distance": 150, "detector_distance": 200}


def ray_lengths(region, angles, bins, rays=2, source_distance=None, detector_distance=None):
    places = (np.arange(0.5, bins * rays) / rays - bins / 2)[None]
    turns = np.exp(1j * np.radians(angles))[:, None]
    if source_distance:
        starts, ends = (
            0 * places - 1j * source_distance,
            places + 1j * (detector_distance - source_distance),
        )
    else:
        starts, ends = places - 1j * bins, places + 1j * bins
    both = np.stack([starts * turns, ends * turns], axis=-1).reshape(-1, 2)
    cut = shapely.intersection(shapely.linestrings(both.real, both.imag), region)
    return shapely.length(cut).reshape(len(angles), bins, rays).mean(axis=2)


def noisy(clean, share=0.01, seed=0):
    return np.random.default_rng(seed).normal(clean, share * clean.max())


def overlap(loops, truth):
    found = reduce(shapely.symmetric_difference, map(shapely.Polygon, loops))
    return (found & truth).area / (found | truth).area
