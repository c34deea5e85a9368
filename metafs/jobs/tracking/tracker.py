"""Logs runs from a child process, so that importing MLflow overlaps the search and its failure costs no result."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from metafs.errors import MetafsError
from metafs.jobs.child import Child


class Tracker:
    def __init__(self) -> None:
        self._child = Child("metafs.jobs.tracking.writer")
        self._thread = ThreadPoolExecutor(1)
        self._answers: dict[Path, Future[dict[str, Any]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._child.close()

    def log(self, folder: Path) -> None:
        self._answers[folder] = self._thread.submit(self._ask, folder)

    def wait(self) -> tuple[int, dict[Path, str]]:
        """How many runs the store lacked, and the cause for each that could not be logged."""
        answers = {folder: answer.result() for folder, answer in self._answers.items()}
        failures = {folder: answer["failure"] for folder, answer in answers.items() if "failure" in answer}
        return sum(answer.get("new", False) for answer in answers.values()), failures

    def _ask(self, folder: Path) -> dict[str, Any]:
        from metafs.jobs.tracking.describing import entry_of  # late, so that the child starts first

        try:
            return self._child.ask(asdict(entry_of(folder)))
        except MetafsError as error:
            return {"failure": str(error)}
        except ChildProcessError as death:
            return {"failure": f"the tracking process died ({death})"}
