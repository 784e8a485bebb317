import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile

import bie
from bie import nodes as n

RAMP = np.arange(12).reshape(3, 4)


def load(path, **settings):
    return bie.evaluate(n.LoadImage(path, **settings))


def grey_as_colour(values):
    return np.repeat(values[..., None], 3, axis=2)


WRITERS = {
    "int16.tif": (RAMP - 5, lambda p, v: tifffile.imwrite(p, v.astype("i2"), compression="lzw")),
    "float.TIFF": (RAMP / 8e6, lambda p, v: tifffile.imwrite(p, v, byteorder=">")),
    "rgb.tif": (RAMP, lambda p, v: tifffile.imwrite(p, grey_as_colour(v.astype("u1")))),
    "deep.png": (RAMP * 5000, lambda p, v: PIL.Image.fromarray(v.astype("u2")).save(p)),
    "deep_rgb.png": (
        RAMP * 5001,
        lambda p, v: imagecodecs.imwrite(p, grey_as_colour(v.astype("u2"))),
    ),
    "palette.png": (RAMP * 20, lambda p, v: PIL.Image.fromarray(v.astype("u1")).quantize().save(p)),
    "plain.bmp": (RAMP, lambda p, v: PIL.Image.fromarray(v.astype("u1")).save(p)),
    "array.npy": (RAMP * -0.5, lambda p, v: np.save(p, np.asfortranarray(v))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_values_are_kept_as_they_are(tmp_path, name):
    values, write = WRITERS[name]
    write(tmp_path / name, values)
    image = load(tmp_path / name)
    assert (image.data == values).all() and image.grid.spacing == (1, 1)


@pytest.mark.parametrize(
    ("options", "spacing", "unit"),
    [
        ({"resolution": (300, 300), "resolutionunit": "INCH"}, (1, 1), "px"),
        ({"resolution": (28.35, 28.35), "resolutionunit": "CENTIMETER"}, (1, 1), "px"),
        ({"resolution": (50, 50), "resolutionunit": "CENTIMETER"}, (0.02, 0.02), "cm"),
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}}, (0.25, 0.5), "µm"),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.1}}, (0.1, 0.1), "µm"),
    ],
)
def test_calibration_is_used_and_print_resolution_is_not(tmp_path, options, spacing, unit):
    tifffile.imwrite(path := tmp_path / "a.tif", RAMP.astype("u2"), **options)
    assert (load(path).grid.spacing, load(path).grid.unit) == (spacing, unit)
    assert load(path, pixel_size=3).grid.spacing == (3, 3)


def test_colours_and_stacks_ask_for_a_choice(tmp_path):
    stack = np.stack([RAMP, RAMP + 1, RAMP + 2]).astype("u1")
    PIL.Image.fromarray(np.moveaxis(stack, 0, 2)).save(colour := tmp_path / "colour.png")
    tifffile.imwrite(pages := tmp_path / "stack.tif", stack, photometric="minisblack")
    for path, choice in (colour, {"channel": "green"}), (pages, {"frame": 1}):
        with pytest.raises(bie.BieError, match=f"Set {next(iter(choice))}"):
            load(path)
        assert (load(path, **choice).data == RAMP + 1).all()


@pytest.mark.parametrize("suffix", [".tif", ".png", ".npy", ".doc"])
@pytest.mark.parametrize("content", [b"", b"not an image"])
def test_a_broken_file_is_named(tmp_path, suffix, content):
    (path := tmp_path / f"bad{suffix}").write_bytes(content)
    with pytest.raises(bie.BieError, match=rf"Cannot read .*bad\{suffix}"):
        load(path)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    tifffile.imwrite(path := tmp_path / "huge.tif", RAMP.astype("u1"), metadata=None)
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(2_000_000_000)
    with pytest.raises(bie.BieError, match="over the limit"):
        load(path)


@pytest.mark.parametrize(
    "text",
    [
        "1.5 2 3\n4 -5 6e1\n",
        "\ufeffShot 12, 3 ms\r\n# counts\r\n1.5,2,3,\r\n\r\n4,-5,60,\r\n",
        "1,5;2;3\n4;−5;60\n;;\n",
        '"1,5",2,3\n4,-5,60\n',
        "1,5\t2\t3\n4\t-5\t60",
        "1.5, 2, 3\n4, -5, 60\n",
        ",0,1,2\n0,1.5,2,3\n1,4,-5,60\n",
    ],
)
def test_a_text_matrix_as_people_save_it(tmp_path, text):
    (tmp_path / "image.csv").write_text(text, "utf-8")
    assert load(tmp_path / "image.csv").data.tolist() == [[1.5, 2, 3], [4, -5, 60]]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1 2 3\n4 5\n", "Line 2 has 2 cells"),
        ("1 2 3 4 oops\n1 2 3 4 5\n", "Line 1"),
        ("a b\n", "no rows"),
        ("425\t1,273\n952\t1,038\n", "thousands"),
        ("".join(f"{x / 2} {x % 3}\n" for x in range(9)), "first column looks like coordinates"),
    ],
)
def test_a_damaged_text_matrix_is_refused_with_its_line(tmp_path, text, complaint):
    (tmp_path / "image.txt").write_text(text)
    with pytest.raises(bie.BieError, match=complaint):
        load(tmp_path / "image.txt")


def test_a_dead_last_column_of_a_text_matrix_stays(tmp_path):
    (tmp_path / "image.csv").write_text("1,2,NaN,\n3,4,NaN,\n")
    assert load(tmp_path / "image.csv").grid.shape == (2, 3)
