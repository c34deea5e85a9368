"""The `metafs` command. Each part is imported only when it is asked for."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from metafs.errors import MetafsError, unknown
from metafs.jobs.child import spare_the_collector

COMMANDS = {
    "list": "metafs.cli.listing",
    "ui": "metafs.cli.ui",
    "track": "metafs.cli.track",
    "repeat": "metafs.cli.repeat",
    "report": "metafs.cli.report",
    "leaderboard": "metafs.cli.leaderboard",
    "predict": "metafs.cli.predict",
    "explain": "metafs.cli.explain",
}


def main(argv: Sequence[str] | None = None) -> int:
    spare_the_collector()
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (MetafsError, OSError, MemoryError) as error:
        if os.environ.get("METAFS_TRACEBACK"):
            raise
        cause = f"Out of memory. {error}" if isinstance(error, MemoryError) else str(error)
        print(f"Error: {' '.join(cause.splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        if argv is None:
            gc.freeze()  # spares the exit a collection over everything imported


def _dispatch(words: list[str]) -> int:
    first = words[0] if words else "-"
    if first in COMMANDS:
        return import_module(COMMANDS[first]).main(words[1:])
    if "=" in first or first.startswith("-") or first == "help":
        return import_module("metafs.cli.start").main(["--help"] if first == "help" else words)
    if os.path.isfile(first):
        raise MetafsError(f"To run on this file, write dataset={first}")
    raise unknown("command", first, COMMANDS)
