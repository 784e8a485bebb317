"""A real disc from disjoint sets of views: `python benchmarks/disc_views.py DATA [TEMPLATE]`."""

import sys
from pathlib import Path

import numpy as np
from scipy.io import loadmat

import bie

VIEWS = np.arange(720)
SETS = {
    "12 arcs of 30°": VIEWS.reshape(12, -1),
    "8 arcs of 45°": VIEWS.reshape(8, -1),
    "6 arcs of 60°": VIEWS.reshape(6, -1),
    "12 sets of 8 at random": np.sort(
        np.random.default_rng(1).permutation(VIEWS)[:96].reshape(12, 8)
    ),
    "12 sets of 30 at random": np.sort(
        np.random.default_rng(2).permutation(VIEWS)[:360].reshape(12, 30)
    ),
    "12 sets of 5, 72° apart": VIEWS[::12].reshape(5, 12).T,
    "12 sets of 30, 12° apart": VIEWS[::2].reshape(30, 12).T,
}


def diameter(template, scan, views):
    """That of a circle of the fitted area, with its sd and its repeatability."""
    about = scan["parameters"]
    settings = {
        "data.array": scan["sinogram"][views],
        "data.pixel_size": about["pixelSizePost"],
        "scan.angles": about["angles"][views],
        "scan.source_distance": about["distanceSourceOrigin"],
        "scan.detector_distance": about["distanceSourceDetector"],
    }
    area = bie.run(template, settings).uncertainty.estimates["area"]
    size = 2 * np.sqrt(area.value / np.pi)
    return size, *(size * own / (2 * area.value) for own in (area.sd, area.repeatability))


if __name__ == "__main__":
    path = Path(sys.argv[1]) / "htc2022" / "htc2022_solid_disc_full.mat"
    scan, template = (
        loadmat(path, simplify_cells=True)["CtDataFull"],
        [*sys.argv, "perforated_disc"][2],
    )
    print("| Views | Diameter (mm) | Scatter (µm) | sd (µm) | Ratio | Repeatability (µm) |")
    for label, sets in SETS.items():
        sizes, *errors = np.transpose([diameter(template, scan, views) for views in sets])
        scatter, (sd, white) = (
            1000 * sizes.std(ddof=1),
            1000 * np.sqrt(np.mean(np.square(errors), axis=1)),
        )
        cells = f"{sizes.mean():.3f} | {scatter:.1f} | {sd:.1f} | {scatter / sd:.2f} | {white:.1f}"
        print(f"| {label} | {cells} |", flush=True)
