"""Reading each format beside its plain library call, and writing the results folder."""

import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import PIL.Image
import pydicom
import tifffile
from astropy.io import fits
from growth import peak_bytes
from scipy.io import loadmat, savemat
from timing import Row, side_by_side

import bie
from bie import nodes as n
from bie.io.outlines import read_outlines


def write_dicom(path, pixels):
    about = pydicom.Dataset()
    about.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    about.set_pixel_data(pixels, "MONOCHROME2", 16)
    about.save_as(path, enforce_file_format=True)


def write_hdf5(path, pixels):
    with h5py.File(path, "w") as file:
        file["image"] = pixels


def read_hdf5(path):
    with h5py.File(path) as file:
        return file["image"][()]


# The library, how it writes, and how it reads.
FORMATS = {
    "tif": ("tifffile", tifffile.imwrite, tifffile.imread),
    "png": ("Pillow", lambda path, a: PIL.Image.fromarray(a).save(path), PIL.Image.open),
    "npy": ("NumPy", np.save, np.load),
    "mat": ("SciPy", lambda path, a: savemat(path, {"a": a}), lambda path: loadmat(path)["a"]),
    "h5": ("h5py", write_hdf5, read_hdf5),
    "dcm": ("pydicom", write_dicom, lambda path: pydicom.dcmread(path).pixel_array),
    "fits": ("Astropy", fits.writeto, fits.getdata),
    "txt": ("NumPy", lambda path, a: np.savetxt(path, a / 7, "%.6g"), np.loadtxt),
}


def reading(root):
    """Both give float64, row by row. Ours is all of Load Image, which checks the values too."""
    for suffix, (library, write, read) in FORMATS.items():
        for side in 256, 2048:
            path = root / f"{side}.{suffix}"
            write(path, np.random.default_rng(side).poisson(900, (side, side)).astype("u2"))
            ours, theirs = side_by_side(
                partial(bie.evaluate, n.LoadImage(path)),
                lambda read=read, path=path: np.ascontiguousarray(read(path), float),
                rounds=3,
            )
            yield Row(f"Reading a {side}² .{suffix}", ours, "s", library, theirs)
    turn = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    points = np.column_stack([np.cos(turn), np.sin(turn)])
    np.savetxt(path := root / "outline.csv", points, "%.12f", ",", header="x,y")
    ours, theirs = side_by_side(
        partial(read_outlines, path, "px"), partial(np.loadtxt, path, delimiter=","), rounds=3
    )
    yield Row("Reading a table of 100,000 points", ours, "s", "NumPy", theirs)


def fitted_disc(side, path):
    y, x = np.ogrid[:side, :side]
    inside = np.clip(side / 3 - np.hypot(x - 0.52 * side, y - 0.47 * side), 0, 1)
    tifffile.imwrite(path, np.random.default_rng(side).normal(inside, 0.1).astype("f4"))
    data, disc = n.LoadImage(path), n.Circle(x=0.02 * side, y=0.03 * side, radius=side / 3)
    cost = n.GaussianLikelihood(n.Rasterize(n.ToPolygon(disc), data), data, sigma=0.1)
    return bie.run(n.Laplace(n.Optimizer(cost, vary=[disc]), n.Area(disc)))


def writing(root):
    for side in 128, 1024, 4096:
        write = partial(fitted_disc(side, root / "disc.tif").write, root / "results")
        memory = peak_bytes(write) / 1e6
        yield Row(f"Writing the results of a {side}² fit", *side_by_side(write, rounds=3))
        yield Row("… memory, beyond the fit's", memory, "MB")


def rows():
    with tempfile.TemporaryDirectory() as name:
        yield from reading(Path(name))
        yield from writing(Path(name))
