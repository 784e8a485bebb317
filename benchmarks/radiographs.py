"""`radiograph` on simulated solids: `python benchmarks/radiographs.py [FIRST_SEED]`."""

import sys
import time

import numpy as np
import shapely
from solids import SECTIONS, radiograph

import bie

CONDITIONS = {
    "plain": {},
    "cone, graded, halo": {"is_cone": True, "is_graded": True, "scatter": 0.1},
    "500 counts": {"flux": 500},
}


def errors(result, scene):
    """The mean error of the outline in pixels, and the density's RMS error over its mean."""
    half = 0.47 * len(scene.counts)
    frame, found = shapely.box(0, -half, 1e6, half), shapely.Polygon()
    for loop in result.outlines:
        found = found.symmetric_difference(shapely.make_valid(shapely.Polygon(loop)))
    surface = scene.section.boundary & shapely.box(1e-6, -half, 1e6, half)
    outline = (found.symmetric_difference(scene.section) & frame).area / surface.length
    density = result["map"]
    r, z = density.grid.coordinates()
    both = shapely.union(scene.section, shapely.affinity.scale(scene.section, -1, origin=(0, 0)))
    inside, truth = shapely.contains_xy(both.buffer(-2), r, z), scene.density(r, z)
    return outline, np.sqrt(np.mean((density.data - truth)[inside] ** 2)) / truth[inside].mean()


def main(first_seed):
    print("| Solid |", " | ".join(CONDITIONS), "|\n|" + "---|" * (1 + len(CONDITIONS)))
    for number, kind in enumerate(SECTIONS):
        cells = []
        for k, conditions in enumerate(CONDITIONS.values()):
            scene = radiograph(kind, first_seed + 10 * number + k, **conditions)
            began = time.perf_counter()
            result = bie.run("radiograph", {"data.array": scene.counts, **scene.settings})
            seconds, (outline, density) = time.perf_counter() - began, errors(result, scene)
            stuck = "" if result.converged else ", not converged"
            cells.append(f"{outline:.2f} px, {density:.1%}, {seconds:.1f} s{stuck}")
        print(f"| {kind} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 7000)
