import pytest

import bie
from bie.io.outlines import read_outlines


def read(tmp_path, content):
    (path := tmp_path / "start.csv").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return read_outlines(path, "px")


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n0.5,0\n4,-1.25\n2,3\n",
        "0.5,0\n4,-1.25\n2,3\n0.5,0",
        "\ufeffX;Y\r\n0,5;0\r\n4;-1,25\r\n;\r\n2;3\r\n",
        "My outline, traced 2024\n\ny (mm)\tx (mm)\n0\t0.5\n−1.25\t4\n3\t2\n",
        "# x y\n5.0e-01   0\n  4 -1.25\n# last\n2 3\n",
        ' , x , y \n1, "0,5", 0\n2, 4, "-1,25"\n3, 2, 3,\n',
        "x,y\nmm,mm\n0.5,0\n4,-1.25\n2,3\n",
        "outline,x,y,note\nrim,0.5,0,top\nrim,4,-1.25\nrim,2,3,\n",
        "x [µm],y [µm]\n0.5,0\n4,-1.25\n2,3\n".encode("cp1252"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content).data.tolist() == [[0.5, 0], [4, -1.25], [2, 3]]


def test_the_outline_column_tells_outlines_apart(tmp_path):
    polygons = read(tmp_path, "outline,x,y\n0,0,0\n0,9,0\n0,0,9\n1,1,1\n1,2,1\n1,2,2\n1,1,2")
    assert polygons.layout.patches == (3, 4)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n0,0\n1,1\n", "3 or more points"),
        ("x,y\n0,0\n4,one\n2,3\n1,4", "Line 3: y is 'one'"),
        ("x,y\n0,o\n4,1\n2,3\n1,4", "Line 2: y is 'o'"),
        ("x,y\n0,0\n#DIV/0!,1\n2,3\n1,4", "Line 3: x is '#DIV/0!'"),
        ("0,o\n4,1\n2,3\n1,4", "Line 1: y is 'o'"),
        ("x,y\n0,5,0\n4,1,25\n2,3\n", "Line 2 has 3 cells"),
        ("1,0,0\n2,4,1\n3,2,3\n", "columns headed x, y"),
        ("row,column\n0,0\n4,1\n2,3\n", "no image here"),
        ("x;y\n1,234;0\n4.5;1\n2;3\n", "has a comma"),
        ("x,y\n0,0\n4,1\n2,3\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unclear_file_is_refused_with_its_reason(tmp_path, content, reason):
    with pytest.raises(bie.BieError, match=rf"start\.csv: .*{reason}"):
        read(tmp_path, content)
