"""The projectors against ASTRA's on the CPU: 181 fan-beam views × 560 bins of 512 × 512 pixels."""

import time
from functools import partial

import astra
import numpy as np
import shapely
import tomography_scenes as scenes

import bie
from bie import nodes as n
from bie.core.curves import Polygons
from bie.core.image import Grid

ANGLES, GRID = np.arange(181) / 2, Grid((512, 512), (0.1483223, 0.1483223))


def milliseconds(job, repeats):
    """The least wall-clock time and the least CPU time, which counts every thread."""
    times = []
    for _ in range(repeats):
        began = np.array([time.perf_counter(), time.process_time()])
        job()
        times.append([time.perf_counter(), time.process_time()] - began)
    return 1e3 * np.min(times, axis=0)


def there_and_back(node, port, *arguments):
    result = node.evaluate(*arguments)
    result.by(port).pull(result.value.data.reshape(1, -1))
    return result.value.data


def with_astra(kind, image):
    volume = astra.create_vol_geom(*GRID.shape)
    distances = np.array([scenes.SOURCE, scenes.DETECTOR - scenes.SOURCE]) / GRID.pixel
    rays = astra.create_proj_geom(
        "fanflat", scenes.BIN / GRID.pixel, scenes.BINS, np.radians(ANGLES), *distances
    )
    projector = astra.create_projector(kind, rays, volume)
    first, sinogram = astra.create_sino(image.data, projector)
    astra.data2d.delete([first, astra.create_backprojection(sinogram, projector)[0]])
    return sinogram * GRID.pixel


def main():
    setup = ANGLES, scenes.BINS, scenes.BIN, scenes.SOURCE, scenes.DETECTOR
    scan, part = bie.evaluate(n.Scan(n.BlankScan(*setup))), scenes.hard_disc("cells", 0)
    rings = shapely.get_rings(part)
    loops = [shapely.line_interpolate_point(r, np.arange(0, r.length, 1.25)) for r in rings]
    polygons = Polygons.of([shapely.get_coordinates(loop) for loop in loops])
    blank = bie.evaluate(n.PixelGrid(512, 512, GRID.pixel))
    image = n.Rasterize.evaluate(polygons, blank, 0.0).value
    jobs = {
        "ASTRA line": (partial(with_astra, "line_fanflat", image), 5),
        "ASTRA strip": (partial(with_astra, "strip_fanflat", image), 2),
        "pixels": (partial(there_and_back, n.ProjectImage, "image", image, scan, 0.0), 10),
        f"{len(polygons.data)} vertices": (
            partial(there_and_back, n.ProjectOutlines, "polygons", polygons, scan, 1.0, 0.0),
            200,
        ),
    }
    strip = jobs["ASTRA strip"][0]()
    print("| forward and back | ms | CPU ms | RMS difference from ASTRA strip |")
    for name, (job, repeats) in jobs.items():
        difference = np.linalg.norm(job() - strip) / np.linalg.norm(strip)
        wall, cpu = milliseconds(job, repeats)
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {difference:.3%} |")


if __name__ == "__main__":
    main()
