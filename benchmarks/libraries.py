"""Why jobs do not use loky, and a run's chart not Matplotlib: `python -m benchmarks.libraries`.

It needs Linux, and `pip install loky`.
"""

import ctypes
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

from loky import ProcessPoolExecutor

_PR_SET_CHILD_SUBREAPER = 36

# Each is imported after NumPy, which a run loads in any case.
PROGRAMS = {
    "NumPy alone": "",
    "a child process of ours": """
import subprocess, sys, metafs.jobs.child
subprocess.run([sys.executable, "-c", "import metafs.jobs.child"], check=True)
""",
    "a loky worker": """
import os
from loky import ProcessPoolExecutor
with ProcessPoolExecutor(1) as pool:
    pool.submit(os.getpid).result()
""",
    "a chart by Pillow": """
import io
from PIL import Image, ImageDraw, ImageFont
image = Image.new("RGB", (1800, 1080), "white")
ImageDraw.Draw(image).text((0, 0), "fitness", font=ImageFont.load_default(28))
ImageDraw.Draw(image).line([(0, 0), (1800, 1080)], width=6)
image.reduce(2).save(io.BytesIO(), "PNG", compress_level=3)
""",
    "a chart by Matplotlib": """
import io
from matplotlib.figure import Figure
figure = Figure((9, 5.4))
figure.subplots().plot([0, 1])
figure.savefig(io.BytesIO())
""",
}


def cpu_seconds(program: str) -> float:
    """Of the program and all the processes that it starts, also those that outlive it."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", f"import numpy\n{program}"], check=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def job(number: int) -> None:
    time.sleep(0.2)
    if number == 0:
        os.kill(os.getpid(), signal.SIGKILL)


def jobs_lost_by_loky(jobs: int) -> int:
    with ProcessPoolExecutor(2) as pool:
        futures = [pool.submit(job, number) for number in range(jobs)]
        return sum(future.exception() is not None for future in futures)


def main() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    rounds = [{name: cpu_seconds(program) for name, program in PROGRAMS.items()} for _ in range(9)]
    for name in list(PROGRAMS)[1:]:
        print(f"{name:25} {median(times[name] - times['NumPy alone'] for times in rounds):.2f} CPU s")
    print(f"One crash in a loky pool of two costs {jobs_lost_by_loky(8)} of 8 jobs.")


if __name__ == "__main__":
    main()
