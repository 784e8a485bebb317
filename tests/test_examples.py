import pytest
from bie.examples import build

import bie
from bie import catalog


def test_generated_files_are_current():
    stale = [
        path.name for path, text in build.generated().items() if path.read_text("utf-8") != text
    ]
    assert not stale, "run: python -m bie.examples.build"


@pytest.mark.parametrize("name", catalog.examples())
def test_each_example_runs_on_its_own_data(name):
    result = bie.run(name)
    assert result.converged and result.fit.last.reduced_chi2 == pytest.approx(1, abs=0.1)
