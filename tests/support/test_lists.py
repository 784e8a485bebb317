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


def test_a_file_with_a_number_a_line(tmp_path):
    (path := tmp_path / "angles.txt").write_text("\ufeffangle\r\n0\r\n\r\n22.5 # late\r\n", "utf-8")
    assert str(SETTING.parse(str(path))) == "0,22.5"
    path.write_text("0\n22,5\n")
    with pytest.raises(bie.BieError, match="line 2 is '22,5'"):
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
