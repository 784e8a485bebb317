"""A whole `deblur` fit from a poor start, with levels, blur and error bars to find."""

import time

import jax_peer
import numpy as np
import peers
from scenes import scene
from timing import Row

import bie
from bie import nodes as n

NOISE, BLUR = 0.1, 2.0
SEEDS = range(2000, 2010, 2)  # star-shaped, which the JAX fit can follow


def ours(own):
    circle = n.Spline.circle(*own.poor_start).arguments["points"]
    return bie.run("deblur", {"data.array": own.image, "outline.points": circle}).outlines


def ours_unaided(own):
    return bie.run("deblur", {"data.array": own.image}).outlines


def in_jax(size, is_binned):
    fit = jax_peer.fitter(size, NOISE, BLUR, is_binned)
    return lambda own: fit(own.image, *own.poor_start)


def measured(fits, size):
    """Each fit's median seconds and error, after compiling. They take turns on each scene."""
    for fit in fits:
        fit(scene(1998, size, NOISE, BLUR))
    found = []
    for seed in SEEDS:
        own = scene(seed, size, NOISE, BLUR)
        for fit in fits:
            began = time.perf_counter()
            loops = fit(own)
            found.append((time.perf_counter() - began, own.error(loops)))
    return np.median(np.reshape(found, (len(SEEDS), len(fits), 2)), axis=0)


def rows():
    for size in (128, 512):
        fits = ours, in_jax(size, False), in_jax(size, True), ours_unaided, peers.chan_vese
        own, plain, binned, unaided, chan_vese = measured(fits, size)
        for work, (seconds, error), peer, theirs, lead in (
            (f"{size}²", own, "JAX", plain, 5 if size == 512 else None),
            (f"{size}²", own, "JAX that also bins", binned, None),
            (f"{size}², no start", unaided, "`chan_vese`", chan_vese, None),
        ):
            yield Row(work, seconds, "s", peer, theirs[0], lead)
            yield Row("Its boundary error", error, "px", peer, theirs[1], 1)
