import h5py
import numpy as np
import pytest
from helpers import circle
from scipy.io import savemat
from tomography.scenes import noisy, ray_lengths

import bie
from bie import nodes as n

ANGLES = np.arange(0, 180, 20.0)
DEPTH = noisy(0.03 * ray_lengths(circle(14, (5, -3)), ANGLES, 64), 0.002)
FLAT, DARK = 1000 + 100 * np.cos(np.arange(64)), 50 + np.arange(64) % 3.0
COUNTS = DARK + (FLAT - DARK) * np.exp(-DEPTH)
ABOUT = {
    "angles": ANGLES + 30,
    "distanceSourceOrigin": 400.0,
    "distanceSourceDetector": 500.0,
    "pixelSize": 0.05,
    "pixelSizePost": 0.2,
}


def scan_of(path, **settings):
    return bie.evaluate(n.Scan(n.LoadScan(file=path), **settings))


def exchange(path, theta=ANGLES, units="degrees"):
    with h5py.File(path, "w") as file:
        file["exchange/data"] = np.stack([0 * COUNTS + FLAT, COUNTS, COUNTS], axis=1)
        file["exchange/data_white"] = np.tile(FLAT, (4, 3, 1))
        file["exchange/data_dark"] = np.tile(DARK, (2, 3, 1))
        file["exchange/theta"] = theta
        file["exchange/theta"].attrs["units"] = units
    return path


def test_heltomo_brings_its_geometry_and_settings_outrank_it(tmp_path):
    savemat(path := tmp_path / "a.mat", {"CtDataLimited": {"sinogram": DEPTH, "parameters": ABOUT}})
    scan = scan_of(path)
    assert np.array_equal(scan.sinogram.data, DEPTH) and np.array_equal(scan.angles, ANGLES + 30)
    assert (scan.scanner.pitch, scan.vergence) == pytest.approx((0.16, 1 / 400))
    assert scan.sinogram.grid.unit == "mm"
    changed = scan_of(path, angles=ANGLES, source_distance=250)
    assert changed.magnification == 2 and changed.angles[0] == 0


def test_heltomo_as_matlab_7_3_saves_it(tmp_path):
    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["CtDataFull/sinogram"] = DEPTH.T
        for key, value in ABOUT.items():
            file[f"CtDataFull/parameters/{key}"] = np.atleast_2d(value)
    scan = scan_of(path)
    assert np.array_equal(scan.sinogram.data, DEPTH) and scan.magnification == 1.25


@pytest.mark.parametrize(("theta", "units"), [(ANGLES, "degrees"), (np.radians(ANGLES), "rad")])
def test_data_exchange_counts_are_corrected_and_logged(tmp_path, theta, units):
    scan = scan_of(exchange(tmp_path / "a.h5", theta, units))
    assert scan.sinogram.data == pytest.approx(DEPTH) and scan.angles == pytest.approx(ANGLES)


def test_counts_in_an_array_take_their_frames_or_else_their_outer_bins(tmp_path):
    frames = {"flat": tmp_path / "flat.npy", "dark": tmp_path / "dark.npy"}
    np.save(frames["flat"], np.tile(FLAT, (5, 1)))
    np.save(frames["dark"], DARK)
    assert bie.evaluate(n.LoadScan(array=COUNTS, **frames)).data == pytest.approx(DEPTH)
    bare = n.LoadScan(array=900 * np.exp(-DEPTH), values="counts")
    assert bie.evaluate(bare).data == pytest.approx(DEPTH, abs=0.003)


def test_stuck_bins_are_masked_but_clean_air_is_not():
    data = ray_lengths(circle(14, (5, -3)), ANGLES, 64)
    data[:, 30], data[:, 3] = 0, 50
    masked = np.isnan(bie.evaluate(n.LoadScan(array=data)).data)
    assert np.flatnonzero(masked.any(axis=0)).tolist() == [3, 30]


@pytest.mark.parametrize("angles", [np.arange(0, 180, 2), np.arange(0, 360, 30)])
def test_the_axis_is_found_on_a_wide_arc(angles):
    fine = ray_lengths(circle(14, (5, -3)) - circle(4, (8, 0)), angles, 80, rays=4)
    data = noisy((0.7 * fine[:, 10:74] + 0.3 * fine[:, 11:75]), 0.005)
    scan = bie.evaluate(n.Scan(n.LoadScan(array=data), angles))
    assert scan.data[0] == pytest.approx(39.5 - 10.3, abs=0.15)


def test_the_axis_stays_in_the_middle_unless_the_data_show_otherwise():
    for views in slice(None), slice(4):
        assert bie.evaluate(n.Scan(n.LoadScan(array=DEPTH[views]), ANGLES[views])).data[0] == 31.5


def test_perspective_is_not_taken_for_a_shift_of_the_axis():
    angles, beam = [0, 50, 100, 150], {"source_distance": 60, "detector_distance": 90}
    data = n.LoadScan(
        array=ray_lengths(circle(9, (8, 6)) | circle(7, (-9, -6)), angles, 96, **beam)
    )
    assert bie.evaluate(n.Scan(data, angles, **beam)).data[0] == 47.5


def test_noise_that_grows_with_depth_is_followed():
    depth = 0.08 * ray_lengths(circle(40), [0], 120).repeat(200, axis=0) / 2
    data = -np.log(np.random.default_rng(0).poisson(1e4 * np.exp(-depth)) / 1e4)
    sigma = bie.evaluate(n.ScanNoise(n.LoadScan(array=data))).data.mean(axis=0)
    assert sigma[[5, 60]] == pytest.approx(0.01 * np.exp(depth[0, [5, 60]] / 2), rel=0.15)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (DEPTH[:1], {"scan.angles": "10"}, "along one line"),
        (DEPTH, {}, "Set 'angles'"),
        (DEPTH, {"scan.angles": "0,10"}, "2 angles for 9 views"),
        (DEPTH.T, {"scan.angles": ANGLES}, "transposed"),
        (DEPTH, {"scan.angles": np.radians(ANGLES)}, "radians"),
        (COUNTS, {"scan.angles": ANGLES}, "values to counts"),
        (0 * DEPTH, {"scan.angles": ANGLES}, "flat"),
        (noisy(1 + 0 * DEPTH), {"scan.angles": ANGLES}, "No view shows"),
        (np.nan * DEPTH, {"scan.angles": ANGLES}, "no usable values"),
        (DEPTH, {"scan.angles": ANGLES, "scan.source_distance": 90}, "both"),
        (DEPTH, {"scan.angles": ANGLES, "scan.centre": 70}, "bins are 0 to 63"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, settings, message):
    with pytest.raises(bie.BieError, match=message):
        bie.run("tomography", {"data.array": data, **settings})


def test_bad_files_are_refused_with_their_cause(tmp_path):
    savemat(tmp_path / "other.mat", {"x": DEPTH, "y": DEPTH})
    (tmp_path / "cut.h5").write_bytes(exchange(tmp_path / "a.h5").read_bytes()[:900])
    for name, message in ("other.mat", "Set dataset"), ("cut.h5", "damaged"):
        with pytest.raises(bie.BieError, match=f"{name}.*{message}"):
            scan_of(tmp_path / name)
    with pytest.raises(bie.BieError, match="3 row"):
        bie.evaluate(n.LoadScan(file=tmp_path / "a.h5", row=3))
