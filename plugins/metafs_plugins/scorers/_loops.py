"""Short loops in kernels, compiled as they are written.

Over `range`, LLVM unrolls and vectorises, and Numba checks each index for a negative value. For a handful of turns
that costs more than it saves, both to run and to compile.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model

from metafs.api import Bools, Ints
from metafs.api.jit import intrinsic, step
from metafs_plugins.scorers._lanes import LANES


class _Loop(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("short loop", types.int64)


_loop = _Loop()


@register_model(_Loop)
class _LoopModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Loop) -> None:
        members = [("counter", types.EphemeralPointer(types.int64)), ("stop", types.int64), ("stride", types.int64)]
        super().__init__(manager, kind, members)


@lower_builtin("iternext", _Loop)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    loop = context.make_helper(builder, _loop, values[0])
    index = builder.load(loop.counter)
    zero = index.type(0)
    builder.assume(builder.icmp_signed(">=", index, zero))
    result.set_valid(builder.icmp_signed("<", index, loop.stop))
    result.yield_(index)
    # Empty assembly hides the number of turns from the optimiser.
    following = builder.add(index, loop.stride)
    builder.store(builder.asm(ir.FunctionType(index.type, [index.type]), "", "=r,0", [following], False), loop.counter)


def _starter(stride: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loop = context.make_helper(builder, _loop)
        loop.counter = cgutils.alloca_once_value(builder, values[0].type(0))
        loop.stop, loop.stride = values[0], values[0].type(stride)
        return loop._getvalue()

    return _loop(types.int64), generate


@intrinsic
def ones(typing: Any, stop: Any) -> Any:
    """`range(stop)`."""
    return _starter(1)


@intrinsic
def fours(typing: Any, stop: Any) -> Any:
    """`range(0, stop, 4)`."""
    return _starter(4)


@intrinsic
def eights(typing: Any, stop: Any) -> Any:
    """`range(0, stop, LANES)`."""
    return _starter(LANES)


@step(forceinline=True)
def list_genes(masks: Bools, subset: int, genes: Ints) -> int:
    """Put the subset's genes at the front of `genes`, which has one place to spare, and count them."""
    size = 0
    for gene in ones(masks.shape[1]):
        genes[size] = gene
        size += masks[subset, gene]
    return size
