"""Fits to public images. Usage: real_data.py DATA_FOLDER OUT_FOLDER"""

import sys
from pathlib import Path

import numpy as np

import bie
from bie import nodes as n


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


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
