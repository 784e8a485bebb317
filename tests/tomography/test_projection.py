import numpy as np
import pytest
import shapely
from helpers import assert_sound, assert_survives_saving, circle, clipped_coverage
from scipy import sparse
from tomography.samples import uses
from tomography.scenes import FAN, ray_lengths

import bie
from bie import catalog
from bie import nodes as n
from bie.core.curves import Polygons
from bie.core.image import Grid, Image
from bie.numerics.gram import gram
from bie.testing import check_node

KINDS = [kind for id, kind in catalog.node_types().items() if id.startswith("tomography.")]
PART = shapely.box(-20, -12, 15, 18) - circle(6, (4, 5))
ANGLES = [0, 17, 45, 90, 133, 250]


@pytest.fixture(scope="module")
def sampled():
    return bie.build(*uses())


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.id)
def test_each_node_is_sound(kind, sampled):
    assert_sound(kind, sampled)


def test_the_nodes_survive_saving(sampled, tmp_path):
    assert_survives_saving(sampled, tmp_path)


def polygons(region):
    return Polygons.of([np.array(ring.coords)[:-1] for ring in shapely.get_rings(region)])


def blank(angles=ANGLES, bins=96, beam=None, **settings):
    return bie.evaluate(n.Scan(n.BlankScan(angles, bins, **beam or {}), **settings))


def projected(region, scan):
    return n.ProjectOutlines.evaluate(polygons(region), scan, 1.0, 0.0).value.data


def test_a_bin_holds_the_area_of_its_strip():
    strips = shapely.box(np.arange(-48, 48), -99, np.arange(-47, 49), 99)
    turned = [shapely.affinity.rotate(PART, -angle, (0, 0)) for angle in ANGLES]
    areas = [shapely.area(shapely.intersection(strips, own)) for own in turned]
    assert projected(PART, blank()) == pytest.approx(np.array(areas), abs=1e-9)


def test_a_fan_agrees_with_rays_cut_one_by_one():
    expected = ray_lengths(PART, ANGLES, 96, rays=16, **FAN)
    assert np.sqrt(np.mean((projected(PART, blank(beam=FAN)) - expected) ** 2)) < 0.03


def test_centre_and_offset_move_the_detector_and_turn_the_scan():
    moved = projected(PART, blank(np.subtract(ANGLES, 5), beam=FAN, centre=50.5, offset=5))
    assert moved[:, 3:] == pytest.approx(projected(PART, blank(beam=FAN))[:, :-3], abs=1e-9)


def test_derivatives_hold_for_edges_along_the_rays_and_off_the_detector():
    box = polygons(shapely.box(-5.3, -4.6, 30.2, 6.4))
    arguments = {"polygons": box, "scan": blank([0, 90, 30], 20), "density": 1.0, "smoothing": 0.0}
    assert "polygons" in check_node(n.ProjectOutlines, arguments)


@pytest.mark.parametrize("beam", [None, FAN])
def test_pixels_project_like_the_outline_that_they_sample(beam):
    coverage = clipped_coverage(PART, (90, 100), (0.5, 0.5))
    image, scan = bie.evaluate(n.LoadImage(array=coverage, pixel_size=0.5)), blank(beam=beam)
    found, exact = n.ProjectImage.evaluate(image, scan, 0.0).value.data, projected(PART, scan)
    assert np.linalg.norm(found - exact) < 0.005 * np.linalg.norm(exact)


@pytest.mark.parametrize("beam", [None, FAN])
@pytest.mark.parametrize("spacing", [(4.0, 2.5), (0.3, 0.4)])
def test_a_full_frame_projects_like_its_rectangle_whatever_its_pixels(beam, spacing):
    grid = Grid((round(20 / spacing[1]), round(36 / spacing[0])), spacing, "", (3.0, -2.0))
    scan, frame = blank(beam=beam), shapely.box(-15, -12, 21, 8)
    found = n.ProjectImage.evaluate(Image(np.ones(grid.shape), grid), scan, 0.0).value.data
    exact = projected(frame, scan)
    assert found.sum(axis=1) == pytest.approx(exact.sum(axis=1), rel=1e-3)
    assert np.linalg.norm(found - exact) < 0.05 * np.linalg.norm(exact)


def test_points_moved_one_at_a_time_project_as_any_moves_do(random):
    outline, scan = polygons(circle(15, (2, 3))), blank(beam=FAN)
    by_points = n.ProjectOutlines.evaluate(outline, scan, 0.7, 0.0).by("polygons")
    moves = sparse.block_diag([[way] for way in random.normal(size=outline.data.shape)], "csr")
    moves = sparse.csr_array(moves)[[5, 0, 5, 9]]
    sinogram = random.normal(size=(1, 6 * 96))
    assert by_points.push(moves) @ sinogram.T == pytest.approx(moves @ by_points.pull(sinogram).T)


@pytest.mark.parametrize("density", [0.1, 0.6])
def test_the_curvature_of_crowded_rays_is_the_plain_product(density, random):
    rows = sparse.random_array((200, 300), density=density, rng=random, format="csr")
    assert gram([[rows]], [200], 2.0) == pytest.approx(2 * (rows @ rows.T).toarray())


@pytest.mark.parametrize(
    ("angles", "beam"),
    [("0:179:1", None), ("0:360:2", None), ("0:358:2", FAN), ("-100:130:1", FAN)],
)
def test_back_projection_gives_the_attenuation(angles, beam):
    views = blank(angles, beam=beam)
    data = n.LoadScan(array=0.5 * projected(PART, views) + 0.1)
    image = bie.evaluate(n.BackProjection(n.Scan(data, angles, **beam or {}), filter="hann"))
    for region, level in (PART.buffer(-3), 0.5), (circle(3, (4, 5)), 0):
        inside = shapely.contains_xy(region, *image.grid.coordinates())
        assert np.abs(image.data[inside] - level).max() < 0.02


def test_binning_keeps_the_views_and_the_geometry():
    scan = blank(bins=95, beam=FAN, centre=44.0)
    sinogram = n.ProjectOutlines.evaluate(polygons(PART), scan, 1.0, 0.0).value
    assert sinogram.binned(4).data.shape == (6, 24)
    assert projected(PART, scan.binned(4)) == pytest.approx(sinogram.binned(4).data, abs=0.1)


def test_the_drawing_puts_source_and_detector_where_the_convention_does():
    (plot,) = blank([90, 100], beam=FAN).panels("scan")
    places = {line.label: (line.x[0], line.y[0]) for line in plot.lines}
    assert places["first source"] == pytest.approx((150, 0), abs=1e-9)
    assert places["its bin 0"] == pytest.approx((-50, -48))
