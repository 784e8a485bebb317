"""Interpolation by runs of pixels, against the cubic's own formula."""

import numpy as np
import pytest

from bie.numerics.affine import Affine


def weights(places, count):
    """For each place, the Catmull-Rom weight of each of `count` samples between two mirrors."""
    samples = np.arange(-6 * count, 6 * count)
    d = np.abs(places[..., None] - 0.5 - samples)
    cubic = np.where(d < 1, 1 - 2.5 * d**2 + 1.5 * d**3, (d < 2) * (1 - d) * (2 - d) ** 2 / 2)
    return cubic @ np.eye(count)[np.minimum(samples % (2 * count), (-1 - samples) % (2 * count))]


@pytest.mark.parametrize(("degrees", "scale"), [(0, 1), (1.5, 1), (-4, 1.03), (35, 1), (0, 0.4)])
def test_it_reads_and_spreads_across_every_edge(degrees, scale):
    c, s = scale * np.cos(np.radians(degrees)), scale * np.sin(np.radians(degrees))
    places, random = np.array([[c, -s, -3.5], [s, c, -52.3]]), np.random.default_rng(0)
    down, across = np.tensordot(places, [*np.indices((22, 110)), np.ones((22, 110))], 1)
    exact = np.einsum("rci,rcj->rcij", weights(down, 15), weights(across, 45)).reshape(-1, 15 * 45)
    affine = Affine(places, (15, 45), (22, 110))
    source, image = random.normal(size=(1, 15 * 45)), random.normal(size=(1, 22 * 110))
    np.testing.assert_allclose(affine.push(source), source @ exact.T, atol=1e-10)
    np.testing.assert_allclose(affine.pull(image), image @ exact, atol=1e-10)
