"""Held-out accuracy where the classes differ only in a factor on whole samples, and with a marker planted beside it.

Run as `python -m benchmarks.artefacts [SEEDS [ARTEFACT ...]]`.
"""

import sys

import numpy as np

from tests.artefacts import ARTEFACTS, CLASSIFIERS, held_out, simulated

CASES = ((30, 2), (30, 10), (300, 4), (20_000, 10))  # genes, and the factor between the classes


def main(seeds: int, artefacts: list[str]) -> None:
    headings = [*(f"`{name}`" for name in CLASSIFIERS), "Lowest case", "Highest", "Marker found", "Accuracy with it"]
    print(f"| Artefact | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for artefact in artefacts or ARTEFACTS:
        alone, planted = np.zeros((len(CASES), seeds, len(CLASSIFIERS))), []
        for case, seed in np.ndindex(alone.shape[:2]):
            task = simulated(artefact, *CASES[case], False, seed)
            alone[case, seed] = [held_out(task, classifier)[0] for classifier in CLASSIFIERS]
            planted.append(held_out(simulated(artefact, *CASES[case], True, seed), "formula"))
        by_case, (accuracy, found) = alone.mean(axis=(1, 2)), np.mean(planted, axis=0)
        cells = [*alone.mean(axis=(0, 1)), by_case.min(), by_case.max(), found, accuracy]
        print(f"| {artefact} | {' | '.join(f'{cell:.2f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3, sys.argv[2:])
