"""Finds catalogue and GEO files in METAFS_DATA or the cache, or downloads them."""

import hashlib
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from metafs.data import limits
from metafs.data.messages import about, shorten
from metafs.data.readers.text import measure
from metafs.errors import MetafsError

GEO = "https://ftp.ncbi.nlm.nih.gov/geo"
GEO_QUERY = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
ACCESSION = re.compile(r"(GSE|GDS|GPL)(\d+)(-GPL\d+)?", re.IGNORECASE)
_GEO_PATHS = {
    "GSE": "series/{stub}/{accession}/matrix/{accession}{platform}_series_matrix.txt.gz",
    "GDS": "datasets/{stub}/{accession}/soft/{accession}.soft.gz",
    "GPL": "platforms/{stub}/{accession}/annot/{accession}.annot.gz",
}
_TIMEOUT_SECONDS = 30
_BUSY = (429, 500, 502, 503, 504)
_PAUSES_SECONDS = (1, 4, 10)  # before each further try
_SUBMITTED = ".soft"  # the ending of a platform's table as its submitter gave it


class _NotThereError(MetafsError):
    """The server has no such file."""


def fetch_accession(name: str) -> Path:
    kind, number, platform = ACCESSION.findall(name.upper())[0]
    path = _GEO_PATHS[kind].format(stub=f"{kind}{number[:-3]}nnn", accession=kind + number, platform=platform)
    if kind == "GPL":
        return _fetch_platform(kind + number, f"{GEO}/{path}")
    several = f" For a series on several platforms, add one, as in {kind}{number}-GPL570."
    return fetch(f"{GEO}/{path}", if_missing=several if kind == "GSE" and not platform else "")


def _fetch_platform(accession: str, annotated_url: str) -> Path:
    """GEO annotates only some platforms itself. Every one has its submitter's table."""
    name = accession + _SUBMITTED
    if not any((folder / name).is_file() for folder in (_data_folder(), _cache()) if folder):
        with suppress(_NotThereError):
            return fetch(annotated_url)
    return fetch(f"{GEO_QUERY}?targ=self&acc={accession}&form=text&view=full", name=name)


def _data_folder() -> Path | None:
    folder = os.environ.get("METAFS_DATA")
    return Path(folder).expanduser() if folder else None


def _cache() -> Path:
    import pooch

    return Path(os.environ.get("METAFS_CACHE") or pooch.os_cache("metafs")).expanduser()


def fetch(url: str, checksum: str = "", if_missing: str = "", name: str = "") -> Path:
    """The checked file. With no `checksum` it is an archive, which carries its own, or a platform's table."""
    name = name or url.rpartition("/")[2]
    folder = _data_folder()
    if folder and (local := folder / name).is_file():
        with about(local):
            _verify(local, checksum)
        return local

    import pooch

    cache = _cache()
    if (cache / name).is_file():
        try:
            _verify(cache / name, checksum)
            return cache / name
        except MetafsError:
            (cache / name).unlink(missing_ok=True)

    def download(url: str, partial: str, _: Any) -> None:
        """pooch moves `partial` into the cache only if this returns."""
        for pause in (*_PAUSES_SECONDS, None):
            try:
                with _ProgressBar(name) as bar:
                    pooch.HTTPDownloader(progressbar=bar, timeout=_TIMEOUT_SECONDS, chunk_size=2**16)(
                        url, partial, None
                    )
                break
            except OSError as error:
                if pause is None or _status(error) not in _BUSY:
                    raise
                time.sleep(pause)
        _verify(Path(partial), checksum, Path(name).suffix)

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, None, fname=name, path=cache, downloader=download))
    except (OSError, MetafsError) as error:  # those of requests are OSErrors
        status = _status(error)
        cause = f"the server answered {status}" if status else shorten(str(error), 140).rstrip(".")
        raise (_NotThereError if status == 404 else MetafsError)(
            f"Could not download {url}: {cause}.{if_missing if status == 404 else ''} "
            f"Offline, put {name} in a folder and name that folder in METAFS_DATA."
        ) from None


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def has_checksum(path: Path, checksum: str) -> bool:
    kind, _, expected = checksum.partition(":")
    start = (
        hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False) if kind == "git" else hashlib.new(kind)
    )
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == expected


def _verify(path: Path, checksum: str, suffix: str | None = None) -> None:
    if (suffix or path.suffix) == _SUBMITTED:
        # For an unknown accession the answer is a web page, and a transfer that is cut off may look complete.
        with path.open("rb") as file:
            if not any(line.startswith(b"!platform_table_end") for line in file):
                raise MetafsError("it holds no whole table of probes.")
    elif not checksum:
        if measure(path, suffix) < 2:
            raise MetafsError("the file is empty.")
    elif not has_checksum(path, checksum):
        raise MetafsError("its checksum is not that of the published file, so it is damaged or a different file.")


class _ProgressBar:
    """rich's bar, behind the interface that pooch expects."""

    total = 0

    def __init__(self, name: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress

        self._progress = Progress(f"Downloading {name}", BarColumn(), DownloadColumn(), console=Console(stderr=True))
        self._task = self._progress.add_task(name, total=None)
        self._done = 0

    def __enter__(self) -> "_ProgressBar":
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, size: int) -> None:
        self._done += size
        limits.check_limit(max(self._done, self.total), limits.MAX_BYTES, "bytes in a download")
        self._progress.update(self._task, completed=min(self._done, self.total or self._done), total=self.total or None)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        self._progress.stop()
