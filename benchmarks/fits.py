"""A whole fit from a poor start, beside JAX with SciPy's L-BFGS and scikit-image's `chan_vese`."""

import time

import jax_peer
import numpy as np
import peers
from scenes import scene

import bie
from bie import nodes as n

NOISE, BLUR = 0.1, 2.0
SEEDS = (2000, 2002, 2004)  # star-shaped, which the JAX fit can follow


def ours(own):
    circle = n.Spline.circle(*own.poor_start).arguments["points"]
    return bie.run("deblur", {"data.array": own.image, "outline.points": circle}).outlines


def ours_unaided(own):
    return bie.run("deblur", {"data.array": own.image}).outlines


def measured(fit, scenes):
    fit(scenes[0])  # compiles
    found = []
    for own in scenes:
        began = time.perf_counter()
        loops = fit(own)
        found.append((time.perf_counter() - began, own.error(loops)))
    return "{:.2f} s, {:.3f} px".format(*np.median(found, axis=0))


def main():
    print("| Image | BIE, no start | BIE, poor start | JAX, poor start | `chan_vese` |")
    print("|---|---|---|---|---|")
    for size in (128, 512, 1024):
        scenes, jax_fit = (
            [scene(s, size, NOISE, BLUR) for s in SEEDS],
            jax_peer.fitter(size, NOISE, BLUR),
        )
        fits = (
            ours_unaided,
            ours,
            lambda own, fit=jax_fit: fit(own.image, *own.poor_start),
            peers.chan_vese,
        )
        print(f"| {size}² |", " | ".join(measured(fit, scenes) for fit in fits), "|", flush=True)


if __name__ == "__main__":
    main()
