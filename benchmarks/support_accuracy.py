"""The support estimators' errors by Monte Carlo. With a folder of angle,h tables, their extents."""

import sys
from pathlib import Path

import numpy as np
import shapely
from threadpoolctl import threadpool_limits

import bie
import bie_support as s

DRAWS = 100
THIRTY, THIRTY_SIX, SIXTY = (np.arange(0.0, 360, step) for step in (12, 10, 6))
SQUARE = shapely.box(-0.785, -0.785, 0.785, 0.785)


def ellipse(eccentricity):
    long = s.ellipse_support(np.arange(360), eccentricity)[0]
    disc = shapely.Point(0, 0).buffer(1, quad_segs=128)
    flat = shapely.affinity.scale(disc, long, long * np.sqrt(1 - eccentricity**2))
    return shapely.affinity.rotate(flat, 45)


def within(*ranges):
    return SIXTY[np.any([(low <= SIXTY) & (high >= SIXTY) for low, high in ranges], axis=0)]


def setup(angles=THIRTY, sigma=0.1, tau=0.1, eccentricity=0.9, truth=None, at=None):
    return angles, sigma, tau, eccentricity, truth or ellipse(eccentricity), at


SETUPS = {
    "Figure 7a": setup(),
    "Figure 7b: σ 0.2": setup(sigma=0.2),
    "Figure 7c: τ 0.01": setup(tau=0.01),
    "Sparse: 30 of 60": setup(at=SIXTY),
    "Limited: 46 of 60": setup(within((0, 135), (180, 315)), at=SIXTY),
    "Limited: 39 of 60": setup(within((0, 135), (180, 270)), at=SIXTY),
    "Nearly round: ε 0.4": setup(eccentricity=0.4),
    "Square, 36 lines": setup(THIRTY_SIX, eccentricity=0, truth=SQUARE),
    "The same, σ 0.01": setup(THIRTY_SIX, sigma=0.01, eccentricity=0, truth=SQUARE),
}


def errors(angles, sigma, tau, eccentricity, truth, at, seed):
    exact = s.outline_support(angles, truth.exterior.coords)
    lines = angles, np.random.default_rng(seed).normal(exact, sigma), sigma
    estimates = {
        "Intersection": s.intersection(*lines, at=at),
        "Closest": s.closest(*lines, at=at),
        "SICM": s.sicm(*lines, tau, at=at),
        "SIC": s.sic(*lines, tau, at=at),
        "SIMA": s.sima(*lines, tau, at=at),
        "ESIC": s.esic(*lines, tau, eccentricity, 45, at=at),
        "ESIC, 90° off": s.esic(*lines, tau, eccentricity, 135, at=at),
        "CE": s.closest_ellipse(*lines, at=at),
        "JE": s.joint_ellipse(*lines, at=at),
    }
    return {name: (region(own) ^ truth).area / truth.area for name, own in estimates.items()}


def region(estimate):
    corners = [] if estimate.vector is None else estimate.vector.outline
    return shapely.MultiPoint(corners).convex_hull.buffer(0)


def monte_carlo():
    for index, (name, own) in enumerate(SETUPS.items()):
        draws = [errors(*own, seed) for seed in range(DRAWS)]
        if not index:
            print("| Set-up |", " | ".join(draws[0]), "| Largest standard error |")
            print("|---" * (len(draws[0]) + 2) + "|")
        table = np.array([list(draw.values()) for draw in draws])
        cells = [*table.mean(axis=0), table.std(axis=0, ddof=1).max() / DRAWS**0.5]
        print(f"| {name} |", " | ".join(f"{100 * cell:.1f}" for cell in cells), "|", flush=True)


def extents(folder):
    for path in sorted(Path(folder).glob("*.csv")):
        result = bie.run("support", {"data.file": path})
        print(f"{path.name}: {result['data']}, {result['sigma']}")
        for hull in result["compare"].hulls:
            width, height = np.ptp(hull.estimate.vector.outline, axis=0)
            consistent = s.is_consistent(hull.lines.angles, hull.estimate.h)
            print(f"  {hull.method:12} {width:.3f} × {height:.3f}, consistent: {consistent}")


if __name__ == "__main__":
    with threadpool_limits(1):
        extents(sys.argv[1]) if sys.argv[1:] else monte_carlo()
