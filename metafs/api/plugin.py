"""Typed, validated parameters: the base of every plugin."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, Self, dataclass_transform

import pydantic
from pydantic.fields import FieldInfo

from metafs.errors import MetafsError, unknown

TARGETS = ("classes", "continuous", "survival")

_VALIDATION = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


@dataclass_transform(kw_only_default=True)
class Parameters:
    """Each annotated field of a subclass is a validated keyword parameter."""

    def __init_subclass__(cls) -> None:
        pydantic.dataclasses.dataclass(cls, config=_VALIDATION, kw_only=True)

    @classmethod
    def fields(cls) -> dict[str, FieldInfo]:
        return cls.__pydantic_fields__  # type: ignore[attr-defined]

    @classmethod
    def from_values(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Build from a user's values. An error names the key as the user types it, after `prefix`."""
        for key in values:
            if key not in cls.fields():
                raise unknown("key", f"{prefix}{key}", [prefix + name for name in cls.fields()])
        try:
            return cls(**values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            where = f"{prefix}{first['loc'][0]}={first['input']}" if first["loc"] else prefix.rstrip(".")
            cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise MetafsError(f"Invalid {where or 'settings'}: {cause.rstrip('.')}.") from None

    def values(self) -> dict[str, Any]:
        return dataclasses.asdict(self)  # type: ignore[call-overload]


class Plugin(Parameters):
    """A named option of one kind. The first line of its docstring is its summary in `metafs list`."""

    kind: ClassVar[str]
    name: ClassVar[str]
    targets: ClassVar[tuple[str, ...]] = ("classes",)  # those of `TARGETS` that it serves
    citation: ClassVar[str] = ""  # the method's source, for a report's methods paragraph


def summary_of(plugin: Plugin | type[Plugin]) -> str:
    return (plugin.__doc__ or "").strip().partition("\n")[0]
