"""Logs runs from a child process, so that importing MLflow overlaps the search and its failure costs no result."""

import threading
from pathlib import Path
from typing import Any, Self

from metafs.jobs.child import Child


class Tracker:
    def __init__(self) -> None:
        self._child = Child("metafs.jobs.tracking.writer")
        self._folders: list[Path] = []
        self._answers: list[dict[str, Any]] = []
        self._changed = threading.Condition()
        self._alive = True
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.close()

    def log(self, folder: Path) -> None:
        self._folders.append(folder)
        self._child.send(str(folder.absolute()))

    def wait(self) -> tuple[int, dict[Path, str]]:
        """How many runs the store lacked, and the cause for each that could not be logged."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._answers) == len(self._folders) or not self._alive)
        lost = [{"failure": "the tracking process died"}] * (len(self._folders) - len(self._answers))
        answers = dict(zip(self._folders, self._answers + lost, strict=True))
        failures = {folder: answer["failure"] for folder, answer in answers.items() if "failure" in answer}
        return sum(answer.get("new", False) for answer in answers.values()), failures

    def _listen(self) -> None:
        for answer in self._child.messages():
            with self._changed:
                self._answers.append(answer)
                self._changed.notify()
        with self._changed:
            self._alive = False
            self._changed.notify()
