"""Whether error bars hold the truth: `python benchmarks/error_bars.py [TEMPLATE...]`."""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import coverage_scenes
import numpy as np
import shapely

import bie
from bie.numerics.threads import in_halves

ASKED = {"segment": "area", "deblur": "area", "tomography": "area", "radiograph": "mass"}


def share_in_band(result, region):
    """How much of the outline has the true one within its 95% band."""
    bands = list(result.uncertainty.bands.values())[-1]
    points = np.vstack([band.points for band in bands])
    gaps = shapely.distance(region.boundary, shapely.points(points))
    return np.mean(gaps < np.concatenate([band.high for band in bands]))


def trial(template, seed):
    """A refusal, or an answer with no error bar, counts as a miss."""
    case, began = getattr(coverage_scenes, template)(seed), time.process_time()
    try:
        with in_halves(threads=1):
            result = bie.run(template, case.settings)
    except bie.BieError:
        return case.kind, [np.nan, 0, np.nan, np.nan, np.nan]
    found, seconds = result[ASKED[template]], time.process_time() - began
    if found.interval is None:
        return case.kind, [np.nan, 0, np.nan, np.nan, seconds]
    held = found.interval[0] <= case.truth <= found.interval[1]
    band = share_in_band(result, case.region) if case.region else np.nan
    return case.kind, [(found - case.truth) / found.sd, held, found.sd / case.truth, band, seconds]


def row(label, trials):
    z, held, share, band, seconds = np.transpose(trials)
    cells = [
        label,
        len(z),
        np.isnan(z).sum(),
        f"{held.mean():.1%}",
        f"{np.sqrt(np.nanmean(z**2)):.2f}",
        f"{np.nanmean(z):+.2f}",
        f"{np.nanmedian(share):.2%}",
        f"{np.nanmean(band):.0%}" if np.isfinite(band).any() else "",
        f"{np.nanmedian(seconds):.2f}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", nargs="*", default=list(ASKED))
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--first", type=int, default=10_000, help="the first seed")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--kinds", action="store_true", help="a row for each kind of shape too")
    options = parser.parse_args()
    print("| Template | Truths | No answer | Held | RMS error / sd | Mean | sd | In band | CPU s |")
    with ProcessPoolExecutor(options.jobs) as pool:
        for template in options.templates:
            seeds = range(options.first, options.first + options.count)
            found = list(pool.map(partial(trial, template), seeds))
            row(f"`{template}`", [own for _, own in found])
            for kind in dict(found) if options.kinds else ():
                row(kind, [own for label, own in found if label == kind])
