"""How often the templates find the outline, how closely, and how well they measure a blur.

Seeds start at 2000. Those below were used to develop the fit.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import peers
import shapely
from scenes import scene

import bie
from bie import nodes as n

FIRST_SEED = 2000
SCENES = {128: 100, 256: 30, 512: 14, 1024: 6}
NOISES = (0.1, 0.5)


def fitted(own, settings=()):
    result = bie.run("segment", {"data.array": own.image, **dict(settings)})
    is_untangled = shapely.MultiLineString([[*loop, loop[0]] for loop in result.outlines]).is_simple
    return own.error(result.outlines) if is_untangled else np.inf


def from_truth(own):
    ring = np.array(own.truth.exterior.coords)[:-1]
    edges = (np.roll(ring, -1, axis=0) - ring) @ [1, 1j]
    corners = np.flatnonzero(np.abs(np.angle(edges / np.roll(edges, 1))) > 0.3)
    exact = n.Polygon(points=[{"points": ring, "corners": corners.tolist()}])
    start = n.Spline(exact, count=int(own.truth.length / 3))
    points = bie.run(start)[start.points]
    return fitted(own, {"outline.points": points, "optimizer.schedule": "single"})


def starts(seed, size, noise):
    own = scene(seed, size, noise)
    circle = {"outline.points": n.Spline.circle(*own.poor_start).arguments["points"]}
    # A free blur would widen until it acted as a coarse stage, so one scale means none.
    others = {"optimizer.schedule": "smoothed"}, {"optimizer.schedule": "single", "blur.sigma": 0}
    return [from_truth(own), *(fitted(own, circle | settings) for settings in ({}, *others))]


def errors(seed, size, noise):
    own = scene(seed, size, noise)
    slow = [peers.active_contour, peers.chan_vese] if seed < FIRST_SEED + 2560 // size else []
    others = [own.error(peer(own)) for peer in slow] or [np.nan] * 2
    return [fitted(own), *others, *(own.error(peers.contour(own, w)) for w in peers.WIDTHS)]


def blur_error(seed, size):
    blur = np.random.default_rng([seed, 1]).uniform(1, 5)
    image = scene(seed, size, 0.1, blur).image
    return bie.run("deblur", {"data.array": image}).quantities["blur"] / blur - 1


def over_scenes(pool, measure, size, *others):
    seeds = range(FIRST_SEED, FIRST_SEED + SCENES[size])
    return np.array(
        [task.result() for task in [pool.submit(measure, s, size, *others) for s in seeds]]
    )


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def poor_starts(pool):
    head(
        "Image",
        "Noise",
        "Scenes",
        "`auto`",
        "`smoothed`",
        "`single`",
        "Error: `auto`",
        "from the truth",
    )
    for size, noise in product(SCENES, NOISES):
        found = over_scenes(pool, starts, size, noise)
        # Two fits of one image differ by chance, so "as good" allows half as much again.
        limit = 1.5 * np.maximum(found[:, :1], found[:, 0].mean())
        good = (found[:, 1:] <= limit).sum(axis=0)
        row(
            f"{size}²",
            noise,
            len(found),
            *good,
            *(f"{e:.3f}" for e in found[:, [1, 0]].mean(axis=0)),
        )
        if (size, noise) == (128, 0.1):
            under = (found[:, 1:] < 0.1).sum(axis=0)
    print(f"\nUnder 0.1 px at 128² and noise 0.1: {', '.join(map(str, under))} of {SCENES[128]}.")


def boundary_errors(pool):
    head(
        "Image",
        "Noise",
        "BIE",
        "`find_contours` (width)",
        "Ratio",
        "`active_contour`",
        "`chan_vese`",
    )
    for size, noise in product(SCENES, NOISES):
        ours, snake, level_set, *by_width = np.nanmean(
            over_scenes(pool, errors, size, noise), axis=0
        )
        best = f"{min(by_width):.3f} ({peers.WIDTHS[np.argmin(by_width)]})"
        ratio = f"{ours / min(by_width):.2f}"
        row(f"{size}²", noise, f"{ours:.3f}", best, ratio, f"{snake:.2f}", f"{level_set:.2f}")


def blurs(pool):
    head("Image", "Scenes", "RMS error of the blur", "Worst")
    for size in SCENES:
        found = over_scenes(pool, blur_error, size)
        row(
            f"{size}²",
            len(found),
            f"{np.sqrt(np.mean(found**2)):.1%}",
            f"{np.abs(found).max():.1%}",
        )


def main():
    with ProcessPoolExecutor() as pool:
        for table in (poor_starts, boundary_errors, blurs):
            table(pool)


if __name__ == "__main__":
    main()
