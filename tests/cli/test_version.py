import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import metafs.version
from metafs.api import Optimizer
from metafs.results import versions as recorded


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_each_commit_has_its_own_version_in_a_clone_or_an_archive(tmp_path):
    def git(*words):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
        subprocess.run(["git", *identity, *words], cwd=tmp_path / "source", check=True, capture_output=True)

    def version_in(name):
        return runpy.run_path(str(tmp_path / name / "metafs" / "version.py"))["source_version"]()

    (tmp_path / "source" / "metafs").mkdir(parents=True)
    original = Path(metafs.version.__file__)
    if "$Format" not in original.read_text():
        pytest.skip("this copy is from an archive, and names its commit already")
    shutil.copy(original, tmp_path / "source" / "metafs")
    shutil.copy(Path(__file__).parents[2] / ".gitattributes", tmp_path / "source")
    assert version_in("source").endswith("+unknown")
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    first = version_in("source")
    git("commit", "--allow-empty", "-m", "second")
    git("clone", "--depth=1", (tmp_path / "source").as_uri(), "../shallow")
    git("archive", "--output=../archive.zip", "HEAD")
    shutil.unpack_archive(tmp_path / "archive.zip", tmp_path / "archive")
    assert first != version_in("source") == version_in("shallow") == version_in("archive")


def test_an_edit_to_any_helper_of_a_plugin_shows(tmp_path, monkeypatch):
    files = {
        "lab_plugin.py": "def later():\n    import os, lab_tools.sums\n",
        "lab_tools/__init__.py": "",
        "lab_tools/sums.py": "from lab_constants import RATE\n",
        "lab_constants.py": "RATE = 1\n",
        "lab_unrelated.py": "",
    }
    (tmp_path / "lab_tools").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "lab_plugin", __import__("lab_plugin"))
    methods = dict.fromkeys(("start", "ask", "tell"), print)
    plugin = type("Lab", (Optimizer,), {"name": "lab", "__module__": "lab_plugin", **methods})()

    def after_editing(name):
        (tmp_path / name).write_text(files[name] + "# edited\n")
        recorded._digest_with_helpers.cache_clear()
        return recorded.versions({"optimizer": plugin})["optimizer"]

    before = recorded.versions({"optimizer": plugin})["optimizer"]
    assert after_editing("lab_unrelated.py") == before
    assert len({before, *map(after_editing, ["lab_plugin.py", "lab_tools/sums.py", "lab_constants.py"])}) == 4
