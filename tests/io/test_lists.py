import numpy as np
import pytest

import bie
from bie.core.lists import NumberList

SETTING = NumberList(doc="")


@pytest.mark.parametrize(
    ("raw", "numbers"),
    [
        ("10,55,100", [10, 55, 100]),
        (" [10, 55  −1e2] ", [10, 55, -100]),
        ("0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("90 : 0 : -40, 7", [90, 50, 10, 7]),
        (np.array([1 / 3, 1e-120]), [1 / 3, 1e-120]),
        (5, [5]),
    ],
)
def test_lists_and_ranges(raw, numbers):
    listed = SETTING.parse(raw)
    assert listed.data == pytest.approx(numbers)
    assert SETTING.parse(SETTING.encode(listed)).data.tolist() == listed.data.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffangle\r\n0\r\n\r\n22.5 # late\r\n45\r\n",
        "0\n22,5\n45\n",
        "view,Theta,note\n,deg\n1,0,ok\n2,22.5\n3,45\n",
        "angle,\n0,\n22.5,\n45,\n",
        "0,0\n22,5\n45,0",
        'Scan 7 of 12, day 3\nAngle (°);\n"0";\n"22,5";\n45;\n;\n',
        "% theta\n0, 22.5, 45\n",
        "0\t22,5\t45",
    ],
)
def test_a_file_as_people_save_it(tmp_path, text):
    (path := tmp_path / "angles.txt").write_text(text, "utf-8")
    assert str(SETTING.parse(str(path))) == "0,22.5,45"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1,10\n2,20\n3,30\n", "may be two columns"),
        ("angle\nNaN\n10\n20\n", "Line 2 is 'NaN'"),
        ("angle\nabout 0\n10\n20\n", "Line 2 is 'about 0'"),
        ("0\nten\n20\n", "Line 2 is 'ten'"),
        ("0;1\n5;1\n", "one number a line"),
        ("0.5\n22,5\n", "Line 2: '22,5' has a comma"),
        ("angle\n", "no numbers"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, text, reason):
    (path := tmp_path / "angles.txt").write_text(text)
    with pytest.raises(bie.BieError, match=f"angles.txt: .*{reason}"):
        SETTING.parse(path)


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        ("0:90", "a range such as"),
        ("1,,2", "a list such as"),
        ("nan", "a list such as"),
        ("1e999", "a list such as"),
        ("no-such-file.txt", "or a file"),
        ("0:90:0", "do not lead"),
        ("0:90:-1", "do not lead"),
        ("0:1e12:1", "over the limit"),
        ([[1, 2], [3, 4]], "not an array"),
    ],
)
def test_an_unclear_list_is_refused(raw, reason):
    with pytest.raises(bie.BieError, match=reason):
        SETTING.parse(raw)
