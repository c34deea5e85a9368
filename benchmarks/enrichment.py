"""Times enrichment beside gseapy, and the whole of `metafs explain`, on a simulated cohort.

python benchmarks/enrichment.py [--samples 500] [--genes 20000] [--sets 6000] [--panel 12] [--only-command]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from measure import timed

from metafs import load
from metafs.explain.coexpression import closest, spearman
from metafs.explain.enrichment import Library

REPEATS = 3


def write_inputs(folder: Path, samples: int, genes: int, sets: int) -> None:
    """Genes follow one of 100 programmes, and each set draws a third of its genes from one programme."""
    rng = np.random.default_rng(0)
    names, programme = np.array([f"GENE{number}" for number in range(genes)]), np.arange(genes) % 100
    activity = rng.normal(size=(samples, 100))
    X = 8 + activity[:, programme] * rng.random(genes) + rng.normal(size=(samples, genes))
    clinical = {
        "class": np.where(activity[:, 0] > 0, "tumour", "normal"),
        "os_time": rng.exponential(40 * np.exp(activity[:, 1] / 2)).round(1),
        "os_event": (rng.random(samples) < 0.6).astype(int),
    }
    table = pd.concat([pd.DataFrame(clinical), pd.DataFrame(X.round(3), columns=names)], axis=1)
    table.to_csv(folder / "cohort.csv", index_label="sample")
    with (folder / "sets.gmt").open("w") as file:
        for number, size in enumerate(np.clip(rng.lognormal(3, 1, sets), 5, 2000).astype(int)):
            members = {*rng.choice(names[number % 100 :: 100], size // 3), *rng.choice(names, size - size // 3)}
            print(f"set {number}", "", *sorted(members), sep="\t", file=file)


def ours(gmt: str, background: list[str], lists: list[list[str]]) -> list[dict[str, float]]:
    """Like gseapy, reads the file and names the shared genes of every set that overlaps."""
    library, found = Library(gmt, background), []
    for result in library.test(lists):
        hit = np.flatnonzero(result.overlap)
        library.shared(result)
        found.append({library.names[number]: result.p[number] for number in hit})
    return found


def theirs(gmt: str, background: list[str], lists: list[list[str]]) -> list[dict[str, float]]:
    """The file is read once for all lists, which is gseapy's faster way."""
    import gseapy

    sets = gseapy.read_gmt(gmt)
    tables = (gseapy.enrich(genes, sets, background=background, outdir=None, no_plot=True).results for genes in lists)
    return [dict(zip(table["Term"], table["P-value"], strict=True)) for table in tables]


def compare(folder: Path, panel: int) -> None:
    data = load(folder / "cohort.csv", label="class")
    correlations = spearman(data.X, np.arange(panel))
    lists = [data.genes[closest(rho, own, 150, False)].tolist() for own, rho in enumerate(correlations)]
    arguments = str(folder / "sets.gmt"), data.genes.tolist(), lists
    (fast, mine), (slow, peers) = (
        min((timed(work, *arguments) for _ in range(REPEATS)), key=lambda run: run[0]) for work in (ours, theirs)
    )
    assert [set(found) for found in mine] == [set(found) for found in peers]
    gap = max(abs(a[name] / b[name] - 1) for a, b in zip(mine, peers, strict=True) for name in a)
    print(f"Enrichment of {panel} lists: {fast:.2f} s, gseapy {slow:.2f} s, {slow / fast:.1f}x (target 2x)")
    print(f"Largest relative difference among {sum(map(len, mine)):,} p-values: {gap:.1e}")


def whole_command(folder: Path, panel: int) -> None:
    genes = ",".join(f"GENE{number}" for number in range(panel))
    command = [sys.executable, "-m", "metafs", "explain", genes, "cohort.csv", "label=class", "gmt=sets.gmt", "out=."]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    seconds, size = usage.ru_utime + usage.ru_stime, (folder / "explain.html").stat().st_size
    print(f"Whole command: {seconds:.0f} CPU s, peak {usage.ru_maxrss * 1024 / 1e9:.2f} GB, page {size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"samples": 500, "genes": 20_000, "sets": 6000, "panel": 12}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--only-command", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        # A child's peak memory starts from its parent's, so this process stays small until that is measured.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, Path(name), options.samples, options.genes, options.sets).result()
        whole_command(Path(name), options.panel)
        if not options.only_command:
            compare(Path(name), options.panel)


if __name__ == "__main__":
    main()
