"""What summary.json and the report say of a run."""

import platform
from collections.abc import Mapping
from math import inf
from typing import Any

import numba
import numpy as np
import scipy

from bie import catalog
from bie.core.files import content_hash
from bie.core.model import Fit
from bie.core.values import Quantity
from bie.graph import attachments
from bie.graph.scheduler import Scheduler
from bie.results import errorbars, findings
from bie.version import __version__


def _quantity(value: float) -> dict[str, Any]:
    own = value if isinstance(value, Quantity) else Quantity(value)
    entry = {"value": value, "sd": own.sd, "interval": own.interval, "unit": own.unit}
    return entry | {"sd": None, "undetermined": True} if own.sd == inf else entry


def described(scheduler: Scheduler, fits: Mapping[str, Fit]) -> dict[str, Any]:
    nodes, last = findings.in_use(scheduler.graph), findings.last_fit(scheduler.graph, fits)
    settings = [scheduler.computed(name).settings for name in nodes]
    seeds = {name: own["seed"] for name, own in zip(nodes, settings, strict=True) if "seed" in own}
    return {
        "fit": {
            "converged": last.converged if last else True,
            "stop_reason": last.stop_reason if last else "The graph has no solver to run.",
            "reduced_chi2": last.last.reduced_chi2 if last else None,
            "evaluations": sum(fit.last.evaluations for fit in fits.values()),
            "seconds": sum(fit.seconds for fit in fits.values()),
        },
        "quantities": {
            name: _quantity(value) for name, value in findings.quantities(scheduler).items()
        },
        "solvers": {
            name: {
                "converged": fit.converged,
                "stop_reason": fit.stop_reason,
                "seconds": fit.seconds,
            }
            for name, fit in fits.items()
        },
        "uncertainty": errorbars.described(scheduler),
        "versions": {
            "bie": __version__,
            "python": platform.python_version(),
            **{module.__name__: module.__version__ for module in (np, scipy, numba)},
            **catalog.versions(scheduler.graph[name].kind for name in nodes),
        },
        "seed": next(iter(seeds.values()), None),
        "inputs": {
            str(setting): {"file": path.name, "sha256": content_hash(path)}
            for setting, path in attachments.paths(scheduler.graph, nodes).items()
        },
    }
