"""`metafs report DIR`: one page for a run, or for all the runs below a folder."""

from collections.abc import Sequence
from pathlib import Path

from metafs.cli.terminal import Parser, say, warn
from metafs.report.build import REPORT, write_report


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="metafs report", description=f"Write {REPORT} for a run or a sweep.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a run's folder, or any folder with runs below it")
    parser.add_argument(
        "--control",
        metavar="METHOD",
        help="the method, or its optimizer, that the others are tested against (default: random, else the first)",
    )
    arguments = parser.parse_args(argv)
    say(f"Report: {write_report(arguments.folder.expanduser(), arguments.control, warn)}")
    return 0
