"""Projections against closed forms, in parallel and cone beams, through a shifted, tilted axis."""

from functools import partial

import numpy as np
import pytest
from scipy import integrate, sparse

import bie
from bie import nodes as n
from bie.core.image import Grid, Image
from bie.core.view import View
from bie.nodes.abel import Abel
from bie.numerics.integrals import ParallelIntegrals
from bie.numerics.rays import Mesh, Rays
from bie.numerics.revolution import Solid

X, Y, TILT = 0.07, 0.02, 7.0
HEIGHT = 0.25
BEAMS = {"parallel": (None, None), "cone": (4.0, 12.0)}


def setting(size, beam):
    """The nodes, and a point on each of 16 rays in every pixel with the ray's direction."""
    source, detector = BEAMS[beam]
    scale = detector / source if source else 1.0
    pixel = 2.6 * scale / size
    axis = n.Axis(n.PixelGrid(size, size + 1, pixel), tilt=TILT, x=X * scale, y=Y * scale)
    across, up = ((np.arange(0.5, 4 * k) / 4 - k / 2) * pixel / scale for k in (size, size + 1))
    places = (across - X + 1j * (-up[:, None] - Y)) * np.exp(-1j * np.radians(TILT))
    points = np.stack([places.real, places.imag, 0 * places.real])
    ways = points / (source or np.inf) + np.array([0, 0, 1])[:, None, None]
    return axis, n.Beam(source, detector), points, ways / np.linalg.norm(ways, axis=0)


def missed_by(points, ways):
    """The squared distance of each ray from the middle of the round objects."""
    offsets = points - np.array([0, HEIGHT, 0])[:, None, None]
    return np.sum(offsets**2, axis=0) - np.sum(offsets * ways, axis=0) ** 2


def ball(radius):
    return n.ToPolygon(n.Circle(x=0, y=HEIGHT, radius=radius), samples=200)


def chords(radius, squares):
    return 2 * np.sqrt(np.maximum(radius**2 - squares, 0))


def section(axis, beam, function):
    grid = View(bie.evaluate(axis), bie.evaluate(beam)).section()
    r, z = grid.coordinates()
    return Image(function(r**2 + (z - HEIGHT) ** 2), grid)


def sphere(axis, beam, points, ways):
    seen = bie.evaluate(n.SolidAbel(axis, beam, ball(0.8), density=3))
    return seen, 3 * chords(0.8, missed_by(points, ways))


def shell(axis, beam, points, ways):
    both, squares = n.ToPolygon(n.Combine([ball(0.8), ball(0.6)])), missed_by(points, ways)
    return bie.evaluate(n.SolidAbel(axis, beam, both)), chords(0.8, squares) - chords(0.6, squares)


def cone(axis, beam, points, ways):
    """Its radius is (0.8 - z) / 2 above a flat base at z = -0.6."""
    (x, z, _), (dx, dz, dy) = points, ways
    a, b = dx**2 + dy**2 - dz**2 / 4, x * dx + (0.8 - z) * dz / 4
    root = np.sqrt(np.maximum(b**2 - a * (x**2 - (0.8 - z) ** 2 / 4), 0))
    heights = z + dz * np.array([-b - root, -b + root]) / a
    spread = np.maximum(np.ptp(heights, axis=0), 1e-12)
    above_base = np.clip((heights.max(axis=0) + 0.6) / spread, 0, 1) * (heights.max(axis=0) < 0.8)
    triangle = n.Polygon(points=[(-0.7, -0.6), (0.7, -0.6), (0, 0.8)])
    return bie.evaluate(n.SolidAbel(axis, beam, triangle)), 2 * root / a * above_base


def gaussian(axis, beam, points, ways):
    density = section(axis, beam, lambda squares: np.exp(-16 * squares))
    seen = Abel.evaluate(bie.evaluate(axis), bie.evaluate(beam), density).value
    return seen, np.sqrt(np.pi) / 4 * np.exp(-16 * missed_by(points, ways))


def graded_sphere(axis, beam, points, ways):
    field = section(axis, beam, lambda squares: 1 - squares)
    values = (bie.evaluate(own) for own in (axis, beam, ball(0.8)))
    squares = missed_by(points, ways)
    lengths = chords(0.8, squares)
    seen = n.SolidAbel.evaluate(*values, field, 1.0, 0.0).value
    return seen, lengths * (1 - squares - lengths**2 / 12)


@pytest.mark.parametrize("beam", BEAMS)
@pytest.mark.parametrize(
    ("case", "finest", "gain"),
    [
        (sphere, 2e-3, 3),
        (shell, 4e-3, 3),
        (cone, 5e-3, 2),
        (graded_sphere, 2e-3, 3),
        (gaussian, 3e-4, 12),
    ],
)
def test_a_projection_converges_to_its_closed_form(case, finest, gain, beam):
    errors = []
    for size in (32, 128):
        seen, fine = case(*setting(size, beam))
        exact = fine.reshape(size + 1, 4, size, 4).mean((1, 3))
        errors.append(np.sqrt(np.mean((seen.data - exact) ** 2)) / exact.max())
    assert errors[1] < finest and errors[1] < errors[0] / gain


def test_a_radial_profile_is_the_same_at_every_height():
    radii = np.arange(0, 12, 0.05)
    profile = n.RadialProfile(0.05, np.exp(-(radii**2) / 9))
    axis = n.Axis(n.PixelGrid(41, 3, 0.5), tilt=0, x=0.25, y=0)
    seen = bie.evaluate(n.Abel(axis, density=profile))
    exact = 3 * np.sqrt(np.pi) * np.exp(-((seen.grid.coordinates()[0] - 0.25) ** 2) / 9)
    np.testing.assert_allclose(seen.data, exact.repeat(3, axis=0), atol=1e-3)


def test_a_solid_keeps_its_volume_wherever_the_axis_lies():
    ring = n.ToPolygon(n.Circle(x=9, y=2, radius=4), samples=100)
    for tilt in (0, 33, 90, -160):
        axis = n.Axis(n.PixelGrid(48, 45), tilt=tilt, x=1.3, y=-0.4)
        total = bie.evaluate(n.SolidAbel(axis, polygons=ring)).data.sum()
        assert total == pytest.approx(2 * np.pi**2 * 9 * 16, rel=2e-3)


def test_a_half_section_has_the_volume_of_what_the_image_shows():
    axis = n.Axis(n.PixelGrid(40, 12), tilt=0, x=0, y=0)
    half = n.HalfSection(axis, polygons=n.ToPolygon(n.Circle(x=0, y=0, radius=10), samples=100))
    exact = integrate.quad(lambda z: np.pi * (100 - z * z), -6, 6)[0]
    assert bie.evaluate(n.Volume(half)) == pytest.approx(exact, rel=1e-3)
    assert bie.evaluate(half).data[:, 0].min() == 0
    with pytest.raises(bie.BieError, match="cross the axis"):
        bie.evaluate(n.Volume(n.Circle(x=0, y=0, radius=10)))


def test_the_section_reaches_the_farther_edge_at_the_objects_scale():
    axis = bie.evaluate(n.Axis(n.PixelGrid(20, 7, 0.6), tilt=0, x=-1.5, y=0))
    assert View(axis, bie.evaluate(n.Beam(10, 30))).section() == Grid(
        (7, 13), pytest.approx((0.2, 0.2)), "", pytest.approx((1.2, 0))
    )


@pytest.mark.parametrize(
    ("distances", "complaint"),
    [((10, None), "both"), ((30, 10), "from the source"), ((0.5, 1), "reaches the source")],
)
def test_an_impossible_beam_is_refused(distances, complaint):
    axis = n.Axis(n.PixelGrid(8, 8), tilt=0, x=0, y=0)
    with pytest.raises(bie.BieError, match=complaint):
        bie.evaluate(n.SolidAbel(axis, n.Beam(*distances), ball(0.8)))


def test_a_wide_projection_is_as_exact_as_its_matrix():
    integrals = ParallelIntegrals(
        Rays(3, 300, 1.0, 1.0, 1.5, 0.0), Mesh(3, 390, 1.0, 1.0, 0.0, 1.0)
    )
    density, image = (np.random.default_rng(0).normal(size=(3, count)) for count in (390, 300))
    pushed, pulled = integrals.push(density.reshape(1, -1)), integrals.pull(image.reshape(1, -1))
    np.testing.assert_allclose(pushed.reshape(3, -1), density @ integrals.across, atol=1e-7)
    np.testing.assert_allclose(pulled.reshape(3, -1), image @ integrals.across.T, atol=1e-7)


@pytest.mark.parametrize("beam", BEAMS)
def test_sparse_and_dense_changes_of_a_solid_agree(beam):
    axis, beam, *_ = setting(80, beam)
    polygons = bie.evaluate(n.ToPolygon(n.Circle(x=0.1, y=HEIGHT, radius=0.8)))
    rays = View(bie.evaluate(axis), bie.evaluate(beam)).rays(0.9)
    edges = polygons.data, polygons.layout.neighbours[1], np.ones(len(polygons.data))
    solid = Solid(*edges, rays, Mesh(5, 4, 0.3, 0.3, 0.0, 0.6))
    by_points = partial(solid.push_points, np.random.default_rng(0).random(20))
    for push, size in (by_points, polygons.data.size), (solid.push_density, 20):
        batch = sparse.csr_array(np.maximum(np.random.default_rng(0).normal(-1, 1, (6, size)), 0))
        np.testing.assert_allclose(push(batch).toarray(), push(batch.toarray()), atol=1e-12)
        assert push(batch).nnz and push(batch[:0]).shape == (0, rays.rows * rays.columns)


def test_an_outline_left_of_the_axis_casts_no_shadow():
    axis = bie.evaluate(n.Axis(n.PixelGrid(12, 12), tilt=0, x=0, y=0))
    polygons = bie.evaluate(n.ToPolygon(n.Circle(x=-4, y=0, radius=2)))
    seen = n.SolidAbel.evaluate(axis, None, polygons, None, 1.0, 0.0)
    slopes = seen.by("polygons")
    assert not seen.value.data.any() and not slopes.pull(np.ones((1, 144))).any()
    assert not slopes.push(np.ones((1, polygons.data.size))).any()
