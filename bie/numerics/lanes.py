"""Runs of `WIDTH` numbers that a kernel adds and multiplies as one, in vector registers.

numba vectorises only an innermost loop, so a sum over taps would go through memory at each tap,
and a short row would mostly be done one number at a time. These work only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes()


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    kind = ir.FunctionType(result, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


def _in_every_lane(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _is_plain(array: Any) -> bool:
    return bool(array.layout == "C" and array.dtype == types.float64)


def _address(builder: Any, array: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(array.data, [index]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The run from an index. As in any kernel, nothing checks that the array is long enough."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        own = context.make_array(array)(context, builder, values[0])
        return builder.load(_address(builder, own, values[1]), align=8)

    return (_LANES(array, types.int64), build) if _is_plain(array) else None


@intrinsic
def store(_: Any, array: Any, index: Any, run: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        own = context.make_array(array)(context, builder, values[0])
        builder.store(values[2], _address(builder, own, values[1]), align=8)

    return (types.void(array, types.int64, _LANES), build) if _is_plain(array) else None


@intrinsic
def is_smaller(_: Any, a: Any, b: Any) -> Any:
    """Whether |a| ≤ |b| in every lane, which it is not for NaN."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = (_call(builder, f"llvm.fabs.v{WIDTH}f64", _VECTOR, own) for own in values)
        each = builder.fcmp_ordered("<=", *sizes)
        return _call(builder, f"llvm.vector.reduce.and.v{WIDTH}i1", ir.IntType(1), each)

    return types.boolean(_LANES, _LANES), build


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            runs = (_in_every_lane(builder, value) for value in values)
            return getattr(builder, instruction)(*runs, flags=["contract"])

        return _LANES(*(own if own == _LANES else types.float64 for own in (a, b))), build

    for own in operators:
        overload(own)(lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
