"""A run's progress, as a bar in a terminal or a notebook."""

from typing import Self

from metafs.cli.terminal import progress_bar, warn
from metafs.validation.progress import Progress


class ProgressBar(Progress):
    def __init__(self) -> None:
        self._display = progress_bar()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._display.tasks:
            self._display.stop()

    def begin(self, evaluations: int) -> None:
        self._task = self._display.add_task("Evaluations", total=evaluations)
        self._display.start()

    def advance(self, evaluations: int) -> None:
        self._display.advance(self._task, evaluations)

    def say(self, message: str) -> None:
        warn(message)
