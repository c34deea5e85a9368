"""Times `metafs.load` beside `pandas.read_csv` on generated CSV files, each read in a fresh process.

python benchmarks/loading.py [--samples 200 2000] [--genes 50000] [--repeats 3]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import metafs


def write_table(path: Path, samples: int, genes: int, genes_in: str) -> None:
    """Logged intensities with four decimals."""
    rng = np.random.default_rng(0)
    names = [f"GENE{number}" for number in range(genes)]
    identifiers = [f"S{number}" for number in range(samples)]
    classes = ["tumour" if number % 2 else "normal" for number in range(samples)]
    with path.open("w") as file:
        if genes_in == "columns":
            print("id", "class", *names, sep=",", file=file)
            starts, width = [f"{name},{label}" for name, label in zip(identifiers, classes, strict=True)], genes
        else:
            print("gene", *identifiers, sep=",", file=file)
            starts, width = names, samples
            # In a sheet, since a row of words would slow pandas down.
            pd.DataFrame({"id": identifiers, "class": classes}).to_csv(path.with_name("sheet.csv"), index=False)
        for start in starts:
            print(start, ",".join(map(str, rng.normal(8, 2, width).round(4).tolist())), sep=",", file=file)


def read_once(reader: str, path: Path, genes_in: str) -> tuple[float, float]:
    """CPU seconds, and gigabytes of peak memory beyond what the imports took."""
    load = metafs.load
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    if reader == "pandas":
        pd.read_csv(path)
    else:
        load(path, samples=path.with_name("sheet.csv") if genes_in == "rows" else None)
    return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1e6


def best_of(repeats: int, reader: str, path: Path, genes_in: str) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        return min(pool.submit(read_once, reader, path, genes_in).result() for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--genes", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"| Samples x genes | Genes in | metafs | pandas {pd.__version__} | Speed-up |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.csv"
        for samples in arguments.samples:
            for genes_in in ("columns", "rows"):
                write_table(path, samples, arguments.genes, genes_in)
                ours, theirs = (best_of(arguments.repeats, reader, path, genes_in) for reader in ("metafs", "pandas"))
                cells = " | ".join(f"{seconds:.2f} s, {memory:.2f} GB" for seconds, memory in (ours, theirs))
                shape = f"{samples:,} x {arguments.genes:,}"
                print(f"| {shape} | {genes_in} | {cells} | {theirs[0] / ours[0]:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
