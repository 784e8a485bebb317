"""BIE: fit geometric models to images through a simulated measurement."""

from importlib import import_module
from typing import TYPE_CHECKING

from bie.version import __version__ as __version__

__all__ = [
    "BieError",
    "Result",
    "build",
    "evaluate",
    "gradient",
    "load",
    "run",
    "run_batch",
    "save",
]

if TYPE_CHECKING:
    from bie.api import BieError, Result, build, evaluate, gradient, load, run, run_batch, save


def __getattr__(name: str) -> object:
    # Deferred, so that `bie --version` does not wait for numba and SciPy.
    if name in __all__:
        return getattr(import_module("bie.api"), name)
    raise AttributeError(f"module 'bie' has no attribute {name!r}")
