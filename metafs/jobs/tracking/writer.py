"""The process that writes to MLflow. It answers each run folder with whether it was new, or with the failure."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any

from metafs.jobs.child import Parent
from metafs.jobs.tracking.store import Store, configure_mlflow, plain_cause

# A server that has gone would cost a timeout for every run.
_FAILURES_BEFORE_GIVING_UP = 3


class _Writer:
    def __init__(self, parent: Parent) -> None:
        self.parent = parent
        self.failures_in_a_row = 0
        self.given_up_for: str | None = None
        try:
            from metafs.jobs.tracking.logbook import Logbook

            with parent.busy:
                self.logbook = Logbook(Store.current())
        except Exception as error:
            self.given_up_for = plain_cause(error)

    def answer(self, folder: str) -> dict[str, Any]:
        if self.given_up_for:
            return {"failure": self.given_up_for}
        try:
            with self.parent.busy:
                new = self.logbook.log(Path(folder))
        except (ValueError, KeyError, TypeError) as error:  # the fault of this run, not of the store
            return {"failure": plain_cause(error)}
        except Exception as error:
            self.failures_in_a_row += 1
            if self.failures_in_a_row == _FAILURES_BEFORE_GIVING_UP:
                self.given_up_for = plain_cause(error)
            return {"failure": plain_cause(error)}
        self.failures_in_a_row = 0
        return {"new": new}


def main() -> None:
    parent = Parent()
    configure_mlflow()
    # MLflow's client does without these, as in its skinny package, and loads them only if it finds them.
    sys.modules.update(dict.fromkeys(("pandas", "pyarrow", "scipy")))  # type: ignore[arg-type]
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    parent.serve(_Writer(parent).answer)


if __name__ == "__main__":
    main()
