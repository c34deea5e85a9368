"""A worker process: runs the jobs that its parent sends, one after another."""

import gc
import json
import traceback
from functools import lru_cache
from typing import Any

from metafs.errors import MetafsError
from metafs.jobs.child import Parent
from metafs.jobs.job import Job, task_keys
from metafs.jobs.source import load_task
from metafs.validation.progress import Progress


class _Relay(Progress):
    def __init__(self, parent: Parent) -> None:
        self.parent = parent

    def say(self, message: str) -> None:
        self.parent.say(message)


@lru_cache(maxsize=1)  # jobs come in the order of their data
def _task(keys: str) -> Any:
    return load_task(json.loads(keys))


def main() -> None:
    parent = Parent()
    # Imported while the parent still reads the data.
    import sklearn.base  # noqa: F401

    from metafs.jobs.execute import execute

    def attempt(request: dict[str, Any]) -> str | None:
        """The job's failure, if it has one."""
        job = Job(**request["job"])
        try:
            # A task of an interrupted command may have done it since the sweep looked.
            if not job.is_finished():
                execute(job, _task(task_keys(job.config)), request["n_jobs"], _Relay(parent))
        except (MetafsError, OSError) as error:
            return str(error) + (f"\n{traceback.format_exc()}" if error.__cause__ else "")
        except Exception as error:
            return f"{type(error).__name__}: {error}\n{traceback.format_exc()}"
        finally:
            gc.collect(1)  # a job's arrays hang in a few cycles, too few for the collector to come round by itself
        return None

    parent.serve(attempt)


if __name__ == "__main__":
    main()
