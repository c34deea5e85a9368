"""The process that writes to MLflow. It answers each run folder with whether it was new, or with the failure."""

import logging
import sys
import warnings
from pathlib import Path

from metafs.jobs.child import Parent
from metafs.jobs.tracking.store import Store, configure_mlflow, without_passwords

_FAILURES_BEFORE_GIVING_UP = 3


def _cause(error: Exception) -> str:
    return without_passwords(" ".join(f"{type(error).__name__}: {error}".split()))[:300]


def main() -> None:
    parent = Parent()
    configure_mlflow()
    # MLflow's client does without these, as in its skinny package, and loads them only if it finds them.
    sys.modules.update(dict.fromkeys(("pandas", "pyarrow", "scipy")))  # type: ignore[arg-type]
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    hopeless, in_a_row = None, 0
    try:
        from metafs.jobs.tracking.logbook import Logbook

        with parent.busy:
            logbook = Logbook(Store.current())
    except Exception as error:
        hopeless = _cause(error)
    for folder in parent.messages():
        if hopeless:
            parent.send({"failure": hopeless})
            continue
        try:
            with parent.busy:
                parent.send({"new": logbook.log(Path(folder))})
            in_a_row = 0
        except Exception as error:
            parent.send({"failure": _cause(error)})
            # A server that has gone would cost a timeout for every run.
            in_a_row += not isinstance(error, ValueError | KeyError | TypeError)
            hopeless = _cause(error) if in_a_row >= _FAILURES_BEFORE_GIVING_UP else None


if __name__ == "__main__":
    main()
