"""Eight floats as one value inside kernels, which LLVM maps to whatever vector registers the processor has.

Rows of a few dozen samples are too short for automatic vectorisation. Lanes take `+ - * /` and comparisons, with each
other or with a float; comparisons give flags, which take `&` and `|`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from metafs.api import Floats
from metafs.api.jit import intrinsic

LANES = 8
TAGS = 1 << 16
HUGE = 1e300  # Stands for infinity, which cannot carry a tag.

_FLOATS, _INTEGERS, _FLAGS = (ir.VectorType(kind, LANES) for kind in (ir.DoubleType(), ir.IntType(64), ir.IntType(1)))


class _Vector(types.Type):
    pass


_lanes, _flags = _Vector("lanes"), _Vector("flags")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _lanes else _FLAGS)


def padded(length: int, multiple: int = LANES) -> int:
    return -(-length // multiple) * multiple


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line. Pages that are never touched take no memory."""
    size = int(np.prod(shape))
    memory = np.zeros(size + LANES)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + size].reshape(shape)


def _repeat(builder: Any, value: Any, vector: Any = _FLOATS) -> Any:
    first = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _emitter(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's form of `emit(builder, *values)`, with floats repeated across the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_repeat(builder, v) if v.type == _FLOATS.element else v for v in values))

    return generate


def _operator(symbol: Any, operand: _Vector, result: _Vector, emit: Callable[..., Any]) -> None:
    pairs = [(operand, operand), (operand, types.float64), (types.float64, operand)]
    type_callable(symbol)(lambda context: lambda left, right: result if (left, right) in pairs else None)
    for pair in pairs:
        lower_builtin(symbol, *pair)(_emitter(emit))


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(sign, left, right)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _operator(getattr(operator, _name), _lanes, _lanes, _arithmetic(_instruction))
    _operator(getattr(operator, f"i{_name}"), _lanes, _lanes, _arithmetic(_instruction))
for _symbol, _sign in {operator.lt: "<", operator.gt: ">", operator.eq: "=="}.items():
    _operator(_symbol, _lanes, _flags, _comparison(_sign))
_operator(operator.and_, _flags, _flags, lambda builder, left, right: builder.and_(left, right))
_operator(operator.or_, _flags, _flags, lambda builder, left, right: builder.or_(left, right))


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    indices = cgutils.unpack_tuple(builder, values[1]) if isinstance(kinds[1], types.BaseTuple) else [values[1]]
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kinds[0], array, indices), _FLOATS.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The eight floats that start at `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=8, typ=_FLOATS)

    return _lanes(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature.args, values), align=8)

    return types.void(array, index, _lanes), generate


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """A number in every lane."""
    return _lanes(types.float64), _emitter(lambda builder, lanes: lanes)


@intrinsic
def where(typing: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    return _lanes(flags, chosen, otherwise), _emitter(lambda builder, *values: builder.select(*values))


def _lesser(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@intrinsic
def lesser(typing: Any, left: Any, right: Any) -> Any:
    return _lanes(left, right), _emitter(_lesser)


@intrinsic
def greater(typing: Any, left: Any, right: Any) -> Any:
    return _lanes(left, right), _emitter(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


def _reducer(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        for distance in 4, 2, 1:
            partners = ir.VectorType(ir.IntType(32), LANES)([lane ^ distance for lane in range(LANES)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return _emitter(emit)


@intrinsic
def least(typing: Any, lanes: Any) -> Any:
    return types.float64(_lanes), _reducer(_lesser)


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    return types.float64(_lanes), _reducer(lambda builder, left, right: builder.fadd(left, right))


@intrinsic
def flags_from(typing: Any, byte: Any) -> Any:
    """A flag for each bit, lowest first."""
    return _flags(types.uint8), _emitter(lambda builder, byte: builder.bitcast(byte, _FLAGS))


@intrinsic
def any_of(typing: Any, flags: Any) -> Any:
    byte = ir.IntType(LANES)
    return types.boolean(_flags), _emitter(lambda b, flags: b.icmp_unsigned("!=", b.bitcast(flags, byte), byte(0)))


def _tag(builder: Any, lanes: Any, tags: Any) -> Any:
    kept = builder.and_(builder.bitcast(lanes, _INTEGERS), _INTEGERS([-TAGS] * LANES))
    return builder.bitcast(builder.or_(kept, tags), _FLOATS)


@intrinsic
def tagged(typing: Any, lanes: Any, tag: Any) -> Any:
    """Finite values with `tag` in their last 16 bits, so that comparing them also carries where they came from."""
    return _lanes(_lanes, types.int64), _emitter(lambda b, lanes, tag: _tag(b, lanes, _repeat(b, tag, _INTEGERS)))


@intrinsic
def numbered(typing: Any, lanes: Any, first: Any) -> Any:
    """Like `tagged`, with tags that count up from `first`."""

    def emit(builder: Any, lanes: Any, first: Any) -> Any:
        return _tag(builder, lanes, builder.add(_repeat(builder, first, _INTEGERS), _INTEGERS(list(range(LANES)))))

    return _lanes(_lanes, types.int64), _emitter(emit)


@intrinsic
def tag_of(typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.and_(builder.bitcast(values[0], _INTEGERS.element), _INTEGERS.element(TAGS - 1))

    return types.int64(types.float64), generate


@intrinsic
def power_of_two(typing: Any, lanes: Any) -> Any:
    """2 to the power of whole numbers from -1022 to 1023."""

    def emit(builder: Any, lanes: Any) -> Any:
        # Adding 2**52 leaves the biased exponent in the last bits.
        biased = builder.bitcast(builder.fadd(lanes, _FLOATS([2.0**52 + 1023] * LANES)), _INTEGERS)
        return builder.bitcast(builder.shl(biased, _INTEGERS([52] * LANES)), _FLOATS)

    return _lanes(_lanes), _emitter(emit)
