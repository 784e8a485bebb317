"""How kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use. Releases the GIL, so the window stays live while it runs."""
    # Sums may be reordered, which lets them vectorise; NaN keeps its meaning.
    options = {"cache": True, "nogil": True, "fastmath": {"reassoc", "contract", "nsz"}}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


@contextmanager
def announcing_compilation(say: Callable[[str], None]) -> Iterator[None]:
    """Call `say` once if a kernel has to be compiled, as happens after installing."""

    class Listener(event.Listener):
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                say("Compiling kernels. This happens once after installing.")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
