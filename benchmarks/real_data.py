"""Fits to public images. Usage: real_data.py DATA_FOLDER OUT_FOLDER"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy import signal

import bie
from bie import nodes as n
from bie.core.display import Picture
from bie.results.figure import png


def main(data, out):
    cell = bie.run("segment", {"data.file": data / "photos/cell.png"}, out=out / "cell")
    print(f"cell: {len(cell.outlines)} outline, radius {np.sqrt(cell['area'] / np.pi):.1f} px")
    coins = bie.run("segment", {"data.file": data / "photos/coins.png"}, out=out / "coins")
    print(f"coins: {len(coins.outlines)} outlines")

    film = n.LoadImage(data / "opaque_square/edge20mm_0000.tif")
    square = n.Polygon(n.StartOutline(film), count=4)
    seen = n.Blur(n.Regions(square, film, n.SmoothField(film)), start=film)
    result = bie.run(n.Optimizer(n.RobustLikelihood(seen, film), vary=[square]), out=out / "square")
    sides = (np.roll(result.outlines[0], -1, axis=0) - result.outlines[0]) @ [1, 1j]
    angles = np.degrees(np.angle(sides / np.roll(sides, 1)))
    print(f"square: sides {np.abs(sides).round(1)} px, angles {angles.round(2)}°, {result.fit}")
    points = bie.run("segment", {"data.file": film.arguments["file"]})["outline.points"]
    print(f"square by segment: {len(points.layout.corners)} corners")
    tensile_bar(data / "tensile_bar", out / "tensile_bar")
    photoelectrons(data / "photoelectrons/O2-ANU1024.txt.bz2", out / "photoelectrons")


def tensile_bar(folder, out):
    settings = {
        "data.file": folder / "radiogram.tif",
        "data.pixel_size": 0.2,
        "data.unit": "mm",
        "beam.source_distance": 76.71925,
        "beam.detector_distance": 1127.464,
    }
    began = time.perf_counter()
    bar = bie.run("radiograph", settings, out=out)
    seconds, ((r, z),), density = (
        time.perf_counter() - began,
        (own.T for own in bar.outlines),
        bar["map"],
    )
    shank, neck = r[(r > 4) & (abs(z) > 5) & (abs(z) < 12)].mean(), r[(r > 1) & (abs(z) < 2)].min()
    chi2 = bar.fit.last.reduced_chi2
    print(f"bar: {seconds:.0f} s, χ² {chi2:.2f}, radii {shank:.3f} and {neck:.3f} mm")
    residual = Picture("Residual / σ", bar["likelihood"].comparisons[0].residual, signed=1)
    (out / "tensile_bar.png").write_bytes(png([residual, density.panels("")[0]]))
    ct = np.loadtxt(folder / "ct_profiles.csv", delimiter=",", skiprows=1)[:, 1:].T
    level = np.median(density.data[300:700, :340])
    for row, profile in zip((500, 880, 1030), ct, strict=True):
        inside = np.flatnonzero(profile > 0.4)[-1] - 4  # short of the CT's own blurred edge
        ours = density.data[row - 2 : row + 3, :inside].mean(axis=0) / level
        print(
            f"  row {row}: {np.sqrt(np.mean((ours - profile[:inside]) ** 2)):.1%} RMS from the CT"
        )


def photoelectrons(file, out):
    began = time.perf_counter()
    density = bie.run("abel", {"data.file": file}, out=out)["map"].data
    seconds, (z, r) = time.perf_counter() - began, np.indices(density.shape)
    shells = np.bincount(np.hypot(z - 512.5, r).round().astype(int).ravel(), (density * r).ravel())
    peaks = signal.find_peaks(shells[:500], distance=12, prominence=0.05 * shells.max())[0]
    print(f"photoelectrons: {seconds:.0f} s, rings at {peaks[peaks > 230]} px")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
