import re
import shutil
from pathlib import Path

import pytest

from metafs.jobs.tracking.describing import entry_of

NAMES_IN_ORDER = """() => [...document.querySelectorAll('.ag-row a[href*="/runs/"]')]
    .sort((a, b) => a.closest('.ag-row').getAttribute('row-index') - b.closest('.ag-row').getAttribute('row-index'))
    .map(link => link.innerText)"""
CURVES = """() => [...document.querySelectorAll('.js-plotly-plot')]
    .map(plot => (plot.data || []).filter(trace => trace.x && trace.x.length > 1).map(trace => [...trace.y]))
    .find(traces => traces.length >= 3)"""


def test_the_ui_groups_sorts_and_overlays_a_sweep(work, metafs):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs Debian's chromium")
    metafs("-m", "dataset=study.csv", *work.quick, "seed=1,2,3", "n_jobs=1", "hydra.sweep.dir=seeds")
    metafs("dataset=study.csv", *work.quick, "hydra.run.dir=alone")
    work.logbook().log(entry_of(Path("alone")))
    results = list(work.results("seeds").values())
    accuracy = {f"seed={run['config']['seed']} ga nb study.csv": run["heldout"]["accuracy"] for run in results}
    assert len(set(accuracy.values())) > 1

    with work.server("metafs", "ui", "seeds") as address, playwright.sync_playwright() as driver:
        work.wait_for(lambda: "Latest runs" in Path("server.log").read_text())
        (link,) = re.findall(r"Latest runs: (\S+)", Path("server.log").read_text())
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1600, "height": 1200})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(link)
        page.get_by_text("seed=1 ga nb study.csv").first.wait_for()
        assert sorted(page.evaluate(NAMES_IN_ORDER)) == sorted(accuracy)

        page.get_by_test_id("sort-select-dropdown").click()
        page.get_by_test_id("sort-select-heldout_accuracy").click()
        page.wait_for_url(lambda url: "heldout_accuracy" in url)
        page.wait_for_function(
            f"([accuracy, best]) => ({NAMES_IN_ORDER})().map(name => accuracy[name]).join() == best.join()",
            arg=[accuracy, sorted(accuracy.values(), reverse=True)],
        )

        page.goto(f"{page.url}&compareRunsMode=CHART")
        drawn = page.wait_for_function(CURVES).json_value()
    # MLflow draws each curve twice, plain and smoothed.
    logged = [{tuple(result["runs"][0][which]) for result in results} for which in ("best", "mean")]
    assert {tuple(round(value, 6) for value in curve) for curve in drawn} in logged
