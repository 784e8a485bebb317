"""Lines from sinograms and silhouettes that shapely draws."""

import numpy as np
import pytest
import shapely
from helpers import circle, picture

import bie
import bie_support as s
from bie import nodes as n

VIEWS = np.arange(0, 180, 6.0)
SHAPES = {
    "round": shapely.affinity.scale(circle(20, (6, -4)), 1.5, 0.9),
    "cornered": shapely.Polygon([(30, 0), (-12, 25), (-25, -20), (10, -22)]),
    "hollow": circle(30, (0, 3)) - circle(24, (0, 3)),
}


def projected(region, bins=96, size=1.0, fan=None, axis=None):
    """The length of each ray inside a region, averaged over three rays a bin."""
    middle = (bins - 1) / 2 if axis is None else axis
    places = ((np.arange(3 * bins) - 1) / 3 - middle)[:, None] * size
    across = np.stack([np.cos(np.radians(VIEWS)), np.sin(np.radians(VIEWS))], -1)[:, None]
    along, (source, detector) = across[..., ::-1] * (-1, 1), fan or (200, 400)
    ends = places * across + (detector - source) * along
    starts = places * across * (not fan) - source * along
    rays = shapely.linestrings(np.stack([starts, ends], -2))
    return shapely.length(rays & region).reshape(len(VIEWS), bins, 3).mean(axis=2)


def measured(sinogram, pixel_size=None, **settings):
    image = n.LoadImage(array=sinogram, pixel_size=pixel_size)
    return bie.evaluate(s.SinogramLines(image, VIEWS, **settings))


def errors(lines, region):
    return lines.h - s.outline_support(lines.angles, shapely.get_coordinates(region))


@pytest.mark.parametrize("shape", SHAPES)
def test_sinogram_edges_are_as_good_as_their_sigma_says(shape, random):
    clean = projected(SHAPES[shape])
    assert np.abs(errors(measured(clean), SHAPES[shape])).max() < 0.6
    for noise in 0.03, 0.1:
        lines = measured(random.normal(clean + 7, noise * clean.max()))
        scores = errors(lines, SHAPES[shape]) / lines.sigma
        assert 0.4 < np.sqrt(np.mean(scores**2)) < 1.4 and np.median(lines.sigma) < 25 * noise


def test_a_fan_beam_off_centre(random):
    clean = projected(SHAPES["round"], size=2.5, fan=(90, 200), axis=50.3)
    fan = {"source_distance": 90, "detector_distance": 200, "axis": 50.3}
    lines = measured(random.normal(clean, 0.2), 2.5, **fan)
    assert np.abs(errors(lines, SHAPES["round"])).max() < 0.5


def test_a_dark_shadow(random):
    shadow = random.normal(200 - 150 * (projected(SHAPES["cornered"]) > 0.5), 10)
    assert np.abs(errors(measured(shadow, kind="shadow"), SHAPES["cornered"])).max() < 0.8
    with pytest.raises(bie.BieError, match="darker than the air"):
        measured(shadow)


def test_spots_gaps_and_edges_off_the_detector(random):
    region = circle(20, (32, 0))
    sinogram = random.normal(projected(region), 0.3)
    sinogram[:, 9], sinogram[::3, 90], sinogram[12] = np.nan, 40, np.nan
    lines = measured(sinogram)
    truth = lines.h - errors(lines, region)
    assert np.isnan(lines.h[[0, 1, 12, 42]]).all() and np.isfinite(truth).sum() > 40
    assert np.nanmax(np.abs(errors(lines, region))) < 0.6


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({}, "Set 'angles'"),
        ({"angles": "0:90:6"}, "16 angles, but the sinogram has 30 views"),
        ({"angles": VIEWS, "source_distance": 5}, "both"),
        ({"angles": VIEWS}, "No view shows an edge"),
    ],
)
def test_a_sinogram_is_refused_with_the_cause(settings, reason, random):
    with pytest.raises(bie.BieError, match=reason):
        bie.evaluate(s.SinogramLines(random.normal(size=(30, 64)), **settings))


@pytest.mark.parametrize("contrast", [1, -3])
def test_a_silhouette(contrast):
    image = n.LoadImage(array=5 + contrast * picture(SHAPES["round"], 0.1), pixel_size=0.5)
    lines = bie.evaluate(s.SilhouetteLines(image))
    scores = errors(lines, shapely.affinity.scale(SHAPES["round"], 0.5, 0.5, origin=(0, 0)))
    assert np.abs(scores / lines.sigma).max() < 2 and lines.sigma.max() < 0.25


def test_a_silhouette_cut_by_the_frame():
    region = circle(20, (24, 0))
    lines = bie.evaluate(s.SilhouetteLines(picture(region, 0.05)))
    assert np.isnan(lines.h[lines.angles == 0]) and np.nanmax(np.abs(errors(lines, region))) < 0.5
