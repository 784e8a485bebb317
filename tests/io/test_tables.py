import csv
import io
import random

import numpy as np
import openpyxl
import pytest

import bie
from bie.core.lists import NumberList
from bie.io.images import read_image
from bie.io.outlines import read_outlines
from bie.io.tables import Table, csv_bytes

READERS = {
    "table": lambda path: Table(path, ["x", "y"]).values,
    "image": lambda path: read_image(path).data,
}


@pytest.fixture(params=READERS)
def read(request, tmp_path):
    """Tables and text images follow one set of rules."""

    def reader(text):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        return READERS[request.param](tmp_path / "a.csv").tolist()

    return reader


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("x;y\n1,000;1,360\n2,000;2,675\n", [1.36, 2.675]),
        ("x;y\n1;1,360\n2,5;2\n", [1.36, 2]),
        ("x,y\n1,1.360\n2,952\n", [1.36, 952]),
        ("x;y\n1;1.360,5\n2;2.675\n", [1360.5, 2675]),
        ('x,y\n1,"1,360.5"\n2,952\n', [1360.5, 952]),
        ("x\ty\n1\t1,360,000\n2\t2,675\n", [1360000, 2675]),
        ("x;y\n1;1 360,5\n2;2\u202f675\n", [1360.5, 2675]),
        ("x;y\n1;1'360.5\n2;7\n", [1360.5, 7]),
        ("x y\n1,5 360,25\n2,5 7\n", [360.25, 7]),
        ("x, y\n1.5,\t3 # first\n% second\n2,\t7\n", [3, 7]),
    ],
)
def test_marks_that_the_file_makes_plain(read, text, second):
    assert [row[1] for row in read(text)] == second


@pytest.mark.parametrize(
    "text",
    [
        "x;y\n1;1,360\n2;952\n",
        "x;y\n1;1.360\n2;952\n",
        'x,y\n1,"1,360"\n2,"2,675"\n',
        "x\ty\n1\t1,360\n2\t2,675\n",
    ],
)
def test_marks_that_could_be_thousands_are_refused(read, text):
    with pytest.raises(bie.BieError, match=r"Line 2: '1.360' may be 1360 or 1\.36\."):
        read(text)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Traced by me"])
    data = book.create_sheet("Data")
    for row in (
        ["Rim"],
        [],
        [None, "Y (mm)", "X"],
        [None, 1.125, 0],
        [None, 952, "0.5"],
        [None, 3, 9],
    ):
        data.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert Table(path, ["x", "y"]).values.tolist() == [[0, 1.125], [0.5, 952], [9, 3]]
    book.copy_worksheet(data)
    book.save(path)
    with pytest.raises(bie.BieError, match="Several sheets hold numbers: Data, Data Copy"):
        Table(path, ["x", "y"])


def test_any_way_of_saving_a_table_gives_its_numbers(tmp_path):
    for seed in range(300):
        pick, values = (
            random.Random(seed).choice,
            np.random.default_rng(seed).normal(0, 900, (5, 2)),
        )
        delimiter, mark = pick([",", ";", "\t", " ", "   ", ", "]), pick(".,")
        quote = '"' if mark in delimiter else pick(["", '"'])
        header = pick([[], ["x", "y"], ["X", "Y"], ["x (mm)", "Y [mm]"]])
        rows = [[f"{quote}{v}{quote}".replace(".", mark) for v in row] for row in values.tolist()]
        lines = [delimiter.join(row) for row in [header, *rows]]
        lines.insert(pick(range(1, 6)), pick(["", "# note, 1, 2", delimiter, "% 3 4"]))
        lines.insert(0, pick(["", "Points of the outer rim", "# made 2024-01-02"]))
        text = pick(["\n", "\r\n", "\r"]).join(lines)
        (path := tmp_path / "a.csv").write_bytes(text.encode(pick(["utf-8", "utf-8-sig"])))
        assert np.array_equal(Table(path, ["x", "y"]).values, values), text


@pytest.mark.parametrize(
    "reader", [*READERS.values(), NumberList(doc="").parse, lambda p: read_outlines(p, "px")]
)
def test_a_mangled_table_is_read_or_refused_for_a_reason_of_ours(tmp_path, reader):
    clean = [b'Rim\nx;y\nmm;mm\n0,5;0\n4;"-1,25"\n2;3e1\n', b"0.5\n1,000.5\n3\n", b"1 2\n3 4\n5 9"]
    refused = 0
    for seed in range(500):
        chance = random.Random(seed)
        content = bytearray(chance.choice(clean))
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(content) + 1)
            slip = chance.choices(b'0123456789,.;\t \n"#-e\0\xffx', k=chance.randint(0, 4))
            content[at : at + chance.randint(0, 4)] = slip
        (path := tmp_path / "a.csv").write_bytes(content)
        try:
            reader(path)
        except bie.BieError as error:
            refused += 1
            assert "a.csv" in str(error) and "damaged" not in str(error), content
    assert 100 < refused < 500


def test_text_stays_text_in_a_spreadsheet():
    content = csv_bytes([["=1+1", " @x", "-a", "-2.5", -2.5, 'a,"b"\n', None, "µm"]])
    (row,) = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert row == ["'=1+1", "' @x", "'-a", "-2.5", "-2.5", 'a,"b"\n', "", "µm"]
