import numpy as np
import pytest
from scipy import ndimage

from bie.numerics import detect, residuals


@pytest.mark.parametrize("width", [0.5, 2], ids=["sharp", "binned"])
@pytest.mark.parametrize("correlation", [0, 1])
def test_a_ring_picks_up_the_variance_that_the_noises_covariance_gives(width, correlation, random):
    ring = np.exp(-(((np.hypot(*np.mgrid[-200:200, -200:200]) - 170) / width) ** 2) / 2)
    noise = ndimage.gaussian_filter(random.normal(size=ring.shape), correlation)
    expected = np.sum(ndimage.gaussian_filter(ring, correlation) ** 2) / np.sum(ring**2)
    assert residuals.variance_picked_up(ring, noise)[0] == pytest.approx(expected, rel=0.15)


def test_noise_is_no_more_significant_at_the_frame(random):
    scores = detect.significance(random.normal(size=(40, 5000)), 2.0)
    assert scores[20].std() == pytest.approx(1, abs=0.1) and scores[0].std() < 1


def test_wide_smoothing_on_a_halved_image_is_still_that_gaussian():
    image = 1.0 * (np.hypot(*np.mgrid[-75:76, -60:90]) < 30)
    expected = ndimage.gaussian_filter(image, 14)
    np.testing.assert_allclose(detect.smoothed(image, 14), expected, atol=3e-3)
