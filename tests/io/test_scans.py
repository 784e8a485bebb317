"""HelTomo and Data Exchange files as different programs and people save them."""

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import bie
from bie.io.scans import read_scan

VALUES, ANGLES = np.arange(60.0).reshape(3, 20), np.array([0.0, 50, 100])
ABOUT = {"angles": ANGLES, "distanceSourceOrigin": 400, "pixelSize": 0.05, "binningPost": 4}


def heltomo(sinogram=VALUES, **about):
    return {"CtDataFull": {"sinogram": sinogram, "parameters": ABOUT | about}}


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        (heltomo(), {"do_compression": True, "oned_as": "column"}),
        (heltomo(VALUES.astype("f4"), angles=ANGLES.astype("i2")), {}),
        (heltomo(np.asfortranarray(VALUES.astype(">u2")), binningPost=np.uint8(4)), {}),
        (heltomo(pixelSizePost=[], distanceSourceDetector=[], distanceUnit=""), {}),
        (heltomo(note=np.array(["a", 1], object)) | {"preview": np.eye(9), "who": "me"}, {}),
    ],
)
def test_heltomo(tmp_path, variables, options):
    savemat(path := tmp_path / "A.MAT", variables, appendmat=False, **options)
    found = read_scan(path)
    assert np.array_equal(found.values, VALUES) and np.array_equal(found.setup.angles, ANGLES)
    assert (found.size, found.unit, found.setup.source_distance) == (0.2, "mm", 400)


def test_heltomo_7_3_with_text_cells_and_empty_fields(tmp_path):
    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["scan/sinogram"], file["#refs#/a"] = VALUES.T, np.eye(2)
        about = file.create_group("scan/parameters")
        about.update({key: np.atleast_2d(own) for key, own in ABOUT.items()})
        about["distanceUnit"] = np.array([[ord(letter)] for letter in "um"], "u2")
        about["distanceUnit"].attrs["MATLAB_class"] = np.bytes_("char")
        about["pixelSizePost"] = np.zeros(2, "u8")
        about["pixelSizePost"].attrs["MATLAB_empty"] = 1
        about["notes"] = np.array([[file["#refs#/a"].ref]], h5py.ref_dtype)
    found = read_scan(path)
    assert np.array_equal(found.values, VALUES) and (found.size, found.unit) == (0.2, "um")


@pytest.mark.parametrize(
    "change",
    [
        lambda group: None,
        lambda group: group["theta"].attrs.update(units=[b"Degrees"]),
        lambda group: group["theta"].write_direct(np.radians(ANGLES)),
        lambda group: group.update(data_dark=np.zeros((0, 2, 20))),
        lambda group: group.update(title="tooth", data_dark=h5py.Empty("f4")),
    ],
)
@pytest.mark.parametrize("axes", ["theta:y:x", "y:theta:x"])
def test_data_exchange(tmp_path, change, axes):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        stack = np.stack([0 * VALUES, VALUES], axis=int(axes[0] == "t")).astype(">u2")
        file.create_dataset("exchange/data", data=stack, compression="gzip").attrs["axes"] = axes
        file["exchange/data_white"], file["exchange/theta"] = np.full((2, 20), 99), ANGLES
        change(file["exchange"])
    found = read_scan(path)
    assert np.array_equal(found.values, VALUES) and found.setup.angles == pytest.approx(ANGLES)
    assert (found.flat == 99).all() and found.dark is None


def test_a_length_that_is_none_is_named(tmp_path):
    for value in -1, "far", [1, 2]:
        savemat(path := tmp_path / "a.mat", heltomo(distanceSourceOrigin=value))
        with pytest.raises(bie.BieError, match=r"distanceSourceOrigin is .*, not a length"):
            read_scan(path)
