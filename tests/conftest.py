import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["BIE_PLUGINS"] = os.devnull  # not the developer's own

import numpy as np
import pytest
import tifffile
from helpers import disc


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def disc_file(tmp_path):
    """A disc of radius 15 at (10, -6), at level 200 on 50."""
    path = tmp_path / "disc.tif"
    tifffile.imwrite(path, disc(15, (10, -6), noise=0.05) * 150 + 50)
    return path
