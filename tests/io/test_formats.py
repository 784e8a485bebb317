"""One asymmetric scene, saved by each format's own library."""

import bz2
import gzip
import struct
import sys
import zipfile
import zlib

import h5py
import numpy as np
import openpyxl
import PIL.Image
import pydicom
import pytest
import shapely
import tifffile
from astropy.io import fits
from helpers import boundary_error, circle, picture
from scipy.io import savemat

import bie
from bie import nodes as n
from bie import templates
from bie.io.images import read_image

TRUTH = circle(13, (12, 8)) | circle(9, (0, 2))
SCENE = np.round(60 + 120 * picture(TRUTH, 0.03)).astype("u1")
STACK = np.stack([SCENE // 2, SCENE, SCENE // 3, SCENE // 4, SCENE // 5])


def dicom(path, pixels, **tags):
    about = pydicom.Dataset()
    about.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    about.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize)
    about.update(tags)
    about.save_as(path, enforce_file_format=True)


def hdf5(path, arrays, **options):
    with h5py.File(path, "w", **options) as file:
        file.update(arrays)


def matlab_73(path, arrays):
    hdf5(path, {name: own.T for name, own in arrays.items()}, userblock_size=512)


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows.tolist():
        book.active.append(row)
    book.save(path)


def text(rows, delimiter):
    return "\n".join(delimiter.join(map(str, row)) for row in rows).encode()


WRITERS = {
    "a.tif": lambda p: tifffile.imwrite(p, SCENE.astype("i4"), compression="zlib"),
    "a.png": lambda p: PIL.Image.fromarray(SCENE).save(p),
    "a.bmp": lambda p: PIL.Image.fromarray(SCENE).convert("RGB").save(p),
    "a.npy": lambda p: np.save(p, SCENE[None]),
    "a.npz": lambda p: np.savez_compressed(p, scene=SCENE, times=np.arange(5)),
    "a.mat": lambda p: savemat(p, {"shot": {"scene": SCENE, "gain": 2, "by": "me"}}),
    "b.mat": lambda p: matlab_73(p, {"scene": SCENE}),
    "a.h5": lambda p: hdf5(p, {"entry/scene": SCENE, "entry/title": "x", "time": np.ones(9)}),
    "a.dcm": lambda p: dicom(p, SCENE.astype("u2") * 2 + 14, RescaleSlope=0.5, RescaleIntercept=-7),
    "IM0001": lambda p: dicom(p, SCENE),
    "a.fits": lambda p: fits.writeto(p, SCENE.astype("u2")),
    "a.fits.gz": lambda p: fits.writeto(p, SCENE.astype("f4")),
    "a.fz": lambda p: fits.CompImageHDU(SCENE.astype("i2")).writeto(p),
    "a.csv": lambda p: p.write_bytes(text(SCENE, ";")),
    "a.txt.gz": lambda p: p.write_bytes(gzip.compress(text(SCENE, "\t"))),
    "a.txt.bz2": lambda p: p.write_bytes(bz2.compress(text(SCENE, " "))),
    "a.xlsx": lambda p: workbook(p, SCENE),
}


def load(path, **settings):
    return bie.evaluate(n.LoadImage(path, **settings))


@pytest.fixture(scope="module")
def outline():
    (found,) = bie.run("segment", {"data.array": SCENE}).outlines
    assert boundary_error([found], TRUTH) < 0.1
    return found


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_pixels(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    image = load(path)
    assert np.array_equal(image.data, SCENE) and image.grid == load(None, array=SCENE).grid
    assert image.data.flags.c_contiguous and image.data.dtype == float


@pytest.mark.parametrize("name", ["b.mat", "a.dcm", "a.fz"])
def test_and_so_the_same_outline(tmp_path, name, outline):
    WRITERS[name](path := tmp_path / name)
    assert np.array_equal(bie.run("segment", {"data.file": path}).outlines[0], outline)


def test_jpeg_gives_nearly_the_same_outline(tmp_path, outline):
    PIL.Image.fromarray(SCENE).save(path := tmp_path / "a.jpg", quality=95)
    found = bie.run("segment", {"data.file": path}).outlines
    assert boundary_error(found, shapely.Polygon(outline)) < 0.05


@pytest.mark.parametrize("name", sorted(set(WRITERS) - {"a.csv"}))
def test_a_file_cut_short_is_refused_by_name(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    whole = path.read_bytes()
    for share in 0, 0.02, 0.3, 0.6:
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(bie.BieError, match=f"^image: Cannot read [^:]*{name}: [^\n]*$"):
            load(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.tif", lambda p: tifffile.imwrite(p, STACK, imagej=True)),
        ("huge.tif", lambda p: tifffile.imwrite(p, STACK, imagej=True, truncate=True)),
        ("a.npy", lambda p: np.save(p, STACK)),
        ("a.mat", lambda p: savemat(p, {"a": np.moveaxis(STACK, 0, 2)})),
        ("b.mat", lambda p: matlab_73(p, {"a": np.moveaxis(STACK, 0, 2)})),
        ("a.h5", lambda p: hdf5(p, {"a": STACK[:, None]})),
        ("a.dcm", lambda p: dicom(p, STACK)),
        ("a.fits", lambda p: fits.writeto(p, STACK)),
    ],
)
def test_a_stack_asks_for_its_frame(tmp_path, name, write):
    write(path := tmp_path / name)
    with pytest.raises(bie.BieError, match="Set frame to a number from 0 to 4"):
        load(path)
    assert np.array_equal(load(path, frame=1).data, SCENE)
    assert load(path, stack="mean").data == pytest.approx(STACK.mean(axis=0))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npz", lambda p, arrays: np.savez(p, **arrays)),
        ("a.mat", savemat),
        ("b.mat", matlab_73),
        ("a.h5", hdf5),
        (
            "a.fits",
            lambda p, arrays: fits.HDUList(
                [fits.PrimaryHDU(), *(fits.ImageHDU(a, name=k) for k, a in arrays.items())]
            ).writeto(p),
        ),
    ],
)
def test_several_arrays_are_listed(tmp_path, name, write):
    write(path := tmp_path / name, {"dark": SCENE[:9], "shot": SCENE})
    with pytest.raises(bie.BieError, match=r"(?i)dataset to one of: dark \(9 × 80\), shot \(64"):
        load(path)
    with pytest.raises(bie.BieError, match="no dataset 'flat'"):
        load(path, dataset="flat")
    assert np.array_equal(load(path, dataset="shot").data, SCENE)


def test_a_hyperstack_says_how_its_frames_lie(tmp_path):
    movie = np.stack([STACK, STACK // 2], axis=1)
    tifffile.imwrite(path := tmp_path / "a.tif", movie, imagej=True, metadata={"axes": "TCYX"})
    with pytest.raises(bie.BieError, match=r"10 image.*5 time × 2 channel, the last fastest"):
        load(path)
    assert np.array_equal(load(path, frame=3).data, SCENE // 2)


def test_calibrations(tmp_path):
    dicom(tmp_path / "ct.dcm", SCENE, PixelSpacing=[0.5, 0.25], PixelPaddingValue=60)
    dicom(tmp_path / "dx.dcm", SCENE, PixelSpacing=[0.1, 0.1], ImagerPixelSpacing=[0.2, 0.2])
    cards = {"CTYPE1": "RA---TAN", "CD1_1": -3e-4, "CD2_1": 4e-4, "CD1_2": 4e-4, "CD2_2": 3e-4}
    fits.writeto(tmp_path / "sky.fits", SCENE, fits.Header(cards))
    with h5py.File(tmp_path / "fiji.h5", "w") as file:
        file.create_dataset("t0", data=SCENE).attrs["element_size_um"] = [9, 2, 3]
    for name, spacing, unit in [
        ("ct.dcm", (0.25, 0.5), "mm"),
        ("dx.dcm", (0.2, 0.2), "mm"),
        ("sky.fits", (5e-4, 5e-4), "deg"),
        ("fiji.h5", (3, 2), "µm"),
    ]:
        grid = load(tmp_path / name).grid
        assert (grid.spacing, grid.unit) == (pytest.approx(spacing), unit)
    assert np.array_equal(np.isnan(load(tmp_path / "ct.dcm").data), SCENE == 60)


def test_a_header_that_claims_a_huge_size_is_refused_unread(tmp_path):
    side = 60_000
    with (tmp_path / "a.npy").open("wb") as file:
        about = {"descr": "<f8", "fortran_order": False, "shape": (side, side)}
        np.lib.format.write_array_header_1_0(file, about)
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.write(tmp_path / "a.npy", "a.npy")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", (side, side), "f8", chunks=True)
    dicom(tmp_path / "a.dcm", SCENE, Rows=side, Columns=side)
    header = fits.PrimaryHDU(SCENE).header
    header["NAXIS1"] = header["NAXIS2"] = side
    header.tofile(tmp_path / "a.fits")
    WRITERS["a.png"](png := tmp_path / "a.png")
    chunk = b"IHDR" + struct.pack(">II", side, side) + (whole := png.read_bytes())[24:29]
    png.write_bytes(whole[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + whole[33:])
    savemat(mat := tmp_path / "a.mat", {"a": SCENE})
    mat.write_bytes(
        mat.read_bytes().replace(struct.pack("=ii", 64, 80), struct.pack("=i", side) * 2)
    )
    for path in tmp_path.iterdir():
        with pytest.raises(bie.BieError, match="over the limit"):
            load(path)


def test_damage_to_a_matlab_file_never_crashes(tmp_path):
    """SciPy alone crashes the interpreter on dozens of these."""
    notes = np.array([1j, "me"], object)
    savemat(path := tmp_path / "a.mat", {"shot": {"notes": notes, "scene": np.eye(2)}})
    whole, refused = path.read_bytes(), 0
    assert np.array_equal(read_image(path).data, np.eye(2))
    for at in range(128, len(whole), 4):  # codes, flags and counts lie in the first two bytes
        for offset, byte in (0, 0), (0, 6), (0, 14), (1, 8), (3, 127):
            path.write_bytes(whole[: at + offset] + bytes([byte]) + whole[at + offset + 1 :])
            try:
                read_image(path)
            except bie.BieError as error:
                refused += "a.mat" in str(error)
    assert refused > 200


def test_damage_to_a_matlab_file_is_found_inside_its_compression(tmp_path):
    savemat(path := tmp_path / "a.mat", {"a": np.eye(2)})
    whole = path.read_bytes().replace(struct.pack("=II", 9, 32), struct.pack("=II", 8, 32))
    packed = zlib.compress(whole[128:])
    path.write_bytes(whole[:128] + struct.pack("=II", 15, len(packed)) + packed)
    with pytest.raises(bie.BieError, match=r"An array lacks its numbers\. Is it damaged"):
        read_image(path)


def test_a_missing_extra_names_its_install_line(tmp_path, monkeypatch):
    WRITERS["a.fits"](tmp_path / "a.fits")
    monkeypatch.setitem(sys.modules, "astropy.io", None)
    with pytest.raises(bie.BieError, match=r'pip install "\.\[fits\]"'):
        load(tmp_path / "a.fits")


def test_cropping_and_binning_leave_the_outline_where_it_was():
    settings = {"data.array": SCENE, "data.crop": "21, 2, 53, 47", "data.bin": 2}
    result = bie.run("segment", {**settings, "data.pixel_size": 0.5})
    assert result["data"].data[0, 0] == SCENE[2:4, 21:23].mean()
    assert result["data"].grid.shape == (23, 26)
    assert boundary_error([2 * own for own in result.outlines], TRUTH) < 0.15
    for crop, reason in ("70,0,11,9", "runs out of the 80 × 64"), ("1,2,3", "left, top"):
        with pytest.raises(bie.BieError, match=reason):
            load(None, array=SCENE, crop=crop)


def test_a_bin_is_the_mean_of_the_values_that_it_has():
    gappy = [[1, np.nan, np.nan, np.inf, 9], [2, 6, np.nan, np.nan, 9]]
    assert np.array_equal(load(None, array=gappy, bin=2).data, [[3, np.nan]], equal_nan=True)


def test_a_huge_text_image_is_not_read_to_its_end(tmp_path):
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress((b"0 " * 20_000 + b"\n") * 50) * 900)
    with pytest.raises(bie.BieError, match=r"20000 × 4\d\d\d pixels is over the limit"):
        load(path)


def test_flat_frames_are_cropped_with_their_image(tmp_path):
    np.save(tmp_path / "flat.npy", 4.0 * SCENE)
    image = n.LoadImage(array=SCENE, crop=(21, 2, 53, 47), bin=3, pixel_size=0.1)
    assert bie.evaluate(n.FlatField(image, tmp_path / "flat.npy")).data == pytest.approx(0.25)


def test_a_stack_is_projections_or_sinograms_as_the_user_says(tmp_path):
    np.save(path := tmp_path / "a.npy", STACK)
    with pytest.raises(bie.BieError, match=r"projections, set row.*sinograms, set frame"):
        bie.evaluate(n.LoadScan(path))
    for choice, values in ({"row": 25}, STACK[:, 25]), ({"frame": 1}, SCENE):
        assert np.array_equal(bie.evaluate(n.LoadScan(path, **choice)).data, values)


def test_templates_are_offered_by_what_a_file_holds(tmp_path):
    for name in "a.h5", "a.csv", "IM0001":
        WRITERS[name](tmp_path / name)
        offered = templates.suited(tmp_path / name)
        assert offered[0] == "segment" and "tomography" in offered and "support" not in offered
    hdf5(tmp_path / "scan.h5", {"exchange/data": STACK})
    offered = templates.suited(tmp_path / "scan.h5")
    assert offered[0] == "tomography" and "segment" not in offered
    (tmp_path / "lines.csv").write_text("angle,h\n0,1\n120,1\n240,1\n")
    assert templates.suited(tmp_path / "lines.csv")[0] == "support"
    (tmp_path / "notes.doc").write_text("hello")
    assert templates.suited(tmp_path / "notes.doc") == templates.suited(tmp_path / "no.tif") == []
