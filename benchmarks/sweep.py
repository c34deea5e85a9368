"""What a sweep costs beside bare Hydra, and how it scales to two cores: `python -m benchmarks.sweep`.

It reads the wall clock, so it needs an idle Linux machine with two cores.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BARE_HYDRA = """
import hydra

@hydra.main(version_base="1.3")
def nothing(config):
    pass

nothing()
"""
NEAR_EMPTY = ("optimizer=random", "budget=1", "validation=none", "prefilter=snr")


def seconds(arguments: list[str], cores: int) -> tuple[float, float]:
    """Wall-clock and CPU seconds from start to exit, in a new folder and so with a new MLflow store."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW_")}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bare.py").write_text(BARE_HYDRA)
        started, used = time.perf_counter(), _children_cpu()
        command = ["taskset", "--cpu-list", ",".join(map(str, allowed)), sys.executable, *arguments]
        subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started, _children_cpu() - used


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def sweep(jobs: int, *keys: str) -> list[str]:
    return ["-m", "metafs", "-m", f"seed=range({jobs})", *keys]


def show(label: str, times: tuple[float, float]) -> float:
    print(f"{label:45} {times[0]:6.1f} s, {times[1]:6.1f} CPU s", flush=True)
    return times[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("overhead", "cores"))
    parser.add_argument("--jobs", type=int, default=40, help="default-sized jobs for the comparison of cores")
    options = parser.parse_args()
    seconds(sweep(1), 2)  # compiles
    if options.part != "cores":
        bare = show("Hydra, 100 no-op jobs", seconds(["bare.py", "-m", "+seed=range(100)"], 2))
        ours = show("metafs, 100 near-empty jobs, files and MLflow", seconds(sweep(100, *NEAR_EMPTY), 2))
        print(f"{ours / bare:.2f} times bare Hydra's time; the target is at most 2")
    if options.part != "overhead":
        one, two = (
            show(f"{options.jobs} default jobs on {n} core(s)", seconds(sweep(options.jobs), n)) for n in (1, 2)
        )
        print(f"Two cores give {one / two:.2f} times one; the target is at least 1.7")


if __name__ == "__main__":
    main()
