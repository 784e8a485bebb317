"""Tomography: the projectors beside ASTRA's on the CPU, their growth, and the templates.

Unless a row says otherwise, a scan has 181 fan-beam views of 560 bins over 90°, of a simulated disc
with a dozen holes. A projection is timed forward and back.
"""

import tempfile
from functools import partial
from pathlib import Path

import astra
import numpy as np
import shapely
import tomography_scenes as scenes
from growth import tenfold
from timing import Row, command_seconds, side_by_side
from tomography import shape_scores, simulated_scan

import bie
from bie import nodes as n
from bie.core.curves import Polygons

WIDTH = 512 * 0.1483223
"""Of the image, in mm."""
PART = scenes.hard_disc("cells", 0)
EXAMPLES = "tomography", "perforated_disc", "pixel_tomography"


def blank_scan(views=181, bins=scenes.BINS):
    size, angles = scenes.BIN * scenes.BINS / bins, np.linspace(0, 90, views)
    return bie.evaluate(n.Scan(n.BlankScan(angles, bins, size, scenes.SOURCE, scenes.DETECTOR)))


def polygons(spacing=1.25):
    rings = shapely.get_rings(PART)
    loops = [shapely.line_interpolate_point(r, np.arange(0, r.length, spacing)) for r in rings]
    return Polygons.of([shapely.get_coordinates(loop) for loop in loops])


def raster(side):
    blank = bie.evaluate(n.PixelGrid(side, side, WIDTH / side))
    return n.Rasterize.evaluate(polygons(), blank, 0.0).value


def there_and_back(node, port, *arguments):
    result = node.evaluate(*arguments)
    result.by(port).pull(result.value.data.reshape(1, -1))
    return result.value.data


def of_pixels(side=512, **scan):
    return partial(there_and_back, n.ProjectImage, "image", raster(side), blank_scan(**scan), 0.0)


def of_outlines(spacing=1.25, **scan):
    arguments = polygons(spacing), blank_scan(**scan), 1.0, 0.0
    return partial(there_and_back, n.ProjectOutlines, "polygons", *arguments)


def with_astra(kind, side):
    image, pixel = raster(side).data, WIDTH / side
    distances = np.array([scenes.SOURCE, scenes.DETECTOR - scenes.SOURCE]) / pixel
    angles = np.radians(np.linspace(0, 90, 181))
    rays = astra.create_proj_geom("fanflat", scenes.BIN / pixel, scenes.BINS, angles, *distances)
    projector = astra.create_projector(kind, rays, astra.create_vol_geom(side, side))

    def call():
        first, sinogram = astra.create_sino(image, projector)
        astra.data2d.delete([first, astra.create_backprojection(sinogram, projector)[0]])
        return sinogram * pixel

    return call


def against_astra():
    """Its line projector is its fastest, and its strip projector is the like of ours."""
    cases = [
        ("128² pixels", 128, of_pixels(128), 2),
        ("512² pixels", 512, of_pixels(512), 2),
        (f"Outlines of {len(polygons().data)} vertices", 512, of_outlines(), 100),
    ]
    for work, side, call, lead in cases:
        ours, theirs = side_by_side(call, with_astra("line_fanflat", side), rounds=3)
        yield Row(work, ours, "s", f"ASTRA line, {side}²", theirs, lead)
        strip = with_astra("strip_fanflat", side)()
        difference = np.linalg.norm(call() - strip) / np.linalg.norm(strip)
        yield Row("… its RMS difference from ASTRA strip", 100 * difference, "%", most=1)


def growth():
    yield from tenfold("Pixels: 1,810 views", of_pixels(256), of_pixels(256, views=1810))
    yield from tenfold("Pixels: 5,600 bins", of_pixels(256), of_pixels(256, bins=5600))
    yield from tenfold("Pixels: 1,012²", of_pixels(320), of_pixels(1012))
    yield from tenfold("Outlines: 1,810 views", of_outlines(), of_outlines(views=1810))
    yield from tenfold("Outlines: 5,600 bins", of_outlines(), of_outlines(bins=5600))
    yield from tenfold("Outlines: ten times the vertices", of_outlines(), of_outlines(0.125))
    part = scenes.hard_disc("mixed", 1)
    scans = (simulated_scan(part, np.arange(views) * 360 / views, 1) for views in (24, 240))
    calls = (partial(bie.run, "perforated_disc", settings) for settings in scans)
    yield from tenfold("`perforated_disc` with error bars, 240 views", *calls, rounds=1)


def templates():
    for kind, arc in ("crosses", 90), ("cells", 30):
        settings = simulated_scan(scenes.hard_disc(kind, 2), np.arange(2 * arc + 1) / 2, 2)
        (seconds,) = side_by_side(partial(bie.run, "perforated_disc", settings), rounds=1)
        yield Row(f"`perforated_disc` with error bars, {kind} over {arc}°", seconds, most=10)
    least = min(shape_scores(50, 0.02))
    yield Row("`tomography`, 50 shapes from 4 views: the least IoU", 100 * least, "%", least=97)
    with tempfile.TemporaryDirectory() as folder:
        for example in EXAMPLES:
            seconds = command_seconds("run", example, "--out", Path(folder, example), repeats=3)
            yield Row(f"`bie run {example}`", seconds)


def rows():
    yield from against_astra()
    yield from growth()
    yield from templates()
