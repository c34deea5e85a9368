import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture
def in_r(tmp_path):
    """Runs R on a table `d`, and returns the numbers that the code passes to `say`."""
    if not shutil.which("Rscript"):
        pytest.skip("R is absent; install r-base-core and r-cran-survival")

    def run(table, code):
        table.to_csv(tmp_path / "d.csv", index=False)
        script = f"d <- read.csv('d.csv'); say <- function(...) cat(sprintf('%.15g', c(...)), '\\n')\n{code}"
        (tmp_path / "check.R").write_text(script)
        done = subprocess.run(["Rscript", "check.R"], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return [np.array(line.split(), dtype=float) for line in done.stdout.splitlines()]

    return run
