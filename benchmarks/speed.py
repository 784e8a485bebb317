"""The speed suite: each figure beside its peer's and its target. Fails if a target is missed.

python benchmarks/speed.py [PART...]
"""

import importlib
import subprocess
import sys

from timing import HEADING

PARTS = (
    "gradient",
    "fits",
    "nodes",
    "templates",
    "projection",
    "axial_fits",
    "window",
    "editing",
    "tomography_speed",
    "support_speed",
    "analyses",
    "sampling",
    "commands",
    "files",
    "graphs",
    "batch",
)
"""Modules whose `rows()` yields `timing.Row`s."""


def run(part):
    module = importlib.import_module(part)
    print(f"\n{module.__doc__.splitlines()[0]}\n\n{HEADING}", flush=True)
    missed = 0
    for row in module.rows():
        print(row, flush=True)
        missed += not row.verdict[1]
    return missed


def main(parts):
    if len(parts) == 1:
        return run(parts[0])
    # A process each, so that no part inherits another's threads, caches or memory.
    return sum(subprocess.call([sys.executable, __file__, part]) != 0 for part in parts)


if __name__ == "__main__":
    sys.exit(bool(main(sys.argv[1:] or PARTS)))
