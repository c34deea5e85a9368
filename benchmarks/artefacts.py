"""Held-out accuracy where the classes differ only in a factor on whole samples, and with a marker planted beside it.

Run as `python -m benchmarks.artefacts [SEEDS]`.
"""

import sys

import numpy as np

from tests.artefacts import ARTEFACTS, CLASSIFIERS, held_out, simulated

CASES = ((30, 2), (30, 10), (300, 4), (20_000, 10))  # genes, and the factor between the classes


def main(seeds: int) -> None:
    print(
        "| Artefact |",
        " | ".join(f"`{name}`" for name in CLASSIFIERS),
        "| Worst case | Marker found | Accuracy with it |",
    )
    print("|---" * (len(CLASSIFIERS) + 4) + "|")
    for artefact in ARTEFACTS:
        figures = np.zeros((2, len(CASES), seeds, len(CLASSIFIERS), 2))
        for marker, case, seed in np.ndindex(figures.shape[:3]):
            task = simulated(artefact, *CASES[case], bool(marker), seed)
            figures[marker, case, seed] = [held_out(task, classifier) for classifier in CLASSIFIERS]
        alone, planted = figures[0, ..., 0], figures[1]
        cells = [
            *alone.mean(axis=(0, 1)),
            alone.mean(axis=(1, 2)).max(),
            planted[..., 1].mean(),
            planted[..., 0].mean(),
        ]
        print(f"| {artefact} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
