"""The process that writes to MLflow. It answers each run with whether it was new, or with the failure."""

import gc
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from metafs.jobs.child import Parent
from metafs.jobs.tracking.entry import Entry
from metafs.jobs.tracking.store import Store, configure_mlflow, plain_cause

# A server that has gone would cost a timeout for every run.
_FAILURES_BEFORE_GIVING_UP = 3


class _Writer:
    def __init__(self, parent: Parent) -> None:
        self.parent = parent
        self.failures_in_a_row = 0
        self.given_up_for: str | None = None
        try:
            with _importing_quickly():
                from metafs.jobs.tracking.logbook import Logbook
            with parent.busy:
                self.logbook = Logbook(Store.current())
        except Exception as error:
            self.given_up_for = plain_cause(error)

    def answer(self, entry: dict[str, Any]) -> dict[str, Any]:
        if self.given_up_for:
            return {"failure": self.given_up_for}
        try:
            with self.parent.busy:
                new = self.logbook.log(Entry(**entry))
        except Exception as error:
            self.failures_in_a_row += 1
            if self.failures_in_a_row == _FAILURES_BEFORE_GIVING_UP:
                self.given_up_for = plain_cause(error)
            return {"failure": plain_cause(error)}
        self.failures_in_a_row = 0
        return {"new": new}


@contextmanager
def _importing_quickly() -> Iterator[None]:
    """MLflow's client does without these libraries, as in its skinny package, and loads them only if it finds them."""
    hidden = ("numpy", "pandas", "pyarrow", "scipy")
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]


def main() -> None:
    parent = Parent()
    configure_mlflow()
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    parent.serve(_Writer(parent).answer)


if __name__ == "__main__":
    main()
