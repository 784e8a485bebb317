"""The `abel` and `radiograph` templates on data made from closed forms."""

import json

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import bie
from bie.cli import main

ROWS, COLUMNS, AXIS = 81, 110, 51.3


def blobs(noise=0.02, seed=0):
    """Line integrals in pixels of a blob and a hollow shell, and their density."""
    z = np.arange(40.0, -41, -1)[:, None]

    def parts(x):
        return [
            (weight, width, np.exp(-(x**2 + (z - height) ** 2) / width**2))
            for weight, width, height in ((1, 7, 18), (2, 16, -8), (-1.6, 11, -8))
        ]

    image = sum(w * np.sqrt(np.pi) * a * own for w, a, own in parts(np.arange(COLUMNS) - AXIS))
    density = sum(w * own for w, _, own in parts(np.arange(58.0)))
    return np.random.default_rng(seed).normal(image, noise * image.max()), density


def rms(difference):
    return np.sqrt(np.mean(difference**2))


def test_abel_writes_the_density_in_physical_units(tmp_path):
    image, density = blobs()
    np.savetxt(tmp_path / "image.txt.gz", image)
    settings = ["--set", f"data.file={tmp_path}/image.txt.gz", "--set", "data.pixel_size=0.25"]
    assert main(["run", "abel", *settings, "--out", str(tmp_path)]) == 0
    found = tifffile.imread(tmp_path / "density.tif")
    assert found.dtype == np.float32 and rms(found / 4 - density) < 0.006
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["quantities"]["axis.column"]["value"] == pytest.approx(AXIS, abs=0.05)
    assert summary["fit"]["reduced_chi2"] == pytest.approx(1, abs=0.1)
    np.testing.assert_allclose(bie.run(tmp_path / "fitted.bie")["map"].data, found, atol=1e-5)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_abel_smooths_as_the_noise_demands(noise):
    image, density = blobs(noise)
    result = bie.run("abel", {"data.array": image})
    assert result.converged and rms(result["map"].data - density) < 0.002 + 0.2 * noise


def test_abel_can_keep_the_density_from_being_negative():
    image, density = blobs(0.1)
    free, bounded = (
        bie.run("abel", {"data.array": image, **own})["map"].data
        for own in ({}, {"density.lower": 0})
    )
    assert free.min() < 0 == bounded.min() and rms(bounded - density) < rms(free - density)


def test_abel_uses_the_half_that_is_asked_for_and_skips_gaps():
    image, density = blobs(0.005)
    image[:, 52:] *= 1.2
    image[40:43, 30:34] = np.nan
    for side, factor in ("left", 1.0), ("both", 1.1), ("right", 1.2):
        result = bie.run("abel", {"data.array": image, "axis.x": AXIS - 54.5, "halves.use": side})
        assert result["map"].data[:, 3:].sum() == pytest.approx(
            factor * density[:, 3:].sum(), rel=0.02
        )


def test_abel_inverts_a_single_profile(tmp_path):
    image, density = blobs(0.005)
    np.save(tmp_path / "row.npy", image[48])
    assert (
        rms(bie.run("abel", {"data.file": tmp_path / "row.npy"})["map"].data - density[48]) < 0.02
    )


def hollow_ball(source=np.inf, scatter=0.0):
    """Counts behind a shell of radii 30 and 17 and attenuation 0.02, in pixels at the object."""
    v, u = np.mgrid[47.875:-48:-0.25, -55.875:56:0.25]
    u -= 4.4
    squares = u**2 + (v - 5) ** 2
    squares -= ((u**2 + v * (v - 5)) / source) ** 2 / (1 + (u**2 + v**2) / source**2)
    path = 2 * (np.sqrt(np.maximum(900 - squares, 0)) - np.sqrt(np.maximum(289 - squares, 0)))
    passed = ndimage.gaussian_filter(np.exp(-0.02 * path), 4).reshape(96, 4, 112, 4).mean((1, 3))
    passed += scatter * (ndimage.gaussian_filter(passed, 11) - passed)
    return np.random.default_rng(0).poisson(20_000 * passed)


def test_radiograph_finds_a_shell_in_a_cone_beam_through_scatter(tmp_path):
    geometry = {"data.pixel_size": 0.3, "beam.source_distance": 15, "beam.detector_distance": 45}
    result = bie.run("radiograph", {"data.array": hollow_ball(150, 0.1), **geometry}, out=tmp_path)
    assert result.converged and result.fit.last.reduced_chi2 == pytest.approx(1, abs=0.1)
    table = np.genfromtxt(tmp_path / "outlines.csv", delimiter=",", names=True)
    for outline, radius in enumerate((3.0, 1.7)):
        own = table[(table["outline"] == outline) & (table["x"] > 0.1)]
        assert rms(np.hypot(own["x"], own["y"] - 0.5) - radius) < 0.01
        assert own["column"].max() == pytest.approx(59.9 + 10 * radius, abs=0.2)
    assert table["x"].min() == 0 == result.quantities["axis.tilt"]
    assert result["volume"] == pytest.approx(4 / 3 * np.pi * (27 - 1.7**3), rel=0.01)
    assert result.quantities["blur"] == pytest.approx(0.3, rel=0.1)
    assert result["scatter.shares"].data.sum() == pytest.approx(0.1, abs=0.02)
    density = tifffile.imread(tmp_path / "density.tif")
    assert density.shape == (96, 60) and not density[42, :15].any() and not density[:, 32:].any()
    np.testing.assert_allclose(density[42, 19:29], 0.2, rtol=0.02)
    assert bie.run(tmp_path / "fitted.bie")["volume"] == result["volume"]


def test_a_halo_that_is_no_blur_does_not_bend_the_density():
    x = np.arange(160) - 80.3
    rod, sleeve = (2 * np.sqrt(np.maximum(radius**2 - x**2, 0)) for radius in (30, 48))
    passed = np.exp(-0.01 * rod - 0.0006 * (sleeve - rod)) + np.zeros((120, 1))
    counts = np.random.default_rng(0).poisson(100_000 * ndimage.gaussian_filter(passed, 0.8))
    np.testing.assert_allclose(
        bie.run("radiograph", {"data.array": counts})["map"].data[60, :27], 0.01, rtol=0.02
    )


def test_radiograph_refuses_line_integrals():
    with pytest.raises(bie.BieError, match="abel template"):
        bie.run("radiograph", {"data.array": -np.log(hollow_ball() / 21_000)})


def test_radiograph_starts_from_a_rough_half_section(tmp_path):
    angles = np.radians(np.arange(-90, 91, 30))
    rows = [
        f"{k},{radius * np.cos(angle):.2f},{5 + radius * np.sin(angle):.2f}"
        for k, radius in enumerate((33, 15))
        for angle in angles
    ]
    (tmp_path / "start.csv").write_text("\n".join(["outline,x,y", *rows]))
    result = bie.run(
        "radiograph", {"data.array": hollow_ball(), "start.file": tmp_path / "start.csv"}
    )
    assert result["volume"] == pytest.approx(4 / 3 * np.pi * (30**3 - 17**3), rel=0.01)


def test_abel_refuses_a_half_image_until_it_is_given_the_axis():
    image, density = blobs()
    half = image[:, 51:]
    with pytest.raises(bie.BieError, match="half image"):
        bie.run("abel", {"data.array": half})
    result = bie.run("abel", {"data.array": half, "axis.x": -28.7, "axis.tilt": 0})
    assert rms(result["map"].data - density) < 0.01


def test_abel_is_not_thrown_by_hot_pixels_or_an_object_wider_than_the_frame():
    image, density = blobs()
    image[[5, 30, 61], [40, 58, 47]] = 2000
    result = bie.run("abel", {"data.array": image[:, 30:74]})
    assert (
        result.fit.last.reduced_chi2 < 1.2
        and rms(result["map"].data[:, :18] - density[:, :18]) < 0.015
    )


def test_abel_keeps_sparse_counts():
    image, density = blobs(0)
    counts = np.random.default_rng(0).poisson(image / 30)
    found, radii = bie.run("abel", {"data.array": counts})["map"].data[:, :40], np.arange(40)
    assert 30 * np.sum(found * radii) == pytest.approx(np.sum(density[:, :40] * radii), rel=0.1)


def test_a_fit_that_keeps_no_huge_array_finds_the_same(monkeypatch):
    def run():
        result = bie.run("radiograph", {"data.array": hollow_ball()[::2, ::2]})
        return result.quantities["mass"], result.fit.last.evaluations

    kept, evaluations = run()
    monkeypatch.setattr("bie.core.linear._MOST_KEPT", 100)
    monkeypatch.setattr("bie.inference.posterior._HUGE", 100)
    monkeypatch.setattr("bie.graph.scheduler._HUGE", 110_000)
    remade, more_evaluations = run()
    assert (remade, remade.sd) == pytest.approx((kept, kept.sd), rel=1e-9)
    assert evaluations < more_evaluations < 2 * evaluations
