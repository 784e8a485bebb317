"""The `abel` template beside PyAbel's `daun`: `python benchmarks/inversions.py [FIRST_SEED]`."""

import sys
import time

import abel
import numpy as np
from scipy import interpolate
from threadpoolctl import threadpool_limits

import bie

SCENES = 8
REGULARISATIONS = [
    (kind, strength) for kind in ("diff", "L2", "L2c") for strength in 10 ** np.arange(0, 7.1, 0.25)
]


class Phantom:
    """One to four Gaussian blobs and rings, or a spherical shell with a blob."""

    def __init__(self, seed, size):
        self.random = random = np.random.default_rng(seed)
        self.half, self.has_shell = size // 2, seed % 4 == 3
        count = 1 if self.has_shell else random.integers(1, 5)
        self.blobs = np.column_stack(
            [
                random.uniform(0.4, 1, count),
                random.uniform(0, 0.55, count) * (random.random(count) < 0.6),
                random.uniform(-0.5, 0.5, count),
                random.uniform(0.05, 0.18, count),
                random.uniform(0.06, 0.4, count),
            ]
        )

    def density(self, r, z):
        r, z = r / self.half, z / self.half
        total = self.has_shell * np.exp(-(((np.hypot(r, z) - 0.65) / 0.06) ** 2) / 2)
        for height, r0, z0, dr, dz in self.blobs:
            across = sum(np.exp(-(((r - side * r0) / dr) ** 2) / 2) for side in (1, -1))
            total = total + height * across * np.exp(-(((z - z0) / dz) ** 2) / 2)
        return total

    def projection(self, x):
        z, depths = (
            np.arange(self.half, -self.half - 1, -1.0)[:, None],
            np.arange(0.25, 1.3 * self.half, 0.5),
        )
        radii = np.arange(0, 2 * self.half, 0.5)
        smooth = interpolate.CubicSpline(radii, self.density(radii, z), axis=1)
        return np.column_stack([smooth(np.hypot(own, depths)).sum(axis=1) for own in x])


def compared(seed, size, noise):
    """Our RMS errors over PyAbel's, whose data are sampled about the true axis; and times."""
    phantom = Phantom(seed, size)
    half, random = phantom.half, phantom.random
    x = np.arange(-half, half + 1.0)
    truth = phantom.density(x[half:], -x[:, None])
    centred, shifted = phantom.projection(x), phantom.projection(x - random.uniform(-5, 5))
    noises = random.normal(0, noise * centred.max(), centred.shape)

    began = time.perf_counter()
    results = [bie.run("abel", {"data.array": shifted + noises})]
    seconds = time.perf_counter() - began
    results.append(bie.run("abel", {"data.array": shifted + noises, "density.lower": 0}))
    ours = [np.sqrt(np.mean((own["map"].data[:, : half + 1] - truth) ** 2)) for own in results]

    data = centred + noises
    folded = (data[:, half:] + data[:, half::-1]) / 2
    tunings = []
    for threads in (1, None):  # whichever suits it better
        with threadpool_limits(threads):
            began = time.perf_counter()
            found = (
                abel.daun.daun_transform(folded, own, degree, verbose=False)
                for degree in (0, 1)
                for own in REGULARISATIONS
            )
            theirs = min(np.sqrt(np.mean((own - truth) ** 2)) for own in found)
            tunings.append(time.perf_counter() - began)
    return ours[0] / theirs, ours[1] / theirs, seconds, min(tunings)


def main(first_seed):
    print("| Image | Noise | Mean | Worst | Mean if non-negative | Time | Tuning `daun` |")
    print("|---|---|---|---|---|---|---|")
    bie.run("abel")  # compiles
    for size in (101, 257):
        for noise in (0.01, 0.05, 0.2):
            found = np.array([compared(first_seed + k, size, noise) for k in range(SCENES)])
            free, bounded, seconds, tuning = found.mean(axis=0)
            cells = f"{free:.2f} | {found[:, 0].max():.2f} | {bounded:.2f} | "
            cells += f"{seconds:.2f} s | {tuning:.2f} s"
            print(f"| {size}² | {noise:.0%} | {cells} |", flush=True)
            first_seed += SCENES


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
