"""A run as MLflow is told of it. It is plain data, so that the process that logs it need not import the rest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    id: str  # as in result.json
    name: str
    sweep: str | None
    started: int  # in milliseconds since 1970
    ended: int
    tags: dict[str, str]
    parameters: dict[str, str]
    metrics: list[tuple[str, float, int]]  # name, value and step
    files: list[str]
    replaced: dict[str, str]  # the id of each run that this one took the place of, with the folder it is in now
