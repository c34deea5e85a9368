"""Named tuples of arrays, handed from step to step by address.

Numba passes such a tuple as seven or more words for each array, which costs more than a small step does.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model

from metafs.api.jit import intrinsic


class _Reference(types.Type):
    def __init__(self, record: Any) -> None:
        super().__init__(f"reference({record})")
        self.record = record

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.record.instance_class.__name__, ()


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.record).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        if name not in kind.record.fields:
            return None
        field = kind.record[kind.record.fields.index(name)]
        return _Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    position = kind.record.fields.index(name)
    field = cgutils.gep_inbounds(builder, address, 0, position)
    return field if isinstance(kind.record[position], types.BaseNamedTuple) else builder.load(field)


@intrinsic
def by_address(typing: Any, record: Any) -> Any:
    """Reads like `record` until the calling function returns. Only for code that counts no references."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return _Reference(record)(record), generate
