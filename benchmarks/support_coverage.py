"""How often the support intervals hold the truth: the table of docs/support.md.

Every simulation has its own object, turned at random. An argument sets how many there are a cell.
"""

import sys

import numpy as np
import shapely
from threadpoolctl import threadpool_limits

import bie_support as s
from bie_support.bootstrap import with_error

ESTIMATORS = {
    "Intersection": s.intersection,
    "Closest": s.closest,
    "SICM": s.sicm,
    "SIC": s.sic,
    "SIMA": s.sima,
    "ESIC": s.esic,
    "CE": s.closest_ellipse,
    "JE": s.joint_ellipse,
}
ALL_ESTIMATORS_EVERY = 8
"""Of the simulations, since all eight cost more than the intervals."""


def on_ellipse(radians, ratio):
    return np.column_stack([np.cos(radians), ratio * np.sin(radians)]) * 2 / (1 + ratio)


def circle(random):
    return on_ellipse(np.linspace(0, 2 * np.pi, 2000, endpoint=False), 1)


def ellipse(random):
    return on_ellipse(np.linspace(0, 2 * np.pi, 2000, endpoint=False), random.uniform(0.3, 0.8))


def polygon(random):
    count = random.integers(3, 9)
    places = np.arange(count) + random.uniform(-0.2, 0.2, count)
    return 1.1 * on_ellipse(places * 2 * np.pi / count, random.uniform(0.6, 1))


def even(count, last=360):
    angles = np.arange(count) * 360 / count
    return angles if last == 360 else angles[(angles <= 135) | ((angles >= 180) & (angles <= last))]


def setup(angles, sigma, told=1.0, likeness=0.0, share=1.0):
    """`told` is the given sigma over the true one, and `likeness` correlates neighbours' noise."""
    return angles, sigma, told, likeness, share


SETUPS = {
    "30 lines, σ 0.1": setup(even(30), 0.1),
    "30 lines, σ 0.01": setup(even(30), 0.01),
    "12 lines, σ 0.1": setup(even(12), 0.1),
    "72 lines, σ 0.02": setup(even(72), 0.02, share=0.5),
    "800 lines, σ 0.003": setup(even(800), 0.003, share=0.4),
    "46 of 60, σ 0.02": setup(even(60, 315), 0.02),
    "39 of 60, σ 0.1": setup(even(60, 270), 0.1),
    "30 lines, σ 0.1 not given": setup(even(30), 0.1, None),
    "12 lines, σ 0.1 not given": setup(even(12), 0.1, None),
    "30 lines, σ 0.1 given as 0.03": setup(even(30), 0.1, 0.3),
    "72 lines, σ 0.02, correlation 0.6": setup(even(72), 0.02, likeness=0.6, share=0.5),
}


def noise(random, count, likeness):
    """Of unit variance: a first-order autoregression around the ring."""
    gains = 1 / np.abs(1 - likeness * np.exp(2j * np.pi * np.arange(count) / count))
    white = np.fft.fft(random.normal(size=count))
    return np.fft.ifft(white * gains).real / np.sqrt(np.mean(gains**2))


def simulate(shape, angles, sigma, told, likeness, estimators, seed):
    """Whether area and perimeter are held, the share of the outline held, and so on; and errors."""
    random = np.random.default_rng(seed)
    truth = shapely.affinity.rotate(shapely.Polygon(shape(random)), random.uniform(0, 360))
    exact = s.outline_support(angles, truth.exterior.coords)
    lines = angles, exact + sigma * noise(random, len(angles), likeness), told and told * sigma
    found = s.intervals(*lines)
    points = truth.exterior.interpolate(np.arange(200) / 200, normalized=True)
    inner, outer = (shapely.contains(shapely.Polygon(edge), points) for edge in found.band)
    scores = [
        found.area[0] <= truth.area <= found.area[1],
        found.perimeter[0] <= truth.length <= found.perimeter[1],
        np.mean(outer & ~inner),
        np.ptp(found.area) / truth.area,
        found.widening > 1,
    ]
    errors = {}
    for name in estimators:
        if vector := ESTIMATORS[name](*lines).vector:
            area = with_error(vector.area, "", found.area)
            length = with_error(vector.perimeter, "", found.perimeter)
            errors[name] = (area - truth.area) / area.sd, (length - truth.length) / length.sd
    return scores, errors


def main(count):
    shapes, errors = (circle, ellipse, polygon), []
    print("| Set-up | Runs | Area | Perimeter | Outline | Median width of area | Widened |")
    print("|---" * 7 + "|")
    for row, (name, (*own, share)) in enumerate(SETUPS.items()):
        runs, scores = max(round(share * count), 1), []
        for column, shape in enumerate(shapes):
            for k in range(runs):
                estimators = () if k % ALL_ESTIMATORS_EVERY else ESTIMATORS
                score, error = simulate(shape, *own, estimators, [row, column, k])
                scores.append(score)
                errors.append(error)
        table = 100 * np.reshape(scores, (len(shapes), runs, -1))
        held = [" / ".join(f"{cell:.0f}" for cell in part) for part in table.mean(axis=1).T[:3]]
        rest = f"{np.median(table[..., 3]):.2g}% | {table[..., 4].mean():.0f}%"
        print(f"| {name} | 3 × {runs} |", " | ".join(held), "|", rest, "|", flush=True)
    print("\nRMS of error over sd, for area and perimeter")
    for name in ESTIMATORS:
        own = np.array([error[name] for error in errors if name in error])
        print(f"{name:12} {len(own)} runs:", np.sqrt(np.mean(own**2, axis=0)).round(2))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if sys.argv[1:] else 40)
