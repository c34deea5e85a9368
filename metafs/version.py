"""The version, which names the commit. The build reads this file too, so it imports nothing of metafs."""

import os
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path

DISTRIBUTION = "metafs-genes"

_NEXT_RELEASE = "0.2.0"
_ROOT = Path(__file__).resolve().parents[1]
# `git archive` writes the commit's time and hash here, as .gitattributes tells it to.
_ARCHIVED_COMMIT = "$Format:%ct %H$"


@cache
def version() -> str:
    """Such as 0.2.0.dev20270104163400+g1a2b3c4d5e. A checkout follows its commit without being installed again."""
    if not (_ROOT / ".git").exists():
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(DISTRIBUTION)
    return source_version()


def source_version() -> str:
    """From the commit's time and hash, which need no tag and are the same in a shallow clone."""
    commit = _checked_out_commit() if _ARCHIVED_COMMIT.startswith("$") else _ARCHIVED_COMMIT
    if not commit:
        return f"{_NEXT_RELEASE}.dev0+unknown"
    seconds, digest = commit.split()
    return f"{_NEXT_RELEASE}.dev{datetime.fromtimestamp(int(seconds), UTC):%Y%m%d%H%M%S}+g{digest[:10]}"


def _checked_out_commit() -> str:
    """Empty without git or a repository. Naming .git keeps git from finding a repository further up."""
    command = ["git", "--git-dir", os.fspath(_ROOT / ".git"), "log", "-1", "--no-show-signature", "--format=%ct %H"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""
