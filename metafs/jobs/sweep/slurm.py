"""What SLURM itself says. It has the last word: submitit gives up at the first lost job, or never hears of it."""

import os
import re
import subprocess
from collections.abc import Callable

_DEFAULT_LARGEST_ARRAY = 1001


class Queue:
    """This user's tasks of one name. `launching` tells whether the launcher is still submitting or waiting."""

    def __init__(self, name: str, launching: Callable[[], bool]) -> None:
        self.name, self.launching = name, launching
        self.seen = False

    def holds_tasks(self) -> bool:
        """True also while they are yet to arrive, and while SLURM does not answer after they did."""
        launching = self.launching()
        tasks = _tasks(self.name)
        if tasks:
            self.seen = True
            return True
        if self.seen:
            return tasks is None
        return launching


def completed_tasks(name: str) -> int:
    return len(_tasks(name, "--states=COMPLETED") or [])


def largest_array() -> int:
    settings = _output("scontrol", "show", "config") or ""
    limits = [int(limit) for limit in re.findall(r"(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)", settings)]
    # A limit of 0 forbids arrays, and submitit sends a single job without one.
    return max(min(limits, default=_DEFAULT_LARGEST_ARRAY), 1)


def _tasks(name: str, *options: str) -> list[str] | None:
    listing = _output("squeue", "--noheader", f"--user={os.getuid()}", f"--name={name}", *options)
    return None if listing is None else listing.splitlines()


def _output(*command: str) -> str | None:
    """None if SLURM does not answer."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
