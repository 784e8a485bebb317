"""What every estimator owes any data."""

from functools import cache

import numpy as np
import pytest

import bie
import bie_support as s

METHODS = [
    s.intersection, s.closest, s.sicm, s.sic, s.sima, s.esic, s.closest_ellipse, s.joint_ellipse,
]  # fmt: skip
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.__name__)
EVEN = np.arange(0, 360, 12.0)


def shifted(angles, x, y):
    return x * np.cos(np.radians(angles)) + y * np.sin(np.radians(angles))


@cache
def lines(kind):
    random = np.random.default_rng(list(kind.encode()))
    angles = EVEN
    if kind == "uneven":
        angles = random.uniform(-360, 720, 40)
        angles[:4] = angles[-4:] + np.array([0, 360, 1e-7, 1e-3])
    sigma = random.uniform(0.02, 0.08, len(angles)) if kind == "uneven" else np.full(30, 0.05)
    h = s.outline_support(angles, random.normal(size=(8, 2))) + 0.3 + random.normal(0, sigma)
    unobserved = {"sparse": np.arange(len(h)) % 2 == 1, "limited": angles % 180 > 110}
    return angles, np.where(unobserved.get(kind, False), np.nan, h), sigma


@every_method
@pytest.mark.parametrize("kind", ["full", "sparse", "limited", "uneven"])
def test_estimates_are_consistent_and_commute_with_motions(method, kind):
    angles, h, sigma = lines(kind)
    plain = method(angles, h, sigma)
    assert s.is_consistent(angles, plain.h)
    far = shifted(angles, 1e6, -7e5)
    for turn, scale, shift in (0, 1, far), (0, 1e-6, 0), (0, 1e6, 0), (73.3, 1, 0):
        moved = method(angles + turn, scale * h + shift, scale * sigma)
        assert s.is_consistent(angles + turn, moved.h)
        assert (moved.h - shift) / scale == pytest.approx(plain.h, abs=1e-5)
        assert moved.vector.area / scale**2 == pytest.approx(plain.vector.area, rel=1e-5)
        assert moved.objective == pytest.approx(plain.objective, rel=1e-6, abs=1e-6)
        assert moved.unique == plain.unique


@every_method
def test_order_and_repeats(method, random):
    angles, h, sigma = lines("full")
    plain, order = method(angles, h, sigma), random.permutation(60)
    apart = 0.03 * (method is not s.intersection)  # which takes the inner of two
    twice = [np.append(angles, angles - 360), np.append(h + apart, h - apart), np.tile(sigma, 2)]
    found = method(twice[0][order], twice[1][order], np.sqrt(2) * twice[2][order])
    assert found.h == pytest.approx(np.tile(plain.h, 2)[order], abs=1e-6)
    assert found.objective == pytest.approx(plain.objective + 15 * (apart / 0.05) ** 2)


@every_method
def test_more_angles_are_unobserved_ones(method):
    angles, h, sigma = lines("sparse")
    whole, found = method(angles, h, sigma), method(angles[::2], h[::2], 0.05, at=angles)
    assert found.h == pytest.approx(whole.h[::2], abs=1e-6)
    assert found.vector.h == pytest.approx(whole.h, abs=1e-6)


@every_method
def test_lines_without_noise_are_kept(method):
    h = s.ellipse_support(EVEN, 0.7, 110, 3, (5, 2))
    assert method(EVEN, h).h == pytest.approx(h, abs=1e-5)


@every_method
@pytest.mark.parametrize("points", [[(2, 1)], [(2, 1), (0, 0)]], ids=["point", "segment"])
def test_objects_with_no_area(method, points):
    h = s.outline_support(EVEN, points)
    assert method(EVEN, h, 1e-4).h == pytest.approx(h, abs=1e-4)


@pytest.mark.parametrize("method", [s.closest_ellipse, s.joint_ellipse])
def test_an_ellipse_is_recovered_from_an_arc_of_views(method):
    angles = np.array([0, 20, 45, 70, 180, 200, 225, 250])
    ellipse = method(angles, s.ellipse_support(angles, 0.9, 135, 2, (4, -1)), 0.01).ellipse
    assert [*ellipse.centre, *ellipse[1:4]] == pytest.approx([4, -1, 2, 0.9, 135], abs=1e-5)
    assert s.outline_support(angles, ellipse.outline) == pytest.approx(
        s.ellipse_support(angles, 0.9, 135, 2, (4, -1)), abs=1e-3
    )


def test_joint_ellipse_lies_between_closest_and_the_closest_ellipse():
    data = lines("full")
    assert s.joint_ellipse(*data, alpha=1).h == pytest.approx(s.closest(*data).h)
    assert s.joint_ellipse(*data, alpha=1e-7).h == pytest.approx(
        s.closest_ellipse(*data).h, abs=1e-5
    )


@pytest.mark.parametrize("method", [s.sicm, s.sic, s.sima])
def test_tau_leads_from_closest_to_a_circle(method):
    data = lines("full")
    assert method(*data, tau=1e8).h == pytest.approx(s.closest(*data).h, abs=1e-5)
    assert method(*data, tau=1e-10).vector.decomposed().shape == pytest.approx(1, abs=1e-5)


def test_mirror_images_tie_for_the_closest_ellipse():
    assert not s.closest_ellipse(EVEN, np.cos(np.radians(6 * EVEN)) - 0.01, 1).unique


def test_a_segment_with_one_end_on_a_single_line_can_slide():
    angles = np.array([-80, -40, 0, 40, 80, 180])
    h = s.outline_support(angles, [(-1, 0), (1, 0)])
    assert not s.closest_ellipse(angles, h - 0.01 * (np.abs(angles) == 80), 0.01).unique


def test_ten_thousand_lines(random):
    angles = random.uniform(0, 360, 10_000)
    truth = s.ellipse_support(angles, 0.9, 45)
    found = s.sima(angles, random.normal(truth, 0.1))
    assert s.is_consistent(angles, found.h) and np.abs(found.h - truth).max() < 0.03


@pytest.mark.parametrize("count", [24, 400])
def test_noise_is_estimated_without_bias(count, random):
    angles = np.arange(count) * 360 / count
    truth = s.outline_support(angles, [(0, 0), (2, 0), (2.5, 1), (0, 2)]) + 0.2
    levels = [s.noise_level(angles, random.normal(truth, 0.05)) for _ in range(1200 // count + 2)]
    assert np.sqrt(np.mean(np.square(levels))) == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: s.closest([0, 180, 360], [1, 1, 1]), "Too few lines.*not 2"),
        (lambda: s.closest(EVEN, np.full(30, np.nan)), "Too few lines.*not 0"),
        (lambda: s.closest([], []), "Too few lines.*not 0"),
        (lambda: s.closest_ellipse([0, 90, 180, 270], [1] * 4), "Too few lines.*5 or more"),
        (lambda: s.sic(EVEN[:16], [1] * 16), "between 180° and 0°. That gap of 180°"),
        (lambda: s.sic(np.radians(EVEN), [1] * 30), "look like radians"),
        (lambda: s.sic(EVEN, [1] * 30, 0), "sigma must be positive, but is 0"),
        (lambda: s.sic(EVEN, [1] * 30, [1, -1] * 15), "is -1 at 12°"),
        (lambda: s.sic(EVEN, [1] * 30, 1e-12), "under a billionth"),
        (lambda: s.sima(EVEN, [1] * 30, 1, tau=0), "tau must be positive"),
        (lambda: s.esic(EVEN, [1] * 30, 1, eccentricity=1.2), "eccentricity must be from 0 to 1"),
        (lambda: s.joint_ellipse(EVEN, [1] * 30, 1, alpha=0), "alpha must be above 0"),
        (lambda: s.closest(EVEN, [1] * 29), "one number for each of 30"),
        (lambda: s.closest(EVEN, [np.inf] * 30), "h must be finite"),
        (lambda: s.closest(EVEN, ["one"] * 30), "h must be numbers"),
        (lambda: s.closest(np.arange(200_001), np.ones(200_001)), "over the limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, reason):
    with pytest.raises(bie.BieError, match=reason):
        call()
