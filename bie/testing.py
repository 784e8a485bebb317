"""Checks of a node's derivatives. Public, for the authors of plug-ins."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from bie.core.linear import Linear, Linearized, dense
from bie.core.node import Node
from bie.core.values import Value, flatten, unflatten
from bie.numerics.arrays import Array


class DerivativeError(AssertionError):
    """A derivative disagrees with its own transpose, or with finite differences."""


def check_node(kind: type[Node], arguments: Mapping[str, Any]) -> list[str]:
    """Check every derivative that a node gives at `arguments`, and return their inputs' names."""
    arrays = [item.data for item in _items(arguments) if isinstance(item, Value)]
    originals = [array.copy() for array in arrays]
    result = kind.evaluate(**arguments)
    partials = result.partials if isinstance(result, Linearized) else {}
    partials = {port: own for port, own in partials.items() if arguments[port] is not None}
    for port, partial in partials.items():
        for index, linear in enumerate([partial] if isinstance(partial, Linear) else partial):

            def moved(step: Array, port: str = port, index: int = index) -> Array:
                given = arguments[port]
                items = list(given) if isinstance(given, list) else [given]
                items[index] = unflatten(items[index], flatten(items[index]) + step)
                changed = items if isinstance(given, list) else items[0]
                return flatten(kind.evaluate(**{**arguments, port: changed}).value)

            at = flatten(_items({port: arguments[port]})[index])
            check_derivative(f"{kind.title} by '{port}'", moved, linear, at)
    for root in result.roots if partials else ():
        for port, linear in root.items():
            check_linear(
                f"{kind.title}'s curvature by '{port}'", linear, flatten(arguments[port]).size
            )
    if not all(
        np.array_equal(a, b, equal_nan=True) for a, b in zip(arrays, originals, strict=True)
    ):
        raise DerivativeError(f"{kind.title} changed one of its inputs.")
    return list(partials)


def _items(arguments: Mapping[str, Any]) -> list[Any]:
    return [
        i for given in arguments.values() for i in (given if isinstance(given, list) else [given])
    ]


def check_linear(label: str, linear: Linear, size: int) -> None:
    """Pull must be push's transpose, and batches, dense or sparse, must act row by row."""
    random = np.random.default_rng(0)
    tangents = random.normal(size=(3, size))
    pushed = dense(linear.push(tangents.copy()))
    cotangents = random.normal(size=pushed.shape)
    pulled = linear.pull(cotangents.copy())
    sizes = np.linalg.norm(pushed) * np.linalg.norm(cotangents)
    if not np.abs(pushed @ cotangents.T - tangents @ pulled.T).max() <= 1e-10 * sizes:
        raise DerivativeError(f"{label}: pull is not the transpose of push.")
    pairs = [
        (linear.push(tangents[1:2]), pushed[1:2]),
        (linear.pull(cotangents[1:2]), pulled[1:2]),
        (linear.push(_as_sparse(tangents)), pushed),
    ]
    if any(_mismatch(dense(a), b) > 1e-9 for a, b in pairs):
        raise DerivativeError(f"{label}: a batch does not act like its rows one by one.")


def _as_sparse(rows: Array) -> sparse.csr_array:
    """Spares SciPy's search for zeros, which takes seconds on a large image."""
    count, size = rows.shape
    places = np.tile(np.arange(size), count), size * np.arange(count + 1)
    return sparse.csr_array((rows.ravel(), *places), rows.shape)


def check_derivative(
    label: str, moved: Callable[[Array], Array], linear: Linear, at: Array
) -> None:
    """`moved(step)` is a function's flattened value at `at + step`, and `linear` its derivative."""
    check_linear(label, linear, at.size)
    known = at[np.isfinite(at)]
    direction = np.random.default_rng(1).normal(size=at.size) * (np.abs(known).mean() or 1.0)
    expected = dense(linear.push(direction[None]))[0]
    rounding = 1e-14 * np.linalg.norm(np.nan_to_num(moved(0 * direction)))
    errors = []
    # Long steps meet kinks and short ones rounding, so a right derivative need match only one.
    for step in (1e-4, 1e-5, 1e-6, 1e-7, 1e-8):
        difference = (moved(step * direction) - moved(-step * direction)) / (2 * step)
        errors.append(_mismatch(difference, expected, rounding / 1e-4))
        if errors[-1] < 1e-4:
            return
    raise DerivativeError(f"{label}: off by {min(errors):.2%} from finite differences.")


def _mismatch(a: Array, b: Array, allowance: Any = 0.0) -> float:
    """The relative difference, where `a` has a value: a missing pixel has no derivative."""
    if not (known := np.isfinite(a)).all():
        a, b = a[known], b[known]
    size = max(float(np.linalg.norm(a)), float(np.linalg.norm(b)), 1e-300)
    return float(np.maximum(np.linalg.norm(a - b) - allowance, 0.0)) / size
