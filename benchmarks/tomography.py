"""How well the tomography templates do on real and simulated scans.

    python benchmarks/tomography.py helsinki|discs|shapes|tooth [--data FOLDER]

FOLDER holds htc2022/ (Meaney, Silva de Moura, Juvonen and Siltanen, doi:10.5281/zenodo.8041800)
and tooth/ (from TomoPy, UChicago Argonne). Times are the process's CPU time for `bie.run`.
"""

import argparse
import tempfile
import time
from functools import reduce
from pathlib import Path

import numpy as np
import PIL.Image
import shapely
import tomography_scenes as scenes
from scipy.io import loadmat, savemat

import bie
from bie.core.image import Grid

TRUTH_GRID = Grid((512, 512), (0.1483223, 0.1483223))
STARTS = (0, 75, 140, 235)


def region(loops):
    return reduce(shapely.symmetric_difference, map(shapely.Polygon, loops))


def pixels(shape):
    return shapely.contains_xy(shape, *TRUTH_GRID.coordinates())


def scored(template, settings, truth):
    """The Matthews correlation over all pixels, and the time."""
    began = time.process_time()
    result = bie.run(template, settings)
    seconds = time.process_time() - began
    return np.corrcoef(pixels(region(result.outlines)).ravel(), truth.ravel())[0, 1], seconds


def helsinki_case(options, name, start, arc):
    stem = options.data / "htc2022" / f"htc2022_{name}_full"
    scan = loadmat(f"{stem}.mat", simplify_cells=True)["CtDataFull"]
    about = scan["parameters"]
    kept = (about["angles"] >= start) & (about["angles"] <= start + arc)
    about["angles"], scan["sinogram"] = about["angles"][kept], scan["sinogram"][kept]
    truth = np.array(PIL.Image.open(f"{stem}_recon_fbp_seg.png").convert("L")) > 127
    with tempfile.TemporaryDirectory() as folder:
        savemat(path := Path(folder, "scan.mat"), {"CtDataLimited": scan})
        return scored(options.template, {"data.file": path}, truth)


def simulated_scan(part, angles, seed):
    """A template's settings."""
    return {
        "data.array": scenes.disc_scan(part, angles, seed),
        "data.pixel_size": scenes.BIN,
        "scan.angles": angles,
        "scan.source_distance": scenes.SOURCE,
        "scan.detector_distance": scenes.DETECTOR,
    }


def simulated_case(options, kind, start, arc):
    part, angles = scenes.hard_disc(kind, start), start + np.arange(2 * arc + 1) / 2
    return scored(options.template, simulated_scan(part, angles, start), pixels(part))


def table(options, case, names):
    print(f"| arc | {' | '.join(names)} | mean | worst | longest s |")
    for arc in options.arcs:
        found = np.array(
            [[case(options, n, start, arc) for start in options.starts] for n in names]
        )
        scores, seconds = found.T
        cells = " | ".join(f"{own:.4f}" for own in (*scores.mean(0), scores.mean(), scores.min()))
        print(f"| {arc}° | {cells} | {seconds.max():.1f} |", flush=True)


def helsinki(options):
    table(options, helsinki_case, ["ta", "tb", "tc", "td"])


def discs(options):
    table(options, simulated_case, scenes.DISC_KINDS)


def shape_scores(count, noise):
    """Four parallel views of 128 bins, with noise a share of the longest chord."""
    angles, scores = [0, 45, 90, 135], []
    for seed in range(count):
        truth = scenes.smooth_shape(seed)
        clean = scenes.lengths(truth, angles, 128)
        noisy = np.random.default_rng(seed).normal(clean, noise * clean.max())
        found = region(bie.run("tomography", {"data.array": noisy, "scan.angles": angles}).outlines)
        scores.append((found & truth).area / (found | truth).area)
    return scores


def shapes(options):
    scores = shape_scores(options.count, options.noise)
    print(
        f"IoU: least {min(scores):.4f} (seed {np.argmin(scores)}), median {np.median(scores):.4f}; "
        f"{np.sum(np.array(scores) >= 0.97)} of {len(scores)} reach 0.97"
    )


def tooth(options):
    result = bie.run("back_projection", {"data.file": next(options.data.glob("tooth/*.h5"))})
    print(f"rotation axis at bin {result['scan.centre']:.2f}; the reference is 296.2")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (helsinki, discs, shapes, tooth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--template", default="perforated_disc")
    parser.add_argument("--arcs", type=int, nargs="+", default=[90, 60, 40, 30])
    parser.add_argument("--starts", type=int, nargs="+", default=STARTS)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--noise", type=float, default=0.02)
    options = parser.parse_args()
    jobs[options.job](options)
