"""Each analysis of a template's fit, with its default settings."""

from timing import Row

import bie


def rows():
    for template in "segment", "tomography":
        bie.run(template, then=["probe", "lcurve"])  # compiles
        for name in "probe", "lcurve", "refits", "mcmc":
            found = bie.run(template, then=[name]).fits[name]
            yield Row(f"`{template} --then {name}`", found.seconds)
        yield Row("… its fewest effective draws", min(found.ess.values()), "", least=100)
