"""R's figures, stored beside each test file as NAME.r.json, so that comparing with R does not need R.

`pytest --record-r FILE` runs the R code of its tests again, and stores what it prints. That takes R with `survival`.
"""

import json
import subprocess

import numpy as np
import pytest

_PREAMBLE = "d <- read.csv('d.csv'); say <- function(...) cat(sprintf('%.15g', c(...)), '\\n')\n"


def pytest_addoption(parser):
    parser.addoption("--record-r", action="store_true", help="run R, and store its figures beside the tests")


def _run_r(table, code, folder):
    table.to_csv(folder / "d.csv", index=False)
    (folder / "check.R").write_text(_PREAMBLE + code)
    done = subprocess.run(["Rscript", "check.R"], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return [line.strip() for line in done.stdout.splitlines()]


@pytest.fixture
def in_r(request, tmp_path):
    """Gives the numbers that R code passes to `say`, where `d` is the table. A test calls it once."""
    file, test = request.path.with_suffix(".r.json"), request.node.name

    def figures(table, code):
        stored = json.loads(file.read_text()) if file.exists() else {}
        if request.config.getoption("--record-r"):
            stored[test] = {"code": code, "printed": _run_r(table, code, tmp_path)}
            file.write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n")
        assert stored.get(test, {}).get("code") == code, "R's figures are not stored for this code; use --record-r"
        return [np.array(line.split(), dtype=float) for line in stored[test]["printed"]]

    return figures
