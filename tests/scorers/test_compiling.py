import errno
import os
import subprocess
import sys

import numba
import pytest

from metafs.api.jit import kernel

OUTER = """
from metafs.api.jit import kernel
from kernels.inner import inner

@kernel
def outer():
    return inner()
"""
INNER = """
from metafs.api.jit import step

@step
def inner():
    return {}
"""


def test_the_cache_is_used_until_a_called_file_changes(tmp_path):
    package = tmp_path / "kernels"
    package.mkdir()
    (package / "outer.py").write_text(OUTER)

    def answer_and_hits(value):
        (package / "inner.py").write_text(INNER.format(value))
        script = "from kernels.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path, env=environment).split()

    assert [answer_and_hits(value) for value in (1, 1, 2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]


def test_a_kernel_compiles_where_no_folder_is_writable(monkeypatch):
    def refuse(locator):
        raise PermissionError

    def double(x):
        return 2 * x

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    with pytest.raises(RuntimeError):
        numba.njit(cache=True)(double)
    assert kernel(double)(4) == 8


def test_a_kernel_runs_with_a_full_disk_or_a_damaged_cache(tmp_path, monkeypatch):
    def refuse(cache, path):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fresh_kernel():
        def double(x):
            return 2 * x

        return kernel(double)

    monkeypatch.setattr(numba.core.config, "CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(numba.core.caching.IndexDataCacheFile, "_open_for_write", refuse)
        assert fresh_kernel()(4) == 8
    assert fresh_kernel()(4) == 8
    for file in tmp_path.rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:20])
    damaged, mended = fresh_kernel(), fresh_kernel()
    assert (damaged(4), mended(4)) == (8, 8)
    assert (len(damaged.stats.cache_hits), len(mended.stats.cache_hits)) == (0, 1)
